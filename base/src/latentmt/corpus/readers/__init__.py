"""Streams of raw sentence pairs from the formats that corpora come in."""

from collections.abc import Callable, Iterator
from pathlib import Path

from latentmt.corpus.readers.data_sets import (
    HUB_PREFIX,
    read_hub_data_set,
    read_json,
    read_json_lines,
    read_parquet,
)
from latentmt.corpus.readers.prefix import find_side, read_prefix, require_side
from latentmt.errors import LatentMTError
from latentmt.formats.po_pairs import read_po
from latentmt.formats.reading import Pair, Request, file_lines, format_suffix
from latentmt.formats.table_pairs import read_table
from latentmt.formats.tmx import read_tbx, read_tmx
from latentmt.formats.xliff_pairs import read_xliff

__all__ = ["has_targets", "read_pairs", "read_sources"]

_READERS: dict[str, Callable[[Path, Request], Iterator[Pair]]] = {
    ".csv": read_table,
    ".tsv": read_table,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".json": read_json,
    ".parquet": read_parquet,
    ".tmx": read_tmx,
    ".tbx": read_tbx,
    ".xlf": read_xliff,
    ".xliff": read_xliff,
    ".sdlxliff": read_xliff,
    ".mqxliff": read_xliff,
    ".po": read_po,
    ".pot": read_po,
}


def read_pairs(
    data: str, source_language: str, target_language: str, encoding: str = "utf-8"
) -> Iterator[Pair]:
    """Stream a prefix, one file that holds both languages, or `hf:NAME[:CONFIG][:SPLIT]`.

    The text is raw and may hold line breaks. A side that is blank or not yet translated is "".
    """
    return _read(data, Request(source_language, target_language, encoding))


def _read(data: str, request: Request) -> Iterator[Pair]:
    path = Path(data)
    if data.startswith(HUB_PREFIX):
        return read_hub_data_set(data, request)
    if not path.is_file():
        return read_prefix(data, request)
    if format_suffix(path) not in _READERS:
        raise LatentMTError(
            f"{data} is not in a format that holds two languages ({', '.join(_READERS)}).\n"
            "For two aligned files, give their name without the language ending."
        )
    return _READERS[format_suffix(path)](path, request)


def read_sources(
    data: str, source_language: str, target_language: str, encoding: str = "utf-8"
) -> Iterator[str]:
    """Stream the source side alone. Also takes a prefix with no target file, or a plain text file."""
    if _holds_both_sides(data):
        request = Request(source_language, target_language, encoding, needs_targets=False)
        return (source for source, _ in _read(data, request))
    return file_lines(Path(data) if Path(data).is_file() else require_side(data, source_language), encoding)


def has_targets(data: str, source_language: str, target_language: str, encoding: str = "utf-8") -> bool:
    """Whether there is anything on the target side. A template such as a POT file has nothing."""
    if _holds_both_sides(data):
        request = Request(source_language, target_language, encoding, needs_targets=False)
        return any(target for _, target in _read(data, request))
    if Path(data).is_file():
        return False
    require_side(data, source_language)
    return find_side(data, target_language) is not None


def _holds_both_sides(data: str) -> bool:
    return data.startswith(HUB_PREFIX) or (Path(data).is_file() and format_suffix(Path(data)) in _READERS)
