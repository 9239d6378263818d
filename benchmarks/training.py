"""Training speed on a run's own text, and its share of the peak. Also runs under torchrun.

python benchmarks/training.py RUN [RECIPE [STEPS [DEVICE]]]
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from common import best_seconds, print_table, processor
from torch.utils.flop_counter import FlopCounterMode

from latentmt.corpus.store import TokenStore
from latentmt.networks.latent import LatentModel
from latentmt.networks.transformer import Transformer
from latentmt.training.checkpoints import Progress
from latentmt.training.loop import Trainer
from latentmt.training.machine import Machine, denormals_flushed
from latentmt.training.objectives import EvidenceLowerBound, NextPiece
from latentmt.training.recipe import load_recipe

STAGES = {"teacher": (Transformer, NextPiece), "latent": (LatentModel, EvidenceLowerBound)}
MOST_BATCH_TOKENS = 2000  # a GPU's batch does not fit a laptop's memory


def measure(trainer: Trainer, steps: int) -> tuple[float, float, float]:
    """Tokens a second, operations a second in this process, and operations for a token."""
    progress = Progress(steps=1000)
    with FlopCounterMode(display=False) as counter:
        trainer.step(progress)
    per_token = counter.get_total_flops() * trainer.machine.processes / progress.tokens

    def train() -> None:
        for _ in range(steps):
            trainer.step(progress)
        next(trainer.objective.parameters()).sum().item()  # waits for a GPU

    train()  # the first steps load kernels and touch fresh memory
    progress.tokens = 0
    (seconds,) = best_seconds([train], 1)
    return (
        progress.tokens / seconds,
        per_token * progress.tokens / seconds / trainer.machine.processes,
        per_token,
    )


@denormals_flushed()
def main(run: str, recipe_name: str = "small", steps: str = "15", device: str = "cpu") -> None:
    recipe = load_recipe(recipe_name, {})
    machine, store, rows = Machine(device, recipe.precision), TokenStore(Path(run) / "corpus" / "pairs"), []
    size, precision = (
        16_384 if machine.is_gpu else 1024,
        torch.bfloat16 if machine.bfloat16 else torch.float32,
    )
    matrix = torch.randn(size, size, dtype=precision, device=machine.device)
    peak = 2 * size**3 / best_seconds([lambda: (matrix @ matrix)[0, 0].item()], 10)[0]
    for name, (network, objective) in STAGES.items():
        settings = getattr(recipe, name)
        if not machine.is_gpu and settings.batch_tokens > MOST_BATCH_TOKENS:
            settings = replace(settings, batch_tokens=MOST_BATCH_TOKENS, accumulate=1)
        with TemporaryDirectory() as folder:
            model = network(recipe.subwords.size, recipe.shape, settings, settings.dropout)
            trainer = Trainer(objective(model, settings), store, settings, machine, 1, Path(folder))
            tokens, rate, per_token = measure(trainer, int(steps))
        rows.append(
            [name, f"{tokens:,.0f}", f"{per_token / 1e6:.1f}", f"{rate / 1e9:.0f}", f"{rate / peak:.0%}"]
        )
    if machine.is_writer:
        print(f"{recipe_name}: {machine}; {processor()}; measured peak {peak / 1e9:.0f} GFLOP/s.\n")
        print_table(
            ["Stage", "Tokens/s, both sides", "MFLOP a token", "GFLOP/s a process", "Share of peak"], rows
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
