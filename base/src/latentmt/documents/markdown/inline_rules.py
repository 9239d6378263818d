"""Inline rules for what CommonMark would take for text, and a record of how each token was written."""

import re
from collections.abc import Callable

from markdown_it.common.utils import normalizeReference
from markdown_it.rules_inline import StateInline

from latentmt.documents.markdown.markup import BRACES, ForeignTag, closing_tag, end_of_markup
from latentmt.documents.prose import is_plainly_prose, reads_as_code

_Rule = Callable[[StateInline, bool], bool]
_EMOJI = re.compile(r"(?<![\w:]):(?:[a-z][a-z0-9_+-]*+|[-+]1):(?![\w:])|(?<=\w:):[a-z][a-z0-9_-]*+:(?!\w)")
_WIKI_LINK = re.compile(r"\[\[[^\[\]\n]++\]\](?![(\[])")
# With a sign of mathematics or a lone letter. Any others are escaped brackets.
_FORMULA = re.compile(r"\\[(\[](?=[^\\^_=]*+(?:[\^_=]|\\\w)|\s*+\w\s*+\\)(?>[^\\]++|\\[^()\[\]])*+\\[)\]]")
_HIGHLIGHT = re.compile(r"(?<![\w=^])(?P<opens>==|\^\^)(?=\w)|(?<=[^\s=^])(?:==|\^\^)(?![\w=^])")
# A target that a template fills, or a label that another file defines. A footnote is no label.
_UNKNOWN_TARGET = re.compile(rf"\((?=[^(){{}}]*+\{{)(?>{BRACES}|[^(){{}}])*+\)|\[[^\[\]^]*+\]|(?=\[\^)")
_EXTENSIONS = {"emoji": _EMOJI, "wiki_link": _WIKI_LINK, "formula": _FORMULA, "highlight": _HIGHLIGHT}
_JUDGED_CHARACTERS = 2000


def markup(state: StateInline, silent: bool) -> bool:
    source, start = state.src, state.pos
    end = end_of_markup(source, start, state.env) if source[start] in "<{" else None
    if not end or end > state.posMax:
        return False
    tag = ForeignTag.of(source[start:end])
    closing = closing_tag(source, start, state.env) if tag and tag.is_template else None
    if tag and closing and closing[1] <= state.posMax:
        body = source[end : min(closing[0], end + _JUDGED_CHARACTERS)]
        if reads_as_code(body) or (tag.name == "raw" and not is_plainly_prose(body)):
            end = closing[1]
    if not silent:
        token = state.push("markup", "", 0)
        token.content, token.meta["is_closed"] = source[start:end], bool(closing)
    state.pos = end
    return True


def extension(state: StateInline, silent: bool) -> bool:
    """An emoji's or an icon's name, a link by a page's name, a formula, and the signs of highlighting."""
    for kind, pattern in _EXTENSIONS.items():
        if found := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                token = state.push(kind, "", 0)
                token.content, token.meta["opens"] = found[0], found.lastgroup == "opens"
            state.pos = found.end()
            return True
    return False


def link_with_unknown_target(state: StateInline, silent: bool) -> bool:
    start, is_image = state.pos, state.src.startswith("![", state.pos)
    if not (is_image or state.src[start] == "["):
        return False
    end = state.md.helpers.parseLinkLabel(state, start + is_image, not is_image)
    if end < 0 or not (target := _UNKNOWN_TARGET.match(state.src, end + 1, state.posMax)):
        return False
    if not target[0] and normalizeReference(state.src[start + 1 : end]) not in state.env.get(
        "references", {}
    ):
        return False
    if target[0].startswith("[") and state.src[start - 1 : start].isalnum():  # an index, as in a[i][j]
        return False
    if is_image and not silent:
        state.push("image", "img", 0)
    elif not silent:
        outer_end = state.posMax
        state.pos, state.posMax = start + 1, end
        state.push("link_open", "a", 1)
        state.md.inline.tokenize(state)
        state.push("link_close", "a", -1)
        state.posMax = outer_end
    state.pos = target.end()
    return True


def noting(rule: _Rule) -> _Rule:
    def noted(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if not silent and len(state.tokens) > count:
            last = state.tokens[-1]
            last.meta["raw"] = state.src[start : state.pos]
            if last.type == "image" or (last.type == "link_close" and last.markup != "autolink"):
                opener = start + (last.type == "image")
                end = state.md.helpers.parseLinkLabel(state, opener)
                label, target = state.src[opener + 1 : end], state.src[end : state.pos]
                # Where the text is its own reference label, the label has to be spelled out.
                spelled_out = f"][{' '.join(label.split())}]"
                last.meta |= {"text": label, "target": spelled_out if target in ("]", "][]") else target}
        return True

    return noted
