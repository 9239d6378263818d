"""The sizes of the networks: what recipes set, models record and all engines need. No PyTorch."""

import math
from dataclasses import dataclass
from typing import Literal

from latentmt.schema import Positive, Real, Size, Switch

MAX_POSITIONS = 1024
LENGTH_CLASSES = 100  # for m - n in [-50, 49]
STD_FLOOR = 1e-3


@dataclass(frozen=True)
class Shape:
    """What all the networks of a model share, so that one can start from another's weights."""

    width: Size
    feed_forward: Size
    heads: Size


@dataclass(frozen=True)
class Depth:
    encoder_layers: Size
    decoder_layers: Size


@dataclass(frozen=True)
class LatentLayout(Depth):
    cross_attention: Switch
    latent_size: Size
    output: Literal["ctc", "length"]
    upsampling: Positive

    def ctc_length(self, source_length: int) -> int:
        """m = ceil(r n) + 2: the constant gives short inputs room."""
        return math.ceil(self.upsampling * source_length) + 2


@dataclass(frozen=True)
class RefinerLayout:
    layers: Size
    step_size: Positive


@dataclass(frozen=True)
class SearchWeights:
    """A piece adds ngram_weight log(p(piece | context) / p(piece)) + bonus to its path's log-probability.

    Without the divisor, the search would drop words for being rare, most of all outside its domain.
    """

    ngram_weight: Real
    bonus: Real
    word_cost: Real = 0.0  # for each word that the references lack; above 0, the model lists their words


@dataclass(frozen=True)
class ConfidenceWeights:
    """Of the features in `decoding/confidence.py`. Confidence is the logistic function of their sum."""

    bias: Real
    doubt: Real  # the root of minus the path's log-probability for each source piece
    lead: Real  # over the runner-up, in nats
    rare: Real  # the share of the source's pieces that are parts of words
    shortness: Real  # the log of how many times longer the source is
    faults: Real  # that had to be repaired


def longest_output(source_length: int) -> int:
    """Where an autoregressive search gives up on a sentence that will not end."""
    return 2 * source_length + 10


def most_positions(max_pieces: int, layout: LatentLayout | None) -> int:
    """The longest sequence that any network of a model meets, an end mark included."""
    students = [layout.ctc_length(max_pieces), max_pieces + LENGTH_CLASSES // 2] if layout else []
    return 1 + max([longest_output(max_pieces), *students])
