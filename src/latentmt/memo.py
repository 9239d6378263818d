"""Remembering what a function gave for each word."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
_MOST_WORDS = 100_000
_LONGEST_WORD = 64


class _Memo(dict[str, T]):
    def __init__(self, work: Callable[[str], T]) -> None:
        self._work = work

    def __missing__(self, word: str) -> T:
        result = self._work(word)
        if len(self) >= _MOST_WORDS:
            self.clear()
        if len(word) <= _LONGEST_WORD:
            self[word] = result
        return result


def by_word(work: Callable[[str], T]) -> Callable[[str], T]:
    """`work`, with a memory of bounded size. Safe to share between threads.

    `lru_cache` reorders its entries on every call, which is slow once the weights have pushed them out of the
    processor's cache, and it would keep a word of any length.
    """
    return _Memo(work).__getitem__
