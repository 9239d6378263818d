"""The stages of a run, in order, and the work of each."""

import logging
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from latentmt.architecture import Depth, LatentLayout, RefinerLayout
from latentmt.corpus.ngrams import estimate_ngrams
from latentmt.corpus.prepare import prepare_corpus
from latentmt.corpus.store import TokenStore
from latentmt.engines.ctranslate import Autoregressive, convert_transformer
from latentmt.engines.description import Description
from latentmt.engines.networks import build_network, load_network, load_weights
from latentmt.files import written_aside
from latentmt.pretrained.conversion import convert_pretrained
from latentmt.pretrained.model import PretrainedModel
from latentmt.schema import narrowed
from latentmt.text.subwords import Subwords
from latentmt.training.checkpoints import CHECKPOINT, WEIGHTS
from latentmt.training.data import Data
from latentmt.training.distil import distil, read_shards, translate_in_shards
from latentmt.training.export.model import export_model
from latentmt.training.export.ngrams import hash_table
from latentmt.training.export.shortlist import learn_shortlist
from latentmt.training.loop import Trainer
from latentmt.training.machine import Machine
from latentmt.training.objectives import EvidenceLowerBound, ImitateDelta, MaskedPieces, NextPiece, Objective
from latentmt.training.origin import Origin
from latentmt.training.recipe import Recipe
from latentmt.training.stages import RECORD, Stage, Table, is_finished, read_record
from latentmt.training.upsampling import fitting_upsampling
from latentmt.training.validation import Validation

log = logging.getLogger(__name__)

_OPTIONAL = ("score", "energy", "cmlm", "shallow")
_UNTIMED_SHARE = 0.03  # of a time budget, set aside for each of distilling and exporting


@dataclass
class Plan:
    run: Path
    recipe: Recipe
    training: Data
    validation: Data
    machine: Machine
    origin: Origin | None = None
    pretrained: str | None = None

    def stages(self) -> list[Stage]:
        recipe = self.recipe
        stages = self._text_stages()
        stages.append(self._network_stage("teacher", "corpus"))
        if not self.pretrained:
            settings = self._settings("distil")
            stages.append(Stage("distilled", ("teacher",), settings, self._distil, _UNTIMED_SHARE))
        taught_by = stages[-1].name
        stages.append(self._network_stage("latent", taught_by))
        for name in _OPTIONAL:
            if getattr(recipe, name).enabled:
                stages.append(
                    self._network_stage(name, "latent" if name in ("score", "energy") else taught_by)
                )
        if recipe.ngrams.enabled:
            stages.append(
                Stage("ngrams", ("corpus",), self._settings("ngrams"), self._estimate_ngrams, derived=True)
            )
        inputs = tuple(stage.name for stage in stages)
        return [
            *stages,
            Stage("model", inputs, self._settings("shortlist"), self._export, _UNTIMED_SHARE, True),
        ]

    def _text_stages(self) -> list[Stage]:
        pretrained, training, validation = self.pretrained, self.training, self.validation
        languages = {"--from": training.source_language, "--to": training.target_language}
        text = languages | self.machine.agreed(
            lambda: {
                "--train": training.fingerprint(sources_only=bool(pretrained)),
                "--val": validation.fingerprint(bool(pretrained) and not validation.has_targets()),
            }
        )
        corpus = text | self._settings("corpus", "subwords")
        if self.origin:
            corpus["--init or --teacher"] = self.origin.fingerprint
        if not pretrained:
            return [Stage("corpus", (), corpus, self._prepare)]
        return [
            Stage("pretrained", (), languages | {"--teacher": pretrained}, self._convert),
            Stage("distilled", ("pretrained",), text | self._settings("distil"), self._translate_text),
            Stage("corpus", ("distilled",), corpus, self._prepare),
        ]

    def _network_stage(self, name: str, after: str) -> Stage:
        settings = self._settings("shape", name) | {"seed": self.recipe.seed}
        share = settings.pop(f"{name}.share") if settings[f"{name}.steps"] else 0.0
        return Stage(name, (after,), settings, partial(self._train, name), share)

    def _settings(self, *sections: str) -> Table:
        table = asdict(self.recipe)
        return {f"{section}.{key}": value for section in sections for key, value in table[section].items()}

    def _convert(self, folder: Path, _: float | None) -> Table:
        languages = self.training.source_language, self.training.target_language
        self.machine.agreed(
            partial(convert_pretrained, str(self.pretrained), folder / "ctranslate2", *languages)
        )
        return {}

    def _translate_text(self, folder: Path, _: float | None) -> Table:
        machine = self.machine
        converted = self.run / "pretrained" / "ctranslate2"
        teacher = PretrainedModel(converted, threads=machine.threads, device=machine.device.type)

        def translate(sources: list[str]) -> list[tuple[str, str]]:
            return list(zip(sources, teacher.translate(sources, self.recipe.distil.beam), strict=True))

        total = sum(1 for _ in self.training.sources())
        log.info(f"distilled: translating {total:,} sentences with {teacher.name}.")
        translate_in_shards(self.training.sources(), total, translate, folder / "shards", machine)
        if not self.validation.has_targets():
            sources = list(self.validation.sources())
            translate_in_shards(sources, len(sources), translate, folder / "validation", machine)
        return {"sentences": total}

    def _prepare(self, folder: Path, _: float | None) -> Table:
        def prepare() -> Table:
            validation = list(self._validation_pairs()) if self.validation.names else None
            training = (
                read_shards(self.run / "distilled" / "shards") if self.pretrained else self.training.pairs()
            )
            vocabulary = self.origin.vocabulary if self.origin else self.recipe.subwords.size
            return prepare_corpus(
                folder, training, validation, self.recipe.corpus, vocabulary, self.machine.threads
            )

        return self.machine.agreed(lambda: self._copied(folder) or prepare())

    def _validation_pairs(self) -> Iterator[tuple[str, str]]:
        translated = self.run / "distilled" / "validation"
        return map(tuple, read_shards(translated)) if translated.exists() else self.validation.pairs()

    def _copied(self, folder: Path) -> Table | None:
        """Copy a stage from the teacher's run, if that one made it from the same text in the same way."""
        other = self.origin and self.origin.run
        if not other or not is_finished(other / folder.name):
            return None
        for name in ("corpus", folder.name):
            ours, theirs = (read_record(run / name)["settings"] for run in (self.run, other))
            if any(theirs.get(key) != value for key, value in ours.items() if key != "--init or --teacher"):
                return None
        shutil.copytree(
            other / folder.name, folder, ignore=shutil.ignore_patterns(RECORD), dirs_exist_ok=True
        )
        log.info(f"{folder.name}: taken from {other}.")
        return {"reused": True}

    def _distil(self, folder: Path, _: float | None) -> Table:
        machine = self.machine
        if results := machine.agreed(lambda: self._copied(folder)):
            return results
        converted, place = self.run / "teacher" / "ctranslate2", machine.device
        teacher = Autoregressive(
            converted, self._subwords().pieces, machine.threads, place.type, place.index or 0
        )
        store = TokenStore(self.run / "corpus" / "pairs")
        log.info(f"distilled: translating the sources with beam {self.recipe.distil.beam}.")
        return {"sentences": distil(store, teacher, self.recipe.distil, folder, machine)}

    def _train(self, name: str, folder: Path, seconds: float | None) -> Table:
        machine, settings = self.machine, getattr(self.recipe, name)
        torch.manual_seed(self.recipe.seed)
        store = TokenStore(self.run / "corpus" / "pairs") if name == "teacher" else self._distilled()
        trainer = Trainer(self._objective(name), store, settings, machine, self.recipe.seed, folder)
        progress = trainer.run(self._validation(), seconds)
        if name == "teacher" and machine.is_writer:
            convert_transformer(self._finished(name), self._subwords().pieces, folder / "ctranslate2")
        return {
            "seconds": round(progress.seconds, 1),
            "steps": progress.steps,
            "tokens": progress.tokens,
            "cores": machine.threads * machine.processes,
            "best": progress.best,
        }

    def _objective(self, name: str) -> Objective:
        settings, description = getattr(self.recipe, name), self._description(fitted=name != "teacher")
        network = build_network(name, description, getattr(settings, "dropout", 0.0))
        if self.origin and name in self.origin.weights:
            load_weights(network, self.origin.weights[name])
        elif name in ("latent", "cmlm", "shallow"):
            network.start_from(self._finished("teacher"))
        if name == "latent":
            if (upsampling := description.latent.upsampling) != settings.upsampling:
                log.info(f"latent: upsampling is raised to {upsampling}, so that 98% of the targets fit CTC.")
            return EvidenceLowerBound(network, replace(settings, upsampling=upsampling))
        if name in ("score", "energy"):
            return ImitateDelta(network, self._finished("latent").to(self.machine.device), settings)
        return MaskedPieces(network, settings) if name == "cmlm" else NextPiece(network, settings)

    def _estimate_ngrams(self, folder: Path, _: float | None) -> Table:
        def estimate() -> Table:
            store = TokenStore(self.run / "corpus" / "pairs")
            levels = estimate_ngrams(store, len(self._subwords()), self.recipe.ngrams.most)
            with written_aside(folder) as aside:
                aside.mkdir()
                hash_table(levels).save(aside)
            return {"ngrams": [len(level.keys) for level in levels]}

        return self.machine.agreed(estimate)

    def _export(self, folder: Path, _: float | None) -> Table:
        def export() -> Table:
            names = ["teacher", "latent", *(name for name in _OPTIONAL if getattr(self.recipe, name).enabled)]
            weights = {name: self.run / name / WEIGHTS for name in names}
            corpus, description = self.run / "corpus", self._description()
            shortlist = learn_shortlist(
                self._distilled(), description.pieces, **asdict(self.recipe.shortlist)
            )
            ngrams = self.run / "ngrams" if self.recipe.ngrams.enabled else None
            results = export_model(
                folder, description, weights, shortlist, corpus, ngrams, self._validation()
            )
            for name in names:
                (self.run / name / CHECKPOINT).unlink(missing_ok=True)
            return results

        return self.machine.agreed(export)

    def _description(self, fitted: bool = True) -> Description:
        """`fitted` asks for the upsampling that the distilled text needs, so that text must exist."""
        recipe, latent = self.recipe, narrowed(LatentLayout, self.recipe.latent)
        if fitted and latent.output == "ctc":
            latent = replace(
                latent, upsampling=fitting_upsampling(self._distilled(), latent, recipe.corpus.max_pieces)
            )

        def optional(kind: type, settings: Any) -> Any:
            return narrowed(kind, settings) if settings.enabled else None

        return Description(
            self.training.source_language,
            self.training.target_language,
            len(self._subwords()),
            recipe.corpus.max_pieces,
            recipe.shape,
            narrowed(Depth, recipe.teacher),
            latent,
            optional(RefinerLayout, recipe.score),
            optional(RefinerLayout, recipe.energy),
            optional(Depth, recipe.cmlm),
            optional(Depth, recipe.shallow),
        )

    def _finished(self, name: str) -> Any:
        return load_network(name, self._description(fitted=name != "teacher"), self.run / name / WEIGHTS)

    def _distilled(self) -> TokenStore:
        """A pretrained teacher's translations are the corpus itself."""
        return TokenStore(self.run / ("corpus" if self.pretrained else "distilled") / "pairs")

    def _subwords(self) -> Subwords:
        return Subwords(self.run / "corpus" / "subwords.model")

    def _validation(self) -> Validation:
        return Validation(
            self.run / "corpus",
            self.recipe.corpus.max_pieces,
            self.training.target_language,
            self.machine.device,
        )
