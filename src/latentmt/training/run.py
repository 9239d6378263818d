"""`train`: from raw text to a finished model."""

import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path

import filelock

from latentmt.errors import LatentMTError
from latentmt.files import resolved, write_json
from latentmt.model.importers.faults import BeyondKernels
from latentmt.text.languages import same_language
from latentmt.training.context import Run
from latentmt.training.data import Data
from latentmt.training.finishing.comparison import report
from latentmt.training.machine import Machine, denormals_flushed
from latentmt.training.migration import former_defaults
from latentmt.training.origin import (
    Origin,
    adapting_settings,
    has_inherited,
    initial_model,
    is_ours,
    pretrained_model,
    reused_teacher,
)
from latentmt.training.plan import planned_stages, weighed_by_steps
from latentmt.training.recipe import load_recipe
from latentmt.training.records import Table, read_record
from latentmt.training.reporting import logging_to
from latentmt.training.stages import pending_stages, run_stages

log = logging.getLogger(__name__)

_LOCK, _RECIPE = ".lock", "recipe.json"


def run_training(
    training: Data,
    validation: Data,
    folder: Path,
    recipe_name: str | None,
    changes: Mapping[str, object],
    minutes: float | None,
    teacher: str | None,
    init: str | Path | None,
    device: str,
    until: str | None,
) -> Path:
    """`teacher` is the flag's value: earlier work of ours whose teacher to reuse, or a pretrained model."""
    if minutes is not None and not 0 < minutes < math.inf:
        raise LatentMTError(f"--minutes must be above 0, not {minutes}.")
    if teacher and init:
        raise LatentMTError("--init brings its own teacher. Give either it or --teacher.")
    earlier, pretrained = (teacher, None) if teacher and is_ours(teacher) else (None, teacher)
    origin, inherited = _starting_point(earlier, init, training)
    recipe_name = recipe_name or _default_recipe(folder, pretrained, training)
    changes = former_defaults(folder) | dict(changes)
    recipe = load_recipe(recipe_name, changes, inherited)
    if origin and origin.initial and recipe.adapt.enabled:
        recipe = load_recipe(recipe_name, adapting_settings(origin) | changes, inherited)
    if recipe.inherit.enabled and not pretrained:
        raise LatentMTError(
            f"The recipe {recipe_name} needs a pretrained --teacher, such as google-t5/t5-small."
        )
    machine = Machine(device, recipe.precision)
    stages = planned_stages(Run(folder, recipe, training, validation, machine, origin, pretrained))
    if until not in [None, *(names := [stage.name for stage in stages])]:
        raise LatentMTError(f"This run has no stage {until!r}. It has: {', '.join(names)}.")
    with denormals_flushed(), ExitStack() as held:
        machine.agreed(lambda: held.enter_context(_claimed(folder)))
        pending = machine.agreed(lambda: pending_stages(folder, stages))
        if machine.is_writer:
            write_json(folder / _RECIPE, asdict(recipe))
            held.enter_context(logging_to(folder / "train.log"))
        log.info(f"Training on {machine}.")
        run_stages(folder, stages if minutes else weighed_by_steps(stages), pending, minutes, until, machine)
        if until and until not in names[names.index("model") :]:
            log.info(f"Stopped after {until}. To go on, run the command again without --until.")
            return folder / until
        if machine.is_writer:
            _conclude(folder / "model")
    return folder / "model"


def _default_recipe(folder: Path, pretrained: str | None, data: Data) -> str:
    """A student starts from a pretrained teacher's weights where it can. A run goes on as it began."""
    if (folder / _RECIPE).is_file():
        return "inherit" if has_inherited(folder) else "small"
    try:
        return "inherit" if pretrained and pretrained_model(pretrained, data) else "small"
    except BeyondKernels as cause:
        log.info(f"The student starts from nothing, since our kernels cannot run {pretrained}: {cause}.")
        return "small"


def _conclude(model: Path) -> None:
    log.info(f"The model is in {model}.")
    if comparison := read_record(model)["results"].get("comparison"):
        table, warning = report(comparison)
        log.info(table)
        if warning:
            log.warning(warning)


def _starting_point(earlier: str | None, init: str | Path | None, data: Data) -> tuple[Origin | None, Table]:
    """The earlier work to start from, and the settings that it fixes."""
    if earlier:
        origin = reused_teacher(earlier)
        settings = origin.settings | {"teacher": origin.settings["teacher"] | {"steps": 0}}
    elif init:
        origin = initial_model(init)
        settings = origin.settings
    else:
        return None, {}
    if not all(map(same_language, origin.languages, (data.source_language, data.target_language))):
        source, target = origin.languages
        raise LatentMTError(f"{earlier or init} was trained with --from {source} --to {target}. Use those.")
    return origin, settings


@contextmanager
def _claimed(run: Path) -> Iterator[None]:
    resolved(run).mkdir(parents=True, exist_ok=True)
    if not (run / _RECIPE).exists() and any(not path.name.startswith(".") for path in run.iterdir()):
        raise LatentMTError(f"{run} holds other files and is not a run. Give --out a new or empty folder.")
    try:
        lock = filelock.FileLock(run / _LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise LatentMTError(
            f"Another train is using {run}. Wait for it to end, or use another --out."
        ) from None
    with lock:
        yield
