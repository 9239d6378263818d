"""Muon on the hidden matrices and AdamW on the rest, under one schedule."""

from typing import Any

import torch
from torch import Tensor, nn

from latentmt.training.muon import Muon
from latentmt.training.recipe import Schedule

HOLD_UNTIL = 0.4  # share of training after which the rate falls


class Optimiser:
    def __init__(self, network: nn.Module, schedule: Schedule) -> None:
        self._schedule = schedule
        trained = {name: tensor for name, tensor in network.named_parameters() if tensor.requires_grad}
        matrices = {name: tensor for name, tensor in trained.items() if tensor.ndim == 2}
        hidden = [matrix for name, matrix in matrices.items() if ".layers." in name]
        others: list[dict[str, Any]] = [
            {"params": [matrix for name, matrix in matrices.items() if ".layers." not in name]},
            {"params": [tensor for tensor in trained.values() if tensor.ndim < 2], "weight_decay": 0.0},
        ]
        self._parts = [
            Muon(hidden, schedule.weight_decay),
            torch.optim.AdamW(
                others,
                betas=(0.9, 0.98),
                weight_decay=schedule.weight_decay,
                fused=True,
            ),
        ]

    def step(self, step: int, progress: float) -> None:
        """Warm up, hold, then fall linearly to 0."""
        factor = min(1, (step + 1) / (self._schedule.warmup + 1), (1 - progress) / (1 - HOLD_UNTIL))
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = factor * self._schedule.learning_rate
            part.step()
            part.zero_grad()

    def tensors(self) -> dict[str, Tensor]:
        return {
            f"{number}.{index}.{key}": tensor
            for number, part in enumerate(self._parts)
            for index, state in part.state_dict()["state"].items()
            for key, tensor in state.items()
        }

    def restore(self, tensors: dict[str, Tensor]) -> None:
        states: list[dict[int, dict[str, Tensor]]] = [{} for _ in self._parts]
        for name, tensor in tensors.items():
            number, index, key = name.split(".")
            states[int(number)].setdefault(int(index), {})[key] = tensor
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(part.state_dict() | {"state": state})
