"""The whole way from a passage to its segments, for text that is more than one plain sentence."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from latentmt.cancellation import checkpoint
from latentmt.text.characters import Characters
from latentmt.text.languages import base_code, rules_of
from latentmt.text.languages.rules import References
from latentmt.text.lexicon import Lexicon
from latentmt.text.normalise import normalise
from latentmt.text.passage import Passage
from latentmt.text.protect.affixes import without_affixes, without_figures_in_words
from latentmt.text.protect.dates import Dates
from latentmt.text.protect.revealing import Revealer
from latentmt.text.protect.scanning import find_spans, flattened, masked
from latentmt.text.protect.spans import Item, Masked, Shown, Span, overlaid, unjoined
from latentmt.text.protect.terms import Terms
from latentmt.text.protect.word_reader import WordReader
from latentmt.text.restore.checks import Checks
from latentmt.text.restore.expectations import Expectations, Inflector
from latentmt.text.restore.numbers import NumberLocaliser
from latentmt.text.restore.placement import Slots
from latentmt.text.restore.projection import Projector, Translations
from latentmt.text.restore.punctuation import Punctuator
from latentmt.text.segment.prepared import Origin, PreparedLine, Segment, with_stop, written
from latentmt.text.segment.sentences import LIST_MARKS, middle, peel, sentence_ends
from latentmt.text.stand_ins import StandIns
from latentmt.text.subwords import MAX_PIECE_CHARACTERS, Vocabulary
from latentmt.text.symbols import SYMBOL, Kind

if TYPE_CHECKING:
    from latentmt.text.segment.recall import Memory

_LETTER = re.compile(r"[^\W\d_]")
_DASH = re.compile(
    r"(?<=[A-Za-z]) ?— ?(?=[A-Za-z])"
)  # corpora have few, and models swallow the words at them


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
        checks: Checks,
        references: References | None,
    ) -> None:
        self._subwords, self._lexicon, self._max_pieces = subwords, lexicon, max_pieces
        self._source, self._rules, self._checks = source, rules_of(source), checks
        self._words = WordReader(subwords, lexicon, source, target, references)
        self._languages, self._has_slots = (source, target), not isinstance(subwords, Characters)
        self._dates, self._revealer = Dates(source, target, self._has_slots), Revealer(lexicon, self._rules)
        self._localiser = NumberLocaliser(source, target, lexicon)
        self._punctuator = Punctuator(self._rules, rules_of(target))
        self._adds_stops = needs_stops and self._words.writes_stops
        has_words = not rules_of(target).is_unspaced and not self._rules.is_unspaced
        self._projector = Projector(subwords, translations) if translations and has_words else None
        self._inflector = Inflector(target, references, self._projector)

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
        if self._rules.worded_figures and not self._has_slots:
            spans = without_figures_in_words(line, spans, self._rules)
        if not self._rules.path_words:  # English has a word list, by which `Revealer` tells
            spans = [*without_affixes(spans, self._rules)]
        if memory and (recalled := self._recalled(memory, masked(line, spans, start), localises)):
            return PreparedLine([recalled], [line[start:]], [line[:start]])
        spans = overlaid(line, spans, (date for date in self._dates.spans(line) if date.start >= start))
        if glossary is not None:
            spans = overlaid(line, spans, self._terms(glossary, line, start))
        self._punctuator.write_pairs(line, spans)
        whole = self._revealer.revealed(masked(line, spans, start)).joined()
        parts: list[Item | Segment] = [line[:start]]
        sources, foreign, kept = [], 0, 0
        for number, sentence in enumerate(
            whole.cut(ends := sentence_ends(whole, base_code(self._source), self._lexicon))
        ):
            checkpoint()
            sources.append(_as_typed(sentence, line) if ends else line[start:])
            own: list[Item | Segment] | None
            if memory and ends and (recalled := self._recalled(memory, sentence, localises)):
                own = [recalled]
            else:
                has_amounts = localises and sentence.spans
                local = Masked.of(self._localiser.localised(sentence.items())) if has_amounts else sentence
                handed = others[number]._read(local, "fallback") if number in others else None
                own = handed or self._read(local, "model")
            foreign += own is None
            kept += own is not None and self._keeps_words(sentence, own)
            parts += own or unjoined(sentence.items())
            for part in own or ():
                if isinstance(part, Segment):
                    part.sentence = number
        leading, segments = self._linked(parts)
        if not segments and not any(isinstance(item, Span) and item.is_rewritten for item in leading):
            leading = [Span(Kind.THING, list(passage))]
        return PreparedLine(segments, sources, leading, foreign, kept)

    def _terms(self, glossary: Terms, line: str, start: int) -> Iterator[Span]:
        """The model is shown those that are ordinary words. A plural counts if the term can be given one."""
        for term in glossary.spans(line, self._rules):
            if term.start >= start and (not term.is_plural or self._inflector.declines(term.text)):
                typed = normalise(line[term.start : term.end])
                if not find_spans(typed) and self._words.can_translate(typed):
                    words = self._lexicon.usual(typed) or typed if typed.isupper() else typed
                    term.shown = Shown(words, self._inflector.finder(term.text))
                yield term

    def _keeps_words(self, sentence: Masked, parts: list[Item | Segment]) -> bool:
        """Whether a sentence has words, and the model is shown none."""
        if any(isinstance(part, Segment) or (isinstance(part, Span) and part.is_rewritten) for part in parts):
            return False
        hidden = (re.split(r"[/|+&]", span.text.strip("[]*~_")) for span in sentence.spans)
        return bool(_LETTER.search(sentence.text)) or any(
            all(map(self._revealer.is_word, own)) for own in hidden
        )

    def _recalled(self, memory: "Memory", text: Masked, localises: bool) -> Segment | None:
        if (items := memory.recall(text)) is None:
            return None
        if localises:  # but not the numbers that the memory's translator wrote
            own = set(unjoined(text.items()))
            local = self._localiser.localised([one if one in own else written([one]) for one in items])
            items = [new if old in own else old for old, new in zip(items, local, strict=True)]
        last = text.text.rstrip()[-1]
        return Segment(self._subwords, self._checks, "", [], last, origin="memory", recalled=items)

    def _read(self, sentence: Masked, origin: Origin) -> list[Item | Segment] | None:
        """None if the sentence is in another language."""
        read = self._words.read(sentence) if _LETTER.search(sentence.text) else (sentence, False)
        parts = None if read is None else [*self._divide(*read)]
        for part in parts or ():
            if isinstance(part, Segment):
                part.origin = origin
        return parts

    def _divide(self, sentence: Masked, capitals: bool) -> Iterator[Item | Segment]:
        """A sentence as segments that the model can take, and what stands around them."""
        left, core, right = peel(sentence)
        yield from left.items()
        if not _needs_model(core):
            yield from core.items()
        elif segment := self._segment(core, capitals):
            yield segment
        else:
            for clause in core.cut([middle(core.text, self._rules.conjunctions)]):
                yield from self._divide(clause, capitals)
        yield from right.items()

    def _segment(self, core: Masked, capitals: bool, *hidden: Sequence[Span]) -> Segment | None:
        """None if the text is too long for the model. The spans in `hidden` get slots in any case."""
        if len(core.text) > self._max_pieces * MAX_PIECE_CHARACTERS or len(core.spans) > self._max_pieces:
            return None
        words = {
            span: Masked(span.shown.words, [*span.shown.spans]).items()
            for span in core.spans
            if span.shown and self._words.alphabet.issuperset(SYMBOL.sub("", span.shown.words))
            if not any(span in some for some in hidden)
        }
        seen = core
        if words:
            items = (words.get(item, [item]) if isinstance(item, Span) else [item] for item in core.items())
            seen = Masked.of(chain.from_iterable(items))
        slots = Slots(seen, self._words.alphabet, self._projector) if seen.spans else None
        shown = slots.shown if slots else normalise(seen.text)
        shown = _DASH.sub(" - ", shown) if "—" in shown else shown
        shown = with_stop(shown) if self._adds_stops else shown
        pieces = self._subwords.encode(shown)
        if len(pieces) > self._max_pieces and len(core.text) > 1:
            return None
        if len(pieces) > self._max_pieces and words:
            return self._segment(core, capitals, core.spans)
        last = seen.text[-1]
        if not self._has_slots and shown.endswith(
            ('."', '?"', '!"')
        ):  # the stop may move out of the quotation
            last = shown[-2]
        segment = Segment(
            self._subwords, self._checks, shown, pieces[-self._max_pieces :], last, capitals, slots
        )
        terms = [slot for slot in slots or () if slot.span.is_term]
        if words or terms:
            segment.expectations = Expectations(self._inflector, shown, list(words), terms)
        if slots and slots.spans and isinstance(self._subwords, Characters):
            segment.stand_ins = StandIns(shown, slots, self._languages, hidden, self._subwords.reads_symbols)
            segment.pieces = segment.stand_ins.text
        if segment.expectations or segment.stand_ins:
            segment.hiding = partial(self._segment, core, capitals, *hidden)
        return segment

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
        for segment in segments:
            stop, is_last = segment.last_character, segment is segments[-1]
            segment.following = self._punctuator.following(stop, list(segment.following), is_last)
        return leading, segments


def _needs_model(core: Masked) -> bool:
    """A term or a date that stands alone is its own translation."""
    if _LETTER.search(core.text):
        return True
    shown = [span for span in core.spans if span.shown and span.kind is Kind.THING]
    return (
        len(shown) > 1
        or any(span.is_plural for span in core.spans)
        or not all(one.is_rewritten for one in shown)
    )


def _as_typed(sentence: Masked, line: str) -> str:
    items = unjoined(sentence.items())
    return "".join([one if isinstance(one, str) else line[one.start : one.end] or one.text for one in items])
