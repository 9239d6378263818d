"""What `Translator` needs from any model, and how a list of sentences is shared out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from latentmt.cancellation import checkpoint
from latentmt.cores import is_worker
from latentmt.engines.protocol import Found
from latentmt.text.subwords import ModelText
from latentmt.translator.cache import Cache

_BATCHES_PER_THREAD, _SMALL_BATCH = 4, 256


@dataclass(frozen=True)
class Backend:
    translate: Callable[[list[Any]], Found]  # takes one batch
    batch_pieces: int  # a batch's source pieces at most, unless it is one sentence
    threads: int = 1
    candidates: int = 1  # for one sentence at most
    rule: str = ""  # names the model and its inference, for the cache
    cache: Cache | None = None
    size: Callable[[Any], int] = len  # of a sentence, in pieces

    def __call__(self, sentences: Sequence[ModelText]) -> Found:
        return self.cache.through(self.rule, self._found, sentences) if self.cache else self._found(sentences)

    def _found(self, sentences: Sequence[ModelText]) -> Found:
        if len(sentences) < 2:
            return self._batch([*sentences]) if sentences else []
        order = sorted(range(len(sentences)), key=lambda index: self.size(sentences[index]))
        batches = list(self._batches([sentences[index] for index in order]))
        found = dict(zip(order, (one for batch in self._each(batches) for one in batch), strict=True))
        return [found[index] for index in range(len(sentences))]

    def _batches(self, shortest_first: list[ModelText]) -> Iterator[list[ModelText]]:
        batch: list[ModelText] = []
        most = self.batch_pieces
        if self.threads > 1:  # with only a few large batches, the last would leave threads idle
            share = sum(map(self.size, shortest_first)) // (_BATCHES_PER_THREAD * self.threads)
            most = min(most, max(share, _SMALL_BATCH))
        for sentence in shortest_first:
            if batch and (len(batch) + 1) * self.size(sentence) > most:
                yield batch
                batch = []
            batch.append(sentence)
        yield batch

    def _batch(self, batch: list[ModelText]) -> Found:
        checkpoint()
        return self.translate(batch)

    def _each(self, batches: list[list[ModelText]]) -> list[Found]:
        if min(self.threads, len(batches)) == 1 or is_worker.get():
            return list(map(self._batch, batches))
        from concurrent.futures import ThreadPoolExecutor

        # Threads that outlived a call would be missing from a forked process, which would wait for them.
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(self.translate, batches))
