"""Translations that people have approved, found again whatever their numbers and placeholders."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from latentmt.text.normalise import normalise, one_line
from latentmt.text.protect.scanning import find_spans, masked
from latentmt.text.protect.slots import identity
from latentmt.text.protect.spans import Item, Masked, Span, unjoined
from latentmt.text.segment.sentences import peel
from latentmt.text.symbols import Kind, symbol


class Memory:
    """An entry with the same text wins over one that differs in its spans. Among equals, the last does."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._targets: dict[str, str] = {}
        self._by_shape: dict[str, str] = {}  # the sources that have spans
        for source, target in pairs:
            source = " ".join(source.split())
            if source and target.strip():
                self._targets[normalise(source)] = target
                if spans := find_spans(source):
                    self._by_shape[_shape(masked(source, spans).items())] = source

    def __len__(self) -> int:
        return len(self._targets)

    def recall(self, text: Masked) -> list[Item] | None:
        """The translation of the text or, within its edges, of its core."""
        start, end = len(text.text) - len(text.text.lstrip()), len(text.text.rstrip())
        for parts in ([*text.cut([start, max(start, end)])], peel(text)):
            left, core, right = ([*unjoined(part.items())] for part in parts)
            if found := self._same_text(core) or self._same_shape(core):
                return [*left, *found, *right]
        return None

    def _same_text(self, items: list[Item]) -> list[Item] | None:
        if any(map(_holds_markup, items)):
            return None
        typed = "".join([item if isinstance(item, str) else item.punctuation or item.text for item in items])
        target = self._targets.get(normalise(typed))
        return [Span(Kind.THING, [one_line(target)])] if target else None

    def _same_shape(self, items: list[Item]) -> list[Item] | None:
        """None too where the entry's translation does not show which of its spans is which."""
        if (source := self._by_shape.get(_shape(items))) is None:
            return None
        translation = one_line(self._targets[normalise(source)])
        target, theirs, ours = (
            masked(translation, find_spans(translation)).items(),
            _spans(find_spans(source)),
            _spans(items),
        )
        twins: dict[str, list[tuple[Span, Span]]] = defaultdict(list)
        for old, new in zip(theirs, ours, strict=True):
            twins[identity(old)].append((old, new))
        places: dict[str, list[int]] = defaultdict(list)
        for at, item in enumerate(target):
            if isinstance(item, Span) and not item.punctuation:
                places[identity(item)].append(at)
        put: dict[Span, int] = {}
        for name, pairs in twins.items():
            if all(new.text == old.text and not _holds_markup(new) for old, new in pairs):
                continue
            if len(places[name]) != len(pairs):
                return None
            for at, (_, new) in zip(places[name], pairs, strict=True):
                target[at], put[new] = new, at
        # A program fills some placeholders in turn, and a document's markup must nest as it did.
        ordered = [put[span] for span in ours if span in put and (span.is_positional or _holds_markup(span))]
        return target if all(first < second for first, second in pairwise(ordered)) else None


def _spans(items: Iterable[Item]) -> list[Span]:
    return [item for item in items if isinstance(item, Span) and not item.punctuation]


def _shape(items: Iterable[Item]) -> str:
    """The words, with each span's kind: "1 day" is no match for "2 days"."""
    return normalise(
        "".join([one if isinstance(one, str) else one.punctuation or symbol(one.kind, 0) for one in items])
    )


def _holds_markup(item: Item) -> bool:
    return isinstance(item, Span) and not all(isinstance(part, str) for part in item.parts)
