"""Writing words and slots out, so that a slot neither glues words together nor splits one."""

import re
from collections.abc import Callable
from functools import cache

from latentmt.text.characters import SPACED, symbols_of
from latentmt.text.placement import Item, Slot
from latentmt.text.spans import TAG_KINDS
from latentmt.text.symbols import SYMBOL, SYMBOLS, Kind

_OPENS, _CLOSES = symbols_of(Kind.OPEN), symbols_of(Kind.CLOSE)
_SYMBOLS_IN_WORD = re.compile(rf"(?<!\w)\w++(?:[{SYMBOLS}]++\w++)++")
_SYMBOL_RUN = re.compile(f"[{SYMBOLS}]+")


@cache
def _needs_space(character: str) -> bool:
    return re.fullmatch(SPACED, character) is not None


def _was_in_word(slot: Slot) -> bool:
    return _needs_space(slot.before) and _needs_space(slot.after) and not slot.span.is_break


def free_words(output: str, slots: list[Slot], encode: Callable[[str], list[int]]) -> str:
    """Deal with symbols that the model put between letters, where the source had none so."""
    in_words = {slot.symbol for slot in slots if _was_in_word(slot)}

    def freed(match: re.Match[str]) -> str:
        parts, symbols = _SYMBOL_RUN.split(match[0]), SYMBOL.findall(match[0])
        if in_words.intersection(symbols) or not all(map(_needs_space, "".join(parts))):
            return match[0]
        # The vocabulary tells a split word from glued words: the true reading takes fewer pieces.
        saving = len(encode(" ".join(parts))) - len(encode("".join(parts)))
        if saving > 0 or (saving == 0 and symbols[0] in _CLOSES):
            opens = [symbol for symbol in symbols if symbol in _OPENS]
            return "".join([*opens, *parts, *(symbol for symbol in symbols if symbol not in _OPENS)])
        return _SYMBOL_RUN.sub(r" \g<0> ", match[0])

    return _SYMBOLS_IN_WORD.sub(freed, output)


def render(items: list[Item]) -> str:
    """The text of the items. Tags hug their words: a space goes after those that close, before the rest."""
    written: list[str] = []
    tags: list[Slot] = []
    earlier: Item = ""
    previous: Item = ""
    spaced = False
    for item in items:
        if item == " ":
            spaced = True
        elif isinstance(item, Slot) and item.span.kind in TAG_KINDS:
            tags.append(item)
        else:
            if previous and _is_spaced(earlier, previous, item, spaced):
                closing = next((i for i, tag in enumerate(tags) if tag.span.kind is Kind.OPEN), len(tags))
                written += [*map(_text, tags[:closing]), " "]
                del tags[:closing]
            written += [*map(_text, tags), _text(item)]
            earlier, previous, tags, spaced = "" if spaced else previous, item, [], False
    return "".join([*written, *map(_text, tags)])


def _text(item: Item) -> str:
    return item if isinstance(item, str) else item.span.text


def _is_spaced(earlier: Item, left: Item, right: Item, spaced: bool) -> bool:
    """Whether a space goes between two items. `earlier` is what touches `left` on its other side."""
    if isinstance(left, Slot) and isinstance(right, Slot):
        touched = left.after in SYMBOLS and right.before in SYMBOLS
        return spaced or not (touched and Kind.MARK in (left.span.kind, right.span.kind))
    if isinstance(left, Slot) and isinstance(right, str):
        return _is_parted(left, left.after, right[0], spaced)
    if isinstance(left, str) and isinstance(right, Slot):
        if left in ".,:" and _text(earlier)[-1:].isdecimal() and right.span.text[0].isdecimal():
            return True  # "11,22" would read as one number
        return _is_parted(right, right.before, left[-1], spaced)
    return spaced


def _is_parted(slot: Slot, source_neighbour: str, neighbour: str, spaced: bool) -> bool:
    """A slot may touch a letter only where it did in the source, and a mark that did so still does."""
    if slot.span.is_break and neighbour not in ".,;:!?":
        return source_neighbour == " "
    if not _needs_space(neighbour):
        return spaced
    if not _needs_space(source_neighbour) or neighbour.isdecimal():
        return True
    return spaced and (slot.span.kind is not Kind.MARK or _was_in_word(slot))
