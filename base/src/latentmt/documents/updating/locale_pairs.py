"""A memory from an application's own files: en.json=de.json, or two folders of such files."""

from collections.abc import Iterator
from pathlib import Path

from latentmt.documents.folders import files_within
from latentmt.documents.format_table import EXTENSIONS, Format, format_of
from latentmt.documents.render_context import RenderContext
from latentmt.documents.rendering import document_text
from latentmt.documents.updating.keyed import KeyedUpdate
from latentmt.documents.updating.lock import lock_path
from latentmt.documents.updating.stored import StoredOutput
from latentmt.documents.updating.update import output_text
from latentmt.errors import LatentMTError

_MONOLINGUAL = ("json", "yaml", "android", "properties", "strings")


def read_locale_pairs(
    source: Path, target: Path, source_language: str, target_language: str, encoding: str | None
) -> Iterator[tuple[str, str]]:
    if source.is_dir() != target.is_dir():
        raise LatentMTError(f"{source}={target} pairs a file with a folder. Give two of a kind.")
    pairs = [(source, target)]
    if source.is_dir():
        files = [
            file for file in files_within(source)[0] if _has_one_language(EXTENSIONS.get(file.suffix.lower()))
        ]
        pairs = [(file, other) for file in files if (other := target / file.relative_to(source)).is_file()]
    for one, other in pairs:
        if not _has_one_language(kind := format_of(one)):
            raise LatentMTError(
                f"{one} has no keys to pair by. A pair is of {', '.join(_MONOLINGUAL)} files."
            )
        stored, module = (
            StoredOutput(other, lock_path(other, kind, target_language), target_language),
            kind.module(),
        )
        stored.check_name(one, source_language)
        texts = (
            document_text(one.read_bytes(), str(one), module, encoding),
            output_text(stored.content, str(other), module)[0],
        )
        context = RenderContext(str(one), source_language, target_language)
        yield from KeyedUpdate(module, *texts, str(other), stored.lock, context).approved_pairs()


def _has_one_language(kind: Format | None) -> bool:
    return kind is not None and kind.name in _MONOLINGUAL
