"""Muon: momentum whose matrices are orthogonalised, scaled to the size of AdamW's updates.

`torch.optim.Muon` always computes in bfloat16, which a processor without instructions for it
emulates so slowly that the update costs more than the gradient. This one follows autocast.
"""

import math
from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
UPDATE_SIZE = 0.2  # the root mean square of an update at a rate of 1, as AdamW's tends to be
_NEWTON_SCHULZ = 3.4445, -4.775, 2.0315
_ITERATIONS = 4


def orthogonalised(matrices: Tensor, band: int = 0) -> Tensor:
    """Move the singular values of each of [count, rows, columns] near to 1.

    The cost grows with the shorter side. Where `band` divides that, each band of it is treated alone.
    """
    _, rows, columns = matrices.shape
    if rows > columns:
        return orthogonalised(matrices.mT, band).mT
    if band and not rows % band:
        return orthogonalised(matrices.reshape(-1, band, columns)).reshape(matrices.shape)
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
    def __init__(self, gains: dict[Tensor, float], weight_decay: float, band: int = 0) -> None:
        """`gains` has each matrix, and what its updates are multiplied by. A GPU has no need of a `band`."""
        super().__init__([*gains], {"lr": 0.0, "weight_decay": weight_decay})
        self._gains, self._band = gains, band

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            by_shape[matrix.shape].append(matrix)
        # An operation on a list is one launch on a GPU, where a launch for each matrix would cost more.
        for shape, matrices in by_shape.items():
            band = self._band if matrices[0].is_cpu else 0
            updates = orthogonalised(self._nesterov(matrices), band).float().contiguous().unbind()
            torch._foreach_mul_(updates, [self._gains[matrix] for matrix in matrices])
            rate = group["lr"]
            torch._foreach_mul_(matrices, 1 - rate * group["weight_decay"])
            torch._foreach_add_(matrices, updates, alpha=-rate * UPDATE_SIZE * math.sqrt(max(shape)))

    def _nesterov(self, matrices: list[Any]) -> Tensor:
        for matrix in matrices:
            if not self.state[matrix]:
                self.state[matrix]["momentum"] = torch.zeros_like(matrix)
        gradients, momenta = [one.grad for one in matrices], [self.state[one]["momentum"] for one in matrices]
        torch._foreach_lerp_(momenta, gradients, 1 - MOMENTUM)
        return torch.stack(gradients).lerp_(torch.stack(momenta), MOMENTUM)
