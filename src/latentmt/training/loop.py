"""The one training loop."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import torch
from torch import Tensor, nn

from latentmt.corpus.batches import Batches
from latentmt.corpus.store import TokenStore
from latentmt.errors import LatentMTError
from latentmt.training.adapting import Adapting
from latentmt.training.budget import Allowance, affordable_steps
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
_LEAST_ADAPTING_STEPS = 60  # a few passes over a short text are too few steps to learn anything


class Trainer:
    """Trains an objective's network, keeping a checkpoint and the best weights in `folder`.

    A step never reads a result from the device, so the host prepares the next one while a GPU works.
    """

    def __init__(
        self,
        objective: Objective,
        store: TokenStore,
        schedule: Schedule,
        machine: Machine,
        seed: int,
        folder: Path,
        adapting: Adapting | None = None,
        relative_step: float = 0.0,
    ) -> None:
        self.objective, self.schedule, self.machine = objective.to(machine.device), schedule, machine
        self.seed, self.folder, self.adapting = seed, folder, adapting
        usable = objective.usable(store)
        if not len(usable):
            raise LatentMTError("No target fits in the positions that CTC has. Raise latent.upsampling.")
        if left_out := len(store) - len(usable):
            log.info(f"{folder.name}: {left_out:,} of {len(store):,} pairs do not fit CTC and are left out.")
        self.batches = Batches(store, usable, schedule.batch_tokens, seed)
        self.optimiser = Optimiser(objective.network, schedule, relative_step)
        self.parallel = machine.in_parallel(objective)
        self.curves = Curves(folder)
        self._steps_a_pass = self.batches.per_epoch / (schedule.accumulate * machine.processes)
        self._first_weights = _copied(objective.network) if adapting else {}
        self._unchecked_norms: list[Tensor] = []

    def run(self, validation: Validation, allowance: Allowance) -> Progress:
        """Train for the schedule's steps, or for the seconds allowed."""
        network, machine, name = self.objective.network, self.machine, self.folder.name
        progress = self._resumed() or self._begun(validation, allowance.seconds is not None)
        machine.wait_for_all()
        saved = time.monotonic()
        started, durations = saved - progress.seconds, []
        with progress_bar(name, machine.is_writer, allowance) as show:
            while progress.steps is None or progress.step < progress.steps:
                before = time.monotonic()
                self.step(progress)
                progress.seconds = time.monotonic() - started
                if measuring := progress.steps is None:
                    durations.append(time.monotonic() - before)
                    progress.steps = machine.agreed(lambda: self._steps(progress, durations, allowance))
                is_due = _validation_is_due(progress)
                saves = time.monotonic() - saved > CHECKPOINT_SECONDS or (measuring and progress.steps)
                if is_due or saves or progress.step % _CURVE_STEPS == 0:
                    self._check_norms(progress)
                if machine.is_writer and is_due:
                    self._validate(validation, progress)
                elif progress.step % _CURVE_STEPS == 0:
                    self.curves.write(progress.step) if machine.is_writer else self.curves.means()
                if saves:
                    if machine.is_writer:
                        save_checkpoint(self.folder, network, self.optimiser, progress)
                    saved = time.monotonic()
                show(progress.step, progress.steps)
        if machine.is_writer and not progress.best:
            self._validate(validation, progress)
        return progress

    def _resumed(self) -> Progress | None:
        if progress := restore_checkpoint(self.folder, self.objective.network, self.optimiser):
            log.info(f"{self.folder.name}: resuming at step {progress.step:,}.")
        return progress

    def _begun(self, validation: Validation, is_timed: bool) -> Progress:
        progress = Progress(None if is_timed and self.schedule.steps else self._untimed_steps())
        if self.adapting and self.machine.is_writer:
            self._validate(validation, progress)  # so that the first weights stay unless better ones come
        return progress

    def _most_steps(self) -> float:
        if not self.adapting:
            return math.inf
        return max(_LEAST_ADAPTING_STEPS, math.ceil(self.adapting.settings.passes * self._steps_a_pass))

    def _untimed_steps(self) -> int:
        return int(min(self.schedule.steps, self._most_steps()))

    def _steps(self, progress: Progress, durations: list[float], allowance: Allowance) -> int | None:
        if (seconds := allowance.seconds) is None:
            return self._untimed_steps()
        if steps := affordable_steps(progress.step, durations, progress.seconds, seconds, self._most_steps()):
            cause = (
                "adapt.passes allows" if steps == self._most_steps() else f"{seconds / 60:.1f} minutes buy"
            )
            log.info(f"{self.folder.name}: {cause} {steps:,} steps.")
        return steps

    def accumulate_gradients(self, progress: Progress) -> None:
        """The gradient of the loss per target piece, over this step's batches on all ranks."""
        machine, accumulate = self.machine, self.schedule.accumulate
        first = progress.step * machine.processes * accumulate
        # Every process can tell the others' batches, and so need not ask them.
        source_pieces, target_pieces = self.batches.pieces(
            range(first, first + machine.processes * accumulate)
        )
        progress.tokens += source_pieces + target_pieces
        numbers = range(first + machine.rank * accumulate, first + (machine.rank + 1) * accumulate)
        self.objective.train()
        for number in numbers:
            # Randomness depends on the batch alone, so resuming and sharing out the work change nothing.
            torch.manual_seed(self.seed * 1_000_003 + number)
            with self.parallel.no_sync() if machine.processes > 1 and number < numbers[-1] else nullcontext():
                with machine.autocast():
                    loss = self.parallel(*map(machine.sent, self.batches[number]), progress.share_done)
                # The ranks' gradients are averaged, and their sum is wanted.
                share = loss.total * (machine.processes / target_pieces)
                share.backward()
            curves = loss.curves | {"loss": share * accumulate}
            self.curves.add({f"train/{name}": value.detach() for name, value in curves.items()})

    def step(self, progress: Progress) -> None:
        self.accumulate_gradients(progress)
        self._unchecked_norms.append(nn.utils.clip_grad_norm_(self.objective.parameters(), 1.0, foreach=True))
        with self.machine.autocast():
            self.optimiser.step(progress.step, progress.share_done)
        progress.step += 1

    def _check_norms(self, progress: Progress) -> None:
        """Before anything is saved."""
        are_finite = torch.stack(self._unchecked_norms).isfinite().tolist()
        self._unchecked_norms.clear()
        if not all(are_finite):
            name, step = self.folder.name, progress.step - len(are_finite) + are_finite.index(False) + 1
            raise LatentMTError(
                f"The {name} stage's loss stopped being finite at step {step:,}. "
                f"Its last checkpoint is kept.\nDelete {self.folder}, and lower {name}.learning_rate."
            )

    @torch.no_grad()
    def _validate(self, validation: Validation, progress: Progress) -> None:
        with self._kept_weights():
            with self.machine.autocast():
                scores = self.objective.eval().validate(validation)
            if _quality(scores) > _quality(progress.best) or not progress.best:
                save_tensors(self.folder / WEIGHTS, self.objective.network.state_dict())
                progress.best = {"step": progress.step, **scores}
        self.curves.add({f"validation/{name}": score for name, score in scores.items()})
        shown = ", ".join(
            f"{name.split('/')[1]} {value:.2f}" for name, value in self.curves.write(progress.step).items()
        )
        passes = progress.step / self._steps_a_pass
        log.info(f"{self.folder.name}: step {progress.step:,}, pass {passes:.1f}: {shown}")

    @contextmanager
    def _kept_weights(self) -> Iterator[None]:
        if not self.adapting:
            yield
            return
        network = self.objective.network
        present = _copied(network)
        network.load_state_dict(self.adapting.blended(self._first_weights, present))
        yield
        network.load_state_dict(present)


def _copied(network: nn.Module) -> dict[str, Tensor]:
    return {key: tensor.clone() for key, tensor in network.state_dict().items()}


def _quality(scores: dict[str, float]) -> float:
    """BLEU alone is too coarse on short strings."""
    return scores.get("bleu", 0) + scores.get("chrf", 0)


def _validation_is_due(progress: Progress) -> bool:
    marks = {math.ceil(share * progress.steps) for share in _VALIDATE_AT} if progress.steps else set()
    return progress.step in marks or progress.step % _VALIDATE_EVERY == 0
