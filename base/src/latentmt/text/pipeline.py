"""From a line or passage as it was typed to sentences that the model can translate."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from latentmt.errors import LatentMTError
from latentmt.lazy import lazy
from latentmt.text.languages.rules import References
from latentmt.text.lexicon import Lexicon
from latentmt.text.passage import Passage
from latentmt.text.protect.terms import Terms
from latentmt.text.restore.checks import Checks, Flaw
from latentmt.text.segment.prepared import Output, PreparedLine, Segment, with_stop
from latentmt.text.subwords import MAX_PIECE_CHARACTERS, Vocabulary

if TYPE_CHECKING:
    from latentmt.text.restore.projection import Translations
    from latentmt.text.segment.recall import Memory
    from latentmt.text.segment.segmenter import Segmenter


class TextPipeline:
    """Prepares text for one model. Safe to share between threads."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        lexicon: Lexicon,
        source_language: str,
        target_language: str,
        max_pieces: int,
        translations: "Translations | None" = None,
        needs_stops: bool = True,
        references: References | None = None,
    ) -> None:
        self.vocabulary, self._lexicon, self._max_pieces = vocabulary, lexicon, max_pieces
        self._languages = source_language, target_language
        self._references = references
        self._checks = Checks(source_language, target_language, lexicon, references)
        self._translations, self._needs_stops = translations, needs_stops

    def steering(self, output: Output) -> tuple[list[Any], list[Any]]:
        """For another search: the pieces of which it should write one, and those that it should not write."""
        wanted = self._negating_pieces if Flaw.LOST_NEGATION in output.flaws else []
        lost, invented = (
            [self._telling_piece(fault.word) for fault in output.failed if fault.flaw is flaw and fault.word]
            for flaw in (Flaw.LOST_WORD, Flaw.INVENTED)
        )
        return wanted or lost, invented

    def _telling_piece(self, word: str) -> Any:
        """Its longest, which the fewest other words share."""
        return max(self.vocabulary.encode(word), key=lambda piece: len(self.vocabulary.decode([piece])))

    @lazy
    def _negating_pieces(self) -> list[int]:
        """Those that are a whole negating word of the target language."""
        assert self._checks.negation is not None
        pieces, is_negating = enumerate(self.vocabulary.pieces), self._checks.negation.target.fullmatch
        return [number for number, piece in pieces if piece[0] == "▁" and is_negating(piece[1:])]

    @lazy
    def _segmenter(self) -> "Segmenter":
        from latentmt.text.segment.segmenter import Segmenter  # its patterns would slow the first translation

        return Segmenter(
            self.vocabulary,
            self._lexicon,
            *self._languages,
            self._max_pieces,
            self._translations,
            self._needs_stops,
            self._checks,
            self._references,
        )

    def prepare(
        self,
        text: str | Passage,
        glossary: Terms | None = None,
        numbers: Literal["keep", "local"] = "local",
        memory: "Memory | None" = None,
        handed: "Mapping[int, TextPipeline] | None" = None,
    ) -> PreparedLine:
        """Prepare a line or a passage. The sentences with the numbers in `handed` are for another model."""
        if numbers not in ("keep", "local"):
            raise LatentMTError(f"numbers cannot be {numbers!r}. Use keep or local.")
        passage = [text] if isinstance(text, str) else text
        if len(passage) == 1 and isinstance(line := passage[0], str) and not (glossary or memory or handed):
            is_short = len(line) <= self._max_pieces * MAX_PIECE_CHARACTERS
            if is_short and self._lexicon.is_plain(plain := line.replace("’", "'")):
                pieces = self.vocabulary.encode(shown := with_stop(plain) if self._needs_stops else plain)
                if len(pieces) <= self._max_pieces and self.vocabulary.unknown not in pieces:
                    return PreparedLine(
                        [Segment(self.vocabulary, self._checks, shown, pieces, line[-1])], [line]
                    )
        others = {number: other._segmenter for number, other in (handed or {}).items()}
        return self._segmenter.prepare(passage, glossary, numbers == "local", memory, others)
