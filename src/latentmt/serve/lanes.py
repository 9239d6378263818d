"""Where work runs, so that a long request does not hold up short ones."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.exceptions import HTTPException

T = TypeVar("T")
INSTANT_COST = 300  # characters; handing so little to a thread costs about as much as doing it
LONG_COST = 10_000
MAX_SHORT_WAITING = 128
MAX_LONG_WAITING = 16


class _Lane:
    def __init__(self, threads: int, places: int) -> None:
        self._pool, self._places = ThreadPoolExecutor(threads), places

    async def run(self, work: Callable[[], T]) -> T:
        if not self._places:
            raise HTTPException(429, "Too many requests are waiting. Try again soon.", {"Retry-After": "1"})
        self._places -= 1
        try:
            return await asyncio.wrap_future(self._pool.submit(work))
        finally:
            self._places += 1


class Lanes:
    def __init__(self) -> None:
        self._short, self._long = _Lane(2, MAX_SHORT_WAITING), _Lane(1, MAX_LONG_WAITING)

    async def run(self, work: Callable[[], T], cost: int) -> T:
        if cost < INSTANT_COST:
            return work()
        return await (self._short if cost < LONG_COST else self._long).run(work)
