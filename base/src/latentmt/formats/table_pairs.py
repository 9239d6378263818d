"""CSV and TSV files."""

from collections.abc import Iterator
from pathlib import Path

from latentmt.formats.columns import read_columns
from latentmt.formats.reading import Pair, Request, file_lines, format_suffix


def read_table(path: Path, request: Request) -> Iterator[Pair]:
    for _, source, target in read_columns(
        file_lines(path, request.encoding),
        str(path),
        request.source_language,
        request.target_language,
        tab_separated=format_suffix(path) != ".csv",
    ):
        yield source, target
