"""Replacing spans by slot symbols, in the same way for training and translating."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence

from latentmt.text.normalise import normalise
from latentmt.text.spans import CURRENCIES, RESERVED, Span, find_spans
from latentmt.text.symbols import SYMBOLS_PER_KIND, Kind, symbol

_RESERVED = re.compile(f"[{RESERVED}]")
_NOT_THE_AMOUNT = re.compile(rf"[^\d%{CURRENCIES}]")


def assign_symbols(spans: Sequence[Span], offsets: Sequence[int] = (0,) * len(Kind)) -> list[str]:
    """A symbol for each span, counting from its kind's offset. A CLOSE takes the index of its OPEN."""
    next_index, symbols = list(offsets), []
    opened: dict[int, int] = {}
    for span in spans:
        if span.kind is Kind.CLOSE:
            index = opened[span.partner]
        else:
            index = opened[span.start] = next_index[span.kind]
            next_index[span.kind] += 1
        symbols.append(symbol(span.kind, index))
    return symbols


def mark_pair(source: str, target: str, rng: random.Random) -> tuple[str, str]:
    """Normalise a training pair, with a slot symbol in place of each span that both sides have."""
    source_spans = find_spans(source)
    if not source_spans:
        return normalise(source), normalise(_RESERVED.sub("", target))
    unmatched = defaultdict(list)
    for span in reversed(find_spans(target)):
        unmatched[_identity(span)].append(span)
    twins = {
        span.start: candidates.pop() for span in source_spans if (candidates := unmatched[_identity(span)])
    }
    shared = [
        span for span in source_spans if span.start in twins and (span.partner < 0 or span.partner in twins)
    ]
    # Random offsets train every symbol, though most sentences have one slot.
    symbols = assign_symbols(shared, rng.choices(range(SYMBOLS_PER_KIND), k=len(Kind)))
    return (
        _marked(source, shared, symbols),
        _marked(target, [twins[span.start] for span in shared], symbols),
    )


def _identity(span: Span) -> str:
    """What two spans must share to be the same: for numbers, the digits and the unit sign."""
    if not span.is_number:
        return span.text
    amount = _NOT_THE_AMOUNT.sub("", span.text)
    return "".join(str(int(c)) if c.isdecimal() else c for c in sorted(amount, key=str.isdecimal))


def _marked(text: str, spans: list[Span], symbols: list[str]) -> str:
    parts: list[str] = []
    position = 0
    for span, slot in sorted(zip(spans, symbols, strict=True), key=lambda pair: pair[0].start):
        parts += _RESERVED.sub("", text[position : span.start]), slot
        position = span.end
    return normalise("".join(parts) + _RESERVED.sub("", text[position:]))
