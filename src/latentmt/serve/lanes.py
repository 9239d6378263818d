"""Where work runs, so that a long request does not hold up short ones, and none runs for nobody."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

T = TypeVar("T")
R = TypeVar("R")
Checkpoint = Callable[[], None]  # work calls it between its steps; it raises once the client has gone

INSTANT_COST = 300  # characters; handing so little to a thread costs about as much as doing it
LONG_COST = 10_000
MAX_SHORT_WAITING = 128
MAX_LONG_WAITING = 16


class Lane:
    def __init__(self, threads: int, places: int) -> None:
        self._pool, self._places = ThreadPoolExecutor(threads), places

    async def run(self, work: Callable[[Checkpoint], R], departure: Callable[[], Awaitable[object]]) -> R:
        """Do the work in a thread, unless `departure` returns first."""
        if not self._places:
            raise HTTPException(429, "Too many requests are waiting. Try again soon.", {"Retry-After": "1"})
        abandoned = threading.Event()

        def checkpoint() -> None:
            if abandoned.is_set():
                raise ClientDisconnect

        self._places -= 1
        result: asyncio.Future[Any] = asyncio.wrap_future(self._pool.submit(work, checkpoint))
        departed = asyncio.ensure_future(departure())
        try:
            await asyncio.wait([result, departed], return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                raise ClientDisconnect
            return result.result()
        finally:
            self._places += 1
            abandoned.set()
            result.cancel()
            departed.cancel()


class Lanes:
    def __init__(self) -> None:
        self._short, self._long = Lane(2, MAX_SHORT_WAITING), Lane(1, MAX_LONG_WAITING)
        self.files = Lane(1, MAX_LONG_WAITING)

    def for_cost(self, cost: int) -> Lane:
        return self._short if cost < LONG_COST else self._long


class Batcher(Generic[T, R]):
    """Does the small jobs that arrive in one turn of the event loop in one call, on the loop itself.

    Nothing waits for company: a lone job runs at once, and batches grow only as the load does.
    """

    def __init__(self, work: Callable[[list[T]], list[R]]) -> None:
        self._work = work
        self._waiting: dict[asyncio.Future[R], T] = {}

    def run(self, job: T) -> asyncio.Future[R]:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._flush)
        future = loop.create_future()
        self._waiting[future] = job
        return future

    def _flush(self) -> None:
        batch = {future: job for future, job in self._waiting.items() if not future.cancelled()}
        self._waiting = {}
        self._settle(batch)

    def _settle(self, batch: dict[asyncio.Future[R], T]) -> None:
        try:
            for future, result in zip(batch, self._work([*batch.values()]), strict=True):
                future.set_result(result)
        except Exception as error:
            if len(batch) == 1:
                next(iter(batch)).set_exception(error)
                return
            for future, job in batch.items():  # so that only the job at fault fails
                self._settle({future: job})
