"""Sentence pairs as piece numbers on disk, read through a memory map."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from latentmt.files import written_aside
from latentmt.text.subwords import PAD

Pair = tuple[Sequence[int], Sequence[int]]
Indices = NDArray[np.int64]


def write_store(folder: Path, pairs: Iterable[Pair]) -> None:
    """`pieces.bin` holds source, target, source, target... as 16-bit numbers; `lengths.bin` their lengths."""
    with written_aside(folder) as aside:
        aside.mkdir()
        with (aside / "pieces.bin").open("wb") as pieces, (aside / "lengths.bin").open("wb") as lengths:
            for source, target in pairs:
                pieces.write(array("H", [*source, *target]))
                lengths.write(array("H", [len(source), len(target)]))


class TokenStore:
    def __init__(self, folder: Path) -> None:
        self.lengths = np.fromfile(folder / "lengths.bin", np.uint16).astype(np.int64).reshape(-1, 2)
        self._starts = self.lengths.cumsum().reshape(-1, 2) - self.lengths
        self._pieces = np.asarray(np.memmap(folder / "pieces.bin", np.uint16, mode="r"))

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: int) -> tuple[list[int], list[int]]:
        (start, middle), target_length = self._starts[index].tolist(), self.lengths[index, 1]
        return self._pieces[start:middle].tolist(), self._pieces[middle : middle + target_length].tolist()

    def __iter__(self) -> Iterator[tuple[list[int], list[int]]]:
        return map(self.__getitem__, range(len(self)))

    def piece_counts(self, pieces: int) -> Indices:
        return np.bincount(self._pieces, minlength=pieces)

    def target_repeats(self) -> Indices:
        """For each pair, how many target pieces equal the one before."""
        places = np.flatnonzero(self._pieces[1:] == self._pieces[:-1]) + 1
        starts = self._starts.ravel()
        sides = starts.searchsorted(places, side="right") - 1
        return np.bincount(sides[places > starts[sides]], minlength=len(starts))[1::2]

    def padded(self, indices: Indices) -> tuple[Indices, Indices]:
        """The sources [batch, n] and the targets [batch, m] of some pairs."""
        return self._padded_side(indices, 0), self._padded_side(indices, 1)

    def _padded_side(self, indices: Indices, side: int) -> Indices:
        lengths = self.lengths[indices, side, None]
        offsets = np.arange(lengths.max())
        pieces = self._pieces.take(self._starts[indices, side, None] + offsets, mode="clip")
        return np.where(offsets < lengths, pieces, PAD).astype(np.int64)
