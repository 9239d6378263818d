"""`model.json`: a model's languages, networks and defaults."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, is_dataclass, replace
from typing import Literal

from latentmt.architecture import (
    MAX_POSITIONS,
    ConfidenceWeights,
    Depth,
    LatentLayout,
    RefinerLayout,
    SearchWeights,
    Shape,
    most_positions,
)
from latentmt.errors import LatentMTError
from latentmt.model.design import Design, VocabularyLayout
from latentmt.schema import Real, Size, Switch
from latentmt.text.subwords import MASK


@dataclass(frozen=True)
class Description:
    source_language: str
    target_language: str
    source_vocabulary: VocabularyLayout
    target_vocabulary: VocabularyLayout  # the same, where one serves both languages
    max_pieces: Size
    shape: Shape
    teacher: Depth  # the autoregressive Transformer, which is all that an imported model has
    latent: LatentLayout | None = None  # the student
    score: RefinerLayout | None = None
    energy: RefinerLayout | None = None
    cmlm: Depth | None = None
    shallow: Depth | None = None
    blank_penalty: Real = 0.0  # taken from the blank's logit, because CTC's likeliest path drops words
    default_refinement: Literal["none", "delta", "score"] = "none"
    unrefined_temperature: Real = 1.0
    refined_temperature: Real = 1.0  # refinement draws samples together, so they may start further apart
    search: SearchWeights | None = None  # with these, the model has n-grams
    default_beam: Size = 1
    confidence: ConfidenceWeights | None = None
    needs_stops: Switch = True  # it learnt from whole sentences, so a label is shown to it with a full stop
    design: Design = Design()

    @property
    def pieces(self) -> int:
        """That the model can write."""
        return self.target_vocabulary.pieces

    @property
    def languages(self) -> tuple[str, str]:
        return self.source_language, self.target_language

    def require_student(self) -> LatentLayout:
        if self.latent is None:
            raise LatentMTError("This needs a latent student, and the model has only a teacher.")
        return self.latent

    def temperature(self, refinement: str) -> float:
        return self.unrefined_temperature if refinement == "none" else self.refined_temperature

    @property
    def refinements(self) -> list[str]:
        return ["none", "delta", *(name for name in ("energy", "score") if getattr(self, name))]

    def check(self) -> None:
        """Refuse parts that no model has together."""
        for vocabulary in (self.source_vocabulary, self.target_vocabulary):
            special = [MASK * vocabulary.has_slots, *filter(None, astuple(vocabulary.special))]
            if max(special) >= vocabulary.pieces:
                raise LatentMTError("A special piece lies beyond its vocabulary.")
        if self.shape.width % (2 * self.shape.heads) and not self.design.teacher_encoder.head_size:
            raise LatentMTError("Its sizes do not fit each other.")
        if self.design.shares_embedding and self.source_vocabulary.pieces != self.pieces:
            raise LatentMTError("One table cannot serve vocabularies of two sizes.")
        if not self.latent and (self.score or self.energy or self.design.shares_encoder):
            raise LatentMTError("It has parts of a student, and no student.")
        if most_positions(self.max_pieces, self.latent) > MAX_POSITIONS:
            raise LatentMTError(f"Its outputs could pass {MAX_POSITIONS} pieces.")

    @property
    def is_imported(self) -> bool:
        """Whether its vocabularies are somebody else's."""
        return not self.target_vocabulary.has_slots

    @property
    def marks(self) -> frozenset[int]:
        """The pieces that are left out of a translation. An imported model's unknown piece is a letter."""
        special = self.target_vocabulary.special
        if not self.is_imported:
            return frozenset(range(MASK + 1))
        return frozenset(
            one for one in (special.end, special.start, special.pad, special.blank) if one is not None
        )

    def unsupported(self) -> list[str]:
        """The settings that the engines cannot follow."""
        found = []
        for name in ("teacher_encoder", "student_encoder", "student_decoder"):
            if getattr(self.design, name).self_attention == "ssru":  # it sees only what came before
                found.append(f"design.{name}.self_attention='ssru'")
        sizes = self.shape.width, self.design.teacher_encoder.head_size, self.design.teacher_decoder.head_size
        if any(size and size % 2 for size in sizes):  # the kernels take numbers in pairs
            found.append("an odd width or size of heads")
        if not self.is_imported:  # the text layer reads and writes slots with our one vocabulary
            joint = VocabularyLayout(self.pieces)
            design = replace(self.design, prompt="", ends_source=False)
            ours = replace(self, source_vocabulary=joint, target_vocabulary=joint, design=design)
            found += _differences(self, ours)
        return found


def _differences(given: object, ours: object, prefix: str = "") -> Iterator[str]:
    for name, value in vars(given).items():
        if is_dataclass(value):
            yield from _differences(value, getattr(ours, name), f"{prefix}{name}.")
        elif value != getattr(ours, name):
            yield f"{prefix}{name}={value!r}"
