"""The words of a model's references, as `native/words.h` reads them.

A word is a polynomial hash of its letters in lower case, so it does not matter which pieces spell it.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentmt.model.weights import Weights, damaged, write_tensors

WORDS = "words.bin"


class Words(NamedTuple):
    cells: NDArray[np.uint32]  # a Bloom filter, in which a word sets four bits of one cell
    spellings: NDArray[np.uint32]  # [pieces, 2]: what a piece multiplies the word by, and what it adds

    @classmethod
    def empty(cls, pieces: int) -> "Words":
        return cls(np.zeros(1, np.uint32), np.zeros((pieces, 2), np.uint32))

    @classmethod
    def load(cls, stored: Weights, pieces: int) -> "Words":
        cells = stored.tensor("cells", np.uint32, None)
        if len(cells).bit_count() != 1:
            raise damaged(stored.path, "Its size is no power of two")
        return cls(cells, stored.tensor("spellings", np.uint32, pieces, 2))

    def save(self, folder: Path) -> None:
        write_tensors(folder / WORDS, self._asdict())
