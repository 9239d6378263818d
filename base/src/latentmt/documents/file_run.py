"""Where translations come from and go to: files, folders and streams."""

import sys
from collections.abc import Container, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from io import BufferedIOBase
from pathlib import Path
from typing import Any, BinaryIO

from latentmt.documents.content import ContentTranslator, read_whole
from latentmt.documents.format_table import Format, format_of
from latentmt.errors import LatentMTError
from latentmt.files import binary_output, check_not_inputs, resolved

Source = Path | BufferedIOBase
Target = Path | BinaryIO


@dataclass(frozen=True)
class FileRun:
    content: ContentTranslator
    format: str | None
    update: bool
    check: bool
    other_inputs: Sequence[Path]
    review_path: Path | None = None
    problems: list[str] = field(default_factory=list)  # that a check finds

    def run(self, sources: Sequence[Source], target: Target) -> None:
        format_of(None, self.format)
        if self.update and not isinstance(target, Path):
            raise LatentMTError("--update keeps an output file up to date. Name it with -o.")
        paths = [source for source in sources if isinstance(source, Path)]
        if len(sources) == 1 and not (paths and (paths[0].is_dir() or _is_folder(target))):
            self._check_places([target], sources)
            self._one(sources[0], target)
        elif len(paths) < len(sources):
            raise LatentMTError("A stream has no name to be given in a folder. Translate it on its own.")
        elif isinstance(target, Path) and (target.is_dir() or not target.exists()):
            self._many(paths, target)
        else:
            raise LatentMTError("Several files need a folder to go to. Name one with -o.")
        self._report_counts()

    def _report_counts(self) -> None:
        if foreign := self.content.foreign:
            lines = "1 line was" if foreign == 1 else f"{foreign:,} lines were"
            _report(f"{lines} in another language, and left untranslated.")
        # The tally includes the sentences of those lines.
        if (count := self.content.tally.untranslated) > foreign:
            sentences = "1 sentence was" if count == 1 else f"{count:,} sentences were"
            _report(
                f"{'In all, ' * bool(foreign)}{sentences} left untranslated. --review FILE lists each place."
            )
        if count := self.content.doubtful:
            lines = "1 line is" if count == 1 else f"{count:,} lines are"
            _report(f"{lines} under the least confidence, and should be checked.")

    def _check_places(self, targets: Iterable[Target], sources: Iterable[Source]) -> None:
        review = [self.review_path] if self.review_path else []
        check_not_inputs([*targets, *review], [*sources, *self.other_inputs])
        if review and resolved(review[0]) in (resolved(one) for one in targets if isinstance(one, Path)):
            raise LatentMTError(f"{review[0]} is both an output and the review. Name another file to write.")

    def _one(self, source: Source, target: Target) -> None:
        path, name = source if isinstance(source, Path) else None, _name(source)
        kind = format_of(path, self.format, self.content.translator.source_language)
        review = [] if self.content.review is None else self.content.review
        first, rows = len(review), []
        try:
            with _opened(source) as stream:
                if isinstance(target, Path) and (self.update or self._is_locked(target, kind)):
                    self._update(read_whole(stream, kind, name), name, path, kind, target)
                else:
                    with binary_output(target) if isinstance(target, Path) else nullcontext(target) as output:
                        are_files = isinstance(source, Path) and isinstance(target, Path)
                        self.content.run(stream, output, kind, name, path, keeps_line_ends=are_files)
            rows = [
                row._replace(file=str(target) if isinstance(target, Path) else name) for row in review[first:]
            ]
        finally:
            review[first:] = rows

    def _is_locked(self, target: Path, kind: Format) -> bool:
        from latentmt.documents.updating.lock import lock_path

        return (
            bool(target.name) and lock_path(target, kind, self.content.translator.target_language).is_file()
        )

    def _update(self, source: bytes, name: str, path: Path | None, kind: Format, target: Path) -> None:
        from latentmt.documents.updating.file_update import FileUpdate, collector_paused

        with collector_paused():
            update = FileUpdate(self.content, source, name, path, kind, target)
            if self.check:
                self.problems.extend(update.problems())
            elif self.update:
                update.update()
            else:
                update.overwrite()
            del update  # before the collector sees it

    def _many(self, paths: list[Path], folder: Path) -> None:
        from latentmt.documents.folders import copy_asset  # a single text should start quickly

        sources, assets, faults = self._targets(paths, folder)
        count = len(sources) + len(faults)
        self._check_places(sources, sources.values())
        for target, source in _with_progress(sources.items()):
            try:
                if not self.check:
                    resolved(target.parent).mkdir(parents=True, exist_ok=True)
                if source not in assets:
                    self._one(source, target)
                elif not self.check:
                    copy_asset(source, target, self.update)
                elif not target.exists():
                    self.problems.append(f"{target}: missing")
            except LatentMTError as error:
                faults.append(str(error))
            except OSError as error:
                faults.append(f"{error.filename or target}: {error.strerror}.")
        if self.update and not faults and all(path.is_dir() for path in paths):
            _report_orphans(folder, sources)
        if faults:
            summary = f"{len(faults):,} of {count:,} files could not be translated."
            raise LatentMTError("\n".join([summary, *faults, *self.problems]))

    def _targets(self, paths: list[Path], folder: Path) -> tuple[dict[Path, Path], set[Path], list[str]]:
        """The source of each file to write, the sources that are only copied, and what cannot be read."""
        from latentmt.documents.folders import contents_of

        language = self.content.translator.source_language
        sources: dict[Path, Path] = {}
        assets: set[Path] = set()
        faults = []
        for path in paths:
            found = {Path(path.name): path}
            if path.is_dir():
                contents = contents_of(path, folder, language, bool(self.format))
                assets.update(contents.assets)
                faults += contents.faults
                found = {file.relative_to(path): file for file in contents.documents + contents.assets}
            for name, source in found.items():
                if (other := sources.setdefault(folder / name, source)) != source:
                    raise LatentMTError(
                        f"{other} and {source} would both become {folder / name}. Translate them apart."
                    )
        return sources, assets, faults


def _report_orphans(folder: Path, targets: Container[Path]) -> None:
    for lock in sorted(folder.rglob(".*.lock")):
        if (output := lock.with_name(lock.stem[1:])) not in targets and output.is_file():
            _report(
                f"{output} has no source in this run, and is kept. Delete it and {lock.name} if it has gone."
            )


def _name(source: Source) -> str:
    name = str(source if isinstance(source, Path) else getattr(source, "name", "The input"))
    return "Standard input" if name == "<stdin>" else name


def _is_folder(target: Target) -> bool:
    return isinstance(target, Path) and target.is_dir()


def _opened(source: Source) -> AbstractContextManager[Any]:
    if not isinstance(source, Path):
        return nullcontext(source)
    try:
        return source.open("rb")
    except OSError as error:
        raise LatentMTError(f"Cannot read {source}: {error.strerror}. Check the path.") from None


def _with_progress(pairs: Iterable[tuple[Path, Path]]) -> Iterable[tuple[Path, Path]]:
    if not (sys.stderr and sys.stderr.isatty()):
        return pairs
    from rich.console import Console
    from rich.progress import track

    return track(pairs, "Translating", console=Console(stderr=True))


def _report(message: str) -> None:
    import logging

    logging.getLogger(__name__).warning(message)
