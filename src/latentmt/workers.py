"""Forked copies of this process, which share its loaded models but not the interpreter's lock.

`multiprocessing`'s pools would bring in the network's libraries, and outlive a parent that is killed.
"""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import BinaryIO, Generic, NamedTuple, NoReturn, TypeVar

from latentmt.cores import is_worker

T = TypeVar("T")
R = TypeVar("R")


def can_fork() -> bool:
    """Elsewhere a fork is missing or unsafe, and these libraries have threads that it would not copy."""
    return sys.platform == "linux" and not {"ctranslate2", "torch"} & sys.modules.keys()


class _Worker(NamedTuple):
    pid: int
    jobs: BinaryIO
    results: BinaryIO


class Workers(Generic[T, R]):
    """A job that fails in a worker, or whose worker has gone, is done again here, and raises here."""

    def __init__(self, work: Callable[[T], R], count: int) -> None:
        self._work = work
        self._workers: list[_Worker] = []
        self._idle: SimpleQueue[_Worker | None] = SimpleQueue()
        for _ in range(count):
            try:
                self._workers.append(self._fork())
                self._idle.put(self._workers[-1])
            except OSError:  # the system allows no more processes
                self._idle.put(None)

    def run(self, job: T) -> R:
        """Wait for a worker, and for its result. Any number of threads may call this."""
        worker = self._idle.get()
        try:
            outcome: list[R] = _ask(worker, job) if worker else []
        except (OSError, EOFError, pickle.UnpicklingError):
            worker, outcome = None, []
        finally:
            self._idle.put(worker)
        return outcome[0] if outcome else self._work(job)

    def close(self) -> None:
        while self._workers:
            worker = self._workers.pop()
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(worker.pid, signal.SIGKILL)  # it holds nothing that could be lost
                os.waitpid(worker.pid, 0)
            for pipe in (worker.jobs, worker.results):
                with suppress(OSError):
                    pipe.close()

    def _fork(self) -> _Worker:
        (their_jobs, jobs), (results, their_results) = os.pipe(), os.pipe()
        if not (pid := os.fork()):
            ours = [pipe.fileno() for one in self._workers for pipe in (one.jobs, one.results)]
            _serve(self._work, their_jobs, their_results, [jobs, results, *ours])
        os.close(their_jobs)
        os.close(their_results)
        return _Worker(pid, os.fdopen(jobs, "wb"), os.fdopen(results, "rb"))


def _ask(worker: _Worker, job: object) -> list[R]:
    worker.jobs.write(pickle.dumps(job))
    worker.jobs.flush()
    return pickle.load(worker.results)


def _serve(work: Callable[[T], R], jobs_end: int, results_end: int, parents_ends: list[int]) -> NoReturn:
    """Until the parent's end of the pipe closes, as it does however the parent ends."""
    try:
        for number in (signal.SIGINT, signal.SIGTERM):  # the parent decides what is still to be finished
            signal.signal(number, signal.SIG_IGN)
        gc.freeze()  # or the collector would copy every page that is shared with the parent
        is_worker.set(True)
        for end in parents_ends:
            os.close(end)
        jobs, results = os.fdopen(jobs_end, "rb"), os.fdopen(results_end, "wb")
        while True:
            job = pickle.load(jobs)
            try:
                outcome = pickle.dumps([work(job)])
            except Exception:
                outcome = pickle.dumps([])
            results.write(outcome)
            results.flush()
    finally:
        os._exit(0)  # without the parent's clearing up, and its buffered output
