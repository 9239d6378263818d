"""Muon on the hidden matrices and AdamW on the rest, under one schedule."""

import math
from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from latentmt.training.muon import UPDATE_SIZE, Muon
from latentmt.training.recipe import Schedule

HOLD_UNTIL = 0.4  # share of training after which the rate falls
_BAND = 128  # at a pretrained width, orthogonalising whole matrices would cost more than the gradient


class Optimiser:
    """A pretrained network's parameters differ in size a thousandfold, so one that the network lists in its
    `step_sizes` moves by `relative_step` of that size in a step, whatever the learning rate."""

    def __init__(self, network: nn.Module, schedule: Schedule, relative_step: float = 0.0) -> None:
        self._schedule = schedule
        trained = {name: tensor for name, tensor in network.named_parameters() if tensor.requires_grad}
        sizes: dict[str, float] = getattr(network, "step_sizes", {})
        gains = {name: relative_step * size / schedule.learning_rate for name, size in sizes.items()}
        hidden: dict[Tensor, float] = {}
        # By whether they are matrices, which decay, and by their gain, rounded so that the groups are few.
        others: dict[tuple[bool, float], list[Tensor]] = defaultdict(list, {(True, 1.0): []})
        for name, tensor in trained.items():
            if tensor.ndim == 2 and (".layers." in name or name == "input_map.weight"):
                hidden[tensor] = gains[name] / UPDATE_SIZE if name in gains else 1.0
            else:
                others[tensor.ndim == 2, 2.0 ** round(math.log2(gains.get(name, 1)))].append(tensor)
        groups: list[dict[str, Any]] = [
            {"params": tensors, "gain": gain, "weight_decay": schedule.weight_decay * decays}
            for (decays, gain), tensors in others.items()
        ]
        self._parts = [
            Muon(hidden, schedule.weight_decay, _BAND if sizes else 0),
            torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True),
        ]

    def step(self, step: int, progress: float) -> None:
        """Warm up, hold, then fall linearly to 0."""
        factor = min(1, (step + 1) / (self._schedule.warmup + 1), (1 - progress) / (1 - HOLD_UNTIL))
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = factor * self._schedule.learning_rate * group.get("gain", 1)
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
