"""The ids that generators make of headings. A translated heading gets its source's, so that links hold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from markdown_it.token import Token

from latentmt.documents.markdown.markup import TAG
from latentmt.documents.sites import Generator

_HAS_ID = re.compile(r"[{\s:](?:#|id=)\S")


class Heading(NamedTuple):
    level: int
    tokens: list[Token]
    attributes: str  # as written after its text


def _github(tokens: list[Token]) -> str:
    text = _text(tokens, "emoji").lower()
    kept = (one for one in text if one in "-_ " or unicodedata.category(one)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


def _hugo(tokens: list[Token]) -> str:
    text = re.sub("---?", "", _text(tokens, "emoji").strip().lower())  # these have become dashes
    return re.sub(r"[^\w -]", "", text).replace(" ", "-")


def _python_markdown(tokens: list[Token]) -> str:
    text = unicodedata.normalize("NFKD", _text(tokens)).encode("ascii", "ignore").decode()
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", text).strip().lower())


def _vitepress(tokens: list[Token]) -> str:
    text = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", _text(tokens)))
    slug = re.sub(r"[\s!-/:-@\[-`{-~“”‘’]+", "-", text).strip("-").lower()
    return f"_{slug}" if slug[:1].isdigit() else slug


class _Scheme(NamedTuple):
    slug: Callable[[list[Token]], str]
    separator: str = "-"  # before the number of a repeated id


_GITHUB, _HUGO, _VITEPRESS = _Scheme(_github), _Scheme(_hugo), _Scheme(_vitepress)
_MKDOCS = _Scheme(_python_markdown, "_")
_SCHEMES = {
    Generator.MKDOCS: (_MKDOCS, _Scheme(_github, "_")),  # the second is what sites commonly configure
    Generator.DOCUSAURUS: (_GITHUB,),
    Generator.VITEPRESS: (_VITEPRESS,),
    Generator.HUGO: (_HUGO,),
    Generator.JEKYLL: (_GITHUB, _HUGO),
    None: (_GITHUB, _MKDOCS, _VITEPRESS),
}


def lost_ids(
    sources: list[Heading], translations: list[Heading], generator: Generator | None
) -> list[list[str]]:
    """For each heading, the ids that links may name and that its translation does not get."""
    lost: list[list[str]] = [[] for _ in sources]
    for scheme in _SCHEMES[generator]:
        for own, old, new in zip(lost, _ids(sources, scheme), _ids(translations, scheme), strict=True):
            own += [old] if old not in ("", new, *own) else []
    return lost


def with_ids(text: str, heading: Heading, ids: list[str], generator: Generator | None) -> str:
    """The heading's text and attributes. HTML needs no extension, but some generators drop it."""
    if not ids:
        return text + heading.attributes
    if generator is Generator.DOCUSAURUS:  # its titles have no id, and a bare brace is not MDX
        return text + heading.attributes + (f" \\{{#{ids[0]}}}" if heading.level > 1 else "")
    if generator in (Generator.HUGO, Generator.VITEPRESS):
        others = heading.attributes.strip()[1:-1].strip()
        return f"{text} {{#{ids[0]}{' ' * bool(others)}{others}}}"
    return "".join(f'<a id="{one}"></a>' for one in ids) + text + heading.attributes


def _ids(headings: Iterable[Heading], scheme: _Scheme) -> Iterator[str]:
    repeats: Counter[str] = Counter()
    taken: set[str] = set()
    for heading in headings:
        slug = unique = "" if _HAS_ID.search(heading.attributes) else scheme.slug(heading.tokens)
        while slug and unique in taken:
            repeats[slug] += 1
            unique = f"{slug}{scheme.separator}{repeats[slug]}"
        taken.add(unique)
        yield unique


def _text(tokens: list[Token], *other_types: str) -> str:
    def shown(token: Token) -> str:
        if token.type == "markup":  # an element that is kept whole still shows its text
            return "" if token.content.startswith(("{%", "{{", "{/*")) else TAG.sub("", token.content)
        if token.type == "softbreak":
            return " "
        return token.content if token.type in ("text", "text_special", "code_inline", *other_types) else ""

    return "".join(map(shown, tokens))
