"""Changing parts of a text, and leaving its line endings as they are."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate
from operator import add
from typing import NamedTuple

LINE_END = re.compile(r"(\r\r?\n|\n|\r)")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Make edits that do not overlap. Their LFs become the text's kind of line end."""
    line_end = line_end_of(text)
    pieces: list[str] = []
    position = 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        pieces += text[position:start], re.sub(r"(?<!\r)\n", line_end, new)
        position = end
    return "".join(pieces) + text[position:]


def source_rows(text: str, edits: Iterable[Edit]) -> Callable[[int], int]:
    """For a row of the edited text, the row that it had before."""
    lines, shift = Lines(text), 0
    stretches = [(0, 0, 0)]  # each edit's first row afterwards and before, and the shift of what follows it
    for start, end, new in sorted(edits):
        row, earlier_shift = lines.row_at(start), shift
        shift += row_at(new, len(new)) - (lines.row_at(end) - row)
        stretches.append((row + earlier_shift, row, shift))

    def source_row(row: int) -> int:
        _, first, shift = stretches[bisect_right(stretches, row, key=lambda stretch: stretch[0]) - 1]
        return max(first, row - shift)

    return source_row


def line_end_of(text: str) -> str:
    return found[0] if (found := LINE_END.search(text)) else "\n"


def row_at(text: str, position: int) -> int:
    return len(LINE_END.findall(text, 0, position))


def indent_at(text: str, position: int) -> str | None:
    """The white space that the line begins with, if nothing else comes before the position."""
    start = position
    while start and text[start - 1] in " \t":
        start -= 1
    return text[start:position] if not start or text[start - 1] in "\r\n" else None


def margin_at(text: str, position: int) -> str | None:
    """As `indent_at`, but the dash of a YAML list's item counts as a space."""
    start = position
    while start and text[start - 1] in " \t-":
        start -= 1
    return text[start:position].replace("-", " ") if not start or text[start - 1] in "\r\n" else None


class Lines:
    """A text as rows to replace. Every row keeps its own line ending."""

    def __init__(self, text: str) -> None:
        if "\r" in text:
            parts = LINE_END.split(text)
            self.rows, self._endings = parts[::2], [*parts[1::2], ""]
        else:  # the same, many times as fast
            self.rows = text.split("\n")
            self._endings = ["\n"] * (len(self.rows) - 1) + [""]
        self._edited = [*map(add, self.rows, self._endings)]
        self.starts = [0, *accumulate(map(len, self._edited))]

    def row_at(self, position: int) -> int:
        return min(bisect_right(self.starts, position), len(self.rows)) - 1

    def replace(self, rows: range, text: str) -> None:
        """Put the text, whose lines end in LF, in place of the rows. `self.rows` stays as it was read."""
        self._edited[rows.start : rows.stop] = [""] * len(rows)
        self._edited[rows.start] = self._with_endings(text, rows.start) + self._endings[rows[-1]]

    def insert_before(self, row: int, text: str) -> None:
        self._edited[row] = self._with_endings(text + "\n", row) + self._edited[row]

    def joined(self) -> str:
        return "".join(self._edited)

    def _with_endings(self, text: str, row: int) -> str:
        return text.replace("\n", self._endings[row] or self._endings[0] or "\n")
