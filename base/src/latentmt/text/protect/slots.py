"""Replacing spans by slot symbols, in the same way for training and translating."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence

from latentmt.text.normalise import normalise
from latentmt.text.protect.scanning import find_spans, masked
from latentmt.text.protect.spans import Item, Span
from latentmt.text.symbols import NUMBER_KINDS, PAIR_KINDS, SYMBOLS_PER_KIND, Kind, symbol

# The slot symbols live in the private use area, and SentencePiece writes a space as U+2581.
_RESERVED = re.compile(r"[\ue000-\uf8ff\u2581]")
_SEPARATORS = re.compile(r"[\s.,:'’–/-]")


def assign_symbols(spans: Sequence[Span], offsets: Sequence[int] = (0,) * len(Kind)) -> list[str]:
    """A symbol for each span, counting from its kind's offset.

    A CLOSE takes the index of its OPEN. To the model, one whose partner is elsewhere is a mere mark.
    """
    next_index, symbols, members = list(offsets), [], set(spans)
    indices: dict[Span | None, int] = {}
    for span in spans:
        kind = Kind.MARK if span.kind in PAIR_KINDS and span.partner not in members else span.kind
        if kind is not Kind.CLOSE:
            indices[span] = next_index[kind]
            next_index[kind] += 1
        symbols.append(symbol(kind, indices[span.partner if kind is Kind.CLOSE else span]))
    return symbols


def mark_pair(source: str, target: str, rng: random.Random) -> tuple[str, str]:
    """Normalise a training pair, with a slot symbol in place of each span that both sides have."""
    source_items = _items(source)
    source_spans = [item for item in source_items if isinstance(item, Span) and not item.punctuation]
    if not source_spans:
        return _marked(source_items, {}), _marked([target], {})
    target_items = _items(target)
    unmatched = defaultdict(list)
    for item in reversed(target_items):
        if isinstance(item, Span):
            unmatched[identity(item)].append(item)
    twins = {span: candidates.pop() for span in source_spans if (candidates := unmatched[identity(span)])}
    shared = [span for span in twins if span.partner is None or span.partner in twins]
    # Random offsets train every symbol, though most sentences have one slot.
    symbols = assign_symbols(shared, rng.choices(range(SYMBOLS_PER_KIND), k=len(Kind)))
    return (
        _marked(source_items, dict(zip(shared, symbols, strict=True))),
        _marked(target_items, dict(zip(map(twins.__getitem__, shared), symbols, strict=True))),
    )


def _items(line: str) -> list[Item]:
    return masked(line, find_spans(line)).joined().items()


def identity(span: Span) -> str:
    """What two spans must share to be the same: for numbers, the digits and the unit, on either side."""
    if span.kind not in NUMBER_KINDS:
        return normalise(span.text)
    amount = sorted(_SEPARATORS.sub("", span.text), key=str.isdecimal)
    return "".join(str(int(c)) if c.isdecimal() else c for c in amount)


def _marked(items: list[Item], symbols: dict[Span, str]) -> str:
    return normalise(
        "".join(
            _RESERVED.sub("", item)
            if isinstance(item, str)
            else symbols.get(item) or _RESERVED.sub("", item.text)
            for item in items
        )
    )
