"""Learning which pieces a source piece's translations use."""

import numpy as np

from latentmt.corpus.alignment import learn_lexicon
from latentmt.corpus.store import TokenStore
from latentmt.engines.shortlist import Shortlist
from latentmt.text.subwords import BLANK, SLOT_PIECES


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
