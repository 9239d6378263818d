"""The pieces that a sentence's translation may use, so that the output layer need not score all."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentmt.corpus.alignment import learn_lexicon
from latentmt.corpus.store import TokenStore
from latentmt.text.subwords import BLANK, SLOT_PIECES

SHORTLIST = "shortlist.npz"


class Shortlist(NamedTuple):
    common: NDArray[np.uint16]  # always allowed
    per_piece: NDArray[np.uint16]  # [pieces, count]: allowed when the row's piece is in the source

    def cut(self, count: int) -> "Shortlist":
        return Shortlist(self.common, self.per_piece[:, :count])

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / SHORTLIST, common=self.common, per_piece=self.per_piece)

    @classmethod
    def load(cls, path: Path) -> "Shortlist":
        with np.load(path) as saved:
            return cls(saved["common"], saved["per_piece"])


def learn_shortlist(store: TokenStore, pieces: int, common: int, per_piece: int) -> Shortlist:
    """The commonest target pieces; and for each source piece, itself and its likeliest translations."""
    sample = [store[index] for index in np.random.default_rng(0).permutation(len(store))[:300_000]]
    counts = np.bincount(np.concatenate([target for _, target in sample]), minlength=pieces)
    counts[SLOT_PIECES] = 0  # a slot is allowed only if the source has it
    commonest = np.append(BLANK, np.argsort(-counts, kind="stable")[: min(common, np.count_nonzero(counts))])
    lexicon = learn_lexicon(sample)
    useful = ~np.isin(lexicon.targets, [*commonest, *SLOT_PIECES]) & (lexicon.targets != lexicon.sources)
    sources, targets, probabilities = (part[useful] for part in lexicon)
    order = np.lexsort((-probabilities, sources))
    sources, targets = sources[order], targets[order]
    ranks = 1 + np.arange(len(sources)) - sources.searchsorted(sources)
    table = np.arange(pieces)[:, None].repeat(per_piece, axis=1)
    kept = ranks < per_piece
    table[sources[kept], ranks[kept]] = targets[kept]
    return Shortlist(commonest.astype(np.uint16), table.astype(np.uint16))
