"""Which pairs fit in the positions that CTC has."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from latentmt.architecture import MAX_POSITIONS, LatentLayout
from latentmt.corpus.store import TokenStore

_MUST_FIT = 0.98
_STEP = 0.25


def fits_ctc(store: TokenStore, layout: LatentLayout, ends_source: bool = False) -> NDArray[np.bool_]:
    """CTC needs a position for each piece, and a blank between two that are equal."""
    room = np.array([layout.ctc_length(n + ends_source) for n in range(store.lengths.max() + 1)])
    return store.lengths[:, 1] + store.target_repeats() <= room[store.lengths[:, 0]]


def fitting_upsampling(
    store: TokenStore, layout: LatentLayout, max_pieces: int, ends_source: bool = False
) -> float:
    """The layout's upsampling, raised until it leaves out 2% of the pairs at most."""
    while fits_ctc(store, layout, ends_source).mean() < _MUST_FIT:
        raised = replace(layout, upsampling=layout.upsampling + _STEP)
        if raised.ctc_length(max_pieces) >= MAX_POSITIONS:
            break
        layout = raised
    return layout.upsampling
