"""HTML pages and fragments: which text is translated, and where sentences end."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from latentmt.documents.html_attributes import declaring_utf8, translated_tag
from latentmt.documents.html_tokens import RAW_TEXT, Token, tokenise
from latentmt.documents.inline import (
    ESCAPES,
    Kind,
    Piece,
    Syntax,
    has_words,
    runs,
    text_pieces,
    translate_pieces,
)
from latentmt.documents.rendering import (
    MalformedError,
    Translate,
    TranslateOne,
    render_translated,
)
from latentmt.text.languages import same_language

MAX_DEPTH = 256

_SYNTAX = Syntax(ESCAPES, unpaired=Kind.BREAK)
_LEFT_ALONE = {*RAW_TEXT, "code", "kbd", "samp", "var", "pre", "svg", "math"}
_CONTROLS = {"a", "button", "label"}
_INLINE = {
    *_CONTROLS,
    *(_LEFT_ALONE - {"pre"}),
    *("abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "data", "del", "dfn", "em", "font", "i", "img"),
    *("input", "ins", "mark", "nobr", "output", "q", "s", "small", "span", "strike", "strong", "sub", "sup"),
    *("time", "tt", "u", "wbr"),
}
_ENDS_PARAGRAPH = {
    *("address", "article", "aside", "blockquote", "dd", "details", "div", "dl", "dt", "fieldset", "figure"),
    *("footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "menu", "nav"),
    *("ol", "p", "pre", "section", "table", "td", "th", "tr", "ul"),
}
_ROW_GROUPS = {"tbody", "tfoot"}
# Elements whose end tag may be left out, and the start tags that end them.
_ENDED_BY = {
    "p": _ENDS_PARAGRAPH,
    "li": {"li"},
    "head": {"body"},
    "option": {"option", "optgroup"},
    "tr": {"tr", *_ROW_GROUPS},
    **dict.fromkeys(("thead", "tbody"), _ROW_GROUPS),
    **dict.fromkeys(("dt", "dd"), frozenset({"dt", "dd"})),
    **dict.fromkeys(("td", "th"), frozenset({"td", "th", "tr", *_ROW_GROUPS})),
}


@dataclass(frozen=True)
class _Element:
    name: str
    language: str
    translates_attributes: bool
    translates_content: bool
    tag_kinds: tuple[Kind, Kind] = (Kind.BREAK, Kind.BREAK)


def translate_html(markup: str, translate: Translate, target_language: str) -> str:
    """Translate a page, or a fragment, which stays a fragment."""
    return render_translated(partial(render_html, markup, target_language), translate, "The HTML")


def render_html(markup: str, target_language: str, translate: TranslateOne) -> str:
    opened = [_Element("", "", translates_attributes=True, translates_content=True)]
    pieces: list[Piece] = []
    tokenise(markup, lambda token: pieces.extend(_pieces(token, opened, target_language, translate)))
    _join_broken_sentences(pieces)
    for run in runs(pieces):
        _separate_menu_items(run)
    return translate_pieces(pieces, _SYNTAX, translate)


def _pieces(
    token: Token, opened: list[_Element], target_language: str, translate: TranslateOne
) -> Iterator[Piece]:
    if token.role == "end":
        yield Piece(_close(opened, token.name), token.raw, token.name)
    elif token.role in ("start", "empty"):
        element = _open(opened, token)
        raw = token.raw
        if element.translates_attributes:
            raw = translated_tag(token, target_language, translate)
        if token.name == "meta":
            raw = declaring_utf8(token, raw)
        yield Piece(element.tag_kinds[0], raw, token.name)
    elif not opened[-1].translates_content:
        yield Piece(Kind.WORD, token.raw)
    elif token.role == "text":
        yield from text_pieces(token.raw)
    else:
        yield Piece(Kind.MARK, token.raw)


def _open(opened: list[_Element], tag: Token) -> _Element:
    while tag.name in _ENDED_BY.get(opened[-1].name, ()):
        opened.pop()
    element = _element(tag, opened[-1])
    if tag.role == "start":
        opened.append(element)
    if len(opened) > MAX_DEPTH + 1:
        raise MalformedError(tag.row, f"elements are nested over {MAX_DEPTH} deep. Add the missing end tags.")
    return element


def _close(opened: list[_Element], name: str) -> Kind:
    for depth in range(len(opened) - 1, 0, -1):
        if opened[depth].name == name:
            kind = opened[depth].tag_kinds[1]
            del opened[depth:]
            return kind
    return Kind.BREAK


def _element(tag: Token, parent: _Element) -> _Element:
    language = tag.attributes.get("lang") or parent.language
    is_foreign = parent.language not in ("", language) and not same_language(language, parent.language)
    choice = tag.attributes.get("translate", "").lower()
    refused = choice == "no" or "notranslate" in tag.attributes.get("class", "").split() or is_foreign
    translated = choice == "yes" or (parent.translates_content and not refused)
    if not parent.translates_content:
        kinds = (Kind.BREAK, Kind.BREAK) if translated else (Kind.WORD, Kind.WORD)
    elif tag.name not in _INLINE:
        kinds = (Kind.BREAK, Kind.BREAK)
    elif tag.role == "empty":
        kinds = (Kind.WORD, Kind.WORD) if tag.name == "input" else (Kind.MARK, Kind.MARK)
    else:
        kinds = (Kind.OPEN, Kind.CLOSE)
    return _Element(tag.name, language, translated, translated and tag.name not in _LEFT_ALONE, kinds)


def _join_broken_sentences(pieces: list[Piece]) -> None:
    """A line break ends a passage, as in an address, unless the text goes on in lower case."""
    for piece, following in pairwise(pieces):
        if piece.name == "br" and following.kind is Kind.TEXT and following.raw.lstrip()[:1].islower():
            piece.kind = Kind.MARK


def _separate_menu_items(run: list[Piece]) -> None:
    """Links and buttons with no words between them are not one sentence."""
    tags = []
    depth = 0
    for piece in run:
        if piece.name in _CONTROLS and piece.kind in (Kind.OPEN, Kind.CLOSE):
            tags.append(piece)
            depth += 1 if piece.kind is Kind.OPEN else -1
        elif depth <= 0 and has_words([piece]):
            return
    for tag in tags:
        tag.kind = Kind.BREAK
