"""The parser: CommonMark with GitHub's additions and those of the generators of sites."""

from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from latentmt.cancellation import checkpoint
from latentmt.documents.markdown import blocks, inline_rules
from latentmt.documents.markdown.markup import Environment
from latentmt.documents.markdown.markup_lines import markup_line

MAX_NESTING = 128  # a list takes two levels, and each level takes two of Python's frames


def parse_blocks(text: str, environment: Environment, is_mdx: bool) -> list[Token]:
    return _block_parser(is_mdx).parse(text, environment)


def parse_inline(text: str, environment: Environment) -> list[Token]:
    return _inline_parser().inline.parse(text, _inline_parser(), environment, [])


def _parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable(["inline", "text_join"])
    markdown.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    return markdown.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)


@cache
def _block_parser(is_mdx: bool) -> MarkdownIt:
    markdown = _parser().use(amsmath_plugin).use(deflist_plugin)
    markdown.options["maxNesting"] = MAX_NESTING
    ruler = markdown.block.ruler
    for rule in (blocks.syntax_line, markup_line):
        ruler.before("html_block", rule.__name__, rule, {"alt": ["paragraph", "reference", "blockquote"]})
    ruler.before("code", "rest_of_list_item", blocks.rest_of_list_item)
    ruler.before("lheading", "module_statement", blocks.module_statement)
    ruler.before("lheading", "paragraph_bounds", blocks.paragraph_bounds)
    ruler.before("table", "checkpoint", _checkpoint)
    # MDX has no indented code, so that a component's content can be indented.
    return markdown.disable(["html_block", "code"] if is_mdx else ["html_block"])


@cache
def _inline_parser() -> MarkdownIt:
    markdown = _parser()
    ruler = markdown.inline.ruler
    ruler.before("escape", "extension", inline_rules.extension)
    ruler.after("image", "link_with_unknown_target", inline_rules.link_with_unknown_target)
    ruler.before("html_inline", "markup", inline_rules.markup)
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        if name not in ("text", "emphasis", "strikethrough"):
            ruler.at(name, inline_rules.noting(rule))
    ruler.before("text", "checkpoint", _checkpoint)
    return markdown


def _checkpoint(*_: object) -> bool:
    """A rule that matches nothing."""
    checkpoint()
    return False
