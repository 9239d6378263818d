"""What a format renders a document with."""

import logging
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from latentmt.documents.prose import reads_as_prose
from latentmt.documents.review import UNTRANSLATED, ReviewRow
from latentmt.files import MalformedError
from latentmt.text.languages import is_known_language, same_language
from latentmt.text.passage import Part, Passage
from latentmt.translator.judging import Verdict
from latentmt.translator.results import Restored, Tally
from latentmt.translator.routing import weakest

log = logging.getLogger(__name__)

T = TypeVar("T")
_START = attrgetter("start")
Translate = Callable[[list[Passage]], list[Restored]]


@dataclass(frozen=True)
class RenderContext:
    name: str
    source_language: str
    target_language: str
    least_confidence: float = 0.0
    path: Path | None = None  # of the source, if it is a file
    look_up: Callable[["RenderContext", list[Part]], list[Part]] = lambda _, passage: passage
    row: int = 0  # where the text at hand stands
    row_name: str = "line"
    new: list[range] | None = None  # in an update, the stretches of the text that are not yet translated
    new_rows: set[int] | None = None  # the same for a page, by its rows
    source_row: Callable[[int], int] = int  # where a row stood before plural forms were added
    key: str = ""  # of the message at hand
    number: str = ""  # that selects the plural form at hand
    is_draft: bool = False
    review: list[ReviewRow] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)  # on the passages that `translate` was given
    tally: Tally = field(default_factory=Tally)
    parses: dict[tuple[object, str], Any] = field(default_factory=dict)

    def parsed(self, parse: Callable[[str], T], text: str) -> T:
        """`parse(text)`, which both renderings of a document share. So neither may change it."""
        if (parse, text) not in self.parses:
            self.parses[parse, text] = parse(text)
        return self.parses[parse, text]

    def at(self, row: int, key: str = "") -> "RenderContext":
        return replace(self, row=row, key=key)

    @property
    def is_silent(self) -> bool:
        return self.is_draft or (self.new_rows is not None and self.row not in self.new_rows)

    def idle(self) -> "RenderContext":
        """A context that translates and reports nothing, for reading a text again."""
        return replace(self, look_up=lambda _, passage: passage, is_draft=True)

    def translate(self, passage: list[Part]) -> list[Part]:
        """The passage itself, if its translation is no different."""
        is_new = self.new_rows is None or self.row in self.new_rows
        return self.look_up(self, passage) if is_new else passage

    def entry(self, translate: Callable[[], T]) -> tuple[T, Verdict | None] | None:
        """A catalogue entry's translation and the verdict on it. None if it is too doubtful to be used."""
        self.verdicts.clear()
        first, is_used = len(self.review), False
        try:
            translation = translate()
            verdict = weakest(self.verdicts) if self.verdicts else None
            is_used = not verdict or verdict[0] >= self.least_confidence
        finally:
            if not is_used:
                self.review[first:] = [row._replace(origin=UNTRANSLATED) for row in self.review[first:]]
        if not is_used:
            self.tell(f"{self.subject} stays empty, because its translation is under the least confidence.")
        return (translation, verdict) if is_used else None

    @property
    def subject(self) -> str:
        """A key may be a sentence, and those of a server's uploads must not reach its log."""
        return repr(self.key) if self.key and self.path else "this text"

    def record(self, source: str, translation: str = "", verdict: Verdict | None = None) -> None:
        """List a text for review. Without a verdict, it stays untranslated."""
        if not self.is_silent:
            line = None if self.key else self.source_row(self.row) + 1
            confidence, origin = verdict or (0.0, UNTRANSLATED)
            self.review.append(ReviewRow(self.name, self.key, line, source, translation, confidence, origin))

    def is_new(self, position: int) -> bool:
        if self.new is None:
            return True
        after = bisect_right(self.new, position, key=_START)
        return after > 0 and position in self.new[after - 1]

    def check_language(self, declared: str, row: int) -> None:
        """Refuse to add to a file that holds translations into another language."""
        if not same_language(declared, self.target_language):
            raise MalformedError(
                row,
                f"this file holds {declared} translations, but the model writes {self.target_language}. "
                "Start from a file without them.",
            )

    def check_source(self, declared: str, row: int) -> None:
        """Refuse a file that says that it is in another language than the model reads."""
        is_other = declared and self.source_language and not same_language(declared, self.source_language)
        if is_other and is_known_language(declared):
            raise MalformedError(
                row,
                f"this file says that it is in {declared}, but the model reads {self.source_language}. "
                "Use a model for its language, or correct the file.",
            )

    def warn(self, problem: str, source: str = "") -> None:
        """Say why text stays untranslated. A message lists itself for review, and gives no `source`."""
        self.tally.untranslated += not self.is_silent
        if source:
            self.record(source.strip())
        self.tell(problem)

    def tell(self, problem: str) -> None:
        """Warn of a passage that the tally has counted already."""
        if not self.is_silent:
            log.warning(f"{self.name}, {self.row_name} {self.source_row(self.row) + 1}: {problem}")

    def report_kept(self, text: str, what: str) -> None:
        """Say where text stays as it is, if a reader would take it for prose."""
        if not self.is_silent and reads_as_prose(text):
            self.warn(f"the words in {what} are not translated.", text)


def note(verdict: Verdict) -> str:
    return f"{verdict[1]}, confidence {verdict[0]:.2f}"


def joined(parts: Iterable[Part]) -> list[Part]:
    """The parts, with neighbouring strings as one."""
    result: list[Part] = []
    for is_text, group in groupby(filter(None, parts), lambda part: isinstance(part, str)):
        members = list(group)
        result += ["".join(map(str, members))] if is_text else members
    return result
