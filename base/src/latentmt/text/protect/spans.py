"""Spans, which the model must not see, and text that has one character in the place of each."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from latentmt.text.passage import Part
from latentmt.text.symbols import CLOSES, MARKS, NUMBER_KINDS, OPENS, SYMBOL, Kind, symbol, symbols_of

# Until slots are numbered, a symbol's index is free to tell patterns what sort of span it masks.
END = symbol(Kind.MARK, 1)  # no sentence runs across it
BREAK = symbol(Kind.MARK, 2)  # parts words, as a space does
SIGN = symbol(Kind.MARK, 3)  # belongs to a span beside it, as in "15 %"
TERM = symbol(Kind.THING, 1)  # a term or a name that the model may see, so it joins no neighbour
KEY = symbol(Kind.OPEN, 1)  # an access key's sign, which the model does not see

_WORDLIKE = symbols_of(*NUMBER_KINDS) + symbol(Kind.THING, 0) + SIGN
_MARK = symbol(Kind.MARK, 0)
_INNER_MARKS = _MARK + BREAK
_NEIGHBOURS = (
    rf"[{_WORDLIKE}](?>[\s{_INNER_MARKS}]*+(?:[-–]\s*+)?[{_WORDLIKE}]|{_MARK})++"
    rf"|[{_INNER_MARKS}]{{2,}}+|(?<=\s){_MARK}[{_WORDLIKE}]"
    rf"|[{OPENS}]\s*+[{_WORDLIKE}{MARKS.replace(END, '')}]?\s*+[{CLOSES}]"
)
_AFTER_STOP = re.compile(rf"(?<=[^\d\s][.!?])|(?<=[.!?][{CLOSES}{OPENS}])")
_MOST_JOININGS = 8  # each takes one more level of nesting, and the work must stay linear


class Shown(NamedTuple):
    """The words that the model sees for a span, for as long as it translates them as it must."""

    words: str
    find: Callable[[str], list[str]]  # gives what stands for the span in a translation
    spans: "Sequence[Span]" = ()  # whose masks are among the words


@dataclass(slots=True, eq=False)
class Span:
    kind: Kind
    parts: list[Part]  # what the translation shows
    start: int = 0  # in the line
    end: int = 0
    mask: str = ""  # if not its kind's first symbol
    punctuation: str = ""  # a bracket or quotation mark, which the model reads in place of a symbol
    is_markup: bool = False  # keeps its place in the nesting
    is_fixed: bool = False  # holds a document's mark, and these keep their order
    is_positional: bool = False  # holds a placeholder that a program fills by its order
    partner: "Span | None" = None
    members: "Sequence[Item]" = ()  # of the source, if it joins spans or is rewritten
    is_rewritten: bool = False  # the translation shows other text than was typed
    is_term: bool = False  # from the glossary
    is_plural: bool = False
    shown: Shown | None = None

    @property
    def text(self) -> str:
        return "".join([part for part in self.parts if isinstance(part, str)])


Item = str | Span


class Masked(NamedTuple):
    text: str
    spans: list[Span]

    @classmethod
    def of(cls, items: Iterable[Item]) -> "Masked":
        items = list(items)
        masks = [item if isinstance(item, str) else item.mask or symbol(item.kind, 0) for item in items]
        return cls("".join(masks), [item for item in items if isinstance(item, Span)])

    def items(self) -> list[Item]:
        first, *others = SYMBOL.split(self.text)
        items: list[Item] = [first]
        for span, text in zip(self.spans, others, strict=True):
            items += span, text
        return [item for item in items if item]

    def cut(self, places: Iterable[int]) -> Iterator["Masked"]:
        spans = iter(self.spans)
        for start, end in pairwise([0, *places, len(self.text)]):
            yield Masked(text := self.text[start:end], list(islice(spans, len(SYMBOL.findall(text)))))

    def joined(self) -> "Masked":
        """With one span for those that have no word between them, so that the model cannot part them."""
        masked = self
        for _ in range(_MOST_JOININGS if len(self.spans) > 1 else 0):
            places = [place for run in re.finditer(_NEIGHBOURS, masked.text) for place in run.span()]
            before = len(masked.spans)
            if places:
                cuts = enumerate(masked.cut(places))
                masked = Masked.of(
                    item
                    for at, cut in cuts
                    for item in (_one(cut, masked.text, places[at - 1]) if at % 2 else cut.items())
                )
            if len(masked.spans) == before:
                break
        return masked


def rewritten(line: str, start: int, end: int, text: str, kind: Kind = Kind.THING, mask: str = "") -> Span:
    """A span that has `text` in the place of a part of the line."""
    return Span(kind, [text], start, end, mask, members=[line[start:end]], is_rewritten=True)


def overlaid(line: str, spans: list[Span], new: Iterable[Span]) -> list[Span]:
    """The spans of a line with new ones among them, longest first where those overlap.

    A new one may hold a whole span ("Windows 11"), but not a part of one, nor markup.
    """
    if not (new := sorted(new, key=lambda span: span.start - span.end)):
        return spans
    inside = _covered(line, spans, skip=1)
    taken = _covered(line, (span for span in spans if span.is_markup or span.is_positional))
    chosen = []
    for span in new:
        if not (inside[span.start] or inside[span.end] or 1 in taken[span.start : span.end]):
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            chosen.append(span)
    chosen += [span for span in spans if span.is_markup or span.is_positional or not taken[span.start]]
    return sorted(chosen, key=lambda span: span.start)


def _covered(line: str, spans: Iterable[Span], skip: int = 0) -> bytearray:
    """A 1 at each position that a span covers, apart from its first `skip`."""
    covered = bytearray(len(line) + 1)
    for span in spans:
        covered[span.start + skip : span.end] = b"\1" * (span.end - span.start - skip)
    return covered


def unjoined(items: Iterable[Item]) -> Iterator[Item]:
    """The items as they were before any were joined, or rewritten."""
    for item in items:
        yield from unjoined(item.members) if isinstance(item, Span) and item.members else [item]


def _one(run: Masked, text: str, start: int) -> list[Item]:
    """One span for a run of them, which begins at `start` in the text."""
    first, *_, last = spans = run.spans
    if first.kind is Kind.OPEN and first.partner is not last:
        return run.items()
    kinds = [span.kind for span in spans if span.kind <= Kind.THING]
    kind = kinds[0] if len(kinds) == 1 else Kind.THING if Kind.THING in kinds else Kind.NUMBER
    mask = ""
    if first.kind is Kind.OPEN and first.is_markup and _AFTER_STOP.match(text, start):  # a footnote's number
        kind = Kind.MARK
    elif not kinds or first.punctuation == "(":  # an aside is no part of the grammar
        kind, mask = Kind.MARK, BREAK if BREAK in run.text else SIGN * (SIGN in run.text or bool(kinds))
    parts = [part for item in run.items() for part in ([item] if isinstance(item, str) else item.parts)]
    joined = Span(kind, parts, mask=mask, members=run.items())
    for span in spans:
        joined.is_markup |= span.is_markup
        joined.is_rewritten |= span.is_rewritten
        joined.is_fixed |= span.is_fixed
        joined.is_positional |= span.is_positional
    return [joined]
