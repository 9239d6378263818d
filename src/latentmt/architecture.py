"""The sizes of the networks: what recipes set, models record and all engines need. No PyTorch."""

import math
from dataclasses import dataclass
from typing import Literal

MAX_POSITIONS = 1024
LENGTH_CLASSES = 100  # for m - n in [-50, 49]
STD_FLOOR = 1e-3


@dataclass(frozen=True)
class Shape:
    """What all the networks of a model share, so that one can start from another's weights."""

    width: int
    feed_forward: int
    heads: int


@dataclass(frozen=True)
class Depth:
    encoder_layers: int
    decoder_layers: int


@dataclass(frozen=True)
class LatentLayout(Depth):
    cross_attention: bool
    latent_size: int
    output: Literal["ctc", "length"]
    upsampling: float

    def ctc_length(self, source_length: int) -> int:
        """m = ceil(r n) + 2: the constant gives short inputs room."""
        return math.ceil(self.upsampling * source_length) + 2


@dataclass(frozen=True)
class RefinerLayout:
    layers: int
    step_size: float


@dataclass(frozen=True)
class SearchWeights:
    """A piece adds ngram_weight log(p(piece | context) / p(piece)) + bonus to its path's log-probability.

    Without the divisor, the search would drop words for being rare, most of all outside its domain.
    """

    ngram_weight: float
    bonus: float


@dataclass(frozen=True)
class ConfidenceWeights:
    """Of the features in `inference/confidence.py`. Confidence is the logistic function of their sum."""

    bias: float
    doubt: float  # the root of minus the path's log-probability for each source piece
    lead: float  # over the runner-up, in nats
    rare: float  # the share of the source's pieces that are parts of words
    shortness: float  # the log of how many times longer the source is
    faults: float  # that had to be repaired


def longest_output(source_length: int) -> int:
    """Where an autoregressive search gives up on a sentence that will not end."""
    return 2 * source_length + 10


def most_positions(max_pieces: int, layout: LatentLayout) -> int:
    """The longest sequence that any network of a model meets, an end mark included."""
    predicted = max_pieces + LENGTH_CLASSES // 2
    return 1 + max(longest_output(max_pieces), layout.ctc_length(max_pieces), predicted)
