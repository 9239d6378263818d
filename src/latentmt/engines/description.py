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
from latentmt.text.subwords import MASK

_MOST = 1 << 16  # pieces are 16-bit numbers, and a sum of as many int8 products fits in 32 bits


@dataclass(frozen=True)
class Description:
    source_language: str
    target_language: str
    pieces: int
    max_pieces: int
    shape: Shape
    teacher: Depth
    latent: LatentLayout
    score: RefinerLayout | None
    energy: RefinerLayout | None
    cmlm: Depth | None
    shallow: Depth | None
    blank_penalty: float = 0.0  # taken from the blank's logit, because CTC's likeliest path drops words
    default_refinement: Literal["none", "delta", "score"] = "none"
    unrefined_temperature: float = 1.0
    refined_temperature: float = 1.0  # refinement draws samples together, so they may start further apart
    search: SearchWeights | None = None  # with these, the model has n-grams
    default_beam: int = 1
    confidence: ConfidenceWeights | None = None

    def temperature(self, refinement: str) -> float:
        return self.unrefined_temperature if refinement == "none" else self.refined_temperature

    @property
    def refinements(self) -> list[str]:
        return ["none", "delta", *(name for name in ("energy", "score") if getattr(self, name))]

    def check(self) -> None:
        """Refuse numbers that no training writes."""
        _check_numbers(self)
        if self.pieces <= MASK or self.shape.width % (2 * self.shape.heads):
            raise LatentMTError("Its sizes do not fit each other.")
        if self.latent.upsampling <= 0 or most_positions(self.max_pieces, self.latent) > MAX_POSITIONS:
            raise LatentMTError(f"Its outputs could pass {MAX_POSITIONS} pieces.")


def _check_numbers(section: object) -> None:
    for name, value in vars(section).items():
        if hasattr(value, "__dict__"):
            _check_numbers(value)
        elif (type(value) is int and not 0 < value <= _MOST) or (
            type(value) is float and not abs(value) <= _MOST
        ):
            raise LatentMTError(f"{name} cannot be {value}.")
