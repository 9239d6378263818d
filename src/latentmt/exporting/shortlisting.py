"""Learning which pieces a source piece's translations use."""

from collections.abc import Iterator

import numpy as np

from latentmt.corpus.alignment import Lexicon, learn_lexicon
from latentmt.corpus.store import Indices, Pair, TokenStore
from latentmt.model.shortlist import Shortlist
from latentmt.text.subwords import BLANK, PAD, SLOT_PIECES

_MOST_PAIRS, _BATCH_PAIRS = 1_000_000, 1000
_ROUND_PIECES = 8
_ADDED_PER_PIECE = 6


def learn_shortlist(
    store: TokenStore, pieces: int, common: int, per_piece: int, slots: range = SLOT_PIECES
) -> Shortlist:
    """The commonest target pieces; and for each source piece, itself and its likeliest translations.

    The rows grow in rounds, each from the target pieces that their sentences are not yet offered. So no place
    goes to what a neighbour brings, and later rounds see the rare words of a large corpus.
    """
    order = np.random.default_rng(0).permutation(len(store))[:_MOST_PAIRS]
    batches = np.array_split(order, -(-len(order) // _BATCH_PAIRS))
    counts = np.zeros(pieces, np.int64)
    for batch in batches:
        counts += np.bincount(store.padded(batch)[1].ravel(), minlength=pieces)
    counts[[PAD, *slots]] = 0  # a slot is allowed only if the source has it
    commonest = np.append(BLANK, np.argsort(-counts, kind="stable")[: min(common, np.count_nonzero(counts))])
    table, rounds = np.arange(pieces)[:, None], []
    while table.shape[1] < per_piece:
        lexicon = learn_lexicon(_missed(store, batches, [PAD, *slots, *commonest], table))
        rounds.append(_likeliest(lexicon, pieces, per_piece))
        table = np.hstack([table, rounds[-1][:, :_ROUND_PIECES]])
    # A small corpus is soon covered, and new text is not: the rounds' runners-up fill the rows.
    table = _distinct_first(np.hstack([table, *rounds]))[:, :per_piece]
    return Shortlist(commonest.astype(np.uint16), table.astype(np.uint16))


def _distinct_first(table: Indices) -> Indices:
    """Each row in its order, but with its repeats at the end."""
    order = np.argsort(table, axis=1, kind="stable")
    is_repeat = np.empty(table.shape, bool)
    np.put_along_axis(is_repeat, order, np.diff(np.take_along_axis(table, order, 1), prepend=-1) == 0, axis=1)
    return np.take_along_axis(table, np.argsort(is_repeat, axis=1, kind="stable"), axis=1)


def _missed(store: TokenStore, batches: list[Indices], always: list[int], table: Indices) -> Iterator[Pair]:
    """Sources, each with the pieces of its target that it is not offered."""
    for sources, targets in map(store.padded, batches):
        offered = np.zeros((len(sources), len(table)), bool)
        offered[:, always] = True
        np.put_along_axis(offered, table[sources].reshape(len(sources), -1), True, axis=1)
        is_missed = ~np.take_along_axis(offered, targets, axis=1)
        for at in np.flatnonzero(is_missed.any(axis=1)):
            yield sources[at, sources[at] != PAD], targets[at, is_missed[at]]


def _likeliest(lexicon: Lexicon, pieces: int, count: int) -> Indices:
    """A row for each piece. The piece itself fills what is left of it."""
    order = np.lexsort((-lexicon.probabilities, lexicon.sources))
    sources, targets = lexicon.sources[order], lexicon.targets[order]
    ranks = np.arange(len(sources)) - sources.searchsorted(sources)
    table, kept = np.arange(pieces)[:, None].repeat(count, axis=1), ranks < count
    table[sources[kept], ranks[kept]] = targets[kept]
    return table


def widened(earlier: Shortlist, new: Shortlist) -> Shortlist:
    """An earlier model's list, and after its own pieces the likeliest of the new text's that it lacks."""
    common = np.append(earlier.common, np.setdiff1d(new.common, earlier.common))
    is_known = (new.per_piece[:, :, None] == earlier.per_piece[:, None, :]).any(axis=2)
    fresh_first = np.argsort(is_known | np.isin(new.per_piece, common), axis=1, kind="stable")
    added = np.take_along_axis(new.per_piece, fresh_first[:, :_ADDED_PER_PIECE], axis=1)
    return Shortlist(common, np.hstack([earlier.per_piece, added]))
