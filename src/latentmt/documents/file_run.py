"""Where translations come from and go to: files, folders and streams."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from io import BufferedIOBase
from pathlib import Path
from typing import Any, BinaryIO

from latentmt.documents.content import ContentTranslator
from latentmt.documents.format_table import TEXT, Format, format_of
from latentmt.errors import LatentMTError
from latentmt.files import binary_output, check_not_inputs, resolved

Source = Path | BufferedIOBase
Target = Path | BinaryIO


@dataclass(frozen=True)
class FileRun:
    content_translator: ContentTranslator
    format: str | None
    update: bool
    other_inputs: Sequence[Path]

    def run(self, sources: Sequence[Source], target: Target) -> None:
        format_of(None, self.format)
        if self.update and not isinstance(target, Path):
            raise LatentMTError("--update adds to the output file. Name it with -o.")
        paths = [source for source in sources if isinstance(source, Path)]
        if len(sources) == 1 and not (paths and (paths[0].is_dir() or _is_folder(target))):
            self._check([target], sources)
            self._one(sources[0], target)
        elif isinstance(target, Path) and (target.is_dir() or not target.exists()):
            self._many(*self._targets(paths, target))
        else:
            raise LatentMTError("Several files need a folder to go to. Name one with -o.")
        if count := self.content_translator.foreign:
            lines = "1 line was" if count == 1 else f"{count:,} lines were"
            _report(f"{lines} in another language, and left untranslated.")
        if count := self.content_translator.doubtful:
            lines = "1 line is" if count == 1 else f"{count:,} lines are"
            _report(f"{lines} under the least confidence, and should be checked.")

    def _check(self, targets: Iterable[Target], sources: Iterable[Source]) -> None:
        check_not_inputs(targets, [*sources, *self.other_inputs])

    def _format_of(self, path: Path | None) -> Format:
        return format_of(path, self.format, self.content_translator.translator.source_language)

    def _one(self, source: Source, target: Target) -> None:
        path = source if isinstance(source, Path) else None
        kind = self._format_of(path)
        if self.update and not _has_keys(kind):
            raise LatentMTError(f"--update needs a format with keys, and {kind.name} has none. Leave it out.")
        earlier = None
        if self.update and isinstance(target, Path) and target.is_file():
            earlier = str(target), target.read_bytes()
        with (
            _opened(source) as stream,
            binary_output(target) if isinstance(target, Path) else nullcontext(target) as output,
        ):
            are_files = isinstance(source, Path) and isinstance(target, Path)
            self.content_translator.run(
                stream, output, kind, _name(source), earlier, path, keeps_line_ends=are_files
            )

    def _many(self, sources: dict[Path, Path], assets: set[Path]) -> None:
        from latentmt.documents.folders import copy_asset  # a single text should start quickly

        self._check(sources, sources.values())
        faults = []
        for target, source in _with_progress(sources.items()):
            try:
                is_asset = source in assets
                is_whole = self.update and not is_asset and not _has_keys(self._format_of(source))
                if is_whole and target.exists():
                    _report(f"{target} is kept as it is, since it has no keys to update.")
                    continue
                resolved(target.parent).mkdir(parents=True, exist_ok=True)
                if is_asset:
                    copy_asset(source, target, self.update)
                else:
                    replace(self, update=self.update and not is_whole)._one(source, target)
            except LatentMTError as error:
                faults.append(str(error))
            except OSError as error:
                faults.append(f"{error.filename or target}: {error.strerror}.")
        if faults:
            summary = f"{len(faults):,} of {len(sources):,} files could not be translated."
            raise LatentMTError("\n".join([summary, *faults]))

    def _targets(self, paths: list[Path], folder: Path) -> tuple[dict[Path, Path], set[Path]]:
        """The source of each file to write, and those of the sources that are only copied."""
        from latentmt.documents.folders import contents_of

        language = self.content_translator.translator.source_language
        sources: dict[Path, Path] = {}
        assets: set[Path] = set()
        for path in paths:
            found = {Path(path.name): path}
            if path.is_dir():
                contents = contents_of(path, folder, language, bool(self.format))
                assets.update(contents.assets)
                found = {file.relative_to(path): file for file in contents.documents + contents.assets}
            for name, source in found.items():
                if (other := sources.setdefault(folder / name, source)) != source:
                    raise LatentMTError(
                        f"{other} and {source} would both become {folder / name}. Translate them apart."
                    )
        return sources, assets


def _name(source: Source) -> str:
    name = str(source if isinstance(source, Path) else getattr(source, "name", "The input"))
    return "Standard input" if name == "<stdin>" else name


def _is_folder(target: Target) -> bool:
    return isinstance(target, Path) and target.is_dir()


def _has_keys(kind: Format) -> bool:
    return kind is not TEXT and hasattr(kind.module(), "outline")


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
