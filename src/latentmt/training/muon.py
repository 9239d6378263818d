"""Muon: momentum whose matrices are orthogonalised, scaled to the size of AdamW's updates.

`torch.optim.Muon` always computes in bfloat16, which a processor without instructions for it
emulates so slowly that the update costs more than the gradient. This one follows autocast.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
_NEWTON_SCHULZ = 3.4445, -4.775, 2.0315
_ITERATIONS = 4


def orthogonalised(matrices: Tensor) -> Tensor:
    """Move the singular values of each of [count, rows, columns] near to 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    a, b, c = _NEWTON_SCHULZ
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for iteration in range(_ITERATIONS):
        gram = x @ x.mT
        if not iteration:
            # The Gram matrix bounds the largest singular value more tightly, which saves an iteration.
            bound = 1.02 * gram.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
            x, gram = x * bound.rsqrt(), gram / bound
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            by_shape[matrix.shape].append(matrix)
        for shape, matrices in by_shape.items():
            updates = orthogonalised(torch.stack([self._nesterov(matrix) for matrix in matrices]))
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.add_(update.float(), alpha=-group["lr"] * 0.2 * math.sqrt(max(shape)))

    def _nesterov(self, matrix: Tensor) -> Tensor:
        assert matrix.grad is not None
        if not self.state[matrix]:
            self.state[matrix]["momentum"] = torch.zeros_like(matrix)
        return matrix.grad.lerp(self.state[matrix]["momentum"].lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
