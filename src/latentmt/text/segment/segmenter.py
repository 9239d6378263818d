"""The whole way from a passage to its segments, for text that is more than one plain sentence."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from latentmt.cancellation import checkpoint
from latentmt.lazy import lazy
from latentmt.text.languages import base_code, rules_of
from latentmt.text.lexicon import Lexicon
from latentmt.text.normalise import normalise
from latentmt.text.passage import Passage
from latentmt.text.protect.scanning import find_spans, flattened, masked
from latentmt.text.protect.spans import TERM, Item, Masked, Span, unjoined
from latentmt.text.protect.terms import Terms
from latentmt.text.protect.word_reader import WordReader
from latentmt.text.restore.negation import negation
from latentmt.text.restore.numbers import NumberLocaliser
from latentmt.text.restore.placement import Slots
from latentmt.text.restore.projection import Projector, Translations
from latentmt.text.segment.prepared import Origin, PreparedLine, Segment, with_stop
from latentmt.text.segment.sentences import LIST_MARKS, middle, peel, sentence_ends
from latentmt.text.subwords import MAX_PIECE_CHARACTERS, Vocabulary
from latentmt.text.symbols import Kind

if TYPE_CHECKING:
    from latentmt.text.segment.recall import Memory

_LETTER = re.compile(r"[^\W\d_]")
_DASH = re.compile(
    r"(?<=[A-Za-z]) ?— ?(?=[A-Za-z])"
)  # corpora have few, and models swallow the words at them
_WIDE_STOPS = "。！？｡；：、，"


class Segmenter:
    def __init__(
        self,
        subwords: Vocabulary,
        lexicon: Lexicon,
        source: str,
        target: str,
        max_pieces: int,
        translations: Translations | None,
        needs_stops: bool,
    ) -> None:
        self._subwords, self._lexicon, self._max_pieces = subwords, lexicon, max_pieces
        self._source, self._target = source, target
        self._words, self._negation = WordReader(subwords, lexicon, source), negation(source, target)
        self._rules = rules_of(source)
        self._quotation_marks, self._is_unspaced = (
            rules_of(target).quotation_marks,
            rules_of(target).is_unspaced,
        )
        self._adds_stops = needs_stops and self._words.writes_stops
        has_words = not self._is_unspaced and not self._rules.is_unspaced
        self._projector = Projector(subwords, translations) if translations and has_words else None

    @lazy
    def _localiser(self) -> NumberLocaliser:
        return NumberLocaliser(self._source, self._target)

    def prepare(
        self,
        passage: Passage,
        glossary: Terms | None,
        localises: bool,
        memory: "Memory | None",
        others: "dict[int, Segmenter]",
    ) -> PreparedLine:
        line, given = flattened(passage)
        marks = LIST_MARKS.match(line)
        start = marks.end() if marks else 0
        # The blanks keep list marks from being read, and every offset as it is.
        spans = find_spans(" " * start + line[start:], given)
        if memory and (recalled := self._recalled(memory, masked(line, spans, start), localises)):
            return PreparedLine([recalled], [line[start:]], [line[:start]])
        if glossary is not None:
            spans = glossary.add_terms(line, spans, start)
        self._write_punctuation(spans)
        whole = self._words.revealed(masked(line, spans, start)).joined()
        parts: list[Item | Segment] = [line[:start]]
        sources, foreign = [], 0
        for number, sentence in enumerate(
            whole.cut(ends := sentence_ends(whole, base_code(self._source), self._lexicon))
        ):
            checkpoint()
            sources.append(_as_typed(sentence, line) if ends else line[start:])
            own: list[Item | Segment] | None
            if memory and ends and (recalled := self._recalled(memory, sentence, localises)):
                own = [recalled]
            else:
                if localises:
                    self._write_numbers(sentence.items())
                handed = others[number]._read(sentence, "fallback") if number in others else None
                own = handed or self._read(sentence, "model")
            foreign += own is None
            parts += own or sentence.items()
            for part in own or ():
                if isinstance(part, Segment):
                    part.sentence = number
        leading, segments = self._linked(parts)
        if not segments and (foreign or not (localises or TERM in whole.text)):
            leading = [Span(Kind.THING, list(passage))]
        return PreparedLine(segments, sources, leading, foreign)

    def _recalled(self, memory: "Memory", text: Masked, localises: bool) -> Segment | None:
        if (items := memory.recall(text)) is None:
            return None
        if localises:
            own = set(unjoined(text.items()))
            self._write_numbers(
                [item if item in own or isinstance(item, str) else item.text for item in items]
            )
        return Segment(self._subwords, [], text.text.rstrip()[-1], origin="memory", recalled=items)

    def _read(self, sentence: Masked, origin: Origin) -> list[Item | Segment] | None:
        """None if the sentence is in another language."""
        read = self._words.read(sentence) if _LETTER.search(sentence.text) else (sentence, False)
        parts = None if read is None else [*self._divide(*read)]
        for part in parts or ():
            if isinstance(part, Segment):
                part.origin = origin
        return parts

    def _write_punctuation(self, spans: list[Span]) -> None:
        """Straight quotes stay, as code may need them. Typographic ones become the target language's."""
        for span in spans:
            typed, closes = span.text, span.kind is Kind.CLOSE
            if span.punctuation in ("（", "）") and not self._is_unspaced:
                span.parts = ["()"[closes]]
            elif span.punctuation not in "()（）" and (self._is_unspaced or not typed.isascii()):
                span.parts = [self._quotation_marks[closes + 2 * (typed in "'‘’‚‹›『』")]]

    def _write_numbers(self, items: list[Item]) -> None:
        for before, span in pairwise(["", *items]):
            if isinstance(span, Span) and span.kind is not Kind.THING:
                words = before.rpartition(". ")[2].split() if isinstance(before, str) else []
                word = words[-1] if words else ""
                span.parts = self._localiser.localise(
                    span.parts, word, word.isalpha() and self._words.is_product(words)
                )

    def _divide(self, sentence: Masked, capitals: bool) -> Iterator[Item | Segment]:
        """A sentence as segments that the model can take, and what stands around them."""
        left, core, right = peel(sentence)
        yield from left.items()
        if not _LETTER.search(core.text):
            yield from core.items()
        elif segment := self._segment(core, capitals):
            yield segment
        else:
            for clause in core.cut([middle(core.text, self._rules.conjunctions)]):
                yield from self._divide(clause, capitals)
        yield from right.items()

    def _segment(self, core: Masked, capitals: bool) -> Segment | None:
        """None if the text is too long for the model."""
        if len(core.text) > self._max_pieces * MAX_PIECE_CHARACTERS or len(core.spans) > self._max_pieces:
            return None
        slots = Slots(core, self._words.alphabet, self._projector) if core.spans else None
        shown = _DASH.sub(" - ", slots.shown if slots else normalise(core.text))
        pieces = self._subwords.encode(with_stop(shown) if self._adds_stops else shown)
        if len(pieces) > self._max_pieces and len(core.text) > 1:
            return None
        negated = self._negation.wanted(shown) if self._negation else None
        return Segment(self._subwords, pieces[-self._max_pieces :], core.text[-1], capitals, slots, negated)

    def _linked(self, parts: list[Item | Segment]) -> tuple[list[Item], list[Segment]]:
        """What comes before the first segment, and the segments, each with what follows it."""
        leading: list[Item] = []
        segments, following = [], leading
        for part in parts:
            if isinstance(part, Segment):
                segments.append(part)
                part.following = following = []
            else:
                following.append(part)
        for segment in segments[:-1]:
            segment.following = self._joint(segment.last_character, list(segment.following))
        return leading, segments

    def _joint(self, stop: str, between: list[Item]) -> list[Item]:
        """What stands between two segments, spaced as the target language does."""
        if between and all(isinstance(item, str) and item.isspace() for item in between):
            return [] if self._is_unspaced and stop in ".?!,;" else [" "]
        if self._is_unspaced or stop not in _WIDE_STOPS or any(isinstance(item, str) for item in between):
            return between
        closing = sum(isinstance(item, Span) and item.kind is Kind.CLOSE for item in between)
        return [*between[:closing], " ", *between[closing:]]


def _as_typed(sentence: Masked, line: str) -> str:
    items = unjoined(sentence.items())
    return "".join([one if isinstance(one, str) else line[one.start : one.end] or one.text for one in items])
