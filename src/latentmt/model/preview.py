"""A low-rank copy of an output layer, which says which pieces are worth scoring exactly."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentmt.model.weights import SCALES, Tensors, Weights, damaged

PREVIEW = "preview.bin"  # it has each network's under that network's name
RANK_STEP = 32


class Preview(NamedTuple):
    """With r = reduce @ state + shift, the logits are about scales * (values @ r[:-1]) + means + r[-1]."""

    reduce: NDArray[np.float32]  # [rank + 1, width]
    shift: NDArray[np.float32]  # [rank + 1]
    values: NDArray[np.int8]  # [pieces, rank]
    scales: NDArray[np.float32]  # [pieces]
    means: NDArray[np.float32]  # [pieces]

    def tensors(self, network: str) -> Tensors:
        names = "reduce", "shift", "table", "table" + SCALES, "means"
        return {f"{network}.{name}": np.asarray(one) for name, one in zip(names, self, strict=True)}

    @classmethod
    def load(cls, stored: Weights, pieces: int, width: int) -> "Preview":
        rank = stored.tensor("table", np.int8, pieces, None).shape[1]
        if rank % RANK_STEP:
            raise damaged(stored.path, f"Its rank is no multiple of {RANK_STEP}")
        reduction = stored.floats("reduce", rank + 1, width), stored.floats("shift", rank + 1)
        return cls(*reduction, *stored.int8("table", pieces, rank), stored.floats("means", pieces))
