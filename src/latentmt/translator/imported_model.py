"""An imported model on the native engine: text in, and its hypotheses out as text."""

from dataclasses import replace

from latentmt.engines.native.encoder import NativeEncoder
from latentmt.engines.protocol import Candidate, Found, Written
from latentmt.model.folder import ModelFolder
from latentmt.text.characters import Characters
from latentmt.translator.autoregressive_backend import AutoregressiveBackends
from latentmt.translator.backend import Backend


class ImportedModel:
    batch_characters = 1 << 20  # its backend makes the real batches, and shares them among the threads

    def __init__(self, folder: ModelFolder, threads: int, encoder: NativeEncoder | None = None) -> None:
        self.folder, self._vocabularies = folder, folder.vocabularies
        self.backends = AutoregressiveBackends(folder, "teacher", threads, encoder)
        self.alphabet = self._vocabularies.source.alphabet
        self.target_alphabet = self._vocabularies.target.alphabet

    def search(self, sentences: list[str], beam: int) -> list[list[Written]]:
        """Each sentence's hypotheses, the best first."""
        return _written(self.backends.backend(beam), self.folder, sentences)


def on_text(backend: Backend, folder: ModelFolder) -> Backend:
    """A backend of the model's piece numbers, as one of the text layer's strings."""

    def translate(sentences: list[str]) -> Found:
        readable = [sentence.replace(Characters.unknown, "") for sentence in sentences]
        return [[Candidate(*one) for one in own] for own in _written(backend, folder, readable)]

    return replace(backend, translate=translate, batch_pieces=ImportedModel.batch_characters, threads=1)


def _written(backend: Backend, folder: ModelFolder, sentences: list[str]) -> list[list[Written]]:
    """An overlong sentence gets an empty translation, and is not cut."""
    vocabularies, most = folder.vocabularies, folder.description.max_pieces
    inputs = list(map(vocabularies.encoder_input, sentences))
    found = iter(backend([one for one in inputs if len(one) <= most]))
    return [
        [Written(vocabularies.target.decode(one.pieces), one.score) for one in next(found)]
        if len(pieces) <= most
        else [Written("", 0.0)]
        for pieces in inputs
    ]
