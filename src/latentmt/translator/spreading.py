"""Sharing a file's text among processes. Threads share only the kernels' work, and not the text layer's."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from latentmt.text.passage import Markup, Passage
from latentmt.translator import Translator
from latentmt.translator.results import Restored, Translation

if TYPE_CHECKING:
    from latentmt.workers import Workers

T = TypeVar("T", str, Passage)
WORTH_A_FORK = 20_000  # characters
_MOST_WORKERS = 32  # beyond that, the process that reads and writes cannot keep up
_SHARES_PER_WORKER = 6  # so that they finish together
_LEAST_SHARE, _MOST_SHARE = 1000, 20_000  # characters


class Spread:
    """It translates as its translator does. Once it has met enough text, it forks a worker for each core."""

    def __init__(self, translator: Translator) -> None:
        self._translator, self._count = translator, min(translator.processes, _MOST_WORKERS)
        self._characters = 0
        self._workers: Workers[tuple[str, list[Any]], list[Any]] | None = None

    def translate_detailed(self, texts: list[str]) -> list[Translation]:
        return self._each("translate_detailed", texts, len)

    def translate_passages(self, passages: list[Passage]) -> list[Restored]:
        if self._count == 1:
            return self._translator.translate_passages(passages)
        # A document knows its markup by identity, which does not cross to another process. Its place does.
        numbered: list[Passage] = [
            [replace(part, payload=at) if isinstance(part, Markup) else part for at, part in enumerate(one)]
            for one in passages
        ]
        return [
            result._replace(parts=[one if isinstance(one, str) else own[one.payload] for one in result.parts])
            for own, result in zip(passages, self._each("translate_passages", numbered, _size), strict=True)
        ]

    def close(self) -> None:
        if self._workers:
            self._workers.close()
            self._workers = None

    def _work(self, job: tuple[str, list[Any]]) -> list[Any]:
        return getattr(self._translator, job[0])(job[1])

    def _each(self, method: str, items: list[T], size: Callable[[T], int]) -> list[Any]:
        sizes: list[int] = [*map(size, items)]
        self._characters += sum(sizes)
        is_worthwhile = self._count > 1 and self._characters >= WORTH_A_FORK
        if not is_worthwhile or len(shares := [*_shares(sizes, self._count)]) < 2 or not self._fork(items):
            return self._work((method, items))
        from concurrent.futures import ThreadPoolExecutor

        assert self._workers
        with ThreadPoolExecutor(self._count) as waiting:
            try:
                done = waiting.map(self._workers.run, [(method, [items[at] for at in one]) for one in shares])
                found = {
                    at: one for pair in zip(shares, done, strict=True) for at, one in zip(*pair, strict=True)
                }
            finally:
                waiting.shutdown(cancel_futures=True)
        return [found[at] for at in range(len(items))]

    def _fork(self, items: list[T]) -> bool:
        from latentmt.workers import Workers, can_fork

        if not self._workers and can_fork():
            # What is loaded on first use is then shared, and not loaded by each.
            self._translator.translate_passages([[one] if isinstance(one, str) else one for one in items[:8]])
            self._workers = Workers(self._work, self._count)
        return bool(self._workers)


def _size(passage: Passage) -> int:
    return sum([len(part) if isinstance(part, str) else 1 for part in passage])


def _shares(sizes: Sequence[int], workers: int) -> Iterator[list[int]]:
    """The places of the items in each share. Those of a length go together, and make full batches."""
    enough = min(max(sum(sizes) // (workers * _SHARES_PER_WORKER), _LEAST_SHARE), _MOST_SHARE)
    share, total = [], 0
    for at in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        share.append(at)
        if (total := total + sizes[at]) >= enough:
            yield share
            share, total = [], 0
    if share:
        yield share
