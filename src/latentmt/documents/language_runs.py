"""One command's run for each of its target languages, and the review that they share."""

from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from latentmt.documents.content import ContentTranslator
from latentmt.documents.file_run import FileRun, Source, Target
from latentmt.documents.review import ReviewRow, check_review_path, write_review
from latentmt.errors import LatentMTError

_LANGUAGE = "{lang}"


def for_language(value: Any, language: str) -> Any:
    """A path, or each in a list, with the language in the place of {lang}. Anything else stays."""
    if isinstance(value, list | tuple):
        return [for_language(one, language) for one in value]
    if isinstance(value, str | PurePath) and _LANGUAGE in str(value):
        return type(value)(str(value).replace(_LANGUAGE, language))
    return value


@dataclass
class LanguageRuns:
    sources: list[Source]
    target: Target
    review: Path | None
    update: bool
    check: bool
    _runs: list[tuple[FileRun, Target]] = field(default_factory=list)
    _reviews: dict[Path, list[ReviewRow]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.check and not self.update:
            raise LatentMTError("--check tells what an update would change. Add --update.")
        if self.check and self.review:
            raise LatentMTError("--check writes nothing, so there is nothing to review. Leave out --review.")

    def add(self, content: ContentTranslator, format: str | None, other_inputs: list[Path]) -> None:
        language = content.translator.target_language
        target, review = for_language(self.target, language), for_language(self.review, language)
        if any(target == other for _, other in self._runs):
            raise LatentMTError(
                f"Each language needs its own output. Put {_LANGUAGE} in it: -o locales/{_LANGUAGE}."
            )
        if self._runs and not all(isinstance(source, Path) for source in self.sources):
            raise LatentMTError("A stream can be read for one language only. Name a file with -i.")
        if review:
            check_review_path(review)
            content.review = self._reviews.setdefault(review, [])
        self._runs.append((FileRun(content, format, self.update, self.check, other_inputs, review), target))

    def run(self) -> list[str]:
        """What a check has found. A fault in one language does not stop the others."""
        faults = []
        for run, target in self._runs:
            try:
                if isinstance(target, Path) and target != self.target and not self.check:
                    target.parent.mkdir(parents=True, exist_ok=True)
                run.run(self.sources, target)
            except LatentMTError as error:
                faults.append(error)
            finally:
                run.content.spread.close()
        for path, rows in self._reviews.items():
            if rows or not faults:
                write_review(path, rows)
        if faults:
            raise faults[0] if len(faults) == 1 else LatentMTError("\n".join(map(str, faults)))
        return [problem for run, _ in self._runs for problem in run.problems]
