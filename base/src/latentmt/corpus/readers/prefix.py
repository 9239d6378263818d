"""Two files aligned by line: `data/train` means `data/train.en` and `data/train.de`."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from latentmt.errors import LatentMTError
from latentmt.formats.reading import Pair, Request, file_lines
from latentmt.text.languages import closest_labels


def find_side(prefix: str, language: str) -> Path | None:
    stem = Path(f"{prefix}.{language}")
    folder, start = stem.parent, stem.name.removesuffix(language)
    # In reverse order, a plain file replaces its gzipped twin.
    files = {
        path.name.removeprefix(start).removesuffix(".gz"): path
        for path in (sorted(folder.iterdir(), reverse=True) if folder.is_dir() else [])
        if path.name.startswith(start)
    }
    labels = closest_labels(files, language)
    if len(labels) > 1:
        raise LatentMTError(
            f"{' and '.join(str(files[label]) for label in labels)} could each hold the {language} text. "
            f"Give the language exactly, as in {labels[0]}."
        )
    return files[labels[0]] if labels else None


def require_side(prefix: str, language: str) -> Path:
    path = find_side(prefix, language)
    if path is None:
        raise LatentMTError(
            f"There is no file {prefix} or {prefix}.{language}. Give one file that holds both languages, "
            "or the name of two aligned files without their language endings."
        )
    return path


def read_prefix(prefix: str, request: Request) -> Iterator[Pair]:
    source_path = require_side(prefix, request.source_language)
    target_path = require_side(prefix, request.target_language)
    if source_path == target_path:
        raise LatentMTError(f"{source_path} would be both the source and the target. Check the languages.")
    source_count = target_count = 0
    unmatched_text = False
    for source, target in zip_longest(
        file_lines(source_path, request.encoding), file_lines(target_path, request.encoding)
    ):
        source_count += source is not None
        target_count += target is not None
        if source is not None and target is not None:
            yield source, target
        elif (source or target or "").strip():
            # Blank lines that an editor left at the end of one file shift nothing.
            unmatched_text = True
    if unmatched_text:
        raise LatentMTError(
            f"{source_path} has {source_count:,} lines, but {target_path} has {target_count:,}. "
            "Align them, so that each line translates the same line of the other."
        )
