"""Spans, which the model must not see, and text that has one character in the place of each."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from latentmt.text.passage import Part
from latentmt.text.symbols import CLOSES, MARKS, NUMBER_KINDS, OPENS, SYMBOL, Kind, symbol, symbols_of

# Until slots are numbered, a symbol's index is free to tell patterns what sort of span it masks.
END = symbol(Kind.MARK, 1)  # no sentence runs across it
BREAK = symbol(Kind.MARK, 2)  # parts words, as a space does
SIGN = symbol(Kind.MARK, 3)  # belongs to a span beside it, as in "15 %"
TERM = symbol(Kind.THING, 1)  # from the glossary, so the model orders it among its neighbours
KEY = symbol(Kind.OPEN, 1)  # an access key's sign, which the model does not see

_WORDLIKE = symbols_of(*NUMBER_KINDS) + symbol(Kind.THING, 0) + SIGN
_MARK = symbol(Kind.MARK, 0)
_INNER_MARKS = _MARK + BREAK
_NEIGHBOURS = (
    rf"[{_WORDLIKE}](?>[\s{_INNER_MARKS}]*+(?:[-–]\s*+)?[{_WORDLIKE}]|{_MARK})++"
    rf"|[{_INNER_MARKS}]{{2,}}+|(?<=\s){_MARK}[{_WORDLIKE}]"
    rf"|[{OPENS}]\s*+[{_WORDLIKE}{TERM}{MARKS.replace(END, '')}]?\s*+[{CLOSES}]"
)
_MOST_JOININGS = 8  # each takes one more level of nesting, and the work must stay linear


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
    members: "Sequence[Item]" = ()  # of the source, if it joins spans or replaces a term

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
                    item for at, cut in cuts for item in (_one(cut) if at % 2 else cut.items())
                )
            if len(masked.spans) == before:
                break
        return masked


def unjoined(items: Iterable[Item]) -> Iterator[Item]:
    """The items as they were before any were joined, or replaced from a glossary."""
    for item in items:
        yield from unjoined(item.members) if isinstance(item, Span) and item.members else [item]


def _one(run: Masked) -> list[Item]:
    first, *_, last = spans = run.spans
    if first.kind is Kind.OPEN and first.partner is not last:
        return run.items()
    kinds = [span.kind for span in spans if span.kind <= Kind.THING]
    kind = kinds[0] if len(kinds) == 1 else Kind.THING if Kind.THING in kinds else Kind.NUMBER
    mask = TERM if TERM in run.text else ""
    if not kinds or first.punctuation == "(":  # an aside is no part of the grammar
        kind, mask = Kind.MARK, BREAK if BREAK in run.text else SIGN * (SIGN in run.text or bool(kinds))
    parts = [part for item in run.items() for part in ([item] if isinstance(item, str) else item.parts)]
    joined = Span(kind, parts, mask=mask, members=run.items())
    for span in spans:
        joined.is_markup |= span.is_markup
        joined.is_fixed |= span.is_fixed
        joined.is_positional |= span.is_positional
    return [joined]
