"""The one training loop."""

import logging
import math
import time
from contextlib import nullcontext
from pathlib import Path

import torch
from torch import nn

from latentmt.corpus.batches import Batches
from latentmt.corpus.store import TokenStore
from latentmt.errors import LatentMTError
from latentmt.text.subwords import PAD
from latentmt.training.checkpoints import WEIGHTS, Progress, restore_checkpoint, save_checkpoint, save_tensors
from latentmt.training.machine import Machine
from latentmt.training.objectives import Objective
from latentmt.training.optimiser import Optimiser
from latentmt.training.recipe import Schedule
from latentmt.training.reporting import Curves, progress_bar
from latentmt.training.validation import Validation

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 60
_CURVE_STEPS = 20
_VALIDATE_AT = (0.4, 0.6, 0.8, 0.9, 1.0)
_VALIDATE_EVERY = 5000
# The step count matters only once the rate starts to fall, so the start of training can measure the machine.
_MEASURED_SHARE = 0.3


class Trainer:
    """Trains an objective's network, keeping a checkpoint and the best weights in `folder`."""

    def __init__(
        self,
        objective: Objective,
        store: TokenStore,
        schedule: Schedule,
        machine: Machine,
        seed: int,
        folder: Path,
    ) -> None:
        self.objective, self.schedule, self.machine = objective.to(machine.device), schedule, machine
        self.seed, self.folder = seed, folder
        usable = objective.usable(store)
        if not len(usable):
            raise LatentMTError("No target fits in the positions that CTC has. Raise latent.upsampling.")
        if left_out := len(store) - len(usable):
            log.info(f"{folder.name}: {left_out:,} of {len(store):,} pairs do not fit CTC and are left out.")
        self.batches = Batches(store, usable, schedule.batch_tokens, seed)
        self.optimiser = Optimiser(objective.network, schedule)
        self.parallel: nn.Module = machine.accelerator.prepare_model(objective)
        self.curves = Curves(folder)

    def run(self, validation: Validation, seconds: float | None) -> Progress:
        """Train for the schedule's steps, or for about `seconds`."""
        network, machine = self.objective.network, self.machine
        progress = restore_checkpoint(self.folder, network, self.optimiser)
        if progress:
            log.info(f"{self.folder.name}: resuming at step {progress.step:,}.")
        else:
            progress = Progress(self.schedule.steps if seconds is None or not self.schedule.steps else None)
        machine.accelerator.wait_for_everyone()
        saved = time.monotonic()
        started = saved - progress.seconds
        with progress_bar(self.folder.name, machine.is_writer) as show:
            while progress.steps is None or progress.step < progress.steps:
                self.step(progress)
                progress.seconds = time.monotonic() - started
                measuring = progress.steps is None
                if measuring:
                    progress.steps = machine.agreed(lambda: self._affordable_steps(progress, seconds))
                if machine.is_writer:
                    if _validation_is_due(progress):
                        self._validate(validation, progress)
                    elif progress.step % _CURVE_STEPS == 0:
                        self.curves.write(progress.step)
                    if time.monotonic() - saved > CHECKPOINT_SECONDS or (measuring and progress.steps):
                        save_checkpoint(self.folder, network, self.optimiser, progress)
                        saved = time.monotonic()
                show(progress.step, progress.steps)
        if machine.is_writer and not progress.best:
            self._validate(validation, progress)
        return progress

    def accumulate_gradients(self, progress: Progress) -> None:
        """The gradient of the loss per target piece, over this step's batches on all ranks."""
        machine, accumulate = self.machine, self.schedule.accumulate
        first = (progress.step * machine.processes + machine.rank) * accumulate
        numbers = range(first, first + accumulate)
        batches = [
            [torch.as_tensor(side, device=machine.device) for side in self.batches[k]] for k in numbers
        ]
        counts = torch.stack([torch.stack([(side != PAD).sum() for side in batch]) for batch in batches]).sum(
            0
        )
        source_pieces, target_pieces = machine.accelerator.reduce(counts, "sum").tolist()
        progress.tokens += source_pieces + target_pieces
        self.objective.train()
        total = 0.0
        for number, batch in zip(numbers, batches, strict=True):
            # Randomness depends on the batch alone, so resuming and sharing out the work change nothing.
            torch.manual_seed(self.seed * 1_000_003 + number)
            with nullcontext() if number == numbers[-1] else machine.accelerator.no_sync(self.parallel):
                with machine.autocast():
                    loss = self.parallel(*batch, progress.share_done)
                # The ranks' gradients are averaged, and their sum is wanted.
                share = loss.total * (machine.processes / target_pieces)
                share.backward()
            total += share.item()
            self.curves.add({f"train/{name}": value.item() for name, value in loss.curves.items()})
        self.curves.add({"train/loss": total})

    def step(self, progress: Progress) -> None:
        self.accumulate_gradients(progress)
        if not nn.utils.clip_grad_norm_(self.objective.parameters(), 1.0, foreach=True).isfinite():
            name = self.folder.name
            raise LatentMTError(
                f"The {name} stage's loss stopped being finite at step {progress.step + 1:,}. "
                f"Its last checkpoint is kept.\nDelete {self.folder}, and lower {name}.learning_rate."
            )
        with self.machine.autocast():
            self.optimiser.step(progress.step, progress.share_done)
        progress.step += 1

    def _affordable_steps(self, progress: Progress, seconds: float | None) -> int | None:
        if seconds is None:
            return self.schedule.steps
        if progress.seconds < _MEASURED_SHARE * seconds:
            return None
        steps = math.ceil(progress.step / _MEASURED_SHARE)
        log.info(f"{self.folder.name}: {seconds / 60:.1f} minutes buy {steps:,} steps on this machine.")
        return steps

    @torch.no_grad()
    def _validate(self, validation: Validation, progress: Progress) -> None:
        with self.machine.autocast():
            scores = self.objective.eval().validate(validation)
        self.curves.add({f"validation/{name}": score for name, score in scores.items()})
        shown = ", ".join(
            f"{name.split('/')[1]} {value:.2f}" for name, value in self.curves.write(progress.step).items()
        )
        passes = progress.step * self.schedule.accumulate * self.machine.processes / self.batches.per_epoch
        log.info(f"{self.folder.name}: step {progress.step:,}, pass {passes:.1f}: {shown}")
        if scores["bleu"] >= progress.best.get("bleu", 0):
            save_tensors(self.folder / WEIGHTS, self.objective.network.state_dict())
            progress.best = {"step": progress.step, **scores}


def _validation_is_due(progress: Progress) -> bool:
    marks = {math.ceil(share * progress.steps) for share in _VALIDATE_AT} if progress.steps else set()
    return progress.step in marks or progress.step % _VALIDATE_EVERY == 0
