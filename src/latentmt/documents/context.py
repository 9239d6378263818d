"""What a format renders a document with, and how its passages come to be translated together."""

import logging
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from latentmt.documents.prose import reads_as_prose
from latentmt.files import MalformedError
from latentmt.results import Restored, Tally
from latentmt.routing import Verdict, weakest
from latentmt.text.languages import is_known_language, same_language
from latentmt.text.passage import Markup, Part, Passage, Role

log = logging.getLogger(__name__)

T = TypeVar("T")
Translate = Callable[[list[Passage]], list[Restored]]
_Shape = tuple[str | Role, ...]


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
    is_draft: bool = False
    verdicts: list[Verdict] = field(default_factory=list)  # on the passages that `translate` was given
    tally: Tally = field(default_factory=Tally)

    def at(self, row: int) -> "RenderContext":
        return replace(self, row=row)

    def idle(self) -> "RenderContext":
        """A context that translates and reports nothing, for reading a text again."""
        return replace(self, look_up=lambda _, passage: passage, is_draft=True)

    def translate(self, passage: list[Part]) -> list[Part]:
        """The passage itself, if its translation is no different."""
        return self.look_up(self, passage)

    def entry(self, translate: Callable[[], T]) -> tuple[T, Verdict | None] | None:
        """A catalogue entry's translation and the verdict on it. None if it is too doubtful to be used."""
        self.verdicts.clear()
        translation = translate()
        verdict = weakest(self.verdicts) if self.verdicts else None
        if verdict and verdict[0] < self.least_confidence:
            self.tell("this entry stays empty, because its translation is under the least confidence.")
            return None
        return translation, verdict

    def is_new(self, position: int) -> bool:
        if self.new is None:
            return True
        after = bisect_right(self.new, position, key=lambda stretch: stretch.start)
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

    def warn(self, problem: str) -> None:
        if not self.is_draft:
            self.tally.untranslated += 1
        self.tell(problem)

    def tell(self, problem: str) -> None:
        """Warn of a passage that the tally has counted already."""
        if not self.is_draft:
            log.warning(f"{self.name}, {self.row_name} {self.row + 1}: {problem}")

    def report_kept(self, text: str, what: str) -> None:
        """Say where text stays as it is, if a reader would take it for prose."""
        if not self.is_draft and reads_as_prose(text):
            self.warn(f"the words in {what} are not translated.")


def note(verdict: Verdict) -> str:
    return f"{verdict[1]}, confidence {verdict[0]:.2f}"


def render_translated(
    render: Callable[[RenderContext], T], context: RenderContext, translate: Translate
) -> T:
    """Render twice: first to find faults and collect the passages, so that each is translated only once."""
    sources: dict[_Shape, Passage] = {}

    def collected(_: RenderContext, passage: list[Part]) -> list[Part]:
        sources.setdefault(_shape(passage), passage)
        return passage

    def translated(here: RenderContext, passage: list[Part]) -> list[Part]:
        shape = _shape(passage)
        source, (translation, is_foreign, confidence, origin, *_) = sources[shape], translations[shape]
        context.tally.add(translations[shape])
        if confidence is not None:
            context.verdicts.append((confidence, origin))
        is_same = joined(translation) == joined(source)
        if is_foreign:
            here.tell("a sentence is not translated, because it seems to be in another language.")
        elif is_same and origin != "memory" and reads_as_prose(_words(source)):
            here.tell("the words in this text are not translated.")
        if is_same:
            return passage
        own = dict(zip(_markup(source), _markup(passage), strict=True))
        return [part if isinstance(part, str) else own[part] for part in translation]

    render(replace(context, look_up=collected, is_draft=True))
    translations = dict(zip(sources, translate(list(sources.values())), strict=True))
    return render(replace(context, look_up=translated))


def joined(parts: Iterable[Part]) -> list[Part]:
    """The parts, with neighbouring strings as one."""
    result: list[Part] = []
    for is_text, group in groupby(filter(None, parts), lambda part: isinstance(part, str)):
        members = list(group)
        result += ["".join(map(str, members))] if is_text else members
    return result


def _shape(passage: Passage) -> _Shape:
    return tuple(part if isinstance(part, str) else part.role for part in joined(passage))


def _words(passage: Passage) -> str:
    return " ".join(part for part in joined(passage) if isinstance(part, str))


def _markup(passage: Passage) -> list[Markup]:
    return [part for part in passage if isinstance(part, Markup)]
