"""HTML pages and fragments: which text is translated, and where sentences end."""

import re
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from latentmt.documents.html.attributes import translated_tag
from latentmt.documents.html.elements import (
    CONTROLS,
    ENDED_BY,
    ICON_NAME,
    INLINE,
    LEFT_ALONE,
    is_icon,
    is_refused,
)
from latentmt.documents.html.entities import escaped, text_parts
from latentmt.documents.html.tokens import Token, tokenise
from latentmt.documents.inline import Tag, Written, has_role, has_words, text_of, translate_parts, written
from latentmt.documents.paragraph_spans import Paragraph, cut_at, unwrapped
from latentmt.documents.render_context import RenderContext
from latentmt.files import Charset, MalformedError
from latentmt.text.languages import same_language
from latentmt.text.passage import Part, Role

MAX_DEPTH = 256
PARAGRAPH_GAP = ""
CHARSET = Charset(
    r"""(?is)<!--.*?(?:-->|\Z)|<meta\s(?:[^<>]*?\s)??(?:content\s*=\s*["']?text/html\s*;\s*)?"""
    r"""(?<![^\s;])charset\s*=\s*["']?([\w.:-]+)""",
    utf8="utf-8",
    follows_browsers=True,
)
_PREFORMATTED = re.compile(r"<(?:pre|script|textarea)\b", re.IGNORECASE)
_OPENING = re.compile(r"<(!doctype|html|head)[\s>]", re.IGNORECASE)


@dataclass(frozen=True)
class _Element:
    name: str
    language: str
    translates_attributes: bool
    translates_content: bool
    tag_roles: tuple[Role, Role] = (Role.END, Role.END)
    is_icon: bool = False


def render(text: str, context: RenderContext) -> str:
    """A fragment stays a fragment."""
    opened = [_Element("", context.source_language, translates_attributes=True, translates_content=True)]
    parts: list[Part] = []
    openings: dict[str, int] = {}  # the parts that open the page and its head

    def visit(token: Token) -> None:
        if token.kind == "start" and token.name == "html":
            context.check_source(
                token.attributes.get("lang") or token.attributes.get("xml:lang", ""), token.row
            )
        parts.extend(_parts(token, opened, context))
        if opening := token.kind != "text" and _OPENING.match(token.raw):
            openings.setdefault(opening[1].lower(), len(parts))

    tokenise(text, visit)
    if openings and not CHARSET.declared(text.encode(errors="replace")):  # a browser would guess Windows-1252
        parts.insert(max(openings.values()), Tag(Role.END, '<meta charset="utf-8">'))
    _join_broken_sentences(parts)
    translation: list[Part] = []
    row = 0
    for _, group in groupby(parts, lambda part: has_role(part, Role.END)):
        raw = written(run := _with_menu_items_apart(list(group)), str)
        translation += translate_parts(
            run, context.at(row + raw.count("\n", 0, -len(raw.lstrip()))), Role.END
        )
        row += raw.count("\n")
    return written(translation, escaped)


def paragraphs(text: str) -> list[Paragraph]:
    """Each block element with its tags, as far as the next block within it."""
    starts: list[int] = []

    def visit(token: Token) -> None:
        is_inline = (
            token.name in INLINE or token.name in ("br", "wbr") or is_icon(token.name, token.attributes)
        )
        if token.kind in ("start", "empty", "end") and not is_inline:
            starts.append(token.start + len(token.raw) * (token.kind == "end"))

    tokenise(text, visit)
    return [one if _PREFORMATTED.match(one.identity) else unwrapped(one) for one in cut_at(text, starts)]


def _parts(token: Token, opened: list[_Element], context: RenderContext) -> list[Part]:
    if token.kind == "end":
        return [Tag(_close(opened, token.name), token.raw, token.name)]
    if token.name == "wbr" and opened[-1].translates_content:  # like a soft hyphen, it goes with its word
        return [Written("", token.raw)]
    if token.kind in ("start", "empty"):
        element = _open(opened, token)
        raw = translated_tag(token, context) if element.translates_attributes else token.raw
        return [Tag(element.tag_roles[0], raw, token.name)]
    if not opened[-1].translates_content:
        return [Tag(Role.WORD, token.raw)]
    if opened[-1].is_icon and ICON_NAME.fullmatch(token.raw):
        return [Tag(Role.MARK, token.raw)]
    return text_parts(token.raw) if token.kind == "text" else [Tag(Role.MARK, token.raw)]


def _open(opened: list[_Element], tag: Token) -> _Element:
    while tag.name in ENDED_BY.get(opened[-1].name, ()):
        opened.pop()
    element = _element(tag, opened[-1])
    if tag.kind == "start":
        opened.append(element)
    if len(opened) > MAX_DEPTH + 1:
        raise MalformedError(tag.row, f"elements are nested over {MAX_DEPTH} deep. Add the missing end tags.")
    return element


def _close(opened: list[_Element], name: str) -> Role:
    for depth in range(len(opened) - 1, 0, -1):
        if opened[depth].name == name:
            role = opened[depth].tag_roles[1]
            del opened[depth:]
            return role
    return Role.END


def _element(tag: Token, parent: _Element) -> _Element:
    language = tag.attributes.get("lang") or parent.language
    is_foreign = (
        tag.name != "html" and language != parent.language and not same_language(language, parent.language)
    )
    choice = tag.attributes.get("translate", "").lower()
    refused = is_refused(tag.attributes) or is_foreign
    translated = choice == "yes" or (parent.translates_content and not refused)
    translates_content = translated and tag.name not in LEFT_ALONE
    if not parent.translates_content:
        roles = (Role.END, Role.END) if translated else (Role.WORD, Role.WORD)
    elif tag.name not in INLINE and not is_icon(tag.name, tag.attributes):
        roles = (Role.END, Role.END)
    elif tag.kind == "empty":
        roles = (Role.WORD, Role.WORD) if tag.name == "input" else (Role.MARK, Role.MARK)
    else:
        roles = (Role.OPEN, Role.CLOSE)
    return _Element(
        tag.name, language, translated, translates_content, roles, is_icon(tag.name, tag.attributes)
    )


def _join_broken_sentences(parts: list[Part]) -> None:
    """A line break ends a passage, as in an address, unless the text goes on in lower case."""
    for at, part in enumerate(parts):
        if isinstance(part, Tag) and part.name == "br":
            following = takewhile(lambda other: isinstance(other, str), parts[at + 1 : at + 3])
            if text_of(following).lstrip()[:1].islower():
                parts[at] = replace(part, role=Role.BREAK)


def _with_menu_items_apart(run: list[Part]) -> list[Part]:
    """Links and buttons with no words between them are not one sentence."""
    separated, depth = [], 0
    for part in run:
        if isinstance(part, Tag) and part.name in CONTROLS and part.role in (Role.OPEN, Role.CLOSE):
            depth += 1 if part.role is Role.OPEN else -1
            part = replace(part, role=Role.END)
        elif depth <= 0 and has_words([part]):
            return run
        separated.append(part)
    return separated
