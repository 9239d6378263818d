"""Opening a model of either kind: ours, or a pretrained one."""

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from latentmt.decoding.confidence import UNCALIBRATED, autoregressive_confidence, student_confidence
from latentmt.errors import LatentMTError
from latentmt.lazy import lazy
from latentmt.model.folder import ModelFolder, is_archive
from latentmt.model.references import references_of
from latentmt.text.languages import same_language
from latentmt.translator.backend import Backend
from latentmt.translator.route import Model, ModelOptions, Route, autoregressive_beam
from latentmt.translator.student_backend import EngineName, Student

if TYPE_CHECKING:
    from latentmt.translator.autoregressive_backend import Autoregressive

_HUB_ID = r"[A-Za-z0-9][\w.-]*/[\w.-]+"
_TEACHER_BEAM = 3


def open_model(
    location: str | Path | None,
    languages: tuple[str | None, str | None],
    engine: EngineName | None,
    threads: int,
    device: str,
) -> Model:
    if location is not None and (_is_hub_id(location) or (Path(location) / "config.json").is_file()):
        from latentmt.translator.pretrained import Pretrained

        if engine:
            raise LatentMTError(f"{location} runs on CTranslate2. Leave out the engine.")
        return Pretrained(str(location), *languages, threads, device)
    model = OwnModel(ModelFolder(location), engine, threads, device)
    if not all(
        not wanted or same_language(wanted, own)
        for wanted, own in zip(languages, model.languages, strict=True)
    ):
        source, target = model.languages
        raise LatentMTError(
            f"{location or 'The packaged model'} translates only {source} to {target}. Choose another model."
        )
    return model


def _is_hub_id(location: str | Path) -> bool:
    """What starts with a folder that exists is a path, however mistyped its end."""
    is_name = isinstance(location, str) and re.fullmatch(_HUB_ID, location, re.ASCII)
    return bool(is_name) and not is_archive(location) and not Path(location).parent.exists()


class OwnModel:
    def __init__(self, folder: ModelFolder, engine: EngineName | None, threads: int, device: str) -> None:
        self._folder, self._threads, self._engine = (
            folder,
            threads,
            engine or (None if device == "cpu" else "torch"),
        )
        self.languages = folder.description.source_language, folder.description.target_language
        self.location: str | Path = folder.location
        self.fingerprint: object = folder.fingerprint
        self._pipeline = folder.pipeline(references_of(folder))
        self._student = Student(folder, engine, threads, device)

    def route(self, options: ModelOptions) -> Route:
        if (use := self._network(options)) == "teacher":
            return Route(self._pipeline, self._teacher_backend(options), autoregressive_confidence)
        if use != "student":
            raise LatentMTError(f"use cannot be {use!r}. It is student or teacher.")
        rule, weights = self._student.inference(options), self._folder.description.confidence
        # Scores mean something else without a search, or from the teacher.
        is_calibrated = not rule.rescore and (rule.beam > 1) == (self._folder.description.default_beam > 1)
        confidence = student_confidence(
            self._pipeline.vocabulary, weights if weights and is_calibrated else UNCALIBRATED
        )
        retry = partial(self._student.backend, rule) if rule.beam > 1 else None
        return Route(self._pipeline, self._student.backend(rule), confidence, retry)

    def wider(self, options: ModelOptions, candidates: int) -> ModelOptions:
        if self._network(options) == "teacher":
            return {"beam": candidates}
        if self._student.inference({}).beam > 1:
            return {"beam": candidates, "rescore": True}
        return {"samples": candidates, "rescore": True}

    def _network(self, options: ModelOptions) -> str:
        return options.get("use") or ("student" if self._folder.description.latent else "teacher")

    def _teacher_backend(self, options: ModelOptions) -> Backend:
        if self._engine not in (None, "native"):
            raise LatentMTError(
                "The teacher runs only on the native engine. Leave out the engine and the device."
            )
        return self._teacher.backend(autoregressive_beam(options, "The teacher", _TEACHER_BEAM))

    @lazy
    def _teacher(self) -> "Autoregressive":
        from latentmt.translator.autoregressive_backend import Autoregressive

        return Autoregressive(self._folder, "teacher", self._threads)
