"""How good a translation is likely to be, from what the search knows already."""

import math
from collections.abc import Callable
from dataclasses import astuple
from operator import mul

from latentmt.architecture import ConfidenceWeights
from latentmt.engines.protocol import Candidate
from latentmt.text.subwords import ModelText, Vocabulary

# From a sentence, its candidates, the rank of the one that was chosen, and that one's faults.
Confidence = Callable[[ModelText, list[Candidate], int, int], float]

UNCALIBRATED = ConfidenceWeights(bias=1.4, doubt=-1.5, lead=0.0, rare=-0.8, shortness=-1.0, faults=-0.3)
_MOST_LEAD, _MOST_FAULTS, _MOST_LETTERS = 7, 3, 6
# Fitted to chrF with the packaged model and t5-small, on everyday, interface and news validation text.
_CHECKED = -3.02, 1.34, 1.48, 1.43, 1.02, 0.125


def features(
    vocabulary: Vocabulary, sentence: ModelText, found: list[Candidate], rank: int, faults: int
) -> list[float]:
    """In the order of `ConfidenceWeights`."""
    chosen, pieces, written = found[rank], vocabulary.pieces, len(found[0].pieces)
    others = [other.score for other in found[:2] if other is not chosen]
    return [
        1.0,
        math.sqrt(max(0, -chosen.score) * written / len(sentence)),
        max(-_MOST_LEAD, min(_MOST_LEAD, (chosen.score - others[0]) * written)) if others else _MOST_LEAD,
        sum([pieces[piece].isalpha() for piece in sentence]) / len(sentence),  # these start no word
        max(0, math.log(len(sentence) / max(1, len(chosen.pieces)))),
        min(faults, _MOST_FAULTS),
    ]


def student_confidence(vocabulary: Vocabulary, weights: ConfidenceWeights) -> Confidence:
    factors = astuple(weights)

    def confidence(sentence: ModelText, found: list[Candidate], rank: int, faults: int) -> float:
        total = sum(map(mul, factors, features(vocabulary, sentence, found, rank, faults)))
        return _logistic(total)

    return confidence


def checked_confidence(
    draft: float, probabilities: list[float], bests: list[float], shared: float, letters: int
) -> float:
    """From the draft's confidence, and the checker's probability for each written piece and for its best.

    `shared` is the share of pieces that the two models have in common, and `letters` the translation's.
    """
    sure = min(max(draft, 0.01), 0.99)
    pairs = [*map(mul, probabilities, probabilities[1:] or [1.0])]  # chrF counts runs, not single pieces
    values = [
        1.0,
        math.log(sure / (1 - sure)) / math.sqrt(len(probabilities)),  # little of a long draft is kept
        sum(pairs) / len(pairs),
        sum(bests) / len(bests),
        shared,
        min(letters / len(probabilities), _MOST_LETTERS),  # rare words are spelt in short pieces
    ]
    return _logistic(sum(map(mul, _CHECKED, values)))


def _logistic(total: float) -> float:
    return 0.5 + 0.5 * math.tanh(total / 2) if not math.isnan(total) else 0.0


def autoregressive_confidence(sentence: ModelText, found: list[Candidate], rank: int, faults: int) -> float:
    """Uncalibrated: the mean probability of a piece, less for each fault."""
    total = found[rank].score + UNCALIBRATED.faults * min(faults, _MOST_FAULTS)
    return math.exp(min(0, total)) if not math.isnan(total) else 0.0
