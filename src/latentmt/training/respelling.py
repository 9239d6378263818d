"""Carrying a network's table of pieces over to another vocabulary."""

from collections.abc import Iterator

import torch
from torch import Tensor

from latentmt.text.subwords import UNKNOWN


def respelt(table: Tensor, pieces: list[str], wanted: list[str]) -> Tensor:
    """A row for each wanted piece: the mean of those of `pieces` that spell it."""
    numbers = {piece: number for number, piece in enumerate(pieces)}

    def spelling(text: str) -> Iterator[int]:
        while text:
            end = next((end for end in range(len(text), 1, -1) if text[:end] in numbers), 1)
            yield numbers.get(text[:end], UNKNOWN)
            text = text[end:]

    return torch.stack([table[list(spelling(piece))].mean(dim=0) for piece in wanted])
