"""A model's n-gram table, as its file holds it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentmt.model.weights import Weights, damaged, write_tensors

NGRAMS = "ngrams.bin"


class Ngrams(NamedTuple):
    table: NDArray[np.uint32]
    homes: int  # the slots at which a probe may start
    surprisals: NDArray[np.float32]  # -log p of each piece, with no context

    @classmethod
    def empty(cls, pieces: int) -> "Ngrams":
        return cls(np.zeros(2, np.uint32), 1, np.zeros(pieces, np.float32))

    @classmethod
    def load(cls, stored: Weights, pieces: int) -> "Ngrams":
        table, homes = stored.tensor("table", np.uint32, None), int(stored.tensor("homes", np.uint32, 1)[0])
        if table[-1] or homes >= len(table):
            raise damaged(stored.path, "A look-up could run past the end of its table")
        return cls(table, homes, stored.floats("surprisals", pieces))

    def save(self, folder: Path) -> None:
        write_tensors(folder / NGRAMS, self._asdict() | {"homes": np.array([self.homes], np.uint32)})
