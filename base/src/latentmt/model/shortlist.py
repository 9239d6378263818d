"""The pieces that a sentence's translation may use, so that the output layer need not score all."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentmt.model.weights import Weights, damaged, write_tensors

SHORTLIST = "shortlist.bin"


class Shortlist(NamedTuple):
    common: NDArray[np.uint16]  # always allowed
    per_piece: NDArray[np.uint16]  # [pieces, count]: allowed when the row's piece is in the source

    def cut(self, count: int) -> "Shortlist":
        return Shortlist(self.common, self.per_piece[:, :count])

    def save(self, folder: Path) -> None:
        write_tensors(folder / SHORTLIST, self._asdict())

    @classmethod
    def load(cls, stored: Weights, pieces: int) -> "Shortlist":
        shortlist = cls(
            stored.tensor("common", np.uint16, None), stored.tensor("per_piece", np.uint16, pieces, None)
        )
        if max(part.max() for part in shortlist) >= pieces:
            raise damaged(stored.path, "It names a piece that the vocabulary lacks")
        return shortlist
