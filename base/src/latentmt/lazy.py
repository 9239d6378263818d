"""An attribute that is made when it is first read."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    """Python 3.11's `cached_property` holds a lock, which a process forked meanwhile would wait for forever.

    Threads that race here each make the value, and all get the first.
    """

    def __init__(self, make: Callable[[Any], T]) -> None:
        self._make = make

    def __get__(self, instance: object, _: type | None = None) -> T:
        return vars(instance).setdefault(self._make.__name__, self._make(instance))
