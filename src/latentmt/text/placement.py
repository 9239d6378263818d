"""Giving each slot exactly one lawful place in the model's output, whatever the model did."""

import re
from dataclasses import dataclass
from itertools import accumulate

from latentmt.text.spans import TAG_KINDS, Span
from latentmt.text.symbols import SYMBOLS, SYMBOLS_PER_KIND, Kind

_PUNCTUATION = '.,;:!?"()¿¡。、，！？「」『』（）'
_ITEM = re.compile(rf"[^ {_PUNCTUATION}{SYMBOLS}]+|.", re.DOTALL)
_CLINGING = frozenset(".,;:!?)")
_NUMBER_KINDS = (Kind.ONE, Kind.NUMBER, Kind.YEAR, Kind.TIME)


@dataclass(slots=True, eq=False)
class Slot:
    """A span as it stands in one source sentence."""

    span: Span
    symbol: str
    place: float  # from 0 at the start of the sentence to 1 at its end
    before: str  # the neighbouring characters, tags aside
    after: str


Item = str | Slot  # a word, a space, a punctuation mark or a slot


def place_slots(output: str, slots: list[Slot]) -> tuple[list[Item], int]:
    """The output with each slot in it once, and how many slots that took a repair for."""
    items, repaired, spare = _match_symbols(output, slots)
    present = {item for item in items if isinstance(item, Slot)}
    for slot in slots:
        if slot not in present:
            _insert(items, slot)
            repaired.add(slot)
    markup = [slot for slot in slots if slot.span.keeps_order and slot.span.kind in (*TAG_KINDS, Kind.MARK)]
    if len(markup) > 1 and _structure(_in_output_order(items, markup)) != _structure(markup):
        repaired |= _reorder(items, markup)
    positional = [slot for slot in slots if slot.span.keeps_order and slot not in markup]
    if len(positional) > 1:
        repaired |= _reorder(items, positional)
    if len(markup) > 1:
        repaired |= _fill_empty_pairs(items)
    return items, min(len(slots), len(repaired) + spare)


def is_word(item: Item) -> bool:
    """Whether an item is a word or a slot that stands for one."""
    if isinstance(item, Slot):
        return item.span.kind not in TAG_KINDS
    return item != " " and item not in _PUNCTUATION


def _match_symbols(output: str, slots: list[Slot]) -> tuple[list[Item], set[Slot], int]:
    """The items; the slots that took a wrong symbol's place; and how many symbols were dropped."""
    waiting = list(slots)
    matched: list[Item] = []
    for token in _ITEM.findall(output):
        slot = next((slot for slot in waiting if slot.symbol == token), None) if token in SYMBOLS else None
        if slot:
            waiting.remove(slot)
        matched.append(slot or token)
    items: list[Item] = []
    stand_ins, spare = set(), 0
    for index, item in enumerate(matched):
        if isinstance(item, Slot) or item not in SYMBOLS:
            items.append(item)
        elif slot := next((slot for slot in waiting if _role(slot.symbol) == _role(item)), None):
            waiting.remove(slot)
            stand_ins.add(slot)
            items.append(slot)
        else:
            spare += 1
            if items[-1:] == [" "] and not _CLINGING.isdisjoint(matched[index + 1 : index + 2]):
                items.pop()
    return items, stand_ins, spare


def _role(symbol: str) -> Kind:
    kind = Kind(SYMBOLS.index(symbol) // SYMBOLS_PER_KIND)
    return Kind.NUMBER if kind in _NUMBER_KINDS else kind


def _insert(items: list[Item], slot: Slot) -> None:
    """Put a dropped slot between words, as far along as it was in the source."""
    if not any(isinstance(item, str) and is_word(item) for item in items):
        items += " ", slot
        return
    offsets = [0, *accumulate(len(item) if isinstance(item, str) else 1 for item in items)]
    wanted = slot.place * offsets[-1]
    for index, item in enumerate(items):
        if isinstance(item, Slot) and item.span.start == slot.span.partner:
            wanted += offsets[index] - item.place * offsets[-1]
    words = [index for index, item in enumerate(items) if is_word(item)]
    if slot.span.kind is Kind.OPEN:
        places = words
    elif slot.span.kind is Kind.CLOSE:
        places = [index + 1 for index in words]
    else:
        places = [*words, *(index + 1 for index in words[-1:])]
    place = min(places, key=lambda index: abs(offsets[index] - wanted))
    if slot.span.kind in TAG_KINDS:
        items.insert(place, slot)
    else:
        items[place:place] = [slot, " "] if place in words else [" ", slot]


def _in_output_order(items: list[Item], slots: list[Slot]) -> list[Slot]:
    members = set(slots)
    return [item for item in items if isinstance(item, Slot) and item in members]


def _structure(markup: list[Slot]) -> tuple[dict[int, int], list[int]] | None:
    """Each tag's parent, and the order of the tags with no partner here. None if pairs cross."""
    starts = {slot.span.start for slot in markup}
    unclosed, parents, single = [-1], {}, []
    for span in (slot.span for slot in markup):
        parents[span.start] = unclosed[-1]
        if span.partner not in starts:
            single.append(span.start)
        elif span.kind is Kind.OPEN:
            unclosed.append(span.start)
        elif unclosed.pop() != span.partner:
            return None
    return parents, single


def _reorder(items: list[Item], slots: list[Slot]) -> set[Slot]:
    """Deal the slots out to their present places in source order. Returns those that moved."""
    moved, members, remaining = set(), set(slots), iter(slots)
    for index, item in enumerate(items):
        if isinstance(item, Slot) and item in members:
            items[index] = next(remaining)
            if items[index] is not item:
                moved.add(item)
    return moved


def _fill_empty_pairs(items: list[Item]) -> set[Slot]:
    """Stretch a pair of tags that holds nothing over the word beside it. Returns the tags that moved."""
    moved = set()
    for opening in [item for item in items if isinstance(item, Slot) and item.span.kind is Kind.OPEN]:
        start = items.index(opening)
        end = _beyond_spaces(items, start, 1)
        closing = items[end] if end < len(items) else None
        if not (isinstance(closing, Slot) and closing.span.start == opening.span.partner):
            continue
        for tag, index, step in ((closing, end, 1), (opening, start, -1)):
            word = _beyond_spaces(items, index, step)
            if 0 <= word < len(items) and isinstance(items[word], str) and is_word(items[word]):
                items.insert(word, items.pop(index))
                moved.add(tag)
                break
    return moved


def _beyond_spaces(items: list[Item], index: int, step: int) -> int:
    index += step
    while 0 <= index < len(items) and items[index] == " ":
        index += step
    return index
