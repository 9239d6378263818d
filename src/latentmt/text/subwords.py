"""The joint SentencePiece vocabulary."""

import io
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path

import sentencepiece

from latentmt.errors import LatentMTError
from latentmt.text.symbols import SYMBOLS

PAD, UNKNOWN, START, END, BLANK, MASK = range(6)
SLOT_PIECES = range(MASK + 1, MASK + 1 + len(SYMBOLS))
_REMEMBERED_WORDS = 200_000


class Subwords:
    """Turns normalised text into piece numbers and back. Safe to share between threads."""

    def __init__(self, path: Path) -> None:
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=path.read_bytes())

    def __len__(self) -> int:
        return len(self._processor)

    @cached_property
    def pieces(self) -> list[str]:
        return self._processor.id_to_piece(list(range(len(self))))

    def encode(self, text: str) -> list[int]:
        return self._processor.encode(text)

    def bulk_encoder(self) -> Callable[[str], list[int]]:
        """As `encode`, and faster on a corpus: no piece crosses a space, so each word is cut only once."""
        encode_word = lru_cache(_REMEMBERED_WORDS)(self.encode)
        return lambda text: list(chain.from_iterable(map(encode_word, text.split(" "))))

    def decode(self, pieces: list[int]) -> str:
        return self._processor.decode(pieces)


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
