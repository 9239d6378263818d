"""An endless, repeatable sequence of batches of like length."""

from collections.abc import Iterable

import numpy as np

from latentmt.corpus.store import Indices, TokenStore

# The matrix library compiles and keeps a kernel for each shape, and round batches have far fewer shapes.
SENTENCE_MULTIPLE = 8


class Batches:
    """Batch number k depends only on k and the seed, so any process can start anywhere."""

    def __init__(self, store: TokenStore, usable: Indices, batch_tokens: int, seed: int) -> None:
        self._store, self._usable, self._seed = store, usable, seed
        source, target = store.lengths[usable].T
        self._keys = source << 16 | target
        self._bounds = _cut(np.sort(self._keys), batch_tokens)
        self._epoch = -1

    @property
    def per_epoch(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, number: int) -> tuple[Indices, Indices]:
        return self._store.padded(self._members(number))

    def pieces(self, numbers: Iterable[int]) -> list[int]:
        """How many the sources and the targets of some batches have."""
        return self._store.lengths[np.concatenate([*map(self._members, numbers)])].sum(axis=0).tolist()

    def _members(self, number: int) -> Indices:
        epoch, place = divmod(number, self.per_epoch)
        if epoch != self._epoch:
            random = np.random.default_rng([self._seed, epoch])
            shuffled = random.permutation(len(self._keys))
            self._pairs = self._usable[shuffled[self._keys[shuffled].argsort(kind="stable")]]
            self._order = random.permutation(self.per_epoch)
            self._epoch = epoch
        batch = self._order[place]
        return self._pairs[self._bounds[batch] : self._bounds[batch + 1]]


def _cut(keys: Indices, batch_tokens: int) -> list[int]:
    """Where to cut sorted pairs so that the mean of a batch's two padded sides fits in `batch_tokens`."""
    source, target = keys >> 16, keys & 0xFFFF
    bounds = [0]
    while (start := bounds[-1]) < len(keys):
        window = slice(start, start + batch_tokens)
        widths = source[window] + np.maximum.accumulate(target[window])
        sizes = widths * np.arange(1, len(widths) + 1)
        fitting = max(1, int(sizes.searchsorted(2 * batch_tokens, side="right")))
        bounds.append(start + (fitting - fitting % SENTENCE_MULTIPLE or fitting))
    return bounds
