"""What the stages of one run share: its inputs, and the way to each other's results."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from latentmt.architecture import Depth, LatentLayout, RefinerLayout
from latentmt.corpus.store import TokenStore
from latentmt.corpus.vocabulary import SUBWORDS, VocabularyPlan
from latentmt.engines.torch_networks import load_network
from latentmt.model.description import Description
from latentmt.model.design import VocabularyLayout
from latentmt.model.folder import ModelFolder
from latentmt.schema import narrowed
from latentmt.text.subwords import Subwords
from latentmt.training.checkpoints import WEIGHTS
from latentmt.training.data import Data
from latentmt.training.machine import Machine
from latentmt.training.origin import Origin
from latentmt.training.recipe import Recipe
from latentmt.training.upsampling import fitting_upsampling
from latentmt.training.validation import Validation

OPTIONAL_NETWORKS = ("score", "energy", "cmlm", "shallow")


@dataclass(frozen=True)
class Run:
    """In this code, the teacher is always the run's own autoregressive Transformer."""

    folder: Path
    recipe: Recipe
    training: Data
    validation: Data
    machine: Machine
    origin: Origin | None = None  # earlier work of ours: `--init MODEL` or `--teacher RUN`
    pretrained: str | None = None  # a hub model that translates the sources: `--teacher HUB_ID`

    @property
    def adapted(self) -> ModelFolder | None:
        """The model that this run fine-tunes."""
        return self.origin.initial if self.origin and self.recipe.adapt.enabled else None

    @property
    def vocabulary(self) -> VocabularyPlan:
        """Earlier subwords stay, unless `--init` is given another size. Fine-tuning is too short for that."""
        size = self.recipe.subwords.size
        if not self.origin:
            return VocabularyPlan(size)
        earlier, start = self.origin.vocabulary, self.origin.initial
        is_relearnt = start and not self.adapted and size != start.description.pieces
        return VocabularyPlan(size if is_relearnt else earlier, earlier)

    @property
    def distils(self) -> bool:
        """A pretrained model's translations are the corpus itself, and fine-tuning is to learn the user's."""
        return not (self.pretrained or self.adapted)

    @property
    def optional_networks(self) -> list[str]:
        return [name for name in OPTIONAL_NETWORKS if getattr(self.recipe, name).enabled]

    def references(self) -> TokenStore:
        return TokenStore(self.folder / "corpus" / "pairs")

    def lessons(self) -> TokenStore:
        """What every network but the teacher learns from."""
        return TokenStore(self.folder / "distilled" / "pairs") if self.distils else self.references()

    def subwords(self) -> Subwords:
        return Subwords(self.folder / "corpus" / SUBWORDS)

    def validation_pairs(self) -> Validation:
        longest, language = self.recipe.corpus.max_pieces, self.training.target_language
        return Validation(self.folder / "corpus", longest, language, self.machine.device)

    def finished(self, name: str) -> Any:
        return load_network(name, self.description(name != "teacher"), self.folder / name / WEIGHTS)

    def description(self, fitted: bool = True) -> Description:
        """`fitted` asks for the upsampling that the lessons need, so they must exist."""
        recipe, latent = self.recipe, narrowed(LatentLayout, self.recipe.latent)
        # A few passes cannot teach a model another spacing, and a blend of two would have neither.
        if fitted and latent.output == "ctc" and not self.adapted:
            upsampling = fitting_upsampling(self.lessons(), latent, recipe.corpus.max_pieces)
            latent = replace(latent, upsampling=upsampling)

        def optional(kind: type, settings: Any) -> Any:
            return narrowed(kind, settings) if settings.enabled else None

        joint = VocabularyLayout(len(self.subwords()))
        return Description(
            self.training.source_language,
            self.training.target_language,
            joint,
            joint,
            recipe.corpus.max_pieces,
            recipe.shape,
            narrowed(Depth, recipe.teacher),
            latent,
            optional(RefinerLayout, recipe.score),
            optional(RefinerLayout, recipe.energy),
            optional(Depth, recipe.cmlm),
            optional(Depth, recipe.shallow),
            needs_stops=not recipe.corpus.typed_share,
        )
