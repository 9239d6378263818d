"""An imported model's vocabularies: SentencePiece cuts text into pieces, which the model may renumber."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from sentencepiece import SentencePieceProcessor

from latentmt.errors import LatentMTError
from latentmt.lazy import lazy
from latentmt.model.design import Design, VocabularyLayout
from latentmt.text.restore.checks import LOST_LETTER

_REMEMBERED_WORDS = 100_000
_BYTE = re.compile(r"<0x([0-9A-F]{2})>")
_CONTROL = re.compile(r">>\S+<<|</?s>|<pad>|<extra_id_\d+>")
_FULL_WIDTH = range(0xFF01, 0xFFA0)  # SentencePiece reads these as the usual forms
_LARGE_SCRIPTS = range(0x4E00, 0xA000), range(0xAC00, 0xD7A4)  # Han and Hangul


def sentencepiece_of(content: bytes, path: Path) -> SentencePieceProcessor:
    try:
        processor = SentencePieceProcessor(model_proto=content)
        processor.encode("a")  # it accepts an empty file, and fails only when it is used
    except (RuntimeError, ValueError):
        raise LatentMTError(
            f"{path} is damaged. SentencePiece cannot read it. Restore it from a copy."
        ) from None
    return processor


def bytes_of(piece: str) -> bytes:
    """What a piece adds to a text. A character that has no piece of its own may be spelt in bytes: <0xC3>."""
    if byte := _BYTE.fullmatch(piece):
        return bytes.fromhex(byte[1]) if byte[1] >= "20" else b" "  # a control character is no text
    return b"" if _CONTROL.search(piece) else piece.replace("▁", " ").encode(errors="replace")


def text_of(pieces: Iterable[bytes]) -> str:
    return " ".join(b"".join(pieces).decode(errors="replace").split())


class ImportedVocabulary:
    """Turns text into the model's own piece numbers and back. Safe to share between threads."""

    def __init__(
        self, processor: SentencePieceProcessor, layout: VocabularyLayout, numbers: Mapping[str, int] | None
    ) -> None:
        self._processor, self._numbers, self._rows = processor, numbers, layout.pieces
        self.special, self.unknown = layout.special, layout.special.unknown
        # No piece crosses a space, and a look-up costs far less than a call of the library.
        self._encode_word = lru_cache(_REMEMBERED_WORDS)(self._pieces_of)
        self._decode_piece = cache(self._bytes_of)

    def __len__(self) -> int:
        return self._rows

    @lazy
    def pieces(self) -> list[str]:
        """One for each row of the model's table. A row that no piece has gets an empty one."""
        if self._numbers is None:
            own = self._processor.id_to_piece(list(range(len(self._processor))))
            return own + [""] * (self._rows - len(own))
        by_number = {number: piece for piece, number in self._numbers.items()}
        return [by_number.get(number, "") for number in range(self._rows)]

    @lazy
    def alphabet(self) -> set[str]:
        """The characters that the model reads as themselves.

        Bytes spell any other, but a model has learnt that only for the rare characters of its own script.
        """
        letters = {piece for piece in self.pieces if len(piece) == 1} - {"▁"}
        normal = self._processor.normalize
        letters |= {one for one in map(chr, _FULL_WIDTH) if normal(one).lstrip("▁") in letters}
        if self._processor.is_byte(self._processor.piece_to_id("<0x80>")):
            for script in _LARGE_SCRIPTS:
                if sum(ord(letter) in script for letter in letters) > 500:
                    letters.update(map(chr, script))
        return letters

    def encode(self, text: str) -> list[int]:
        return [piece for word in text.split(" ") for piece in self._encode_word(word)]

    def decode(self, pieces: Sequence[int]) -> str:
        """With a mark for each character that it could not write, which the text layer restores."""
        return text_of(map(self._decode_piece, pieces))

    def _pieces_of(self, word: str) -> list[int]:
        if self._numbers is None:
            return self._processor.encode(word)
        return [
            self._numbers.get(piece, self.unknown) for piece in self._processor.encode(word, out_type=str)
        ]

    def _bytes_of(self, number: int) -> bytes:
        if number == self.unknown:
            return LOST_LETTER.encode()
        return b"" if number in astuple(self.special) else bytes_of(self.pieces[number])

    def encode_prompt(self, prompt: str) -> list[int]:
        """A tag such as >>deu<< is one piece, which SentencePiece does not know."""
        tags = self._numbers or {}
        return [tags[prompt.strip()]] if prompt.strip() in tags else self.encode(prompt)


class Vocabularies(NamedTuple):
    source: ImportedVocabulary
    target: ImportedVocabulary
    before: list[int]  # each source: the prompt
    after: list[int]  # each source: the end piece

    @classmethod
    def of(cls, source: ImportedVocabulary, target: ImportedVocabulary, design: Design) -> "Vocabularies":
        return cls(
            source, target, source.encode_prompt(design.prompt), [source.special.end] * design.ends_source
        )

    def encoder_input(self, text: str) -> list[int]:
        """All that the encoder reads for a sentence. The engines add nothing to it."""
        return [*self.before, *self.source.encode(text), *self.after]
