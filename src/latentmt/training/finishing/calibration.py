"""Fitting a translation's confidence to the chrF that such translations reach on validation data."""

from collections import Counter
from dataclasses import astuple, replace

import numpy as np
from numpy.typing import NDArray

from latentmt.architecture import ConfidenceWeights
from latentmt.decoding.confidence import UNCALIBRATED, features
from latentmt.engines.protocol import Found, Pieces
from latentmt.text.subwords import SLOT_PIECES, Subwords
from latentmt.training.validation import Validation

_PULL = 0.5  # towards the uncalibrated weights, which a feature keeps if the data has little of it
_NEWTON_STEPS = 20


def calibrated(found: Found, validation: Validation) -> ConfidenceWeights:
    """A logistic regression whose labels are shares."""
    has_slots = isinstance(validation.source_vocabulary, Subwords)
    pairs = zip(validation.sources, found, strict=True)
    x = np.array(
        [
            features(
                validation.source_vocabulary, one, own, 0, _lost_slots(one, list(own[0].pieces)) * has_slots
            )
            for one, own in pairs
        ]
    )
    y = np.array(validation.sentence_chrfs([list(own[0].pieces) for own in found])) / 100
    return fitted(x, y)


def fitted(x: NDArray[np.float64], y: NDArray[np.float64]) -> ConfidenceWeights:
    weights = start = np.array(astuple(UNCALIBRATED))
    for _ in range(_NEWTON_STEPS):
        error = 0.5 + 0.5 * np.tanh(x @ weights / 2) - y
        # A quarter bounds the logistic function's slope, so no step overshoots.
        curvature = x.T @ x / 4 + _PULL * np.eye(len(start))
        weights = weights - np.linalg.solve(curvature, x.T @ error + _PULL * (weights - start))
    result = ConfidenceWeights(*weights.round(4).tolist())
    # Validation text has few faults, so chance can reward them.
    return result if result.faults < 0 else replace(result, faults=UNCALIBRATED.faults)


def _lost_slots(sentence: Pieces, output: Pieces) -> int:
    ours, theirs = (Counter(piece for piece in side if piece in SLOT_PIECES) for side in (sentence, output))
    return (ours - theirs).total() + (theirs - ours).total()
