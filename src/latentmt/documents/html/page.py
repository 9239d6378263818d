"""HTML pages and fragments: which text is translated, and where sentences end."""

from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from latentmt.documents.html.attributes import translated_tag
from latentmt.documents.html.characters import escaped, text_parts
from latentmt.documents.html.elements import CONTROLS, ENDED_BY, INLINE, LEFT_ALONE
from latentmt.documents.html.tokens import Token, tokenise
from latentmt.documents.inline import Tag, Written, has_role, has_words, text_of, translate_parts, written
from latentmt.documents.job import Job
from latentmt.files import Charset, MalformedError
from latentmt.text.languages import same_language
from latentmt.text.passage import Part, Role

MAX_DEPTH = 256
CHARSET = Charset(
    r"""(?is)<!--.*?(?:-->|\Z)|<meta\s(?:[^<>]*?\s)??(?:content\s*=\s*["']?text/html\s*;\s*)?"""
    r"""(?<![^\s;])charset\s*=\s*["']?([\w.:-]+)""",
    utf8="utf-8",
    follows_browsers=True,
)


@dataclass(frozen=True)
class _Element:
    name: str
    language: str
    translates_attributes: bool
    translates_content: bool
    tag_roles: tuple[Role, Role] = (Role.END, Role.END)


def render(text: str, job: Job) -> str:
    """A fragment stays a fragment."""
    opened = [_Element("", job.source_language, translates_attributes=True, translates_content=True)]
    parts: list[Part] = []
    tokenise(text, lambda token: parts.extend(_parts(token, opened, job)))
    _join_broken_sentences(parts)
    runs = (list(run) for _, run in groupby(parts, lambda part: has_role(part, Role.END)))
    parts = [part for run in runs for part in _with_menu_items_apart(run)]
    return written(translate_parts(parts, job, Role.END), escaped)


def _parts(token: Token, opened: list[_Element], job: Job) -> list[Part]:
    if token.kind == "end":
        return [Tag(_close(opened, token.name), token.raw, token.name)]
    if token.name == "wbr" and opened[-1].translates_content:  # like a soft hyphen, it goes with its word
        return [Written("", token.raw)]
    if token.kind in ("start", "empty"):
        element = _open(opened, token)
        raw = translated_tag(token, job) if element.translates_attributes else token.raw
        return [Tag(element.tag_roles[0], raw, token.name)]
    if not opened[-1].translates_content:
        return [Tag(Role.WORD, token.raw)]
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
    refused = choice == "no" or "notranslate" in tag.attributes.get("class", "").split() or is_foreign
    translated = choice == "yes" or (parent.translates_content and not refused)
    translates_content = translated and tag.name not in LEFT_ALONE
    if not parent.translates_content:
        roles = (Role.END, Role.END) if translated else (Role.WORD, Role.WORD)
    elif tag.name not in INLINE:
        roles = (Role.END, Role.END)
    elif tag.kind == "empty":
        roles = (Role.WORD, Role.WORD) if tag.name == "input" else (Role.MARK, Role.MARK)
    else:
        roles = (Role.OPEN, Role.CLOSE)
    return _Element(tag.name, language, translated, translates_content, roles)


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
