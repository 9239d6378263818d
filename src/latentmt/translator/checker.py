"""An autoregressive model as a checker: sentences and their drafts in, a candidate for each out."""

import re
import time
from dataclasses import replace
from math import inf
from statistics import fmean
from typing import NamedTuple, Protocol

from latentmt.architecture import longest_output
from latentmt.decoding.checking import Draft, Progress, check
from latentmt.engines.native.autoregressive import NativeTransformer, Steps
from latentmt.engines.protocol import Candidate, Found, Pieces
from latentmt.lazy import lazy
from latentmt.text.normalise import SPACED
from latentmt.text.subwords import ModelText
from latentmt.translator.backend import Backend
from latentmt.translator.cache import Cache

_TIMED_ROWS, _TIMINGS = 12, 3
_FOR_AN_HEIR = 1.0  # nats: a student that learnt only from the checker rarely knows better
_LETTER = re.compile(SPACED)


class Drafted(NamedTuple):
    sentence: ModelText
    draft: str  # as the checker would write it; empty if there is none
    tolerance: float


class Checked(Candidate):
    """What the checker wrote, and how it came to."""

    progress: Progress | None = None  # None if the sentence is too long for it


class Spelling(Protocol):
    """Between what the text layer has, and the pieces of a model."""

    unspelt: int | None  # the piece for a character that it lacks, if `translation` gives those back

    @property
    def pieces(self) -> list[str]:
        """That it writes."""

    def source(self, sentence: ModelText) -> Pieces:
        """All that the encoder reads."""

    def draft(self, text: str) -> Pieces: ...

    def translation(self, sentence: ModelText, written: Candidate, draft: str) -> ModelText: ...


class _Task(NamedTuple):
    source: tuple[int, ...]
    draft: Draft


def _size(task: _Task) -> int:
    return len(task.source)


class Checker:
    def __init__(self, network: NativeTransformer, spelling: Spelling, like: Backend) -> None:
        """It batches as the backend `like` does."""
        self._network, self._spelling = network, spelling
        self.most_tolerance = inf  # by default
        self._backend = replace(like, translate=self._check, rule=f"{like.rule} checking", size=_size)

    def expect_drafts(self) -> None:
        """From now on, a student on the model's encoder leaves its states, and is checked more closely."""
        self._network.encoder.expect_checks()
        if self._network.description.design.shares_encoder:
            self.most_tolerance = _FOR_AN_HEIR

    def __call__(self, sentences: list[Drafted], cache: Cache | None) -> list[Checked]:
        """An overlong sentence gets an empty candidate, and is not cut."""
        tasks, most = [*map(self._task, sentences)], self._network.description.max_pieces
        found = iter(replace(self._backend, cache=cache)([one for one in tasks if len(one.source) <= most]))
        return [
            self._spelt(one, next(found)[0]) if len(task.source) <= most else Checked("", 0.0)
            for one, task in zip(sentences, tasks, strict=True)
        ]

    def _task(self, one: Drafted) -> _Task:
        pieces = *self._spelling.draft(one.draft), self._network.end
        draft = Draft(pieces, one.tolerance if one.draft else 0.0, self._spelling.unspelt)
        return _Task(tuple(self._spelling.source(one.sentence)), draft)

    def _spelt(self, one: Drafted, found: Candidate) -> Checked:
        assert isinstance(found, Checked)
        text = self._spelling.translation(one.sentence, found, one.draft if one.tolerance else "")
        checked = Checked(text, found.score)
        checked.progress = found.progress
        return checked

    def _check(self, tasks: list[_Task]) -> Found:
        steps = Steps(self._network, [[*task.source] for task in tasks])
        sentences = [
            Progress(task.draft, min(longest_output(len(task.source)), steps.room), self._inner)
            for task in tasks
        ]
        check(steps, sentences, self._rows)
        return [[self._candidate(one)] for one in sentences]

    def _candidate(self, progress: Progress) -> Checked:
        pieces = [piece for piece in progress.pieces if piece not in self._network.marks]
        checked = Checked(pieces, fmean([one.score for one in progress.written]))
        checked.progress = progress
        return checked

    @lazy
    def _inner(self) -> frozenset[int]:
        """The pieces that go on with a word. A script without spaces has none."""
        return frozenset([at for at, piece in enumerate(self._spelling.pieces) if _LETTER.match(piece)])

    @lazy
    def _rows(self) -> float:
        """How many pieces this processor computes in the time that it takes to read this model's weights."""
        steps = Steps(self._network, [[self._network.end]])

        def seconds(rows: int) -> float:
            steps.roll_back(0, 0)
            started = time.perf_counter()
            steps.extend([0], [[steps.end] * rows])
            return time.perf_counter() - started

        ones, many = zip(*[(seconds(1), seconds(_TIMED_ROWS)) for _ in range(_TIMINGS)], strict=True)
        return _TIMED_ROWS * min(1, min(ones) / min(many))
