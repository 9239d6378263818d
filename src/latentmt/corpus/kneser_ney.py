"""A 4-gram model of the target pieces: interpolated Kneser-Ney, pruned.

An n-gram is a number with 16 bits for each piece, the newest lowest. The piece `end`, which is not 0,
also stands before a sentence.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentmt.corpus.store import TokenStore
from latentmt.text.subwords import END

Keys = NDArray[np.uint64]
Floats = NDArray[np.float64]

ORDER = 4
MOST_PIECES = 10_000_000  # of a larger corpus, a sample; pruning leaves a tenth of its n-grams even so


class Level(NamedTuple):
    """The n-grams of one length. Any other has its end's probability, times its context's backoff."""

    keys: Keys  # sorted
    probabilities: Floats
    backoffs: Floats


def estimate_ngrams(store: TokenStore, pieces: int, most: int, end: int = END) -> list[Level]:
    """The levels, the shortest first, with about `most` n-grams in all. Every piece has its unigram."""
    keys, counts, occurrences = _counted(_ngrams(sampled_targets(store, end), end), pieces)
    levels: list[Level] = []
    gains = []
    for own, count, seen in zip(keys, counts, occurrences, strict=True):
        shorter = levels[-1].probabilities[_ends(own, keys[len(levels) - 1])] if levels else 1 / len(own)
        contexts = np.unique(own >> 16, return_inverse=True)[1]
        discounts = _discounts(count)
        totals = np.bincount(contexts, count)[contexts]
        inherited = np.bincount(contexts, discounts)[contexts] / totals * shorter
        probabilities = (count - discounts) / totals + inherited
        levels.append(Level(own, probabilities, np.ones(len(own))))
        # What the text's log-probability would lose without it (Seymore and Rosenfeld).
        gains.append((seen - discounts) * np.log(probabilities / inherited))
    return _renormalised(_pruned(levels, gains, most))


def sampled_targets(store: TokenStore, end: int) -> NDArray[np.uint16]:
    """One after another, each followed by `end`. A context of those stands before the first."""
    order = np.random.default_rng(0).permutation(len(store))
    chosen = order[: 1 + np.cumsum(store.lengths[order, 1] + 1).searchsorted(MOST_PIECES)]
    sentences = (piece for index in chosen for piece in (*store[index][1], end))
    return np.concatenate([np.full(ORDER - 1, end, np.uint16), np.fromiter(sentences, np.uint16)])


def _ngrams(text: NDArray[np.uint16], end: int) -> Keys:
    """The longest n-gram that ends at each piece, within its sentence."""
    ngrams, is_inside = text[ORDER - 1 :].astype(np.uint64), np.ones(len(text) - ORDER + 1, bool)
    for back in range(1, ORDER):
        earlier = text[ORDER - 1 - back : -back]
        ngrams |= (earlier * is_inside).astype(np.uint64) << 16 * back
        is_inside &= earlier != end
    return ngrams


def _counted(ngrams: Keys, pieces: int) -> tuple[list[Keys], list[NDArray[np.int64]], list[Floats]]:
    """For each length: the n-grams, their Kneser-Ney counts, and how often they occur."""
    keys, counts, occurrences = [], [], []
    longer = np.zeros(0, np.uint64)
    seen: Any = np.zeros(0)
    for length in range(ORDER, 0, -1):
        mask = np.uint64((1 << 16 * length) - 1)
        # An n-gram counts once for each piece that comes before it, unless it starts a sentence.
        whole, times = np.unique(ngrams[(ngrams <= mask) & (ngrams > mask >> 16)], return_counts=True)
        parts = np.concatenate([whole, longer & mask])
        own = np.unique(parts) if length > 1 else np.arange(1, pieces, dtype=np.uint64)
        places = own.searchsorted(parts)
        count = np.bincount(places, np.concatenate([times, np.ones(len(longer))]), len(own))
        longer, seen = own, np.bincount(places, np.concatenate([times, seen]), len(own))
        keys.append(own)
        counts.append(count.astype(np.int64))
        occurrences.append(seen)
    return keys[::-1], counts[::-1], occurrences[::-1]


def _discounts(counts: NDArray[np.int64]) -> Floats:
    """Chen and Goodman's, for counts of 1, 2 and more. A tiny text may lack a count, hence the limits."""
    n = np.bincount(counts.clip(max=5), minlength=5).clip(min=1)
    ranks = np.arange(1, 4)
    discounts = ranks - (ranks + 1) * n[1] / (n[1] + 2 * n[2]) * n[2:5] / n[1:4]
    return np.append(0, discounts.clip(0.1, ranks - 0.05))[counts.clip(max=3)]


def _ends(keys: Keys, shorter: Keys) -> NDArray[np.intp]:
    """Where each n-gram without its first piece is, among the shorter ones."""
    length = (int(shorter.max(initial=0)).bit_length() + 15) // 16
    return shorter.searchsorted(keys & np.uint64((1 << 16 * length) - 1))


def _pruned(levels: list[Level], gains: list[Floats], most: int) -> list[Level]:
    """An n-gram keeps its context and its end, so that a look-up can stop at its first miss."""
    gains[0][:] = np.inf
    for at in range(ORDER - 1, 1, -1):
        keys, shorter = levels[at].keys, levels[at - 1].keys
        for places in (_ends(keys, shorter), shorter.searchsorted(keys >> 16)):
            np.maximum.at(gains[at - 1], places, gains[at])
    ranked = np.concatenate(gains)
    most = max(most, len(gains[0]))
    bar = -np.partition(-ranked, most)[most] if most < len(ranked) else -np.inf
    return [
        Level._make(part[gain > bar] for part in level) for level, gain in zip(levels, gains, strict=True)
    ]


def _renormalised(levels: list[Level]) -> list[Level]:
    """Set the backoffs, so that each context's probabilities sum to 1."""
    for shorter, level in pairwise(levels):
        contexts = shorter.keys.searchsorted(level.keys >> 16)
        left, left_below = (
            (1 - np.bincount(contexts, kept, len(shorter.keys))).clip(min=1e-12)
            for kept in (level.probabilities, shorter.probabilities[_ends(level.keys, shorter.keys)])
        )
        shorter.backoffs[:] = left / left_below
    return levels
