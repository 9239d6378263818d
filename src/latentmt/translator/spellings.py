"""How the text layer's sentences and drafts become a checker's pieces, and those a translation."""

from latentmt.engines.protocol import Candidate, Pieces
from latentmt.model.vocabulary_files import Vocabularies
from latentmt.text.characters import Characters
from latentmt.text.rewording import is_unrelated
from latentmt.text.subwords import ModelText, Vocabulary


class OwnSpelling:
    """The text layer works in our own models' pieces."""

    unspelt: int | None = None

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self.pieces = vocabulary, vocabulary.pieces

    def source(self, sentence: ModelText) -> Pieces:
        return [*sentence]

    def draft(self, text: str) -> Pieces:
        return [*self._vocabulary.encode(text)]

    def translation(self, sentence: ModelText, written: Candidate, draft: str) -> ModelText:
        return written.pieces


class ImportedSpelling:
    """An imported model takes and gives strings."""

    def __init__(self, vocabularies: Vocabularies, characters: Characters) -> None:
        self._vocabularies, self._target, self._characters = vocabularies, vocabularies.target, characters
        self.unspelt: int | None = self._target.unknown
        self.pieces = self._target.pieces

    def source(self, sentence: ModelText) -> Pieces:
        return self._vocabularies.encoder_input(self._characters.decode(sentence))

    def draft(self, text: str) -> Pieces:
        return self._target.encode(text)

    def translation(self, sentence: ModelText, written: Candidate, draft: str) -> ModelText:
        """The draft's words get back the characters that the vocabulary lacks. Unrelated text is empty."""
        words = {self._target.decode(self._target.encode(word)): word for word in draft.split()}
        text = " ".join([words.get(word, word) for word in self._target.decode(written.pieces).split(" ")])
        return "" if is_unrelated(self._characters.decode(sentence), text, written.score) else text
