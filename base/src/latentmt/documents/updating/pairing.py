"""Finding which paragraph of one text is which of another."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

_BAND = 30  # how far from the diagonal a partner is sought
_MARKUP = re.compile(r"^[^\w\s]+|</?\w+")
_SHARED = re.compile(r"\w{4}|\d+")  # names, numbers, code and cognates begin alike in two languages


class _Pair(NamedTuple):
    source: int
    translation: int
    before: "_Pair | None"


def same_pairs(left: list[str], right: list[str]) -> tuple[dict[int, int], list[tuple[list[int], list[int]]]]:
    """The places of equal items, moved ones too, and the stretches of others that face each other."""
    blocks = [(0, 0, 0), *SequenceMatcher(None, left, right).get_matching_blocks()]
    pairs = {one + step: other + step for one, other, size in blocks for step in range(size)}
    free: dict[str, deque[int]] = defaultdict(deque)
    for at in sorted({*range(len(right))} - {*pairs.values()}):
        free[right[at]].append(at)
    for at, item in enumerate(left):
        if at not in pairs and free[item]:
            pairs[at] = free[item].popleft()
    taken = {*pairs.values()}
    return pairs, [
        (
            [at for at in range(one + size, next_one) if at not in pairs],
            [at for at in range(other + size, next_other) if at not in taken],
        )
        for (one, other, size), (next_one, next_other, _) in pairwise(blocks)
    ]


def likely_pairs(sources: list[str], translations: list[str]) -> Iterator[tuple[int, int]]:
    """The pairs, in order, that have most markup, words and length in common. An unknown source is ""."""
    if not sources or not translations:
        return
    left, right = [*map(_traits, sources)], [*map(_traits, translations)]
    slope = len(right) / len(left)
    band = _BAND + min(abs(len(left) - len(right)), 10 * _BAND) + int(slope)
    # For each count of translations, the best score with the sources so far, and its last pair.
    best: list[tuple[float, _Pair | None]] = [(0.0, None)] * (len(right) + 1)
    for row, source in enumerate(left):
        first = max(0, int(row * slope) - band)
        score, before = best[first]
        for column in range(first, min(len(right), int(row * slope) + band)):
            paired = score + _likeness(source, right[column]), _Pair(row, column, before)
            score, before = best[column + 1]
            best[column + 1] = max(best[column + 1], best[column], paired, key=lambda one: one[0])
    pair = best[-1][1]
    while pair:
        yield pair.source, pair.translation
        pair = pair.before


def _traits(text: str) -> tuple[list[str], set[str], int]:
    return _MARKUP.findall(text)[:1], {*_SHARED.findall(text.lower())}, len(text)


def _likeness(source: tuple[list[str], set[str], int], translation: tuple[list[str], set[str], int]) -> float:
    (markup, words, length), (other_markup, other_words, other_length) = source, translation
    if not length:
        return 1.0
    shared = len(words & other_words) / max(1, len(words | other_words))
    return 0.1 + (markup == other_markup) + 2 * shared + min(length, other_length) / max(length, other_length)
