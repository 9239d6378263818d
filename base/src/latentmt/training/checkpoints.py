"""Saving and restoring a stage's training."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors.torch
from torch import Tensor, nn

from latentmt.files import written_aside
from latentmt.training.optimiser import Optimiser

CHECKPOINT = "checkpoint.safetensors"
WEIGHTS = "weights.safetensors"


@dataclass
class Progress:
    steps: int | None  # unknown while a time budget is still being turned into a count
    step: int = 0
    seconds: float = 0.0
    tokens: int = 0
    best: dict[str, float] = field(default_factory=dict)

    @property
    def share_done(self) -> float:
        return self.step / self.steps if self.steps else 0.0


def save_tensors(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    with written_aside(path, flushed=True) as aside:
        # Written by Python, so that a full disk is an OSError like any other.
        aside.write_bytes(safetensors.torch.save(tensors, metadata))


def save_checkpoint(folder: Path, network: nn.Module, optimiser: Optimiser, progress: Progress) -> None:
    tensors = network.state_dict(prefix="network/")
    tensors |= {f"optimiser/{name}": tensor for name, tensor in optimiser.tensors().items()}
    save_tensors(folder / CHECKPOINT, tensors, {"progress": json.dumps(asdict(progress))})


def restore_checkpoint(folder: Path, network: nn.Module, optimiser: Optimiser) -> Progress | None:
    if not (folder / CHECKPOINT).exists():
        return None
    parts: dict[str, dict[str, Tensor]] = {"network": {}, "optimiser": {}}
    with safetensors.safe_open(folder / CHECKPOINT, "pt") as saved:
        for key in saved.keys():  # noqa: SIM118 - not a dictionary
            part, name = key.split("/")
            parts[part][name] = saved.get_tensor(key).clone()
        progress = Progress(**json.loads(saved.metadata()["progress"]))
    network.load_state_dict(parts["network"])
    optimiser.restore(parts["optimiser"])
    return progress
