"""A vocabulary of single characters, for a model that cuts text into subwords by itself."""

from collections.abc import Iterable

from latentmt.text.subwords import UNKNOWN
from latentmt.text.symbols import SYMBOLS


class Characters:
    """A piece's number is its code point."""

    def __init__(self, alphabet: Iterable[str]) -> None:
        self.pieces = sorted({" ", *alphabet, *SYMBOLS})
        self._numbers = {character: ord(character) for character in self.pieces}

    def encode(self, text: str) -> list[int]:
        return [self._numbers.get(character, UNKNOWN) for character in text]

    def decode(self, pieces: list[int]) -> str:
        return "".join([chr(piece) for piece in pieces if piece != UNKNOWN])
