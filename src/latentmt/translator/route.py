"""What any model gives `Translator`: a text layer, a backend, and a judge of its output."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from latentmt.decoding.confidence import Confidence
from latentmt.decoding.latent_search import Inference
from latentmt.engines.protocol import Candidate, Pieces
from latentmt.errors import LatentMTError
from latentmt.text.pipeline import TextPipeline
from latentmt.translator.backend import Backend
from latentmt.translator.student_backend import InferenceOptions

if TYPE_CHECKING:
    from latentmt.translator.checker import Checker

Location = str | Path | tuple["Location", "Location"]  # of one model, or of two that meet in English


class ModelOptions(InferenceOptions, total=False):
    use: Literal["student", "teacher"] | None


class Relayed(Candidate):
    """What two models wrote in a row, with what befell it on the way and does not show in its text."""

    repaired = 0
    is_untranslated = False


class Route(NamedTuple):
    pipeline: TextPipeline
    backend: Backend
    confidence: Confidence
    # Another search, for a sentence whose candidates all have faults. If it can be steered, it writes one
    # of the first list of pieces, and none of the second. Those candidates may spare it work.
    retry: Callable[[Pieces, Pieces, list[Candidate]], Backend] | None = None
    checker: "Checker | None" = None  # if the model is autoregressive, and on our kernels


class Model(Protocol):
    languages: tuple[str, str]
    fingerprint: object  # changes with its files

    @property
    def location(self) -> Location:
        """Opens it again, from any folder."""

    def route(self, options: ModelOptions) -> Route: ...

    def wider(self, options: ModelOptions, candidates: int) -> ModelOptions:
        """What to add to the options, so that a search gives about so many candidates."""


def uses_teacher(options: ModelOptions) -> bool:
    if (use := options.get("use")) not in (None, "student", "teacher"):
        raise LatentMTError(f"use cannot be {use!r}. It is student or teacher.")
    return use == "teacher"


def autoregressive_beam(options: ModelOptions, name: str, default: int) -> int:
    if options.get("refine") or options.get("rescore") or options.get("samples", 1) != 1:
        raise LatentMTError(f"{name} has no latents. Leave out refine, samples and rescore.")
    beam = options.get("beam")
    return default if beam is None else Inference(beam=beam).beam
