"""Doing many small jobs in few calls."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")
THREADS = 2  # each waits for a worker or for the engine, so they overlap with each other and with HTTP
MAX_BATCH = 8  # larger ones are no faster, and would leave a thread idle


class Batcher(Generic[T, R]):
    """No job waits for company: those that arrive together, or while the threads are busy, make a batch."""

    def __init__(self, work: Callable[[list[T]], list[R]]) -> None:
        self._work, self._pool = work, ThreadPoolExecutor(THREADS)
        self._waiting: deque[tuple[T, asyncio.Future[R]]] = deque()
        self._running = 0

    def run(self, job: T) -> asyncio.Future[R]:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._dispatch)
        self._waiting.append((job, future := loop.create_future()))
        return future

    def _dispatch(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting and self._running < THREADS:
            batch = [self._waiting.popleft() for _ in range(min(MAX_BATCH, len(self._waiting)))]
            jobs, futures = [job for job, _ in batch], [future for _, future in batch]
            self._running += 1
            self._pool.submit(self._in_a_thread, loop, jobs, futures)

    def _in_a_thread(
        self, loop: asyncio.AbstractEventLoop, jobs: list[T], futures: list[asyncio.Future[R]]
    ) -> None:
        loop.call_soon_threadsafe(self._settle, futures, self._outcomes(jobs))

    def _outcomes(self, jobs: list[T]) -> list[R | Exception]:
        try:
            return [*self._work(jobs)]
        except Exception as error:
            # One by one, so that only the job at fault fails.
            return [error] if len(jobs) == 1 else [self._outcomes([job])[0] for job in jobs]

    def _settle(self, futures: list[asyncio.Future[R]], outcomes: list[R | Exception]) -> None:
        self._running -= 1
        self._dispatch()
        for future, outcome in zip(futures, outcomes, strict=True):
            if future.cancelled():
                continue
            if isinstance(outcome, Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)
