"""Stopping a thread's work once nobody waits for its result."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
_is_cancelled: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=lambda: False)


class Cancelled(BaseException):
    """No `Exception`, so that no parser takes it for a fault in its input."""


def run_cancellable(work: Callable[[], T], is_cancelled: Callable[[], bool]) -> T:
    token = _is_cancelled.set(is_cancelled)
    try:
        return work()
    finally:
        _is_cancelled.reset(token)


def checkpoint() -> None:
    """Raise if this thread's work is cancelled. It belongs in each loop that input can make long."""
    if _is_cancelled.get()():
        raise Cancelled
