"""A document's text and inline markup as the parts of a passage, and back again."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from latentmt.cancellation import checkpoint
from latentmt.documents.render_context import RenderContext, joined
from latentmt.text.passage import Markup, Part, Role

Escape = Callable[[str], str]


class Written(str):
    """Text, with the way that the document spells it."""

    raw: str

    def __new__(cls, text: str, raw: str | None = None) -> "Written":
        written = super().__new__(cls, text)
        written.raw = text if raw is None else raw
        return written


@dataclass(frozen=True, eq=False, slots=True)
class Tag(Markup):
    """Markup whose payload is what the document writes. Tags pair by their name."""

    name: str = ""


@dataclass(frozen=True, eq=False, slots=True)
class Kept(Markup):
    """Stands for the parts that are its payload, which are not translated."""


def spelled(raw: str, special: re.Pattern[str], meaning: Callable[[str], str | Markup]) -> list[Part]:
    """The parts of raw text. `special` has one group, and finds what does not stand for itself."""
    parts: list[Part] = []
    for index, piece in enumerate(special.split(raw)):
        checkpoint()
        if piece:
            part = meaning(piece) if index % 2 else piece
            parts.append(Written(part, piece) if isinstance(part, str) else part)
    return parts


def cut(text: str, pattern: re.Pattern[str]) -> list[str]:
    """Like `pattern.split`, into pieces of the text's own kind. An escape stays whole."""
    if isinstance(text, Written) and text.raw != text:
        return ["", text, ""] if pattern.fullmatch(text) else [text]
    return [type(text)(piece) for piece in pattern.split(text)]


def text_of(parts: Iterable[Part]) -> str:
    return "".join(part for part in parts if isinstance(part, str))


def shown(parts: Iterable[Part]) -> str:
    """The text with the markup that a person can read."""
    pieces = (part if isinstance(part, str) else part.payload for part in parts)
    return "".join(
        shown(one) if isinstance(one, list) else one if isinstance(one, str) else "" for one in pieces
    )


def has_words(parts: Iterable[Part]) -> bool:
    return any(map(str.isalpha, text_of(parts)))


def is_unchanged(translated: Iterable[Part], source: Iterable[Part]) -> bool:
    left, right = (
        [part if isinstance(part, str) else [part.payload] for part in joined(parts)]
        for parts in (translated, source)
    )
    return left == right


def written(parts: Iterable[Part], escape: Escape) -> str:
    """What the source spelled is spelled so again, and all other text is escaped."""
    pieces = []
    for is_new, group in groupby(parts, lambda part: isinstance(part, str) and not isinstance(part, Written)):
        if is_new:
            pieces.append(escape(text_of(group)))
        else:
            pieces += [part.raw if isinstance(part, Written) else part.payload for part in group]  # type: ignore[union-attr]
    return "".join(pieces)


def unpacked(parts: Iterable[Part]) -> list[Part]:
    return [inner for part in parts for inner in (part.payload if isinstance(part, Kept) else [part])]


def translate_parts(parts: Iterable[Part], context: RenderContext, unpaired: Role) -> list[Part]:
    return [part for run in runs(parts, unpaired) for part in translate_run(run, context)]


def runs(parts: Iterable[Part], unpaired: Role) -> Iterator[list[Part]]:
    """By turns, what a sentence can span and the ENDs between. A tag without a partner is `unpaired`."""
    for run in _between_ends(parts):
        yield from _between_ends(_paired(run, unpaired))


def translate_run(run: list[Part], context: RenderContext) -> list[Part]:
    """Translate what lies within the spaces, the marks and the tags that surround everything."""
    checkpoint()
    if not has_words(run):
        return run
    partners = _partners(run)
    first, last = 0, len(run) - 1
    while True:
        if _is_padding(run[first]):
            first += 1
        elif _is_padding(run[last]):
            last -= 1
        elif partners.get(first) == last:
            first, last = first + 1, last - 1
        else:
            break
    passage = run[first : last + 1]
    translation = context.translate(passage)
    if translation is passage:
        return run
    return [*run[:first], *_respelled(translation, passage), *run[last + 1 :]]


def has_role(part: Part, *roles: Role) -> bool:
    return isinstance(part, Markup) and part.role in roles


def _between_ends(parts: Iterable[Part]) -> Iterator[list[Part]]:
    return (list(run) for _, run in groupby(parts, lambda part: has_role(part, Role.END)))


def _paired(run: list[Part], unpaired: Role) -> list[Part]:
    partners = _partners(run)
    paired = {*partners, *partners.values()}
    return [
        replace(part, role=unpaired)
        if isinstance(part, Tag) and part.role in (Role.OPEN, Role.CLOSE) and at not in paired
        else part
        for at, part in enumerate(run)
    ]


def _partners(run: list[Part]) -> dict[int, int]:
    """For each start tag that is properly closed, where its end tag is."""
    partners = {}
    opened: list[tuple[str, int]] = []
    for at, part in enumerate(run):
        if isinstance(part, Tag) and part.role is Role.OPEN:
            opened.append((part.name, at))
        elif isinstance(part, Tag) and part.role is Role.CLOSE:
            if opened and opened[-1][0] == part.name:
                partners[opened.pop()[1]] = at
            else:
                opened.clear()
    return partners


def _is_padding(part: Part) -> bool:
    return not part.strip() if isinstance(part, str) else part.role in (Role.MARK, Role.BREAK)


def _respelled(translation: list[Part], source: list[Part]) -> list[Part]:
    """A character that the source wrote as an escape is written so again."""
    escaped = {
        str(part): part
        for part in source
        if isinstance(part, Written) and len(part) == 1 and part != " " and part.raw != part
    }
    if not escaped:
        return translation
    pattern = re.compile(f"([{re.escape(''.join(escaped))}])")
    return [
        escaped.get(piece, piece) if isinstance(piece, str) else piece
        for part in translation
        for piece in (cut(part, pattern) if isinstance(part, str) else [part])
    ]
