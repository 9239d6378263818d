"""Reading the quotation marks and brackets of a model that writes them as its language does."""

import re
from typing import NamedTuple

from latentmt.text.normalise import SPACED
from latentmt.text.protect.spans import Item
from latentmt.text.restore.spacing import Slot

_MARK = re.compile(r"[\"“”„«»「」『』()（）]")
# These quote only where the others are too few: they are also apostrophes, and the marks of a title.
_LESSER_PAIR = re.compile(rf"(?<!{SPACED})['‘‚‹](?=\S).{{1,300}}?['’‘›](?!{SPACED})|《[^《》]*+》")
_BRACKETS = "()（）"
# Unicode's non-characters carry the model's own marks past the placing of slots.
_OWN = '"“”「」『』()（）'
_SHIELDS = "".join(chr(0xFDD0 + at) for at in range(len(_OWN)))
_SHIELDED, _UNSHIELDED = str.maketrans(_OWN, _SHIELDS), str.maketrans(_SHIELDS, _OWN)


class Mark(NamedTuple):
    at: int
    closes: bool


def with_plain_marks(translation: str, slots: list[Slot]) -> str:
    """With “ ” ( and ) for the source's marks. Pairs that the model added, as around a title, are kept."""
    characters = list(translation)
    found = list(_MARK.finditer(translation))
    for plain in ("“”", "()"):
        wanted = [slot for slot in slots if slot.symbol in plain]
        marks = _marks(
            translation, [one.start() for one in found if (one[0] in _BRACKETS) == (plain == "()")]
        )
        if plain == "“”" and len(marks) < len(wanted):
            lesser = [*_LESSER_PAIR.finditer(translation)][: (len(wanted) - len(marks)) // 2]
            marks += [
                mark for one in lesser for mark in (Mark(one.start(), False), Mark(one.end() - 1, True))
            ]
        added = _added(sorted(marks), wanted, plain, len(translation))
        for at, closes in marks:
            characters[at] = characters[at].translate(_SHIELDED) if at in added else plain[closes]
    return re.sub(r"(?<=“)\s|\s(?=”)", "", "".join(characters))


def unshielded(items: list[Item]) -> list[Item]:
    return [item.translate(_UNSHIELDED) if isinstance(item, str) else item for item in items]


def _marks(text: str, places: list[int]) -> list[Mark]:
    """Languages disagree on which way a mark faces, so its spaces tell first, and then what is open."""
    marks, unclosed = [], []
    for at in places:
        mark, before, after = text[at], text[at - 1 : at].strip(), text[at + 1 : at + 2].strip()
        if mark in "„「『(（" or mark in "」』)）":
            closes = mark in "」』)）"
        elif bool(before) != bool(after) and (before or after).isalnum():
            closes = bool(before)
        elif mark == '"':
            closes = bool(unclosed) or not after or after in ".,;:!?"
        else:
            closes = mark in "”»" or unclosed[-1:] == [{"“": "„", "«": "»"}[mark]]
        unclosed = unclosed[:-1] if closes else [*unclosed, mark]
        marks.append(Mark(at, closes))
    return marks


def _added(marks: list[Mark], wanted: list[Slot], plain: str, length: int) -> set[int]:
    """The places of the pairs that the source has none for: those farthest from where it has its own."""
    pairs, unclosed = [], []
    for at, closes in marks:
        if not closes:
            unclosed.append(at)
        elif unclosed:
            pairs.append((unclosed.pop(), at))
    spare = min(
        sum(mark.closes == closes for mark in marks) - sum(slot.symbol == plain[closes] for slot in wanted)
        for closes in (False, True)
    )

    def distance(pair: tuple[int, int]) -> float:
        return sum(min((abs(at / length - slot.place) for slot in wanted), default=0) for at in pair)

    return {at for pair in sorted(pairs, key=distance, reverse=True)[: max(0, spare)] for at in pair}
