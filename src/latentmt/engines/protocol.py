"""The few operations that every inference rule is written in."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from latentmt.text.subwords import MASK

Pieces = list[int]
Latents = NDArray[np.float32]  # [candidates, n, D]


class Candidate(NamedTuple):
    pieces: Pieces
    score: float = float("nan")  # the mean log-probability of a piece


@dataclass(slots=True)
class Encoded:
    """A source sentence and its prior. With PyTorch it may be a batch, of one candidate each."""

    mean: Latents
    std: Latents
    state: Any  # the engine's own


class Engine(Protocol):
    def shortcut(self, sentence: Pieces, score_step: bool) -> Pieces | None:
        """The decoded prior mean, or one score step from it, if the engine can do that in a single call."""

    def encode(self, sentence: Pieces) -> Encoded: ...

    def decode(self, source: Encoded, z: Latents) -> list[Pieces]: ...

    def decode_scored(self, source: Encoded, z: Latents) -> tuple[list[Pieces], list[float]]:
        """The outputs, each with the summed log-probability of its positions, blanks included."""

    def posterior_mean(self, source: Encoded, outputs: list[Pieces]) -> Latents: ...

    def score_move(self, source: Encoded, z: Latents) -> Latents:
        """alpha S(z, x)."""

    def energy_move(self, source: Encoded, z: Latents) -> Latents:
        """-alpha dE(z, x)/dz."""

    def teacher_scores(self, sentence: Pieces, outputs: list[Pieces]) -> list[float]:
        """The teacher's mean log-probability of each output, its end mark included."""


def collapse(written: Iterable[int]) -> Pieces:
    """Merge adjacent repeats, then drop blanks, padding and the other control pieces."""
    return [piece for piece, _ in groupby(written) if piece > MASK]


def padded(sentences: list[Pieces]) -> NDArray[np.int64]:
    """[batch, longest], filled up with PAD, which is 0."""
    rows = np.zeros((len(sentences), max(map(len, sentences))), np.int64)
    for row, sentence in zip(rows, sentences, strict=True):
        row[: len(sentence)] = sentence
    return rows
