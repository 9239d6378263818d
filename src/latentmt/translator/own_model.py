"""A model folder behind the translator: its text pipeline, its student and its teacher."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from latentmt.decoding.confidence import autoregressive_confidence
from latentmt.errors import LatentMTError
from latentmt.lazy import lazy
from latentmt.model.folder import ModelFolder
from latentmt.model.references import references_of
from latentmt.text.languages.rules import References
from latentmt.text.lexicon import Lexicon
from latentmt.text.pipeline import TextPipeline
from latentmt.translator.backend import Backend
from latentmt.translator.route import ModelOptions, Route, autoregressive_beam, uses_teacher
from latentmt.translator.student_backend import EngineName, StudentBackends

if TYPE_CHECKING:
    from latentmt.translator.autoregressive_backend import AutoregressiveBackends
    from latentmt.translator.checker import Checker

_TEACHER_BEAM = 3


def text_pipeline(folder: ModelFolder, references: References | None = None) -> TextPipeline:
    description, subwords = folder.description, folder.subwords()
    languages = description.source_language, description.target_language
    lexicon = Lexicon(folder.file("casing.txt"), subwords, description.source_language)
    limit, needs_stops = description.max_pieces, description.needs_stops
    return TextPipeline(subwords, lexicon, *languages, limit, folder.translations, needs_stops, references)


class OwnModel:
    def __init__(self, folder: ModelFolder, engine: EngineName | None, threads: int, device: str) -> None:
        self._folder, self._threads = folder, threads
        self.languages = folder.description.source_language, folder.description.target_language
        self.location: str | Path = folder.location
        self.fingerprint: object = folder.fingerprint
        self._pipeline = text_pipeline(folder, references_of(folder))
        self._student = StudentBackends(folder, engine, threads, device)

    def route(self, options: ModelOptions) -> Route:
        if self._uses_teacher(options):
            backend = self._teacher_backend(options)
            return Route(self._pipeline, backend, autoregressive_confidence, checker=self._checker)
        rule = self._student.inference(options)
        confidence = self._student.confidence(rule, self._pipeline.vocabulary)
        retry = partial(self._student.backend, rule) if rule.beam > 1 else None
        return Route(self._pipeline, self._student.backend(rule), confidence, retry)

    def wider(self, options: ModelOptions, candidates: int) -> ModelOptions:
        if self._uses_teacher(options):
            return {"beam": candidates}
        return {"use": "student", **self._student.wider(candidates)}

    def _uses_teacher(self, options: ModelOptions) -> bool:
        return uses_teacher(options) or not (options.get("use") or self._folder.description.latent)

    def _teacher_backend(self, options: ModelOptions) -> Backend:
        if self._student.engine_name != "native":
            raise LatentMTError(
                "The teacher runs only on the native engine. Leave out the engine and the device."
            )
        return self._teacher.backend(autoregressive_beam(options, "The teacher", _TEACHER_BEAM))

    @lazy
    def _checker(self) -> "Checker":
        from latentmt.translator.spellings import OwnSpelling

        return self._teacher.checker(OwnSpelling(self._pipeline.vocabulary))

    @lazy
    def _teacher(self) -> "AutoregressiveBackends":
        from latentmt.translator.autoregressive_backend import AutoregressiveBackends

        return AutoregressiveBackends(self._folder, "teacher", self._threads)
