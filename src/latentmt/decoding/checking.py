"""Checking a draft with an autoregressive model: speculative decoding, with a tolerance."""

from dataclasses import dataclass, field
from typing import NamedTuple

from latentmt.engines.native.autoregressive import Steps
from latentmt.engines.protocol import Pieces


class Draft(NamedTuple):
    pieces: tuple[int, ...]  # the last is the end mark
    tolerances: tuple[float, ...]  # in nats, for each piece


@dataclass
class Progress:
    """One sentence's check: what has been written, and where it stands in its draft."""

    draft: Draft
    limit: int  # of pieces
    written: Pieces = field(default_factory=list)
    scores: list[float] = field(default_factory=list)  # the model's log-probability of each written piece
    shortfalls: list[float] = field(default_factory=list)  # of each piece that was offered, from the best
    kept: set[int] = field(default_factory=set)  # the places in the draft that have been written
    place: int = 0
    is_lost: bool = False  # the draft lacks the piece that was written last

    def offer(self, count: int) -> list[tuple[int, float]]:
        """The draft's next pieces and their tolerances. While it is lost, one that is not looked at."""
        pieces, tolerances = self.draft
        ahead = slice(self.place, self.place + min(count, self.limit - len(self.written)))
        return [(pieces[-1], 0.0)] if self.is_lost else [*zip(pieces[ahead], tolerances[ahead], strict=True)]

    def keep(self, piece: int, score: float) -> None:
        self.written.append(piece)
        self.scores.append(score)
        self.kept.add(self.place)
        self.place += 1

    def correct(self, piece: int, score: float) -> None:
        """Write the model's own piece, and go on from where the draft has it.

        Of several places, one that also follows the same piece wins, and then the nearest.
        """
        pieces, before = self.draft.pieces, tuple(self.written[-1:])
        places = [at for at, own in enumerate(pieces) if own == piece and at not in self.kept]
        self.is_lost = not places
        if places:
            self.place = min(places, key=lambda at: (pieces[at - 1 : at] != before, abs(at - self.place)))
            self.keep(piece, score)
        else:
            self.written.append(piece)
            self.scores.append(score)


def check(steps: Steps, drafts: list[Draft], limits: list[int], rows: int) -> list[Progress]:
    """Write each sentence's translation, keeping as much of its draft as the model can tolerate.

    A step costs little more for several pieces than for one, since most of it is reading the weights. So the
    model reads the draft's next pieces at once, and scores each as the sequel of those before it. A piece is
    kept if it falls short of the model's best by less than its tolerance. At the first that does not, the
    model writes its best, and forgets the rest of what it read. With tolerances of 0 this is greedy search.

    The sentences share each step, and its `rows` pieces. That number changes the speed, and never the result.
    """
    sentences = [*map(Progress, drafts, limits)]
    live = dict(enumerate(sentences))
    while live:
        offers = [one.offer(max(1, rows // len(live))) for one in live.values()]
        given = [[piece for piece, _ in offer] for offer in offers]
        last = [one.written[-1] if one.written else steps.start for one in live.values()]
        read = [[first, *own[:-1]] for first, own in zip(last, given, strict=True)]
        (best, best_scores, scores), first_row = steps.extend([*live], read, 1, given), 0
        for (cache, one), offer in zip([*live.items()], offers, strict=True):
            for row, (piece, tolerance) in enumerate(offer, first_row):
                shortfall = 0.0 if piece == best[row] else max(0.0, best_scores[row] - scores[row])
                if not one.is_lost:
                    one.shortfalls.append(shortfall)
                if one.is_lost or not (piece == best[row] or shortfall < tolerance):
                    one.correct(best[row], best_scores[row])
                    break
                one.keep(piece, best_scores[row] - shortfall)
            first_row += len(offer)
            steps.roll_back(cache, len(one.written))
            if one.written[-1] == steps.end or len(one.written) == one.limit:
                del live[cache]
    return sentences
