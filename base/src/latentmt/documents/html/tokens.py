"""HTML as tokens that join up to exactly the source.

A tree from lxml cannot be written back as it was read: it lower-cases SVG's viewBox, escapes links again,
and adds and moves elements. The standard library's tokeniser tells where each token stands.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html.parser import HTMLParser
from typing import Literal

from latentmt.cancellation import checkpoint
from latentmt.documents.html.elements import RAW_TEXT, VOID
from latentmt.files import MalformedError

Attributes = list[tuple[str, str | None]]
Kind = Literal["text", "start", "empty", "end", "other"]


@dataclass
class Token:
    kind: Kind
    row: int
    start: int
    name: str
    attributes: dict[str, str]
    raw: str = ""


def tokenise(markup: str, visit: Callable[[Token], None]) -> None:
    """Hand over each token as it is read, so that the visitor can refuse a page early."""
    # The tag at the end is reached only if nothing is left open. HTMLParser.close() would instead
    # make text of an unfinished tag, in quadratic time.
    parser = _Tokeniser(markup, visit)
    try:
        parser.feed(markup + "<br>")
    except (AssertionError, ValueError):
        raise MalformedError(
            parser.getpos()[0] - 1, "a declaration or character reference is malformed. Correct it."
        ) from None
    last = parser.last
    if last.start != len(markup) or last.name != "br":
        row = parser.getpos()[0] - 1 if parser.rawdata else last.row
        raise MalformedError(row, "a tag, comment or script is never closed. Close it, or write < as &lt;.")


class _Tokeniser(HTMLParser):
    CDATA_CONTENT_ELEMENTS = RAW_TEXT  # type: ignore[misc]

    def __init__(self, markup: str, visit: Callable[[Token], None]) -> None:
        super().__init__()
        self._markup, self._visit = markup, visit
        self._row_starts = [0, *(newline.end() for newline in re.finditer("\n", markup))]
        self.last = Token("other", 0, 0, "", {})

    def _add(self, kind: Kind, name: str = "", attributes: Attributes | None = None) -> None:
        checkpoint()
        line, column = self.getpos()
        values = {key: value or "" for key, value in reversed(attributes or [])}
        start = self._row_starts[line - 1] + column
        self.last.raw = self._markup[self.last.start : start]
        self._visit(self.last)
        self.last = Token(kind, line - 1, start, name, values)

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        self._add("empty" if tag in VOID else "start", tag, attrs)

    def handle_startendtag(self, tag: str, attrs: Attributes) -> None:
        self._add("empty", tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self._add("end", tag)

    def parse_endtag(self, i: int) -> int:
        # The parser skips </> without a report, which would leave it in the text before it.
        if self.rawdata.startswith("</>", i):
            self._add("other")
        return super().parse_endtag(i)

    def handle_data(self, data: str) -> None:
        if self.last.kind != "text":
            self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("other")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]
