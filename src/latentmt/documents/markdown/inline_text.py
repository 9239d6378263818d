"""The text of one Markdown block: its emphasis, links, code and HTML, written back so that they hold."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from latentmt.documents.html.elements import INLINE, LEFT_ALONE, VOID
from latentmt.documents.inline import (
    Tag,
    Written,
    is_unchanged,
    runs,
    spelled,
    text_of,
    translate_run,
    written,
)
from latentmt.documents.job import Job
from latentmt.documents.wrapping import shared_out
from latentmt.text.passage import Part, Role

_Rule = Callable[[StateInline, bool], bool]
_ROLES = {"hardbreak": Role.END, "footnote_ref": Role.MARK, "text_special": Role.BREAK}
_SOFT_BREAK = Written(" ", "\n")
_HTML_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)")
_REFUSED = re.compile(r"""translate=["']?no|notranslate""", re.IGNORECASE)
_SPACES = re.compile(r"(\t[ \t]*)")
_MEANINGFUL = re.compile(r"[\\`*_\[\]<&~$]|!$|#$")
_BEGINS_A_BLOCK = re.compile(r"(?m)^(\d*)((?<=\d)[.)]|(?<!\d)[-+#>=:|])")


@cache
def parser() -> MarkdownIt:
    """GitHub's dialect. Inline text is parsed apart, by rules that note how each token was written."""
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable(["inline", "text_join"])
    markdown.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    markdown.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    ruler = markdown.inline.ruler
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        if name not in ("text", "emphasis", "strikethrough"):
            ruler.at(name, _noting(rule))
    return markdown


def translated_inline(source: str, environment: dict[str, Any], job: Job, is_block: bool) -> str | None:
    """None if the translation cannot be written so that it parses to the same elements."""
    tokens = _tokens(source, environment)
    parts = list(_parts(tokens, environment, job))
    translation = [part for run in runs(parts, Role.END) for part in _rewrapped(run, translate_run(run, job))]
    if is_unchanged(translation, parts) and not any(token.meta.get("has_changed") for token in tokens):
        return source
    # Escapes would break the bare links and template tags that other programs look for, so first try without.
    for candidate in (
        written(translation, str),
        _BEGINS_A_BLOCK.sub(r"\1\\\2", written(translation, lambda text: _MEANINGFUL.sub(r"\\\g<0>", text))),
    ):
        again = _tokens(candidate, environment)
        text = text_of(_parts(again, environment, replace(job, translate=lambda passage: passage)))
        is_same = _elements(again) == _elements(tokens) and text.split() == text_of(translation).split()
        if is_same and (_is_paragraph(candidate) if is_block else not re.search(r"(?:^|\s)#+$", candidate)):
            return candidate
    return None


def _noting(rule: _Rule) -> _Rule:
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
                last.meta |= {"text": label, "target": f"][{label}]" if target in ("]", "][]") else target}
        return True

    return noted


def _tokens(source: str, environment: dict[str, Any]) -> list[Token]:
    return parser().inline.parse(source, parser(), environment, [])


def _parts(tokens: list[Token], environment: dict[str, Any], job: Job) -> Iterator[Part]:
    remaining = iter(tokens)
    for token in remaining:
        if token.type == "text":
            yield from spelled(token.content, _SPACES, lambda _: " ")
        elif token.type == "softbreak":
            yield _SOFT_BREAK
        elif token.type == "text_special" and token.content.isprintable():
            yield Written(token.content, token.markup)
        elif token.markup == "autolink":
            yield Tag(
                Role.WORD, next(closer for closer in remaining if closer.type == "link_close").meta["raw"]
            )
        elif token.type == "image":
            yield Tag(Role.WORD, _image(token, environment, job))
        elif token.type == "html_inline":
            yield _html(token, remaining)
        elif token.nesting:
            yield Tag(Role.OPEN if token.nesting > 0 else Role.CLOSE, _raw(token), token.tag)
        else:
            yield Tag(_ROLES.get(token.type, Role.WORD), _raw(token))


def _raw(token: Token) -> str:
    if token.type == "hardbreak":
        return "\\\n" if token.meta["raw"].startswith("\\") else "  \n"
    if token.type == "link_open":
        return "<" if token.markup == "autolink" else "["
    if token.type == "link_close":
        return token.meta.get("target", ">")
    return token.content if token.type == "text" else token.meta.get("raw", token.markup)


def _image(token: Token, environment: dict[str, Any], job: Job) -> str:
    text = token.meta["text"]
    is_nested = "![" in text  # which would double the work at each depth
    translation = text if is_nested else translated_inline(text, environment, job, is_block=False) or text
    token.meta["has_changed"] = translation != text
    return token.meta["raw"] if translation == text else f"![{translation}{token.meta['target']}"


def _html(token: Token, remaining: Iterator[Token]) -> Tag:
    if not (tag := _HTML_TAG.match(token.content)):
        return Tag(Role.MARK, token.content)
    name, is_empty = tag[2].lower(), token.content.endswith("/>")
    if name not in INLINE:
        return Tag(Role.END, token.content)
    if is_empty or name in VOID:
        return Tag(Role.MARK, token.content)
    if tag[1] or not (name in LEFT_ALONE or _REFUSED.search(token.content)):
        return Tag(Role.CLOSE if tag[1] else Role.OPEN, token.content, name)
    raw = token.content
    for inner in remaining:
        raw += _raw(inner)
        if inner.type == "html_inline" and inner.content.lower().startswith(f"</{name}"):
            break
    return Tag(Role.WORD, raw)


def _rewrapped(source: list[Part], translation: list[Part]) -> list[Part]:
    """Give the translation as many lines as its source had."""
    missing = sum(part is _SOFT_BREAK for part in source) - sum(part is _SOFT_BREAK for part in translation)
    if not missing:
        return translation
    first, *others = shared_out(translation, [1] * (missing + 1), punctuation_bonus=0)
    return first + [part for line in others for part in (_SOFT_BREAK, *line)]


def _elements(tokens: list[Token]) -> Counter[tuple[str, str]]:
    return Counter(
        (token.type, f"{token.attrs}" + ("" if token.type == "image" else token.content))
        for token in tokens
        if token.type not in ("text", "text_special", "softbreak")
    )


def _is_paragraph(text: str) -> bool:
    tokens = parser().parse(text)
    return (
        len(tokens) == 3 and tokens[0].type == "paragraph_open" and tokens[1].map == [0, text.count("\n") + 1]
    )
