"""What sets one family of Transformers apart from another. Every default describes our own networks.

A constant factor, such as a scale on the embeddings or on attention, has no field: it belongs in the weights.
"""

from dataclasses import dataclass
from typing import Literal

from latentmt.schema import Natural, Positive, Size, Switch
from latentmt.text.subwords import BLANK, END, PAD, START, UNKNOWN


@dataclass(frozen=True)
class SpecialPieces:
    """Their numbers, or None for one that the vocabulary lacks."""

    end: Natural = END
    unknown: Natural = UNKNOWN
    start: Natural | None = START  # without it, the decoder starts from a vector of zeros
    pad: Natural | None = PAD
    blank: Natural | None = BLANK  # CTC's

    @property
    def boundary(self) -> int:
        """What stands between sentences in a table of n-grams, whose keys cannot hold piece 0."""
        return self.end or self.unknown


@dataclass(frozen=True)
class VocabularyLayout:
    pieces: Size  # the rows of its embedding table
    file: str = "subwords.model"  # SentencePiece's
    numbering: str | None = None  # a JSON file of each piece's number, where those are not SentencePiece's
    special: SpecialPieces = SpecialPieces()
    has_slots: Switch = True  # pieces that stand for spans; without them, a span needs a stand-in word


@dataclass(frozen=True)
class StackDesign:
    norm: Literal["layer", "rms"] = "layer"  # rms subtracts no mean, and has no shift
    # Before each block and once more at the stack's end, or after each block's residual sum.
    norm_place: Literal["before", "after"] = "before"
    norm_epsilon: Positive = 1e-5
    activation: Literal["relu", "swish", "gelu", "gated_gelu"] = "relu"
    # Sinusoids are all the sines, then all the cosines. Frequency k is 10,000^(-k / (width / 2)), and
    # Marian's divisor is one less. Buckets add a learnt score for each distance to self-attention instead.
    positions: Literal["sinusoids", "marian_sinusoids", "distance_buckets"] = "sinusoids"
    farthest_bucket: Size | None = None  # the distance from which on all share the last bucket
    self_attention: Literal["attention", "ssru"] = "attention"  # an SSRU's whole past is one vector
    head_size: Size | None = None  # where it is not width / heads
    has_biases: Switch = True
    # Cross-attention pays a learnt cost for its distance from the position's own source piece.
    has_distance_penalty: Switch = False


@dataclass(frozen=True)
class Design:
    """The posterior, the refiners and the baselines are always of our own design."""

    teacher_encoder: StackDesign = StackDesign()
    teacher_decoder: StackDesign = StackDesign()
    student_encoder: StackDesign = StackDesign()
    student_decoder: StackDesign = StackDesign()
    shares_encoder: Switch = False  # the student uses the teacher's encoder and embeddings, stored once
    shares_embedding: Switch = True  # one table embeds the source and the target
    has_tied_output: Switch = True  # the target's table is also the output layer
    has_output_bias: Switch = False
    prompt: str = ""  # goes before each source, as "translate English to German: " or ">>deu<<" does
    ends_source: Switch = False  # the end piece follows each source
