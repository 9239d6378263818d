"""An imported model on the native engine: text in, and its hypotheses out as text."""

from latentmt.engines.protocol import Written
from latentmt.model.folder import ModelFolder
from latentmt.translator.autoregressive_backend import AutoregressiveBackends


class ImportedModel:
    batch_characters = 1 << 20  # its backend makes the real batches, and shares them among the threads

    def __init__(self, folder: ModelFolder, threads: int) -> None:
        self.folder, self._vocabularies = folder, folder.vocabularies
        self.backends = AutoregressiveBackends(folder, "teacher", threads)
        self.alphabet = self._vocabularies.source.alphabet
        self.target_alphabet = self._vocabularies.target.alphabet

    def search(self, sentences: list[str], beam: int) -> list[list[Written]]:
        """Each sentence's hypotheses, the best first. An overlong one gets an empty one, and is not cut."""
        inputs, most = (
            list(map(self._vocabularies.encoder_input, sentences)),
            self.folder.description.max_pieces,
        )
        found = iter(self.backends.backend(beam)([one for one in inputs if len(one) <= most]))
        decode = self._vocabularies.target.decode
        return [
            [Written(decode(one.pieces), one.score) for one in next(found)]
            if len(pieces) <= most
            else [Written("", 0.0)]
            for pieces in inputs
        ]
