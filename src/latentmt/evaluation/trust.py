"""How well confidence tells good translations from bad ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from latentmt.evaluation.scoring import Scorer

_SHARES_SENT = range(0, 101, 10)


@dataclass(frozen=True)
class Trust:
    confidences: list[float]
    outputs: list[str]
    chrfs: list[float]  # of each line

    @property
    def correlation(self) -> float | None:
        """Spearman's, between confidence and chrF. None where either is the same for every line."""
        if min(len(set(self.confidences)), len(set(self.chrfs))) < 2:
            return None
        return float(np.corrcoef(_ranks(self.confidences), _ranks(self.chrfs))[0, 1])

    @property
    def worst_fifth_found(self) -> float:
        """The share of the worst fifth of lines that the least confident fifth holds. By chance, 0.2."""
        fifth = max(1, len(self.chrfs) // 5)
        worst, doubted = (
            np.argsort(values, kind="stable")[:fifth] for values in (self.chrfs, self.confidences)
        )
        return len(np.intersect1d(worst, doubted)) / fifth

    def chrf_of_the_rest(self) -> dict[int, float]:
        """By the percentage of the least sure lines that is sent on."""
        ordered = np.array(self.chrfs)[np.argsort(self.confidences, kind="stable")]
        return {share: float(ordered[len(ordered) * share // 100 :].mean()) for share in _SHARES_SENT[:-1]}

    def bleu_with(self, fallback: list[str], scorer: Scorer) -> dict[int, float]:
        """Of all the lines, by the percentage that is taken from `fallback`."""
        ranks = np.argsort(np.argsort(self.confidences, kind="stable"))
        choices = list(zip(ranks, self.outputs, fallback, strict=True))
        return {
            share: scorer.bleu(
                [other if rank < len(ranks) * share // 100 else own for rank, own, other in choices]
            )
            for share in _SHARES_SENT
        }


def _ranks(values: list[float]) -> NDArray[np.float64]:
    """Equal values share their mean rank."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[places]
