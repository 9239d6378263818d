"""A pretrained model behind our text layer, which hands it sentences as text."""

from functools import partial
from pathlib import Path
from typing import Protocol

from latentmt.decoding.confidence import autoregressive_confidence
from latentmt.engines.native.encoder import NativeEncoder
from latentmt.engines.protocol import Candidate, Found, Written
from latentmt.errors import LatentMTError, require_extra
from latentmt.files import read_json
from latentmt.lazy import lazy
from latentmt.model.folder import PACKAGED_MODEL, ModelFolder, is_firefox
from latentmt.text.characters import Characters
from latentmt.text.languages import base_code
from latentmt.text.lexicon import Lexicon
from latentmt.text.pipeline import TextPipeline
from latentmt.text.rewording import as_if_asked, is_unrelated, rewordings
from latentmt.translator.backend import Backend
from latentmt.translator.checker import Checker
from latentmt.translator.imported_model import ImportedModel
from latentmt.translator.route import Location, ModelOptions, Route, autoregressive_beam
from latentmt.translator.spellings import ImportedSpelling
from latentmt.translator.student_backend import EngineName

_MAX_CHARACTERS = 500  # in a sentence; these models lose parts of longer ones


class TextModel(Protocol):
    alphabet: set[str]  # the characters that it reads
    target_alphabet: set[str]
    batch_characters: int  # that `search` is given at once

    def search(self, sentences: list[str], beam: int) -> list[list[Written]]: ...


def open_foreign(
    name: str, source: str | None, target: str | None, engine: EngineName | None, threads: int, device: str
) -> "Pretrained":
    """A hub id, or a folder of other people's files: on our kernels where they can, else on CTranslate2."""
    from latentmt.decoding.previewing import add_previews
    from latentmt.model.importers.cache import imported
    from latentmt.model.importers.faults import BeyondKernels

    location = Path(name).absolute() if Path(name).is_dir() else name
    if engine not in (None, "native", "ctranslate2"):
        raise LatentMTError(f"{name} runs on native or ctranslate2, not {engine}. Leave out the engine.")
    if is_firefox(name) or engine == "native" or (engine is None and device == "cpu"):
        try:
            return open_imported(
                ModelFolder(imported(name, source, target, add_previews)), location, engine, threads, device
            )
        except BeyondKernels as cause:
            refusal = f"{name} cannot run on the native engine: {cause}."
            if engine:
                raise LatentMTError(f"{refusal} Leave out the engine.") from None
            require_extra("hub", f"{refusal} It", "ctranslate2", "tokenizers")
    return _open_converted(name, location, source, target, threads, device)


def open_imported(
    folder: ModelFolder,
    location: str | Path,
    engine: EngineName | None,
    threads: int,
    device: str,
    encoder: NativeEncoder | None = None,
) -> "Pretrained":
    if engine not in (None, "native") or device != "cpu":
        raise LatentMTError(
            f"{location} runs only on the native engine, on the CPU. Leave out the engine and the device."
        )
    return Pretrained(
        ImportedModel(folder, threads, encoder), location, folder.description.languages, folder.fingerprint
    )


def _open_converted(
    name: str, location: str | Path, source: str | None, target: str | None, threads: int, device: str
) -> "Pretrained":
    from latentmt.engines.ctranslate.conversion_cache import converted
    from latentmt.engines.ctranslate.pretrained_model import DESCRIPTION, PretrainedModel
    from latentmt.model.prompts import Abilities

    folder = converted(name, source, target)
    abilities = Abilities(**read_json(folder / DESCRIPTION)["abilities"] | {"name": name})
    languages = abilities.languages(source, target)
    model = PretrainedModel(folder, abilities.prompt(*languages), threads=threads, device=device)
    return Pretrained(model, location, languages, folder.name)


def pipeline_of_strings(characters: Characters, languages: tuple[str, str]) -> TextPipeline:
    # The packaged model's word list tells English from other languages, and capitals from names.
    words = PACKAGED_MODEL / "casing.txt" if base_code(languages[0]) == "en" else None
    return TextPipeline(characters, Lexicon(words, None, languages[0]), *languages, _MAX_CHARACTERS)


class Pretrained:
    def __init__(
        self, model: TextModel, location: str | Path, languages: tuple[str, str], fingerprint: object
    ) -> None:
        self._model, self.languages, self.fingerprint = model, languages, fingerprint
        self.location: Location = location
        self._characters, self._name = Characters(model.alphabet, model.target_alphabet), str(location)
        self._pipeline = pipeline_of_strings(self._characters, languages)

    def route(self, options: ModelOptions) -> Route:
        if options.get("use") == "teacher":
            raise LatentMTError(
                f"{self._name} is a pretrained model, and has no teacher. Leave that option out."
            )
        beam = autoregressive_beam(options, self._name, 1)
        batch = self._model.batch_characters
        backend = Backend(partial(self._translate, beam), batch, 1, beam, f"{self._name} {beam}")
        again = Backend(partial(self._translate_reworded, beam), batch)
        return Route(self._pipeline, backend, autoregressive_confidence, lambda *_: again, self._checker)

    @lazy
    def _checker(self) -> Checker | None:
        if not isinstance(model := self._model, ImportedModel):
            return None
        return model.backends.checker(ImportedSpelling(model.folder.vocabularies, self._characters))

    def wider(self, options: ModelOptions, candidates: int) -> ModelOptions:
        return {"beam": candidates}

    def _translate(self, beam: int, batch: list[str]) -> Found:
        sentences = list(map(self._characters.decode, batch))
        found = self._model.search(sentences, beam)
        return [
            [_candidate(sentence, *one) for one in own]
            for sentence, own in zip(sentences, found, strict=True)
        ]

    def _translate_reworded(self, beam: int, batch: list[str]) -> Found:
        found = []
        for sentence in map(self._characters.decode, batch):
            asked = rewordings(sentence)
            candidates = [
                _candidate(sentence, as_if_asked(text, reworded, sentence), score)
                for reworded, own in zip(asked, self._model.search(asked, beam), strict=True)
                for text, score in own
            ]
            found.append(sorted(candidates, key=lambda candidate: -candidate.score))
        return found


def _candidate(sentence: str, text: str, score: float) -> Candidate:
    """Empty if it is unrelated, so that it fails the text layer's checks."""
    return Candidate("" if is_unrelated(sentence, text, score) else text, score)
