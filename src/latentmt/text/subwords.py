"""The joint SentencePiece vocabulary."""

import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any, Protocol

import sentencepiece

from latentmt.errors import LatentMTError
from latentmt.lazy import lazy
from latentmt.memo import by_word
from latentmt.text.symbols import SYMBOLS

PAD, UNKNOWN, START, END, BLANK, MASK = range(6)
SLOT_PIECES = range(MASK + 1, MASK + 1 + len(SYMBOLS))
MAX_PIECE_CHARACTERS = 16  # SentencePiece's limit
# Pieces that begin a word are not those inside one, and after a quotation mark a word would get the latter.
_OPENING = r"""(["'(\[](?<!\S.)["'(\[]*)"""
_JOINED, _PARTED = (re.compile(rf"{_OPENING}{gap}(?=[^\W\d_])") for gap in ("", " "))


# A sentence as a model reads or writes it: the numbers of subwords or, for a pretrained model, a string.
ModelText = Sequence[Any]


class Vocabulary(Protocol):
    unknown: Any  # the piece that stands for a character that it lacks

    @property
    def pieces(self) -> list[str]: ...

    def encode(self, text: str) -> ModelText: ...

    def decode(self, pieces: ModelText) -> str: ...


class Subwords:
    """Turns normalised text into piece numbers and back. Safe to share between threads."""

    unknown = UNKNOWN

    def __init__(self, path: Path) -> None:
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=path.read_bytes())
        # No piece crosses a space, and a look-up costs far less than a call of the library.
        self._encode_word = by_word(self._pieces_of)

    def __len__(self) -> int:
        return len(self._processor)

    @lazy
    def pieces(self) -> list[str]:
        return self._processor.id_to_piece(list(range(len(self))))

    def encode(self, text: str) -> list[int]:
        return [*chain.from_iterable(map(self._encode_word, text.split(" ")))]

    def decode(self, pieces: Sequence[int]) -> str:
        text = "".join(map(self._texts.__getitem__, pieces)).removeprefix(" ")
        return _PARTED.sub(itemgetter(1), text)

    def _pieces_of(self, word: str) -> list[int]:
        return self._processor.encode(word if word.isalpha() else _JOINED.sub(r"\1 ", word))

    @lazy
    def _texts(self) -> list[str]:
        return [""] * (MASK + 1) + [piece.replace("▁", " ") for piece in self.pieces[MASK + 1 :]]


def train_subwords(sentences: Iterable[str], size: int, threads: int) -> bytes:
    """Learn a BPE vocabulary of at most `size` pieces from normalised sentences."""
    model = io.BytesIO()
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sentences),
            model_writer=model,
            model_type="bpe",
            vocab_size=size,
            character_coverage=0.99995,
            normalization_rule_name="identity",
            pad_id=PAD,
            unk_id=UNKNOWN,
            bos_id=START,
            eos_id=END,
            unk_surface="",
            control_symbols=["<blank>", "<mask>"],
            user_defined_symbols=list(SYMBOLS),
            num_threads=threads,
            minloglevel=2,
        )
    except (RuntimeError, ValueError) as error:
        if "too high" in str(error):
            most = str(error).rpartition("<=")[2].strip(" .\n")
            raise LatentMTError(
                f"The corpus is too small for {size} subwords. Add text, or use --set subwords.size={most}."
            ) from None
        if "smaller than required_chars" in str(error):
            raise LatentMTError(
                f"The corpus has more distinct characters than {size} subwords can hold. "
                "Raise the size with --set subwords.size=N."
            ) from None
        raise
    return model.getvalue()
