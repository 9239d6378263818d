"""Translating whole sentences across inline markup, which the translator sees as <x1>…</x1> and <x2/>."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count, groupby

from latentmt.documents.rendering import TranslateOne, has_letters
from latentmt.documents.wrapping import wrap
from latentmt.errors import LatentMTError

ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_STAND_IN = re.compile(r"(</?x\d+/?>)")
_REFERENCE = re.compile(r"(&#?\w{1,32}(?:;|(?![\w=])))", re.ASCII)
_SPACES = re.compile(r"\s+", re.ASCII)


class Kind(Enum):
    TEXT = auto()
    OPEN = auto()
    CLOSE = auto()
    WORD = auto()  # Not translated, but part of the sentence, and free to move: code, a name.
    MARK = auto()  # No part of the sentence, and marks keep their order: a timestamp, a comment.
    BREAK = auto()  # No sentence runs across it.


@dataclass(eq=False)
class Piece:
    kind: Kind
    raw: str
    name: str = ""
    opener: "Piece | None" = None


@dataclass(frozen=True)
class Syntax:
    """How a format writes text, and what it makes of a tag without a partner."""

    escapes: dict[str, str]
    unpaired: Kind
    keeps_line_count: bool = False
    defuse: Callable[[str], str] = str


def text_pieces(raw: str) -> Iterator[Piece]:
    """Set apart references such as &nbsp;, whose characters would not survive translation."""
    for index, part in enumerate(_REFERENCE.split(raw)):
        character = html.unescape(part) if index % 2 else part
        if character != part and not _survives(character):
            yield Piece(Kind.MARK, part)
        elif part:
            yield Piece(Kind.TEXT, part)


def runs(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Yield, by turns, the pieces between breaks and the breaks themselves."""
    return (list(run) for _, run in groupby(pieces, lambda piece: piece.kind is Kind.BREAK))


def has_words(pieces: Iterable[Piece]) -> bool:
    return any(piece.kind is Kind.TEXT and has_letters(_decoded(piece)) for piece in pieces)


def translate_pieces(pieces: Iterable[Piece], syntax: Syntax, translate: TranslateOne) -> str:
    paired = (piece for run in runs(pieces) for piece in _paired(run, syntax.unpaired))
    return "".join(_translate_run(run, syntax, translate) for run in runs(paired))


def _paired(run: list[Piece], unpaired: Kind) -> list[Piece]:
    """Link each end tag to its start tag. A pair around no text becomes a single piece."""
    pieces: list[Piece] = []
    opened: list[int] = []
    last_text = -1
    for piece in run:
        pieces.append(piece)
        if piece.kind is Kind.TEXT:
            last_text = len(pieces) - 1
        elif piece.kind is Kind.OPEN:
            opened.append(len(pieces) - 1)
        elif piece.kind is Kind.CLOSE and opened and pieces[opened[-1]].name == piece.name:
            start = opened.pop()
            piece.opener = pieces[start]
            if last_text < start:
                holds_word = any(inner.kind is Kind.WORD for inner in pieces[start:])
                pieces[start:] = [Piece(Kind.WORD if holds_word else Kind.MARK, _raw(pieces[start:]))]
        elif piece.kind is Kind.CLOSE:
            piece.kind = unpaired
            while opened:
                pieces[opened.pop()].kind = unpaired
    for start in opened:
        pieces[start].kind = unpaired
    return pieces


def _translate_run(run: list[Piece], syntax: Syntax, translate: TranslateOne) -> str:
    """Translate what is left inside the spaces, the marks and the tags that surround everything."""
    if not has_words(run):
        return _raw(run)
    first, last = 0, len(run) - 1
    while True:
        if _is_padding(run[first]):
            first += 1
        elif _is_padding(run[last]):
            last -= 1
        elif run[last].opener is run[first]:
            first, last = first + 1, last - 1
        else:
            break
    passage = run[first : last + 1]
    raw = _raw(passage)
    before, after = raw.removesuffix(raw.lstrip()), raw.removeprefix(raw.rstrip())
    translation = _translate_passage(passage, syntax, translate)
    return _raw(run[:first]) + before + translation + after + _raw(run[last + 1 :])


def _translate_passage(passage: list[Piece], syntax: Syntax, translate: TranslateOne) -> str:
    stand_ins = _stand_ins(passage)
    masked = "".join(stand_ins.get(piece) or _decoded(piece) for piece in passage).strip()
    source = _SPACES.sub(" ", masked)
    translation = _SPACES.sub(" ", translate(source))
    if translation == source:
        return _raw(passage).strip()
    if syntax.keeps_line_count:
        translation = wrap(translation, masked.count("\n") + 1, lambda word: _STAND_IN.sub("", word))
    # A character that the source wrote as a reference is written so again.
    references = {
        _decoded(piece): piece.raw
        for piece in passage
        if piece.kind is Kind.TEXT and _decoded(piece) != piece.raw
    }
    escapes = str.maketrans(syntax.escapes | references)
    return _unmasked(translation, stand_ins, lambda text: syntax.defuse(text.translate(escapes)))


def _stand_ins(passage: list[Piece]) -> dict[Piece, str]:
    text = "".join(_decoded(piece) for piece in passage if piece.kind is Kind.TEXT)
    taken = {tag.strip("</>") for tag in _STAND_IN.findall(text)}
    names = (f"x{number}" for number in count(1) if f"x{number}" not in taken)
    stand_ins: dict[Piece, str] = {}
    for piece in passage:
        if piece.opener:
            stand_ins[piece] = stand_ins[piece.opener].replace("<", "</")
        elif piece.kind is not Kind.TEXT:
            stand_ins[piece] = f"<{next(names)}>" if piece.kind is Kind.OPEN else f"<{next(names)}/>"
    return stand_ins


def _unmasked(translation: str, stand_ins: dict[Piece, str], escape: Callable[[str], str]) -> str:
    pieces = {stand_in: piece for piece, stand_in in stand_ins.items()}
    parts = _STAND_IN.split(translation)
    if sorted(part for part in parts if part in pieces) != sorted(pieces):
        raise LatentMTError("The translator lost or repeated a tag. Check the glossary for tags.")
    marks = (piece for piece in stand_ins if piece.kind is Kind.MARK)
    written = []
    for part in parts:
        if part not in pieces:
            written.append(escape(part))
        else:
            written.append(next(marks).raw if pieces[part].kind is Kind.MARK else pieces[part].raw)
    return "".join(written)


def _survives(character: str) -> bool:
    # A soft hyphen need not survive: it belongs to the word that the translation replaces.
    return len(character) == 1 and character != " " and (character.isprintable() or character == "\xad")


def _is_padding(piece: Piece) -> bool:
    return piece.kind is Kind.MARK or (piece.kind is Kind.TEXT and piece.raw.isspace())


def _decoded(text: Piece) -> str:
    return html.unescape(text.raw) if _REFERENCE.fullmatch(text.raw) else text.raw


def _raw(pieces: Iterable[Piece]) -> str:
    return "".join(piece.raw for piece in pieces)
