"""Fitting the preview of an output layer to the states that its decoder really produces."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from latentmt.model.preview import RANK_STEP, Preview
from latentmt.model.weights import quantised

Floats = NDArray[np.float32]
_LEAST_RANK = 128
_SHRINKAGE = 0.05  # towards equal variance in all directions, for text that is unlike the sample
_PLACES, _MOST_MISSED = 200, 0.005  # the kernels score about 250 pieces exactly
_HELD_OUT, _CHUNK = 512, 128  # states


def fit_preview(table: Floats, biases: Floats, states: Floats) -> Preview | None:
    """For the logits `states @ table.T + biases`, or None if no preview would be both cheap and good enough.

    Its rank is the lowest that ranks the true best piece high for nearly all of the states that it holds out.
    """
    width, held_out = table.shape[1], min(_HELD_OUT, len(states) // 4)
    ranks = [max(_LEAST_RANK, width * eighths // 8 // RANK_STEP * RANK_STEP) for eighths in (2, 3, 4)]
    if len(states) < 2 * width or 2 * ranks[0] > width:
        return None
    fitted, checked = states[held_out:], states[:held_out]
    weights = _relevance(table, biases, fitted[:: 1 + len(fitted) // _HELD_OUT])
    best = np.concatenate([logits.argmax(axis=1) for logits in _logits(table, biases, checked)])
    for rank in sorted({*ranks}):
        preview = preview_of_rank(table, weights, fitted, rank)
        if np.mean(_places(preview, biases, checked, best) >= _PLACES) <= _MOST_MISSED:
            return preview
    return None


def _logits(table: Floats, biases: Floats, states: Floats) -> Iterator[Floats]:
    return (states[first : first + _CHUNK] @ table.T + biases for first in range(0, len(states), _CHUNK))


def _relevance(table: Floats, biases: Floats, states: Floats) -> Floats:
    """The root of each piece's mean probability, so that the target language's pieces are fitted best."""
    total = np.zeros(len(table), np.float32)
    for logits in _logits(table, biases, states):
        odds = np.exp((logits - logits.max(axis=1, keepdims=True)).clip(min=-40))
        total += (odds / odds.sum(axis=1, keepdims=True)).sum(axis=0)
    return np.sqrt(total) / np.sqrt(total).sum()


def preview_of_rank(table: Floats, weights: Floats, states: Floats, rank: int) -> Preview:
    """The table's singular value decomposition in the space where the states are white.

    What all logits share is taken out first, since it would use up the few bits of the others.
    """
    mean, shared = states.mean(axis=0), weights @ table
    centred = table - shared
    variances, axes = np.linalg.eigh(np.cov(states, rowvar=False))
    deviations = np.sqrt(variances.clip(0) + _SHRINKAGE * np.median(variances) + 1e-12)
    coloured = centred @ (axes * deviations).astype(np.float32)
    strengths, directions = np.linalg.eigh((coloured.T * weights) @ coloured)
    kept, sizes = directions[:, -rank:], strengths[-rank:].clip(1e-12) ** 0.25
    rows = coloured @ kept
    # A piece whose logit is estimated badly gets the benefit of the doubt: E exp(x) = exp(variance / 2).
    doubts = (np.square(coloured).sum(axis=1) - np.square(rows).sum(axis=1)).clip(0)
    means = centred @ mean + np.minimum(doubts / 2, np.sqrt(doubts))
    # Both factors are rounded, and so they share each direction's size.
    reduce = np.vstack([((axes / deviations) @ kept * sizes).T, shared]).astype(np.float32)
    return Preview(reduce, np.append(-reduce[:-1] @ mean, np.float32(0)), *quantised(rows / sizes), means)


def _places(preview: Preview, biases: Floats, states: Floats, pieces: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each state, how many pieces the preview ranks above its piece."""
    reduced = (states @ preview.reduce.T + preview.shift)[:, :-1]
    chunks = _logits(preview.values * preview.scales[:, None], preview.means + biases, reduced)
    rows = (row for chunk in chunks for row in chunk)
    return np.array([np.count_nonzero(row > row[piece]) for row, piece in zip(rows, pieces, strict=True)])
