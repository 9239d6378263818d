"""Running stages in order: which have work left, and which changes are refused."""

import logging
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from latentmt.errors import LatentMTError
from latentmt.files import flush, write_json
from latentmt.training.budget import Allowance, Claim, allowance
from latentmt.training.machine import Machine
from latentmt.training.records import RECORD, Table, read_record

log = logging.getLogger(__name__)

_SAVED_WORK = ("*.safetensors", "shards/*.json")


@dataclass(frozen=True)
class Stage:
    name: str
    inputs: tuple[str, ...]  # earlier stages
    settings: Table  # everything else that decides the result
    work: Callable[[Path, Allowance], Table]  # (its folder, its time) to results; every rank calls it
    share: float = 0.0  # its weight in a time budget
    derived: bool = False  # quick to make again, so a change replaces it


def pending_stages(run: Path, stages: list[Stage]) -> list[str]:
    """The stages that have work left. Refuses a change that would overwrite saved work."""
    pending: list[str] = []
    for stage in stages:
        folder = run / stage.name
        record = read_record(folder)
        conflict = next(_conflicts(stage, record, pending), None) if record else None
        holds_work = "results" in record or any(any(folder.glob(pattern)) for pattern in _SAVED_WORK)
        if conflict and holds_work and not stage.derived:
            raise LatentMTError(f"{folder} was made {conflict}. Use another --out, or delete that folder.")
        if conflict or "results" not in record:
            pending.append(stage.name)
    return pending


def _conflicts(stage: Stage, record: Table, pending: list[str]) -> Iterator[str]:
    for key in sorted(stage.settings.keys() | record["settings"].keys()):
        if (before := record["settings"].get(key)) != (now := stage.settings.get(key)):
            is_flag = key.startswith("--")  # its value is a fingerprint
            yield f"with a different {key}" if is_flag else f"with {key}={before}, not {now}"
    for name in stage.inputs:
        if name in pending or name not in record["inputs"]:
            yield f"from another {name} stage"
    if len(stage.inputs) != len(record["inputs"]):
        yield "from other stages"


def run_stages(
    run: Path,
    stages: list[Stage],
    pending: list[str],
    minutes: float | None,
    until: str | None,
    machine: Machine,
) -> None:
    is_added = (run / "model").exists()
    if machine.is_writer:
        for stage in stages:
            if stage.name not in pending:
                log.info(f"{stage.name}: finished already.")
            elif stage.derived:
                (run / stage.name / RECORD).unlink(missing_ok=True)
    for stage in stages:
        if stage.name in pending:
            _run_stage(run, stage, stages, minutes, is_added, machine)
        if stage.name == until:
            break


def _run_stage(
    run: Path, stage: Stage, stages: list[Stage], minutes: float | None, is_added: bool, machine: Machine
) -> None:
    folder, started = run / stage.name, time.monotonic()
    record = {"inputs": stage.inputs, "settings": stage.settings}

    def begin() -> Allowance:
        if not stage.derived:
            if read_record(folder).get("settings", stage.settings) != stage.settings:
                shutil.rmtree(folder)  # an attempt that saved nothing
            folder.mkdir(exist_ok=True)
            for leftover in [*folder.glob(".*.partial"), *folder.glob("shards/.*.partial")]:
                shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
            write_json(folder / RECORD, record)
        claims = [Claim(other.share, read_record(run / other.name).get("results")) for other in stages]
        return allowance(stage.share, claims, minutes and 60 * minutes, is_added)

    def finish() -> None:
        flush(folder)
        write_json(folder / RECORD, record | {"results": results})

    results = stage.work(folder, machine.agreed(begin))
    results = {"seconds": round(time.monotonic() - started, 1), **results}
    machine.agreed(finish)
