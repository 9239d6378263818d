"""An autoregressive model as a checker: sentences and their drafts in, a candidate for each out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf
from typing import NamedTuple

from latentmt.architecture import longest_output
from latentmt.decoding.checking import Draft, Progress, check
from latentmt.engines.native.autoregressive import NativeTransformer, Steps
from latentmt.engines.protocol import Candidate, Found, Pieces
from latentmt.text.subwords import ModelText
from latentmt.translator.backend import Backend
from latentmt.translator.cache import Cache

ROWS = 8


class Drafted(NamedTuple):
    sentence: ModelText
    draft: str  # as the checker would write it; empty if there is none
    tolerance: float


class Checked(Candidate):
    """What the checker wrote, and how it came to."""

    progress: Progress | None = None
    is_draft = False  # it changed nothing


class _Task(NamedTuple):
    source: tuple[int, ...]
    draft: Draft


@dataclass(frozen=True)
class Checker:
    backend: Backend  # of tasks
    source: Callable[[ModelText], Pieces]  # all that the encoder reads for a sentence
    encode: Callable[[str], Pieces]  # a translation
    # What the text layer takes, from the sentence, the pieces that were written, their score and the draft.
    written: Callable[[ModelText, Pieces, float, str], ModelText]
    end: int
    unspelt: int | None  # the piece for a character that the vocabulary lacks, if `written` restores those
    max_pieces: int

    def cached(self, cache: Cache | None) -> "Checker":
        return replace(self, backend=replace(self.backend, cache=cache))

    def __call__(self, sentences: list[Drafted]) -> list[Checked]:
        """An overlong sentence gets an empty candidate, and is not cut."""
        tasks = [_Task(tuple(self.source(one.sentence)), self._draft(one)) for one in sentences]
        found = iter(self.backend([task for task in tasks if len(task.source) <= self.max_pieces]))
        return [
            self._checked(one, next(found)[0]) if len(task.source) <= self.max_pieces else Checked("", 0.0)
            for one, task in zip(sentences, tasks, strict=True)
        ]

    def _draft(self, one: Drafted) -> Draft:
        pieces, tolerance = (*self.encode(one.draft), self.end), one.tolerance if one.draft else 0.0
        return Draft(
            pieces, tuple([inf if tolerance and own == self.unspelt else tolerance for own in pieces])
        )

    def _checked(self, one: Drafted, found: Candidate) -> Checked:
        assert isinstance(found, Checked) and found.progress
        draft = one.draft if one.tolerance else ""
        checked = Checked(self.written(one.sentence, [*found.pieces], found.score, draft), found.score)
        checked.progress = progress = found.progress
        checked.is_draft = bool(draft) and tuple(progress.written) == progress.draft.pieces
        return checked


def checking_backend(network: NativeTransformer, batch_pieces: int, threads: int, name: str) -> Backend:
    def translate(tasks: list[_Task]) -> Found:
        steps = Steps(network, [[*task.source] for task in tasks])
        limits = [min(longest_output(len(task.source)), steps.room) for task in tasks]
        return [[candidate(one)] for one in check(steps, [task.draft for task in tasks], limits, ROWS)]

    def candidate(progress: Progress) -> Checked:
        pieces = [piece for piece in progress.written if piece not in network.marks]
        checked = Checked(pieces, sum(progress.scores) / len(progress.scores))
        checked.progress = progress
        return checked

    return Backend(
        translate, batch_pieces, threads, 1, f"{name} checking", size=lambda task: len(task.source)
    )
