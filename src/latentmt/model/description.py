"""`model.json`: a model's languages, sizes and defaults."""

from dataclasses import dataclass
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
from latentmt.schema import Real, Size, Switch
from latentmt.text.subwords import MASK


@dataclass(frozen=True)
class Description:
    source_language: str
    target_language: str
    pieces: Size
    max_pieces: Size
    shape: Shape
    teacher: Depth
    latent: LatentLayout
    score: RefinerLayout | None
    energy: RefinerLayout | None
    cmlm: Depth | None
    shallow: Depth | None
    blank_penalty: Real = 0.0  # taken from the blank's logit, because CTC's likeliest path drops words
    default_refinement: Literal["none", "delta", "score"] = "none"
    unrefined_temperature: Real = 1.0
    refined_temperature: Real = 1.0  # refinement draws samples together, so they may start further apart
    search: SearchWeights | None = None  # with these, the model has n-grams
    default_beam: Size = 1
    confidence: ConfidenceWeights | None = None
    needs_stops: Switch = True  # it learnt from whole sentences, so a label is shown to it with a full stop

    def temperature(self, refinement: str) -> float:
        return self.unrefined_temperature if refinement == "none" else self.refined_temperature

    @property
    def refinements(self) -> list[str]:
        return ["none", "delta", *(name for name in ("energy", "score") if getattr(self, name))]

    def check(self) -> None:
        """Refuse sizes that no training writes together."""
        if self.pieces <= MASK or self.shape.width % (2 * self.shape.heads):
            raise LatentMTError("Its sizes do not fit each other.")
        if most_positions(self.max_pieces, self.latent) > MAX_POSITIONS:
            raise LatentMTError(f"Its outputs could pass {MAX_POSITIONS} pieces.")
