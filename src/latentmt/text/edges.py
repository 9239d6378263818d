"""What stands at the ends of a line or sentence, and so needs no model to place it."""

import re

from latentmt.text.characters import symbols_of
from latentmt.text.spans import TAG_KINDS, Span
from latentmt.text.symbols import Kind

_BULLET = r"[-–—*+•◦‣▪·]|#{1,6}+|>++|\[[ xX]\]"
_ENUMERATOR = (
    r"\d{1,3}(?:\.\d{1,2}){0,3}[.)]|\(?(?:[a-z]|[ivx]{2,4})\)|[A-Z]\)|[a-z]\.|\(\d{1,3}\)|\[\d{1,3}\]"
)
# Indentation and list marks. A dash may touch its word, as in subtitles, but not "-v" or "-5".
_LIST_MARKS = re.compile(rf"(?:\s++|(?:{_BULLET}|{_ENUMERATOR})\s|[•・]|[-–—](?=[A-Z][a-z' ]))*+")
_DASH = re.compile(r"[-–—•](?: |(?=[A-Z][a-z' ]))")
_MARKUP = symbols_of(Kind.MARK, *TAG_KINDS)


def list_marks(line: str) -> str:
    """The indentation and list marks that a line starts with."""
    marks = _LIST_MARKS.match(line)
    return marks[0] if marks else ""


def peel(sentence: str, spans: list[Span]) -> tuple[int, int]:
    """The start and end of a masked sentence without its edges.

    Edges are spaces, dialogue dashes, marks, and the tags that wrap all of it or have no partner in it.
    """
    start, end, first, last = 0, len(sentence), 0, len(spans) - 1

    def is_loose(span: Span) -> bool:
        return not spans[first].start <= span.partner <= spans[last].start

    while start < end:
        head, tail = sentence[start], sentence[end - 1]
        if head == " ":
            start += 1
        elif tail == " ":
            end -= 1
        elif dash := _DASH.match(sentence, start, end):
            start = dash.end()
        elif head in _MARKUP and (
            is_loose(spans[first]) or (tail in _MARKUP and spans[first].partner == spans[last].start)
        ):
            start, first = start + 1, first + 1
        elif tail in _MARKUP and is_loose(spans[last]):
            end, last = end - 1, last - 1
        else:
            break
    return start, end
