"""Checking a draft with an autoregressive model: speculative decoding, with a tolerance."""

from collections.abc import Container
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from latentmt.engines.native.autoregressive import Steps

_AFTER_A_CORRECTION = 2.0  # nats at most: the rest of the draft was written to follow other words


def default_tolerance(words: int, confidence: float) -> float:
    """In nats. The student is at its best on short sentences, and where it is sure of itself."""
    return min(8, max(2, 120 * confidence**2 / max(1, words)))


class Draft(NamedTuple):
    pieces: tuple[int, ...]  # the last is the end mark
    tolerance: float  # in nats
    unspelt: int | None = None  # the piece for a character that the model's vocabulary lacks


class Written(NamedTuple):
    piece: int
    score: float  # the model's log-probability of it
    place: int | None  # in the draft, if that has the piece
    best: int  # what the model would have written here
    best_score: float


@dataclass
class Progress:
    """One sentence's check: what has been written, and where it stands in its draft."""

    draft: Draft
    limit: int  # of pieces
    inner: Container[int]  # the pieces that go on with a word
    written: list[Written] = field(default_factory=list)
    place: int = 0  # of the draft's next piece
    corrections: int = 0

    @property
    def pieces(self) -> list[int]:
        return [one.piece for one in self.written]

    @property
    def is_lost(self) -> bool:
        return bool(self.written) and self.written[-1].place is None

    @property
    def tolerance(self) -> float:
        return min(self.draft.tolerance, _AFTER_A_CORRECTION if self.corrections else inf)

    @property
    def most_shortfall(self) -> float:
        """No piece that falls further short is kept. The margin is for rounding."""
        return inf if self.draft.unspelt in self.draft.pieces else self.tolerance + 0.01

    @property
    def shared(self) -> float:
        """The pieces that were written and are the draft's, as a share of whichever is longer."""
        return sum([one.place is not None for one in self.written]) / max(
            map(len, (self.written, self.draft.pieces))
        )

    def ahead(self, rows: float) -> range:
        """The places in the draft to read next. The wider the tolerance, the more of them will be kept.

        While it is lost, it guesses that the draft goes on after the piece that failed, and is rarely right.
        """
        last = len(self.draft.pieces) - 1
        first = min(self.place + self.is_lost, last)
        if self.corrections:
            count = rows * (0.15 if self.is_lost else 0.5 + 0.2 * self.tolerance)
        else:
            count = max(rows, 2) * (0.7 + 0.3 * min(self.tolerance, 8))
        return range(first, min(first + max(1, min(round(count), self.limit - len(self.written))), last + 1))

    def tolerates(self, one: Written) -> bool:
        tolerance = inf if self.tolerance and one.piece == self.draft.unspelt else self.tolerance
        return not self.is_lost and (one.piece == one.best or max(0, one.best_score - one.score) < tolerance)

    def write(self, one: Written) -> None:
        self.written.append(one)
        self.place = self.place if one.place is None else one.place + 1

    def correct(self, failed: Written) -> None:
        """Write the model's own piece, and go on from the nearest unused place where the draft has it.

        A place that also follows the same piece comes first.
        """
        self.corrections += not self.is_lost
        failed = self._take_back_word(failed)
        pieces, used = self.draft.pieces, {one.place for one in self.written}
        before = tuple([one.piece for one in self.written[-1:]])
        places = [at for at, piece in enumerate(pieces) if piece == failed.best and at not in used]
        place = min(
            places, key=lambda at: (pieces[at - 1 : at] != before, abs(at - self.place)), default=None
        )
        self.write(failed._replace(piece=failed.best, score=failed.best_score, place=place))

    def _take_back_word(self, failed: Written) -> Written:
        """Return where to correct. A word that one model begins and the other ends is often no word."""
        first = len(self.written)
        if not self.is_lost and (failed.piece in self.inner or failed.best in self.inner):
            first = next((at for at in reversed(range(first)) if self.written[at].piece not in self.inner), 0)
        for at, one in enumerate(self.written[first:], first):
            if one.piece != one.best:
                del self.written[at:]
                self.place = one.place or 0
                return one
        return failed


def check(steps: Steps, sentences: list[Progress], rows: float) -> None:
    """Write each sentence's translation, keeping as much of its draft as the model tolerates.

    Most of a step is reading the weights, so several pieces cost little more than one. The model therefore
    reads the draft's next pieces at once, and scores each as the sequel of those before it. A piece is kept
    if it falls short of the model's best by less than the tolerance. At the first that does not, the model
    writes its best, and forgets the rest of what it read. With a tolerance of 0 this is greedy search.

    The sentences share each step, and about `rows` pieces in it. That changes the speed, never the result.
    """
    live = dict(enumerate(sentences))
    while live:
        places = [one.ahead(rows / len(live)) for one in live.values()]
        given = [[one.draft.pieces[at] for at in own] for one, own in zip(live.values(), places, strict=True)]
        last = [one.written[-1].piece if one.written else steps.start for one in live.values()]
        read = [[first, *own[:-1]] for first, own in zip(last, given, strict=True)]
        limits = [one.most_shortfall for one in live.values()]
        (best, best_scores, scores), first_row = steps.extend([*live], read, 1, given, limits), 0
        for (cache, one), own in zip([*live.items()], places, strict=True):
            for row, place in enumerate(own, first_row):
                drafted = Written(one.draft.pieces[place], scores[row], place, best[row], best_scores[row])
                if one.tolerates(drafted):
                    one.write(drafted)
                    continue
                one.correct(drafted)
                if one.written[-1].place != place or drafted.piece != drafted.best:
                    break  # the later rows follow a piece that was not written
            first_row += len(own)
            steps.roll_back(cache, len(one.written))
            if one.written[-1].piece == steps.end or len(one.written) == one.limit:
                del live[cache]
