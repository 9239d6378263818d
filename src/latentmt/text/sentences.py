"""Where masked, normalised text divides into sentences and clauses."""

import re
from collections.abc import Iterator
from itertools import pairwise

from latentmt.text.casing import Casing
from latentmt.text.characters import symbols_of
from latentmt.text.symbols import Kind

_WINDOW = 2000  # sentencex is quadratic on some text
_CLAUSE_REACH = 300
_MARKS, _CLOSES = symbols_of(Kind.MARK), symbols_of(Kind.CLOSE)
# sentencex needs digits to recognise an ordinal such as "3. Mai".
_AS_DIGITS = str.maketrans(dict.fromkeys(symbols_of(Kind.ONE, Kind.NUMBER), "2"))
_INNER_STOP = re.compile(r"[.?!։؟۔।॥።。！？｡][.?!\"')]*+[^.?!\"')]")
_AFTER_STOP = re.compile(rf"[\"')」』）{_CLOSES}]{{0,16}}")
_MARK_BEFORE_WORD = re.compile(rf"[^,;: ] ?[{_MARKS}] ?(?=([^\W\d_a-z]\w*+))")
_CONJUNCTIONS = "and|but|or|because|which|while|when|und|aber|oder|et|mais|ou|y|pero|e|ma|și|dar"
# From the best place to cut to the worst. Each match ends where the second clause starts.
_CLAUSE_ENDS = (
    rf"[.?!;:][\"')]?[{_CLOSES}]? |[。！？；：]",
    rf", (?=(?:{_CONJUNCTIONS}) )| [-–—] ",
    rf",\"?[{_CLOSES}]? |[、，—]",
    rf" (?=(?:{_CONJUNCTIONS}) )",
    " ",
)


def split_sentences(text: str, language: str, casing: Casing) -> list[str]:
    """The sentences, with the spaces around them: joined, they are the text."""
    ends = set(_stops(text, language)) if _INNER_STOP.search(text) else set()
    # In chat and subtitles, an emoji or a line break often does the work of a full stop.
    for mark in _MARK_BEFORE_WORD.finditer(text):
        if mark[1].istitle() and casing.is_usually_lower(mark[1]):
            ends.add(mark.end())
    return [text[start:end] for start, end in pairwise(sorted({0, *ends, len(text)}))]


def _stops(text: str, language: str) -> Iterator[int]:
    import sentencex

    start, code = 0, re.split("[-_]", language.lower())[0]
    while start < len(text):
        window = text[start : start + _WINDOW].translate(_AS_DIGITS)
        # The window's last sentence may go on beyond it.
        ends = [start + found["end_index"] for found in sentencex.get_sentence_boundaries(code, window)[:-1]]
        for end in ends:
            if text[end - 1] != " " and (closers := _AFTER_STOP.match(text, end)):
                end = closers.end()
            if _starts_sentence(text, end):
                yield end
        if start + _WINDOW >= len(text):
            return
        start = max([start + _WINDOW // 2, *ends])


def _starts_sentence(text: str, position: int) -> bool:
    before, after = text[position - 1], text[position : position + 1]
    if before in "」』）" and "ぁ" <= after <= "ゖ":  # a particle carries on after a quotation
        return False
    # "Yahoo!Mail" goes on, but other scripts' stops need no space after them.
    stop = text[max(0, position - 16) : position].rstrip(_CLOSES)[-1:]
    return " " in (before, after) or after in _MARKS or not stop.isascii()


def halve(sentence: str) -> tuple[str, str]:
    """Cut a sentence of two or more characters at the best boundary near its middle."""
    middle = len(sentence) // 2
    reach = min(_CLAUSE_REACH, len(sentence) // 3)
    for clause_end in _CLAUSE_ENDS:
        ends = [
            end.end() for end in re.compile(clause_end).finditer(sentence, middle - reach, middle + reach)
        ]
        if ends:
            middle = min(ends, key=lambda end: abs(end - len(sentence) // 2))
            break
    return sentence[:middle], sentence[middle:]
