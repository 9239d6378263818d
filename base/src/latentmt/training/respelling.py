"""Carrying a network's table of pieces over to another vocabulary."""

from collections.abc import Iterator

import torch
from torch import Tensor

from latentmt.text.subwords import UNKNOWN


def respelt(table: Tensor, pieces: list[str], wanted: list[str], learnt: Tensor | None = None) -> Tensor:
    """A row for each wanted piece. A new one's is the mean of those of `pieces` that spell it.

    `learnt` is the table of another network that has trained on the wanted pieces, and is a far better start.
    """
    numbers = {piece: number for number, piece in enumerate(pieces)}

    def spelling(text: str) -> Iterator[int]:
        while text:
            end = next((end for end in range(len(text), 1, -1) if text[:end] in numbers), 1)
            yield numbers.get(text[:end], UNKNOWN)
            text = text[end:]

    rows = torch.stack([table[list(spelling(piece))].mean(dim=0) for piece in wanted])
    if learnt is None:
        return rows
    is_old = torch.tensor([piece in numbers for piece in wanted])
    return torch.where(is_old[:, None], rows, _turned(learnt, is_old, rows[is_old]))


def _turned(table: Tensor, chosen: Tensor, onto: Tensor) -> Tensor:
    """Moved, scaled and rotated so that its chosen rows lie nearest to `onto`. Regression would shrink it."""
    ours, theirs = table - table[chosen].mean(dim=0), onto - onto.mean(dim=0)
    left, _, right = torch.linalg.svd(ours[chosen].T @ theirs)
    return ours @ left @ right * (theirs.norm() / ours[chosen].norm()) + onto.mean(dim=0)
