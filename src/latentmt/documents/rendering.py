"""What every format shares: it renders a document, asking for one translation at a time."""

import re
from collections.abc import Callable

from latentmt.errors import LatentMTError

Translate = Callable[[list[str]], list[str]]
TranslateOne = Callable[[str], str]


class MalformedError(Exception):
    """A fault in a document. Rows count from 0."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(f"line {row + 1}: {problem}")


def render_translated(render: Callable[[TranslateOne], str], translate: Translate, name: str) -> str:
    """Render twice: first to find faults and collect the texts, so that one call translates them all."""
    sources: dict[str, str] = {}
    try:
        render(lambda text: sources.setdefault(text, text))
    except MalformedError as error:
        raise LatentMTError(f"{name}, {error}") from None
    translations = dict(zip(sources, translate(list(sources)), strict=True))
    return render(lambda text: translations[text].strip() or text)


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


class Lines:
    """A text as rows to replace. Every row keeps its own line ending."""

    def __init__(self, text: str) -> None:
        parts = re.split(r"(\r\r?\n|\n|\r)", text)
        self.rows = parts[::2]
        self._endings = [*parts[1::2], ""]
        self._edited = [row + ending for row, ending in zip(self.rows, self._endings, strict=True)]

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
