"""Which tokens translate which: IBM model 1, for shortlists and for placing synthetic slots."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentmt.corpus.store import Indices, Pair

MAX_LINKS = 20_000_000  # bounds the memory at about 1 GB
_ROUNDS = 4


class Lexicon(NamedTuple):
    """p(target | source) for each pair of tokens that were seen together."""

    sources: Indices
    targets: Indices
    probabilities: NDArray[np.float64]


def learn_lexicon(pairs: Iterable[Pair], max_links: int = MAX_LINKS) -> Lexicon:
    """Learn from as many of the pairs as fit in `max_links`, so they should come in random order."""
    links, group_sizes, total = [], [], 0
    for source, target in pairs:
        links.append(np.add.outer(np.array(target, np.int64), np.array(source, np.int64) << 32).ravel())
        group_sizes += [len(source)] * len(target)
        total += len(links[-1])
        if total > max_links:
            break
    if not links:
        return Lexicon(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
    keys, entries = np.unique(np.concatenate(links), return_inverse=True)
    sources, targets = keys >> 32, keys & 0xFFFFFFFF
    # A group is one target token's links to all the tokens of its source.
    group_starts = np.cumsum(group_sizes) - group_sizes
    probabilities = np.ones(len(keys))
    for _ in range(_ROUNDS):
        shares = probabilities[entries]
        shares /= np.add.reduceat(shares, group_starts).repeat(group_sizes)
        counts = np.bincount(entries, shares)
        probabilities = counts / np.bincount(sources, counts)[sources]
    return Lexicon(sources, targets, probabilities)
