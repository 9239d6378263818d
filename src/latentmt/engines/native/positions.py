"""How a stack knows where its pieces stand, as tables that the kernels look up."""

import math

import numpy as np
from numpy.typing import NDArray

from latentmt.architecture import MAX_POSITIONS
from latentmt.engines.native.library import PADDING
from latentmt.model.design import StackDesign

_FARTHEST_BUCKET = 128  # T5's


def position_codes(design: StackDesign, positions: int, width: int) -> NDArray[np.float32]:
    """[positions, width]: all the sines, then all the cosines."""
    divisor = max(1, width // 2 - (design.positions == "marian_sinusoids"))
    angles = np.arange(positions)[:, None] * 10_000 ** (-np.arange(width // 2) / divisor)
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=1).astype(np.float32)


def scores_by_distance(
    buckets: NDArray[np.float32], design: StackDesign, causal: bool
) -> NDArray[np.float32]:
    """From [buckets, heads] to [heads, each key's position less the query's, from -MAX_POSITIONS on].

    Half of a direction's buckets hold one distance each, and the others grow geometrically.
    """
    ahead = np.arange(-MAX_POSITIONS, MAX_POSITIONS + PADDING)
    count = len(buckets) if causal else len(buckets) // 2
    distance, single = np.maximum(-ahead, 0) if causal else np.abs(ahead), max(1, count // 2)
    farthest = max(design.farthest_bucket or _FARTHEST_BUCKET, single + 1)
    # In float32, as the models were trained: some distances lie on the very edge of a bucket.
    growth = np.log(np.maximum(distance, single).astype(np.float32) / single) / math.log(farthest / single)
    shared = single + (growth * (count - single)).astype(int)
    bucket = np.where(distance < single, distance, np.minimum(shared, count - 1))
    return buckets[bucket if causal else bucket + count * (ahead > 0)].T
