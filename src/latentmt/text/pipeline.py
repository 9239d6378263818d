"""From a line as the user typed it to sentences that the model can translate."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Literal

from latentmt.errors import LatentMTError
from latentmt.text.casing import Casing
from latentmt.text.characters import symbols_of
from latentmt.text.edges import list_marks, peel
from latentmt.text.glossary import Glossary
from latentmt.text.languages import language_name
from latentmt.text.masking import add_unknown, mask, merge_touching, unmask
from latentmt.text.normalise import normalise
from latentmt.text.numbers import NumberLocaliser
from latentmt.text.placement import Slot
from latentmt.text.prepared import PreparedLine, Segment
from latentmt.text.sentences import halve, split_sentences
from latentmt.text.slots import assign_symbols
from latentmt.text.spans import TAG_KINDS, Span, find_spans
from latentmt.text.subwords import UNKNOWN, Subwords
from latentmt.text.symbols import SYMBOL, Kind

# One sentence of Latin letters, with no span, edge or odd character in it.
_PLAIN = re.compile(
    r"\"?[A-Za-zÀ-ÖØ-öø-ž][A-Za-zÀ-ÖØ-öø-ž ,'\"]*+(?:-[A-Za-z][A-Za-z ,'\"]*+)*+(?<! )[.?!]?\"?"
)
_LETTER = re.compile(r"[^\W\d_]")
_MAX_PIECE_CHARACTERS = 16  # SentencePiece's limit
_OPENS, _CLOSES = symbols_of(Kind.OPEN), symbols_of(Kind.CLOSE)
_SPACE_INSIDE_TAGS = re.compile(rf"(?<![{_OPENS}])([{_OPENS}]++) | ([{_CLOSES}]++)")
_WIDE_STOPS = "。！？｡；：、，」』）"


class TextPipeline:
    """Prepares lines for one model. Safe to share between threads."""

    def __init__(
        self, subwords: Subwords, casing: Path, source_language: str, target_language: str, max_pieces: int
    ) -> None:
        self._subwords = subwords
        self._casing = Casing(casing)
        self._source_language = source_language
        self._target_language = target_language
        self._max_pieces = max_pieces
        self._spaces_sentences = language_name(target_language) not in ("Chinese", "Japanese")

    @cached_property
    def _alphabet(self) -> frozenset[str]:
        return frozenset([" ", *(piece for piece in self._subwords.pieces if len(piece) == 1)])

    @cached_property
    def _localiser(self) -> NumberLocaliser:
        return NumberLocaliser(self._source_language, self._target_language)

    def prepare(
        self, line: str, glossary: Glossary | None = None, numbers: Literal["keep", "local"] = "keep"
    ) -> PreparedLine:
        """Prepare a line, which holds no LF."""
        if numbers not in ("keep", "local"):
            raise LatentMTError(f"numbers cannot be {numbers!r}. Use keep or local.")
        if glossary is None and _PLAIN.fullmatch(line) and "  " not in line:
            text, capitals = self._casing.recase(line)
            pieces = self._subwords.encode(text)
            if len(pieces) <= self._max_pieces and UNKNOWN not in pieces:
                return PreparedLine(self._subwords, "", [Segment(pieces, capitals, line[-1], [])])
        leading = list_marks(line)
        body = line[len(leading) :].rstrip()
        spans = self._spans(body, glossary, numbers)
        masked = mask(body, spans)
        text = normalise(masked)
        trailing = line[len(leading) + len(body) :]
        if not _LETTER.search(text):
            return PreparedLine(self._subwords, leading + _written(masked, spans) + trailing, [])
        remaining = iter(spans)
        parts: list[str | Segment] = [leading]
        for sentence in split_sentences(text, self._source_language, self._casing):
            parts += self._divide(sentence, remaining)
        return self._assemble([*parts, trailing])

    def _spans(self, body: str, glossary: Glossary | None, numbers: str) -> list[Span]:
        spans = find_spans(body)
        if glossary is not None:
            spans = glossary.add_terms(body, spans)
        if numbers == "local":
            for span in spans:
                if span.is_number:
                    span.text = self._localiser.localise(span.text)
        return merge_touching(add_unknown(body, spans, self._alphabet))

    def _divide(self, sentence: str, remaining: Iterator[Span]) -> list[str | Segment]:
        """The segments of a masked sentence, and the text around them. Takes its spans from `remaining`."""
        spans = list(islice(remaining, len(SYMBOL.findall(sentence))))
        if not _LETTER.search(sentence):
            return [_written(sentence, spans)]
        start, end = peel(sentence, spans)
        first, last = len(SYMBOL.findall(sentence, 0, start)), len(spans) - len(SYMBOL.findall(sentence, end))
        core, inner = sentence[start:end], spans[first:last]
        parts: list[str | Segment] = [_written(sentence[:start], spans)]
        if segment := self._segment(core, inner):
            parts.append(segment)
        else:
            remaining = iter(inner)
            for clause in halve(core):
                parts += self._divide(clause, remaining)
        return [*parts, _written(sentence[end:], spans[last:])]

    def _segment(self, core: str, spans: list[Span]) -> Segment | None:
        """None if the text is too long for the model."""
        if len(core) > self._max_pieces * _MAX_PIECE_CHARACTERS or len(spans) > self._max_pieces:
            return None
        slots = []
        if spans:
            core = normalise(_SPACE_INSIDE_TAGS.sub(_space_outside, core))
            slots = _slots(core, spans)
            shown = (f" {slot.symbol} " if slot.span.is_break else slot.symbol for slot in slots)
            core = normalise(unmask(core, shown))
        text, capitals = self._casing.recase(core)
        pieces = self._subwords.encode(text)
        if UNKNOWN in pieces:  # recasing gave a letter in a case that the model lacks
            pieces = self._subwords.encode("".join(c if c in self._alphabet else c.swapcase() for c in text))
        if len(pieces) > self._max_pieces and len(core) > 1:
            return None
        return Segment(pieces[-self._max_pieces :], capitals, core[-1], slots)

    def _assemble(self, parts: list[str | Segment]) -> PreparedLine:
        segments: list[Segment] = []
        between: list[list[str]] = [[]]
        for part in parts:
            if isinstance(part, str):
                between[-1].append(part)
            else:
                segments.append(part)
                between.append([])
        leading, *followings = map("".join, between)
        for segment, following in zip(segments, followings, strict=True):
            is_last = segment is segments[-1]
            segment.following = following if is_last else self._joint(segment, following)
        return PreparedLine(self._subwords, leading, segments)

    def _joint(self, segment: Segment, following: str) -> str:
        """The text between two segments, spaced as the target language does."""
        if not self._spaces_sentences:
            return "" if following == " " and segment.last_character in ".?!,;:" else following
        if " " in following or (following and segment.last_character not in _WIDE_STOPS):
            return following
        return following + " " if following.startswith("</") else " " + following


def _written(masked: str, spans: list[Span]) -> str:
    return unmask(masked, (span.text for span in spans)) if spans else masked


def _space_outside(tags: re.Match[str]) -> str:
    return f" {tags[1]}" if tags[1] else f"{tags[2]} "


def _slots(core: str, spans: list[Span]) -> list[Slot]:
    # To the model, a tag whose partner is in another sentence is a mere mark.
    seen = [
        replace(span, kind=Kind.MARK)
        if span.kind in TAG_KINDS and not spans[0].start <= span.partner <= spans[-1].start
        else span
        for span in spans
    ]
    slots = []
    for span, symbol, found in zip(spans, assign_symbols(seen), SYMBOL.finditer(core), strict=True):
        before = core[: found.start()].rstrip(_OPENS + _CLOSES)[-1:] or " "
        after = core[found.end() :].lstrip(_OPENS + _CLOSES)[:1] or " "
        slots.append(Slot(span, symbol, found.start() / max(1, len(core) - 1), before, after))
    return slots
