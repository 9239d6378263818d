"""What the user sees of a run: its log, its progress bars and its TensorBoard curves."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import SupportsFloat

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from latentmt.training.budget import Allowance

log = logging.getLogger("latentmt")
_console = Console(stderr=True)
_LINE_SECONDS = 60
_ESTIMATE_SECONDS = 1800  # must span two updates, and a slow teacher takes minutes for a shard


class _ConsoleHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warning = "Warning: " if record.levelno >= logging.WARNING else ""
        _console.out(warning + record.getMessage(), highlight=False)


class _FileHandler(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        raise  # a full disk ends the run with one message, not with logging's traceback


@contextmanager
def logging_to(path: Path) -> Iterator[None]:
    handlers = _ConsoleHandler(), _FileHandler(path, encoding="utf-8")
    handlers[1].setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log.setLevel(logging.INFO)
    log.handlers += handlers
    try:
        yield
    finally:
        for handler in handlers:
            log.removeHandler(handler)
            handler.close()


@contextmanager
def progress_bar(
    name: str, shown: bool, allowance: Allowance | None = None
) -> Iterator[Callable[[int, int | None], None]]:
    """Gives a function of (done, total). Without a terminal, a line a minute stands in for the bar."""
    columns = *Progress.get_default_columns(), MofNCompleteColumn(), TextColumn("{task.fields[run]}")
    with Progress(
        *columns,
        console=_console,
        transient=True,
        disable=not (shown and _console.is_terminal),
        speed_estimate_period=_ESTIMATE_SECONDS,
    ) as bar:
        task = bar.add_task(name, total=None, run="")
        started = last_line = time.monotonic()

        def update(done: int, total: int | None) -> None:
            nonlocal last_line
            bar.update(task, completed=done, total=total)
            left, in_run = bar.tasks[0].time_remaining, None
            if allowance and left and total and total > done:
                in_run = allowance.left_in_run(left, left * total / (total - done))
            elif allowance and allowance.seconds and not total:
                in_run = allowance.left_in_run(max(0, allowance.seconds + started - time.monotonic()), 0)
            bar.update(task, run=(run := f"about {in_run / 60:.1f} min left in the run" if in_run else ""))
            if shown and not _console.is_terminal and time.monotonic() - last_line > _LINE_SECONDS:
                last_line, own = time.monotonic(), f" of {total:,}, {left / 60:.1f} min left" if left else ""
                _console.out("; ".join(filter(None, [f"{name}: {done:,}{own}", run])))

        yield update


class Curves:
    """TensorBoard scalars. Written in the caller's thread, so that a failed write is the caller's error."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "events.out.tfevents.0"
        self._pending: dict[str, list[SupportsFloat]] = defaultdict(list)

    def add(self, values: Mapping[str, SupportsFloat]) -> None:
        """A tensor is not read until its mean is asked for."""
        for name, value in values.items():
            self._pending[name].append(value)

    def means(self) -> dict[str, float]:
        """Of what was added since the last call."""
        pending, self._pending = self._pending, defaultdict(list)
        return {name: fmean(map(float, values)) for name, values in pending.items()}

    def write(self, step: int) -> dict[str, float]:
        means = self.means()
        summary = Summary(value=[Summary.Value(tag=name, simple_value=mean) for name, mean in means.items()])
        with self._path.open("ab") as file:
            RecordWriter(file).write(
                Event(wall_time=time.time(), step=step, summary=summary).SerializeToString()
            )
        return means
