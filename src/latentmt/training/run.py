"""`train`: from raw text to a finished model."""

import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path

import filelock

from latentmt.errors import LatentMTError
from latentmt.files import write_json
from latentmt.text.languages import same_language
from latentmt.training.data import Data
from latentmt.training.machine import Machine
from latentmt.training.origin import Origin, initial_model, is_own_folder, reused_teacher
from latentmt.training.plan import Plan
from latentmt.training.recipe import load_recipe
from latentmt.training.reporting import logging_to
from latentmt.training.stages import Table, pending_stages, read_record, run_stages

log = logging.getLogger(__name__)

_LOCK, _RECIPE = ".lock", "recipe.json"
_FORMER_DEFAULTS = {"shallow.steps": 2000}


def run_training(
    training: Data,
    validation: Data,
    run: Path,
    recipe_name: str,
    changes: Mapping[str, object],
    minutes: float | None,
    teacher: str | None,
    init: str | Path | None,
    device: str,
) -> Path:
    if minutes is not None and not 0 < minutes < math.inf:
        raise LatentMTError(f"--minutes must be above 0, not {minutes}.")
    pretrained = teacher if teacher and not is_own_folder(teacher) else None
    origin, inherited = _starting_point(None if pretrained else teacher, init, training)
    recipe = load_recipe(recipe_name, _former_defaults(run) | dict(changes), inherited)
    machine = Machine(device, recipe.precision)
    plan = Plan(run, recipe, training, validation, machine, origin, pretrained)
    with ExitStack() as held:
        stages = plan.stages()
        machine.agreed(lambda: held.enter_context(_claimed(run)))
        pending = machine.agreed(lambda: pending_stages(run, stages))
        if machine.is_writer:
            write_json(run / _RECIPE, asdict(recipe))
            held.enter_context(logging_to(run / "train.log"))
        log.info(f"Training on {machine}.")
        run_stages(run, stages, pending, minutes, machine)
        log.info(f"The model is in {run / 'model'}.")
    return run / "model"


def _starting_point(teacher: str | None, init: str | Path | None, data: Data) -> tuple[Origin | None, Table]:
    """The earlier work to start from, and the settings that it fixes."""
    if teacher and init:
        raise LatentMTError("--init brings its own teacher. Give either it or --teacher RUN.")
    if teacher:
        origin = reused_teacher(teacher)
        settings = origin.settings | {"teacher": origin.settings["teacher"] | {"steps": 0}}
    elif init:
        origin = initial_model(init)
        settings = origin.settings
    else:
        return None, {}
    if not all(map(same_language, origin.languages, (data.source_language, data.target_language))):
        source, target = origin.languages
        raise LatentMTError(f"{teacher or init} was trained with --from {source} --to {target}. Use those.")
    return origin, settings


def _former_defaults(run: Path) -> Table:
    """A stage that an earlier release began keeps that release's defaults, so the same command resumes it."""
    return {
        key: value
        for key, value in _FORMER_DEFAULTS.items()
        if read_record(run / key.partition(".")[0]).get("settings", {}).get(key) == value
    }


@contextmanager
def _claimed(run: Path) -> Iterator[None]:
    run.mkdir(parents=True, exist_ok=True)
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
