"""Writing words and slots out, so that a slot neither glues words together nor splits one."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from latentmt.text.normalise import SPACED
from latentmt.text.protect.spans import BREAK, Item, Span
from latentmt.text.subwords import ModelText
from latentmt.text.symbols import CLOSES, OPENS, PAIR_KINDS, SYMBOL, SYMBOLS, Kind

_SYMBOLS_IN_WORD = re.compile(rf"(?<!\w)\w++(?>[{SYMBOLS}]++\w++)++")
_SYMBOL_AFTER_LETTER = re.compile(rf"[{SYMBOLS}](?<=\w.)")
_SYMBOL_RUN = re.compile(f"[{SYMBOLS}]+")


@dataclass(slots=True, eq=False)
class Slot:
    """A span as it stands in one source sentence."""

    span: Span
    symbol: str
    place: float  # from 0 at the start of the sentence to 1 at its end
    before: str  # the neighbouring characters, pairs aside
    after: str
    is_figure: bool = False  # the model saw digits, and so knew what may touch them: "3e", "و3"


Token = str | Slot  # a word or a run of them, a space, a punctuation mark or a slot


@cache
def _needs_space(character: str) -> bool:
    return re.fullmatch(SPACED, character) is not None


def _was_in_word(slot: Slot) -> bool:
    return _needs_space(slot.before) and _needs_space(slot.after) and slot.span.mask != BREAK


def free_words(output: str, slots: list[Slot], encode: Callable[[str], ModelText]) -> str:
    """Deal with symbols that the model put between letters, where the source had none so."""
    if not _SYMBOL_AFTER_LETTER.search(output):
        return output
    in_words = {slot.symbol for slot in slots if _was_in_word(slot)}

    def freed(match: re.Match[str]) -> str:
        parts, symbols = _SYMBOL_RUN.split(match[0]), SYMBOL.findall(match[0])
        if in_words.intersection(symbols) or not all(map(_needs_space, "".join(parts))):
            return match[0]
        # The vocabulary tells a split word from glued words: the true reading takes fewer pieces.
        saving = len(encode(" ".join(parts))) - len(encode("".join(parts)))
        if saving > 0 or (saving == 0 and symbols[0] in CLOSES):
            opens = [symbol for symbol in symbols if symbol in OPENS]
            return "".join([*opens, *parts, *(symbol for symbol in symbols if symbol not in OPENS)])
        return _SYMBOL_RUN.sub(r" \g<0> ", match[0])

    return _SYMBOLS_IN_WORD.sub(freed, output)


def render(tokens: list[Token]) -> list[Item]:
    """Pairs hug their words: a space goes after those that close, and before the rest."""
    written: list[Token] = []
    tags: list[Slot] = []
    previous: Token = ""
    spaced = False
    for token in tokens:
        if token == " ":
            spaced = True
        elif token == "." and isinstance(previous, Slot) and previous.span.text.endswith(".") and not tags:
            continue  # an abbreviation's full stop ends the sentence too
        elif isinstance(token, Slot) and token.span.kind in PAIR_KINDS:
            tags.append(token)
        elif isinstance(previous, Slot) and isinstance(token, str) and _is_genitive(previous, token, spaced):
            written += [_genitive(previous.span) + token[1:], *tags]
            previous, tags = token, []
        else:
            if previous and _is_spaced(written[-2] if len(written) > 1 else "", previous, token, spaced):
                closing = next((i for i, tag in enumerate(tags) if tag.span.kind is Kind.OPEN), len(tags))
                written += [*tags[:closing], " "]
                del tags[:closing]
            written += [*tags, token]
            previous, tags, spaced = token, [], False
    items: list[Item] = []
    for slot, run in groupby([*written, *tags], lambda token: isinstance(token, Slot) and token):
        items.append(slot.span if isinstance(slot, Slot) else "".join(map(_text, run)))
    return items


def _is_genitive(slot: Slot, following: str, spaced: bool) -> bool:
    is_ending = not spaced and following[0] == "s" and not following[1:2].isalpha()
    return is_ending and slot.span.kind is Kind.THING and not _needs_space(slot.after)


def _genitive(span: Span) -> str:
    """The "s" that the model put on a slot. It would change an address or a variable that it touched."""
    if span.is_markup or not span.text.replace(" ", "").isalpha():
        return "'s"
    return "'" if span.text[-1] in "sßxz" else "s"


def _text(token: Token) -> str:
    return token if isinstance(token, str) else token.span.text


def _is_spaced(earlier: Token, left: Token, right: Token, spaced: bool) -> bool:
    """Whether a space goes between two tokens. `earlier` is what touches `left` on its other side."""
    if isinstance(left, Slot) and isinstance(right, Slot):
        touched = left.after in SYMBOLS and right.before in SYMBOLS
        return spaced or not touched
    if isinstance(left, Slot) and isinstance(right, str):
        return _is_parted(left, left.after, right[0], spaced)
    if isinstance(left, str) and isinstance(right, Slot):
        if left in ".,:" and _text(earlier)[-1:].isdecimal() and right.span.text[:1].isdecimal():
            return True  # "11,22" would read as one number
        return _is_parted(right, right.before, left[-1], spaced)
    return spaced


def _is_parted(slot: Slot, source_neighbour: str, neighbour: str, spaced: bool) -> bool:
    """A slot may touch a letter only where it did in the source, and a mark that did so still does."""
    if slot.span.mask == BREAK and neighbour not in ".,;:!?":
        return source_neighbour == " "
    if not _needs_space(neighbour):
        return spaced
    if slot.is_figure and not neighbour.isdecimal():
        return spaced
    if not _needs_space(source_neighbour) or neighbour.isdecimal():
        return True
    return spaced and (slot.span.kind is not Kind.MARK or _was_in_word(slot))
