"""Hiding a line's spans: each becomes one character that shows only its kind."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from latentmt.text.casing import is_capitals
from latentmt.text.characters import TYPED_WORD
from latentmt.text.normalise import normalise
from latentmt.text.spans import TAG_KINDS, Span
from latentmt.text.symbols import SYMBOL, Kind, symbol

_MAX_JOINED_CHARACTERS = 4096  # joining copies text, which must not grow quadratic


def mask(line: str, spans: list[Span]) -> str:
    parts: list[str] = []
    position = 0
    for span in spans:
        parts += line[position : span.start], symbol(span.kind, 0)
        position = span.end
    return "".join(parts) + line[position:]


def unmask(masked: str, replacements: Iterable[str]) -> str:
    """Put the replacements, in order, where the symbols are."""
    remaining = iter(replacements)
    return SYMBOL.sub(lambda _: next(remaining), masked)


def add_unknown(line: str, spans: list[Span], alphabet: frozenset[str]) -> list[Span]:
    """The spans of a line, and one more for each run of words with a character outside the alphabet."""
    masked = normalise(mask(line, spans))
    if alphabet.issuperset(masked):
        return spans
    will_be_lowered = is_capitals(masked)

    @cache
    def is_known(word: str) -> bool:
        word = normalise(word)
        return alphabet.issuperset(word) or (will_be_lowered and alphabet.issuperset(word.lower()))

    unknown: list[Span] = []
    follows_unknown = False
    for word in _words_between(line, spans):
        if word is None or is_known(word[0]):
            follows_unknown = False
            continue
        start, end = word.span()
        is_unit = line[start - 1 : start].isdecimal() or line[end : end + 1].isdecimal()
        if not follows_unknown:
            unknown.append(Span(start, end, Kind.MARK, ""))
        unknown[-1].end, follows_unknown = end, True
        if is_unit or word[0][0].isalnum():
            unknown[-1].kind = Kind.THING
    for span in unknown:
        span.text = line[span.start : span.end]
    return sorted(spans + unknown, key=lambda span: span.start)


def _words_between(line: str, spans: list[Span]) -> Iterator[re.Match[str] | None]:
    """The words outside the spans, with a None for each span."""
    typed_word, position = re.compile(TYPED_WORD), 0
    for span in spans:
        yield from typed_word.finditer(line, position, span.start)
        yield None
        position = span.end
    yield from typed_word.finditer(line, position)


def merge_touching(spans: list[Span]) -> list[Span]:
    """Join spans that have nothing to translate between them, so that the model cannot part them.

    That is: neighbours (`{a}{b}`), and a pair of tags around one span or none (`<b>{name}</b>`).
    """
    merged: list[Span] = []
    for span in spans:
        if span.kind is Kind.CLOSE:
            opening = -1 if merged[-1].start == span.partner else -2
            pair = [*merged[opening:], span]
            if pair[0].start == span.partner and _can_join(pair):
                span = _joined(pair, Kind.MARK if opening == -1 else pair[1].kind)
                del merged[opening:]
        if merged and span.kind not in TAG_KINDS and merged[-1].kind not in TAG_KINDS:
            pair = [merged[-1], span]
            if (span.kind is Kind.MARK) == (merged[-1].kind is Kind.MARK) and _can_join(pair):
                span = _joined(pair, Kind.MARK if span.kind is Kind.MARK else Kind.THING)
                merged.pop()
        merged.append(span)
    return merged


def _can_join(spans: list[Span]) -> bool:
    touching = all(left.end == right.start for left, right in pairwise(spans))
    return touching and len(spans[0].text) + len(spans[1].text) < _MAX_JOINED_CHARACTERS


def _joined(spans: list[Span], kind: Kind) -> Span:
    keeps_order = any(span.keeps_order and span.kind not in TAG_KINDS for span in spans)
    text = "".join(span.text for span in spans)
    return Span(spans[0].start, spans[-1].end, kind, text, keeps_order=keeps_order)
