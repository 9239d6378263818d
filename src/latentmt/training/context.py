"""What the stages of one run share: its inputs, and the way to each other's results."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from latentmt.architecture import MAX_POSITIONS, Depth, LatentLayout, RefinerLayout
from latentmt.corpus.store import TokenStore
from latentmt.corpus.vocabulary import SUBWORDS, VocabularyPlan
from latentmt.engines.torch_networks import load_network
from latentmt.lazy import lazy
from latentmt.model.description import Description
from latentmt.model.design import VocabularyLayout
from latentmt.model.folder import ModelFolder
from latentmt.model.vocabulary_files import ImportedVocabulary
from latentmt.networks.inherited import student_design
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
TEACHER_FOLDER = "model"  # within the stage pretrained


@dataclass(frozen=True)
class Run:
    """The teacher is the run's own autoregressive Transformer or, where it inherits, the pretrained model."""

    folder: Path
    recipe: Recipe
    training: Data
    validation: Data
    machine: Machine
    origin: Origin | None = None  # earlier work of ours: `--init MODEL` or `--teacher RUN`
    pretrained: str | None = None  # a hub model that translates the sources: `--teacher HUB_ID`

    @property
    def inherits(self) -> bool:
        """Whether the student starts from the pretrained model's weights, and no other teacher is trained."""
        return self.recipe.inherit.enabled

    @lazy
    def teacher_model(self) -> ModelFolder:
        """Of a run that inherits."""
        return ModelFolder(self.folder / "pretrained" / TEACHER_FOLDER)

    @property
    def imported(self) -> ModelFolder | None:
        return self.teacher_model if self.inherits else None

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

    def subwords(self) -> Subwords | ImportedVocabulary:
        """The target's."""
        return (
            self.teacher_model.vocabularies.target
            if self.inherits
            else Subwords(self.folder / "corpus" / SUBWORDS)
        )

    def validation_pairs(self) -> Validation:
        longest, language = self.recipe.corpus.max_pieces, self.training.target_language
        vocabularies = self.teacher_model.vocabularies if self.inherits else None
        return Validation(self.folder / "corpus", longest, language, self.machine.device, vocabularies)

    def finished(self, name: str) -> Any:
        return load_network(
            name, self.description(name != "teacher"), self.folder / name / WEIGHTS, self.imported
        )

    def description(self, fitted: bool = True) -> Description:
        """`fitted` asks for the upsampling that the lessons need, so they must exist."""
        recipe, latent = self.recipe, narrowed(LatentLayout, self.recipe.latent)
        # A few passes cannot teach a model another spacing, and a blend of two would have neither.
        if fitted and latent.output == "ctc" and not self.adapted:
            ends_source = self.inherits and self.teacher_model.description.design.ends_source
            upsampling = fitting_upsampling(self.lessons(), latent, recipe.corpus.max_pieces, ends_source)
            latent = replace(latent, upsampling=upsampling)

        def optional(kind: type, settings: Any) -> Any:
            return narrowed(kind, settings) if settings.enabled else None

        score, energy = optional(RefinerLayout, recipe.score), optional(RefinerLayout, recipe.energy)
        if self.inherits:
            return replace(_with_student(self.teacher_model.description, latent), score=score, energy=energy)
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
            score,
            energy,
            optional(Depth, recipe.cmlm),
            optional(Depth, recipe.shallow),
            needs_stops=not recipe.corpus.typed_share,
        )


def _with_student(teacher: Description, layout: LatentLayout) -> Description:
    depth = teacher.teacher
    decoder_layers = min(layout.decoder_layers, depth.decoder_layers)
    layout = replace(layout, encoder_layers=depth.encoder_layers, decoder_layers=decoder_layers)
    fitting = int((MAX_POSITIONS - 2 - layout.ctc_length(0)) / layout.upsampling)
    design = student_design(teacher.design)
    return replace(teacher, latent=layout, design=design, max_pieces=min(teacher.max_pieces, fitting))
