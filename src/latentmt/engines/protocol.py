"""The few operations that every inference rule is written in.

They take a batch of sentences, and for each the same number of candidates. A list with an item for every
candidate has the first candidate of each sentence, then the second of each, and so on.
"""

from array import array
from collections.abc import Container, Iterable
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from latentmt.errors import LatentMTError
from latentmt.text.subwords import MASK, ModelText

Pieces = list[int]
Latents = NDArray[np.float32]  # [candidates, the pieces of all the sentences, D]
OWN_MARKS = frozenset(range(MASK + 1))  # as `Description.marks` gives them for our own vocabularies
LATTICE_NATS = 5  # a piece that is less likely than the best by more is left out of a lattice


class Written(NamedTuple):
    """A pretrained model's hypothesis."""

    text: str
    score: float  # the mean log-probability of a piece, if it was asked for


class Candidate(NamedTuple):
    pieces: ModelText
    score: float = float("nan")  # the mean log-probability of a piece


Found = list[list[Candidate]]  # for each sentence, at least one candidate, the best first


class Encoded(NamedTuple):
    sentences: list[Pieces]
    mean: Latents  # of the prior
    state: Any  # the engine's own


class Lattice(NamedTuple):
    """The likeliest pieces at each output position, the best first."""

    pieces: "array[int]"  # `keep` for each position of all the candidates
    scores: "array[float]"  # their log-probabilities; minus infinity in a place that is left empty
    keep: int
    lengths: list[int]  # each candidate's positions

    @classmethod
    def unpadded(cls, pieces: NDArray[Any], scores: NDArray[Any], lengths: NDArray[Any]) -> "Lattice":
        """From arrays [candidates, longest, keep]."""
        real = np.arange(pieces.shape[1]) < lengths[:, None]
        scores = np.where(scores >= scores[..., :1] - LATTICE_NATS, scores, -np.inf)
        flat = (
            array("H", pieces[real].astype(np.uint16).tobytes()),
            array("f", scores[real].astype("f").tobytes()),
        )
        return cls(*flat, pieces.shape[2], lengths.tolist())

    def sequences(self) -> "list[Lattice]":
        """Each candidate's own."""
        pieces, scores, keep, lengths = self
        if len(lengths) == 1:
            return [self]
        edges = pairwise(keep * end for end in accumulate(lengths, initial=0))
        return [Lattice(pieces[a:b], scores[a:b], keep, [(b - a) // keep]) for a, b in edges]

    def best_paths(self, marks: Container[int] = OWN_MARKS) -> list[Candidate]:
        """The best piece at each position. A score is divided by the pieces written, not by the blanks."""
        (pieces, scores, keep, lengths), end, paths = self, 0, []
        for length in lengths:
            start, end = end, end + length * keep
            output = collapse(pieces[start:end:keep], marks)
            paths.append(Candidate(output, sum(scores[start:end:keep]) / (len(output) or 1)))
        return paths


class Engine(Protocol):
    batch_pieces: int  # in a batch of several sentences at most
    marks: frozenset[int] = OWN_MARKS  # the blank, and the other pieces that write nothing

    def encode(self, sentences: list[Pieces]) -> Encoded: ...

    def prior_std(self, source: Encoded) -> Latents: ...

    def lattice(self, source: Encoded, z: Latents, keep: int = 1) -> Lattice: ...

    def decode(self, source: Encoded, z: Latents) -> list[Pieces]:
        return [list(path.pieces) for path in self.lattice(source, z).best_paths(self.marks)]

    def posterior_mean(self, source: Encoded, outputs: list[Pieces]) -> Latents: ...

    def score_move(self, source: Encoded, z: Latents) -> Latents:
        """alpha S(z, x)."""

    def energy_move(self, source: Encoded, z: Latents) -> Latents:
        """-alpha dE(z, x)/dz."""
        raise LatentMTError("Energy inference needs a backward pass, which only PyTorch has.")

    def teacher_scores(self, sentences: list[Pieces], outputs: list[list[Pieces]]) -> list[list[float]]:
        """The teacher's mean log-probability of each of each sentence's outputs, its end mark included."""


def collapse(written: Iterable[int], marks: Container[int] = OWN_MARKS) -> Pieces:
    """Merge adjacent repeats, then drop blanks, padding and the other control pieces."""
    return [piece for piece, _ in groupby(written) if piece not in marks]


def padded(sentences: list[Pieces]) -> NDArray[np.int64]:
    """[batch, longest], filled up with PAD, which is 0."""
    rows = np.zeros((len(sentences), max(map(len, sentences))), np.int64)
    for row, sentence in zip(rows, sentences, strict=True):
        row[: len(sentence)] = sentence
    return rows
