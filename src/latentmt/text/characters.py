"""The vocabulary of a model that cuts text into subwords by itself, and so is handed the text as it is."""

from collections.abc import Iterable

from latentmt.text.subwords import UNKNOWN
from latentmt.text.symbols import SYMBOLS


class Characters:
    """Its pieces are characters, and a sentence's pieces are a string."""

    unknown = chr(UNKNOWN)
    reads_symbols = False  # so it is shown stand-ins

    def __init__(self, alphabet: Iterable[str], written: Iterable[str] = ()) -> None:
        """`written` are those of a second vocabulary, which the model writes and does not read."""
        self._alphabet = frozenset({" ", *alphabet, *SYMBOLS})
        self.pieces = sorted(self._alphabet.union(written))

    def encode(self, text: str) -> str:
        if self._alphabet.issuperset(text):
            return text
        return "".join([character if character in self._alphabet else self.unknown for character in text])

    def decode(self, pieces: Iterable[str]) -> str:
        text = pieces if isinstance(pieces, str) else "".join(pieces)
        return text.replace(self.unknown, "")
