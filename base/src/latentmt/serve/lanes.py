"""Where work runs, so that a long request does not hold up short ones, and none runs for nobody."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from latentmt.cancellation import run_cancellable

R = TypeVar("R")

INSTANT_COST = 300  # characters; so little is batched, and needs no lane
LONG_COST = 10_000
MAX_SHORT_WAITING = 128
MAX_LONG_WAITING = 16


class Lane:
    def __init__(self, threads: int, places: int) -> None:
        self._pool, self._places = ThreadPoolExecutor(threads), places

    async def run(self, work: Callable[[], R], departure: Callable[[], Awaitable[object]]) -> R:
        """Do the work in a thread, unless `departure` returns first."""
        if not self._places:
            raise HTTPException(429, "Too many requests are waiting. Try again soon.", {"Retry-After": "1"})
        abandoned = threading.Event()
        self._places -= 1
        result: asyncio.Future[Any] = asyncio.wrap_future(
            self._pool.submit(run_cancellable, work, abandoned.is_set)
        )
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
