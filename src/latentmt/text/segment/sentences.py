"""Where masked text divides into sentences and clauses, and what stands at their ends."""

import re
from collections.abc import Iterator

from latentmt.text.languages import rules_of
from latentmt.text.lexicon import Lexicon
from latentmt.text.normalise import ACCENTS
from latentmt.text.protect.spans import END, SIGN, Masked
from latentmt.text.symbols import CLOSES, MARKS, NUMBER_KINDS, OPENS, SYMBOL, Kind, symbols_of

_WINDOW = 2000  # sentencex is quadratic on some text
_CLAUSE_REACH = 300
_MARKUP = MARKS + OPENS + CLOSES
_BULLET = r"[-–—*+•◦‣▪·]|#{1,6}+|>++|\[[ xX]\]"
_ENUMERATOR = (
    r"\d{1,3}(?:\.\d{1,2}){0,3}[.)]|\(?(?:[a-z]|[ivx]{2,4})\)|[A-Z]\)|[a-z]\.|\(\d{1,3}\)|\[\d{1,3}\]"
)
LIST_MARKS = re.compile(rf"(?>\s++|(?:{_BULLET}|{_ENUMERATOR})\s|[•・])*+")
# sentencex reads past markup, and needs digits to recognise an ordinal such as "3. Mai".
_FOR_SENTENCEX = str.maketrans(
    dict.fromkeys(symbols_of(*NUMBER_KINDS), "2") | dict.fromkeys(_MARKUP + "\n\r\x85\xa0\u2028\u2029", " ")
)
_COUNT = f"[{symbols_of(Kind.ONE, Kind.NUMBER)}]"
_STOPS = ".?!։؟۔।॥።。！？｡"
_DIGIT_AFTER_WIDE_STOP = re.compile(r"(?<=[。！？])\d")
_INNER_STOP = re.compile(rf"[{_STOPS}][{_STOPS}{CLOSES}]*+[^{_STOPS}{CLOSES}]")
_AFTER_STOP = re.compile(rf"[{_STOPS}{CLOSES}{MARKS}]{{0,16}}+(?=(\s*+)(.?))")
_BEFORE_WORD = re.compile(r"(?<![,;:].)(?<![,;:]\s.)\s?(\w++)")
# From the best place to cut to the worst. Each match ends where the second clause starts.
_CLAUSE_ENDS = (
    rf"[.?!;:][{CLOSES}]?\s|[。！？；：]",
    r",\s(?=CONJUNCTION\s)|\s[-–—]\s",
    rf",[{CLOSES}]?\s|[、，—]",
    r"\s(?=CONJUNCTION\s)",
    r"\s",
)


def sentence_ends(line: Masked, language: str, lexicon: Lexicon) -> list[int]:
    text = line.text
    ends = set(_stops(text, language)) if _INNER_STOP.search(text) else set()
    # In chat and subtitles, an emoji or a line break often does the work of a full stop. So does "p.m.".
    for span, found in zip(line.spans, SYMBOL.finditer(text), strict=True):
        if span.mask == END:
            ends.add(found.end())
        elif (span.kind is Kind.MARK and span.mask != SIGN and not span.shown) or span.text.endswith("."):
            word = _BEFORE_WORD.match(text, found.end())
            if word and word[1].istitle() and lexicon.usual(word[1]).islower():
                ends.add(word.start(1))
    return sorted(ends)


def _stops(text: str, language: str) -> Iterator[int]:
    import sentencex

    start, abbreviations = 0, rules_of(language).abbreviations
    while start < len(text):
        window = text[start : start + _WINDOW].translate(_FOR_SENTENCEX)
        if not window.isascii():  # sentencex takes any stop before a digit for a decimal point
            window = _DIGIT_AFTER_WIDE_STOP.sub("N", window)
        # The window's last sentence may go on beyond it.
        found = sentencex.get_sentence_boundaries(language, window)[:-1]
        stops = [start + len(window[: one["end_index"]].rstrip()) for one in found]
        for stop in stops:
            if abbreviations and _goes_on(text, stop, abbreviations):
                continue
            if stop and (after := _AFTER_STOP.match(text, stop)) and _starts_sentence(text[stop - 1], after):
                yield after.end()
        if start + _WINDOW >= len(text):
            return
        start = max([start + _WINDOW // 2, *stops])


def _goes_on(text: str, stop: int, abbreviations: str) -> bool:
    """sentencex knows few abbreviations outside English, and cuts before small letters and punctuation."""
    following = text[stop : stop + 8].lstrip()[:1]
    if text[stop - 1 : stop] != ".":
        return following in ",;:、，"
    shortened = re.compile(rf"(?<![\w{ACCENTS}'’-])(?:{abbreviations.replace('#', _COUNT)})\.\Z")
    return following.islower() or following in ",;:" or bool(shortened.search(text, max(0, stop - 16), stop))


def _starts_sentence(stop: str, after: re.Match[str]) -> bool:
    markup, space, following = after[0], after[1], after[2]
    if markup and (
        following.islower() or "ぁ" <= following <= "ゖ"
    ):  # the sentence around a quotation goes on
        return False
    return bool(space or markup) or not stop.isascii() or (stop != "." and following >= "ぁ")


def peel(sentence: Masked) -> list[Masked]:
    """A sentence's left edge, its core and its right edge.

    Edges need no model: spaces, dashes, marks, a label's colon or ellipsis, and the pairs that wrap
    all of the sentence or have a partner outside it.
    """
    text, spans = sentence
    start, end, first, last = 0, len(text), 0, len(spans) - 1
    inside = set(spans)
    while start < end:
        head, tail = text[start], text[end - 1]
        if head.isspace() or head in "-–—…":
            start += 1
        elif tail.isspace() or tail in "-–—…:：":
            end -= 1
        elif text.startswith("...", start, end):
            start += 3
        elif text.endswith("...", start, end):
            end -= 3
        elif head in _MARKUP and (
            spans[first].partner not in inside or (tail in _MARKUP and spans[first].partner is spans[last])
        ):
            inside.remove(spans[first])
            start, first = start + 1, first + 1
        elif tail in _MARKUP and spans[last].partner not in inside:
            inside.remove(spans[last])
            end, last = end - 1, last - 1
        else:
            break
    return list(sentence.cut([start, end]))


def middle(sentence: str, conjunctions: str) -> int:
    """The best place to cut a sentence of two or more characters in two."""
    centre, reach = len(sentence) // 2, min(_CLAUSE_REACH, len(sentence) // 3)
    for clause_end in _CLAUSE_ENDS:
        pattern = re.compile(clause_end.replace("CONJUNCTION", f"(?:{conjunctions})"))
        if ends := [end.end() for end in pattern.finditer(sentence, centre - reach, centre + reach)]:
            return min(ends, key=lambda end: abs(end - centre))
    return centre
