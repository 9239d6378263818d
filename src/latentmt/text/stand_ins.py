"""What a model without slot pieces is shown for each span, and finding that again in its translation.

Such a model rewrites what it reads: 7:35 as 7h35, 2.5 billion as 25亿, 3 as "trois". So it is shown a
number's own figure, of which any rewriting is true. A sentence that loses a figure is translated again with
a made-up number, and one that loses a made-up number with a code such as X2, which cannot be spelt out.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import count
from typing import NamedTuple

from latentmt.text.languages import locale_of, rules_of
from latentmt.text.normalise import SPACED, normalise
from latentmt.text.protect.spans import Item, Span
from latentmt.text.restore.figures import FIGURE, digits_of, figures_in, groups_of, readings
from latentmt.text.restore.spacing import Slot
from latentmt.text.restore.units import HALF_DAY, begins_with_a_scale, has_units
from latentmt.text.symbols import CLOSES, MARKS, NUMBER_KINDS, OPENS, SYMBOL, SYMBOLS, Kind

_AMOUNT = re.compile(rf"([^\w\s%{{]{{0,2}}|[A-Z]{{1,3}}\$)({FIGURE})( ?[^\d\s{{}}<>\[\]()\"]{{0,5}})")
_TOUCHING = re.compile(rf"(?<={SPACED})(?={SYMBOL.pattern})(?![{OPENS}{CLOSES}{MARKS}])")
# The letter of a code, as each script writes or sounds it.
_LETTER = (
    r"(?:[XＸ×]|(?<![^\W\d_\u0e00-\uffff])(?:[xｘХхΧχ]|[Ии]кс)"
    r"|[اإأ]ي?كس|ایکس|(?<!\w)س|איקס|エックス|엑스|एक्स)"
)
_BEFORE_DIGITS = re.compile(rf"(?:{_LETTER}[ \xa0_.-]?|(?<!{SPACED})[A-ZА-Я])\Z")
_LONE_LETTER = re.compile(rf"(?<!{SPACED}){_LETTER}(?!{SPACED})[二三四五六七八九₂-₉]?")
_BRACKET = re.compile(r"[\[［【]|([\]］】])")
_SMALL = frozenset(map(str, range(1, 11)))  # a model may spell these out


class Guise(IntEnum):
    """Each time that a model loses a span, it is shown the next."""

    OWN = 0
    NUMBER = 1
    CODE = 2


class StandIn(NamedTuple):
    slot: Slot
    guise: Guise
    figure: str
    before: str = ""  # a sign or a unit, or a code's letter
    after: str = ""


class Found(NamedTuple):
    start: int
    end: int
    form: str | None = None  # if the translation does not show the span as it is


class Read(NamedTuple):
    text: str  # with symbols
    lost: list[Span]
    forms: dict[Span, str]

    def formed(self, items: list[Item]) -> list[Item]:
        return [
            replace(item, parts=[self.forms[item]]) if isinstance(item, Span) and item in self.forms else item
            for item in items
        ]


class StandIns:
    """Of one sentence. It has no square brackets of its own, since those are spans."""

    def __init__(
        self,
        sentence: str,
        slots: list[Slot],
        languages: tuple[str, str],
        losses: Sequence[Sequence[Span]],
        reads_symbols: bool,
    ) -> None:
        """`losses` has, for each earlier translation of the sentence, the spans that it lost.

        Nothing is made up for a model that `reads_symbols`.
        """
        self._sentence, self._languages, self._rules = sentence, languages, rules_of(languages[1])
        self._slots = [slot for slot in slots if slot.symbol in SYMBOLS]
        self._reads_symbols = reads_symbols
        self._stand_ins: dict[Slot, StandIn] = {}
        self._taken: dict[str, str] = {}  # the digits that are shown, and the text that they stand for
        words = [
            slot for slot in self._slots if slot.symbol not in OPENS + CLOSES + MARKS or _is_aside(slot.span)
        ]
        guises = {slot: sum(slot.span in lost for lost in losses) for slot in words}
        for slot in words:
            if guises[slot] == Guise.OWN:
                self._show_own(slot)
            elif guises[slot] == Guise.NUMBER:
                self._show_on_the_other_clock(slot)
        self._taken = dict.fromkeys(map(digits_of, re.findall(FIGURE, sentence)), "") | self._taken
        for slot in words:
            if slot not in self._stand_ins and not reads_symbols:
                self._make_up(slot, guises[slot])
        for slot, stand_in in self._stand_ins.items():
            slot.is_figure = stand_in.guise is not Guise.CODE
        shown = iter(map(self._shown, self._slots))
        self.text = " ".join(SYMBOL.sub(lambda _: next(shown), _TOUCHING.sub(" ", sentence)).split())

    def _show_own(self, slot: Slot) -> None:
        span = slot.span
        if span.kind in NUMBER_KINDS and not span.is_markup and (amount := _amount(span)):
            before, figure, after = amount.groups()
            if self._taken.setdefault(digits_of(figure), span.text) == span.text:
                self._stand_ins[slot] = StandIn(slot, Guise.OWN, figure, before, after)

    def _show_on_the_other_clock(self, slot: Slot) -> None:
        """A model that lost the "pm" of 7:30 pm needs none for 19:30."""
        amount = _amount(slot.span)
        if amount and HALF_DAY.fullmatch(amount[3]):
            hour, minutes, *_ = *groups_of(amount[2]), "00"
            figure = f"{int(hour) % 12 + 12 * ('p' in amount[3].lower())}:{minutes}"
            if self._taken.setdefault(digits_of(figure), slot.span.text) == slot.span.text:
                self._stand_ins[slot] = StandIn(slot, Guise.OWN, figure)

    def _make_up(self, slot: Slot, losses: int) -> None:
        # A span with no figure of its own began with a made-up number, so one loss is enough.
        is_code = slot.span.kind not in NUMBER_KINDS or losses + (not _amount(slot.span)) >= Guise.CODE
        figures = map(str, count(2)) if is_code else _made_up_figures(slot.span, self._languages[1])
        figure = next(one for one in figures if digits_of(one) not in self._taken)
        self._taken[digits_of(figure)] = ""
        self._stand_ins[slot] = StandIn(slot, Guise.CODE if is_code else Guise.NUMBER, figure, "X" * is_code)

    def _shown(self, slot: Slot) -> str:
        if own := self._stand_ins.get(slot):
            if _is_aside(slot.span):
                return f"({own.before}{own.figure})"
            is_apart = own.guise is Guise.CODE and re.match(SPACED, slot.after)
            return own.before + own.figure + own.after + " " * bool(is_apart)
        if self._reads_symbols:
            return slot.symbol
        if slot.symbol in MARKS:  # it plays no part in the grammar, so it is put back by its position
            return ""
        return "[" if slot.symbol in OPENS else "]"

    def in_translation(self, slot: Slot) -> str:
        """What the model may write for a slot. A number's own figure has the target's separators."""
        own = self._stand_ins.get(slot)
        return slot.span.text if own and own.guise is Guise.OWN else self._shown(slot)

    def read(self, translation: str) -> Read:
        """Put the sentence's symbols in the places of their stand-ins."""
        text = translation if self._reads_symbols else SYMBOL.sub("", translation)
        free = figures_in(text, self._taken)
        placed: dict[Slot, Found] = {}
        for find in (self._copy, self._rewriting):
            for slot, stand_in in self._stand_ins.items():
                found = None if slot in placed else find(stand_in, text, free)
                if found and all(found.end <= one.start or one.end <= found.start for one in placed.values()):
                    placed[slot] = found
                    free = [(start, end) for start, end in free if not found.start <= start < found.end]
        edits = [(*_extent(slot.span, found, text), slot.symbol) for slot, found in placed.items()]
        edits += [*self._repeats(text, free), *self._brackets(text)]
        for start, end, symbol in sorted(edits, reverse=True):
            text = text[:start] + symbol + text[end:]
        lost = [
            slot.span
            for slot, stand_in in self._stand_ins.items()
            if slot not in placed and stand_in.guise is not Guise.CODE
        ]
        return Read(
            text, lost, {slot.span: found.form for slot, found in placed.items() if found.form is not None}
        )

    def _copy(self, stand_in: StandIn, text: str, free: list[tuple[int, int]]) -> Found | None:
        """The stand-in's digits, in any script and with any separators."""
        wanted = readings(stand_in.figure, is_time=bool(HALF_DAY.fullmatch(stand_in.after)))
        places = [(start, end) for start, end in free if digits_of(text[start:end]) in wanted]
        if stand_in.guise is Guise.CODE:
            codes = [Found(_start_of_code(text, start), end) for start, end in places]
            lettered = [code for code, (start, _) in zip(codes, places, strict=True) if code.start < start]
            return next(iter(lettered or codes), None)
        places = [place for place in places if not self._is_rescaled(stand_in, text, *place)]
        if len(places) > sum(other.figure == stand_in.figure for other in self._stand_ins.values()):
            # The model has digits of its own: for a word, or for a month in Chinese and Japanese.
            place = stand_in.slot.place
            places.sort(key=lambda one: (text.startswith("月", one[1]), abs(one[0] / len(text) - place)))
        return next(filter(None, (self._with_unit(stand_in, text, *place) for place in places)), None)

    def _rewriting(self, stand_in: StandIn, text: str, free: list[tuple[int, int]]) -> Found | None:
        """What is left of a code; a figure that counts in other units; or the word for a small number."""
        if stand_in.guise is Guise.CODE:
            for start, end in free:  # with other digits
                if text[start - 1 : start] == "X":
                    return Found(start - 1, end)
            letter = None if _LONE_LETTER.search(self._sentence) else _LONE_LETTER.search(text)
            return Found(*letter.span()) if letter else None
        if stand_in.guise is Guise.NUMBER:
            return None
        for start, end in free:
            if self._is_rescaled(stand_in, text, start, end):
                return self._with_unit(stand_in, text, start, end, text[start:end])
        typed = stand_in.before + stand_in.figure + stand_in.after
        numeral = dict(enumerate(self._rules.numerals, 1)).get(int(typed) if typed in _SMALL else 0)
        words = re.finditer(rf"(?<!{SPACED})(?:{numeral}){SPACED}*", text, re.IGNORECASE) if numeral else ()
        word = min(words, key=lambda one: abs(one.start() / len(text) - stand_in.slot.place), default=None)
        if word:
            return Found(*word.span(), word[0])
        dual = self._rules.dual and stand_in.figure == "2" and re.search(self._rules.dual, text)
        return Found(dual.start(), dual.start(), "") if dual else None

    def _is_rescaled(self, stand_in: StandIn, text: str, start: int, end: int) -> bool:
        """Whether a figure is the stand-in's beside another word for thousands or millions."""
        written, (source, target) = text[start:end], self._languages
        if digits_of(written).rstrip("0") != digits_of(stand_in.figure).rstrip("0"):
            return False
        if groups_of(written) == groups_of(stand_in.figure):
            return False
        following = self._sentence.partition(stand_in.slot.symbol)[2]
        return begins_with_a_scale(following, source) or begins_with_a_scale(text[end:], target)

    def _with_unit(
        self, stand_in: StandIn, text: str, start: int, end: int, figure: str = ""
    ) -> Found | None:
        """The model places and words a sign or a unit as its language does. None if it lost one."""
        typed = stand_in.before, stand_in.figure, stand_in.after
        if not has_units(typed, (text[:start], text[start:end], text[end:]), self._languages[1]):
            return None
        if stand_in.guise is Guise.OWN and HALF_DAY.search(stand_in.slot.span.text):  # on either clock
            return Found(start, end, text[start:end])
        own = re.search(FIGURE, stand_in.slot.span.text)
        return Found(start, end, figure or (own[0] if own and (stand_in.before or stand_in.after) else None))

    def _repeats(self, text: str, free: list[tuple[int, int]]) -> Iterator[tuple[int, int, str]]:
        """Further copies of what was made up. As symbols, they are counted and removed."""
        for start, end in free:
            written = digits_of(text[start:end]).rstrip("0")
            for slot, guise, figure, _, _ in self._stand_ins.values():
                if guise is Guise.CODE and text[start - 1 : start] == "X":
                    yield start - 1, end, slot.symbol
                    break
                if guise is not Guise.OWN and written in {one.rstrip("0") for one in readings(figure)}:
                    first = _start_of_code(text, start) if guise is Guise.CODE else start
                    if guise is Guise.NUMBER or first < start:
                        yield first, end, slot.symbol
                        break

    def _brackets(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The pairs take the brackets' places in turn."""
        waiting = [[slot.symbol for slot in self._slots if slot.symbol in kind] for kind in (OPENS, CLOSES)]
        for bracket in _BRACKET.finditer(text):
            if symbols := waiting[bool(bracket[1])]:
                yield *bracket.span(), symbols.pop(0) if len(symbols) > 1 else symbols[0]


def _amount(span: Span) -> re.Match[str] | None:
    return _AMOUNT.fullmatch(normalise(span.typed))


def _is_aside(span: Span) -> bool:
    """Brackets that hold nothing but spans."""
    first = span.members[0] if span.members else ""
    return span.kind is Kind.MARK and isinstance(first, Span) and first.punctuation == "("


def _extent(span: Span, found: Found, text: str) -> tuple[int, int]:
    """An aside has its own brackets."""
    start, end, _ = found
    is_bracketed = text.endswith(("(", "（"), 0, start) and text.startswith((")", "）"), end)
    return (start - 1, end + 1) if is_bracketed and _is_aside(span) else (start, end)


def _whole(figure: str) -> int:
    """The last digits of a whole number, which settle its plural form. -1 for any other text."""
    return int(figure[-3:]) if figure.isdecimal() else -1


def _start_of_code(text: str, digits: int) -> int:
    letter = _BEFORE_DIGITS.search(text, max(0, digits - 8), digits)
    return letter.start() if letter else digits


def _made_up_figures(span: Span, language: str) -> Iterator[str]:
    """Too long to be spelt out. A count's has its ending, as in 3rd and 103rd, if it has its plural form."""
    if span.kind is Kind.YEAR:
        yield from map(str, range(1987, 2012, 6))
    elif span.kind is Kind.TIME:
        yield from (f"{hour}:35" for hour in range(7, 12))
    elif (own := _whole(span.text)) >= 0 and (locale := locale_of(language)):
        alike = (own % 100 + more for more in (100, 200, 20))
        yield from (str(one) for one in alike if locale.plural_form(one) == locale.plural_form(own))
    yield from map(str, count(27, 10))
