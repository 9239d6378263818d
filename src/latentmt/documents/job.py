"""What a format renders a document with, and how its passages come to be translated together."""

import logging
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TypeVar

from latentmt.files import MalformedError
from latentmt.results import Restored, Tally
from latentmt.routing import Verdict, weakest
from latentmt.text.languages import same_language
from latentmt.text.passage import Markup, Part, Passage, Role

log = logging.getLogger(__name__)

T = TypeVar("T")
Translate = Callable[[list[Passage]], list[Restored]]
_Shape = tuple[str | Role, ...]


@dataclass(frozen=True)
class Job:
    name: str
    source_language: str
    target_language: str
    least_confidence: float = 0.0
    translate: Callable[[list[Part]], list[Part]] = lambda passage: passage
    new: list[range] | None = None  # in an update, the stretches of the text that are not yet translated
    is_draft: bool = False
    verdicts: list[Verdict] = field(default_factory=list)  # on the passages that `translate` was given
    tally: Tally = field(default_factory=Tally)

    def entry(self, translate: Callable[[], T]) -> tuple[T, Verdict | None] | None:
        """A catalogue entry's translation and the verdict on it. None if it is too doubtful to be used."""
        self.verdicts.clear()
        translation = translate()
        verdict = weakest(self.verdicts) if self.verdicts else None
        return None if verdict and verdict[0] < self.least_confidence else (translation, verdict)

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

    def warn(self, row: int, problem: str) -> None:
        if not self.is_draft:
            self.tally.untranslated += 1
            log.warning(f"{self.name}, line {row + 1}: {problem}")


def note(verdict: Verdict) -> str:
    return f"{verdict[1]}, confidence {verdict[0]:.2f}"


def render_translated(render: Callable[[Job], T], job: Job, translate: Translate) -> T:
    """Render twice: first to find faults and collect the passages, so that each is translated only once."""
    sources: dict[_Shape, Passage] = {}

    def collected(passage: list[Part]) -> list[Part]:
        sources.setdefault(_shape(passage), passage)
        return passage

    def translated(passage: list[Part]) -> list[Part]:
        shape = _shape(passage)
        source, (translation, _, confidence, origin, *_) = sources[shape], translations[shape]
        job.tally.add(translations[shape])
        if confidence is not None:
            job.verdicts.append((confidence, origin))
        if joined(translation) == joined(source):
            return passage
        own = dict(zip(_markup(source), _markup(passage), strict=True))
        return [part if isinstance(part, str) else own[part] for part in translation]

    render(replace(job, translate=collected, is_draft=True))
    translations = dict(zip(sources, translate(list(sources.values())), strict=True))
    return render(replace(job, translate=translated))


def joined(parts: Iterable[Part]) -> list[Part]:
    """The parts, with neighbouring strings as one."""
    result: list[Part] = []
    for is_text, group in groupby(filter(None, parts), lambda part: isinstance(part, str)):
        members = list(group)
        result += ["".join(map(str, members))] if is_text else members
    return result


def _shape(passage: Passage) -> _Shape:
    return tuple(part if isinstance(part, str) else part.role for part in joined(passage))


def _markup(passage: Passage) -> list[Markup]:
    return [part for part in passage if isinstance(part, Markup)]
