"""Reading the quotation marks and brackets of a model that writes them as its language does."""

import copy
import re
from typing import NamedTuple

from latentmt.text.normalise import SPACED
from latentmt.text.protect.spans import Item
from latentmt.text.restore.placement import Slots, place
from latentmt.text.restore.spacing import Slot
from latentmt.text.subwords import Vocabulary

_MARK = re.compile(r"[\"“”„«»「」『』()（）]")
# These quote only where the others are too few: they are also apostrophes, and the marks of a title.
_LESSER_PAIR = re.compile(rf"(?<!{SPACED})['‘‚‹](?=\S).{{1,300}}?['’‘›](?!{SPACED})|《[^《》]*+》")
_PLAIN = "“”", "()"
_BRACKETS = "()（）"
# Unicode's non-characters carry the model's own marks past the placing of slots.
_OWN = '"“”「」『』()（）'
_SHIELDS = "".join(chr(0xFDD0 + at) for at in range(len(_OWN)))
_SHIELDED, _UNSHIELDED = str.maketrans(_OWN, _SHIELDS), str.maketrans(_SHIELDS, _OWN)


class Mark(NamedTuple):
    at: int
    closes: bool


def place_with_own_marks(
    translation: str, slots: Slots | None, vocabulary: Vocabulary
) -> tuple[list[Item], int, int]:
    """As `place`. A pair of marks that the model did without is not put around words at a guess."""
    text, unused = _with_plain_marks(translation, slots or []), []
    if slots:
        unused = [slot for plain in _PLAIN for slot in _unused(text, slots, plain)]
        slots = copy.copy(slots)
        slots[:], slots.seen = ([slot for slot in own if slot not in unused] for own in (slots, slots.seen))
    items, faults, repaired = place(text, slots, vocabulary)
    items = [item.translate(_UNSHIELDED) if isinstance(item, str) else item for item in items]
    return items, faults + len(unused) // 2, repaired


def _unused(text: str, slots: list[Slot], plain: str) -> list[Slot]:
    """The source's pairs that the text has no marks for: those farthest from where it has some."""
    own = {slot.span: slot for slot in slots if slot.symbol in plain}
    pairs = [
        (one, own[one.span.partner])
        for one in own.values()
        if one.symbol == plain[0] and one.span.partner in own
    ]
    lacking = min(sum(slot.symbol == mark for slot in own.values()) - text.count(mark) for mark in plain)
    places = [found.start() / len(text) for found in re.finditer(re.escape(plain[0]), text)]
    pairs.sort(key=lambda pair: -min((abs(pair[0].place - place) for place in places), default=0))
    return [slot for pair in pairs[: max(0, lacking)] for slot in pair]


def _with_plain_marks(translation: str, slots: list[Slot]) -> str:
    """With “ ” ( and ) for the source's marks. Pairs that the model added, as around a title, are kept."""
    characters = list(translation)
    found = list(_MARK.finditer(translation))
    for plain in _PLAIN:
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


def _marks(text: str, places: list[int]) -> list[Mark]:
    """Languages disagree on which way a mark faces, so its spaces tell first, and then what is open."""
    marks = []
    unclosed: list[str] = []
    for at in places:
        mark, before, after = text[at], text[at - 1 : at].strip(), text[at + 1 : at + 2].strip()
        if mark in "„「『(（」』)）":
            closes = mark in "」』)）"
        elif bool(before) != bool(after) and re.match(SPACED, before or after) and mark != "“":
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
