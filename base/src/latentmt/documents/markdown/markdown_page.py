"""A page of Markdown: its front matter, its prose and its headings' ids."""

from collections import defaultdict

from markdown_it.token import Token

from latentmt.documents.editing import LINE_END, Lines, edited
from latentmt.documents.markdown.anchors import Heading, lost_ids, with_ids
from latentmt.documents.markdown.front_matter import split_front_matter
from latentmt.documents.markdown.inline_text import InlineText
from latentmt.documents.markdown.leaves import Leaf, leaves_of
from latentmt.documents.markdown.markup_lines import TemplateBody
from latentmt.documents.markdown.page_paragraphs import page_paragraphs
from latentmt.documents.markdown.parsing import MAX_NESTING, parse_blocks
from latentmt.documents.paragraph_spans import Paragraph
from latentmt.documents.prose import is_plainly_prose, reads_as_code
from latentmt.documents.render_context import RenderContext
from latentmt.documents.sites import Generator, generator_of
from latentmt.files import MalformedError

PARAGRAPH_GAP = "\n\n"


def render(text: str, context: RenderContext, is_mdx: bool = False) -> str:
    generator = generator_of(context.path.parent) if context.path else None
    inline = InlineText({}, is_mdx or generator is Generator.DOCUSAURUS)
    front_matter, length = split_front_matter(text, context)
    # Its line ends stay, so that rows keep their numbers.
    blanks = "".join(LINE_END.findall(text, 0, length))
    lines = Lines(body := blanks + text[length:])
    tokens = parse_blocks("\n".join(lines.rows), inline.environment, inline.is_mdx)
    _check_blocks(tokens, context)
    leaves = list(leaves_of(tokens, lines))
    code = _code_in_templates(leaves, inline, context)
    texts = {
        leaf: leaf.text if leaf in code else _translated(leaf, inline, context.at(leaf.row))
        for leaf in leaves
    }
    new = {leaf: texts[leaf] + leaf.attributes for leaf in leaves} | _headings(texts, inline, generator)
    edits = [leaf.replaced(lines, new[leaf]) for leaf in leaves if new[leaf] != leaf.text + leaf.attributes]
    return front_matter + edited(body, edits)[len(blanks) :]


def paragraphs(text: str) -> list[Paragraph]:
    return page_paragraphs(text, is_mdx=False)


def _check_blocks(tokens: list[Token], context: RenderContext) -> None:
    for token in tokens:
        row = token.map[0] if token.map else 0
        if token.nesting > 0 and token.level + 1 >= MAX_NESTING:  # the parser skips what lies deeper
            raise MalformedError(row, f"blocks are nested over {MAX_NESTING // 2 - 1} deep. Flatten them.")
        if token.type == "kept" and token.info:
            context.at(row).report_kept(token.content.replace("|", " "), token.info)
        # Another dialect may take these for prose.
        is_doubtful = token.type == "code_block" or (token.type == "fence" and token.info.startswith("{"))
        if is_doubtful and token.content.rstrip().endswith(".") and is_plainly_prose(token.content):
            context.at(row).report_kept(token.content, "this block of code")


def _code_in_templates(leaves: list[Leaf], inline: InlineText, context: RenderContext) -> set[Leaf]:
    """Only its template knows what lies between two tags, so it is code unless it is plainly prose."""
    bodies: dict[TemplateBody, dict[Leaf, str]] = defaultdict(dict)
    for leaf in leaves:
        if leaf.template and any(map(str.isalpha, words := _words(inline.tokens(leaf.text)))):
            bodies[leaf.template][leaf] = words
    code = set()
    for template, body in bodies.items():
        paragraphs = [words for leaf, words in body.items() if leaf.is_block]
        is_prose = template.is_markdown or not paragraphs or any(map(is_plainly_prose, paragraphs))
        for leaf, words in body.items():
            if not is_prose or reads_as_code(words):
                code.add(leaf)
                context.at(leaf.row).report_kept(words, "what may be a template's code")
    return code


def _words(tokens: list[Token]) -> str:
    """With a word in place of each piece of code."""
    stand_ins = {"softbreak": "\n", "hardbreak": "\n", "code_inline": "It"}
    return "".join(
        token.content if token.type == "text" else stand_ins.get(token.type, "") for token in tokens
    )


def _translated(leaf: Leaf, inline: InlineText, context: RenderContext) -> str:
    first = len(context.review)
    translation = inline.translated(leaf.text, context, leaf.is_block) if min(leaf.columns) >= 0 else None
    if translation is None:
        del context.review[first:]
        context.warn(
            "this paragraph is not translated, because its translation would change the markup.", leaf.text
        )
    return leaf.text if translation is None else translation


def _headings(texts: dict[Leaf, str], inline: InlineText, generator: Generator | None) -> dict[Leaf, str]:
    def heading(leaf: Leaf, text: str) -> Heading:
        return Heading(int(leaf.opener.tag[1]), inline.tokens(text), leaf.attributes)

    leaves = [leaf for leaf in texts if leaf.opener.type == "heading_open" and min(leaf.columns) >= 0]
    sources = [heading(leaf, leaf.text) for leaf in leaves]
    lost = lost_ids(sources, [heading(leaf, texts[leaf]) for leaf in leaves], generator)
    return {
        leaf: with_ids(texts[leaf], source, ids, generator)
        for leaf, source, ids in zip(leaves, sources, lost, strict=True)
    }
