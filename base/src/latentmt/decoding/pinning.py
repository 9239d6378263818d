"""Steering a lattice search: towards one of some pieces, and away from others."""

from array import array
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from latentmt.engines.protocol import Lattice
from latentmt.text.subwords import BLANK


def pinned(lattice: Lattice, wanted: Sequence[int], banned: Sequence[int] = ()) -> Lattice:
    """In each sequence, the likeliest wanted piece is left alone at its position, so all paths go through it.

    It keeps its probability, which lowers the confidence. A sequence that holds none stays as it is.
    A banned piece becomes a blank.
    """
    pieces, scores = (np.array(flat).reshape(-1, lattice.keep) for flat in (lattice.pieces, lattice.scores))
    pieces[np.isin(pieces, banned)] = BLANK
    offered = np.where(np.isin(pieces, wanted), scores, -np.inf)
    for start, end in pairwise([0, *accumulate(lattice.lengths)]):
        position, place = divmod(int(offered[start:end].argmax()), lattice.keep)
        row = start + position
        if offered[row, place] > -np.inf:
            pieces[row, 0], scores[row] = pieces[row, place], -np.inf
            scores[row, 0] = offered[row, place]
    return lattice._replace(pieces=array("H", pieces.tobytes()), scores=array("f", scores.tobytes()))
