"""From a line or passage as it was typed to sentences that the model can translate."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from latentmt.errors import LatentMTError
from latentmt.text.glossary import Glossary
from latentmt.text.lexicon import Lexicon
from latentmt.text.passage import Passage
from latentmt.text.prepared import PreparedLine, Segment, with_stop
from latentmt.text.subwords import MAX_PIECE_CHARACTERS, UNKNOWN, Subwords

if TYPE_CHECKING:
    from latentmt.text.segmenting import Segmenter


class TextPipeline:
    """Prepares text for one model. Safe to share between threads."""

    def __init__(
        self, subwords: Subwords, casing: Path, source_language: str, target_language: str, max_pieces: int
    ) -> None:
        self._subwords, self._max_pieces = subwords, max_pieces
        self._lexicon = Lexicon(casing, subwords, source_language)
        self._languages = source_language, target_language

    @cached_property
    def _segmenter(self) -> "Segmenter":
        from latentmt.text.segmenting import Segmenter  # its patterns would slow the first translation

        return Segmenter(self._subwords, self._lexicon, *self._languages, self._max_pieces)

    def prepare(
        self,
        text: str | Passage,
        glossary: Glossary | None = None,
        numbers: Literal["keep", "local"] = "keep",
    ) -> PreparedLine:
        """Prepare a line or a passage."""
        if numbers not in ("keep", "local"):
            raise LatentMTError(f"numbers cannot be {numbers!r}. Use keep or local.")
        if not isinstance(text, str):
            if len(text) != 1 or not isinstance(text[0], str):
                return self._segmenter.prepare(text, glossary, numbers == "local")
            text = text[0]
        is_short = len(text) <= self._max_pieces * MAX_PIECE_CHARACTERS
        if glossary is None and is_short and self._lexicon.is_plain(plain := text.replace("’", "'")):
            pieces = self._subwords.encode(with_stop(plain))
            if len(pieces) <= self._max_pieces and UNKNOWN not in pieces:
                return PreparedLine(self._subwords, [Segment(pieces, text[-1])])
        return self._segmenter.prepare([text], glossary, numbers == "local")
