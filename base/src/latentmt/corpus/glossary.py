"""A glossary, from a dictionary or a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self

from latentmt.errors import LatentMTError
from latentmt.files import read_lines
from latentmt.text.protect.terms import Terms

_ENTRY_FORMATS = (".tbx", ".po")


class Glossary(Terms):
    """Source terms and their translations. Terms match as whole words, letter case aside."""

    @classmethod
    def read(cls, path: Path, source_language: str, target_language: str, encoding: str = "utf-8") -> Self:
        """Read TBX, PO, or a CSV or TSV file with the terms in one column and the translations in another."""
        glossary = cls({})
        rows = _entries if path.suffix.lower() in _ENTRY_FORMATS else _rows
        for where, source, target in rows(path, source_language, target_language, encoding):
            glossary._add(source, target, where)
        if not glossary._root.children:
            raise LatentMTError(f"{path} holds no terms. Give each row a term and its translation.")
        return glossary


def _entries(path: Path, *languages_and_encoding: str) -> Iterator[tuple[str, str, str]]:
    """An entry that nobody has translated yet is no mistake."""
    from latentmt.corpus.readers import read_pairs

    path.stat()  # a missing file is not a prefix of two others
    return ((str(path), *pair) for pair in read_pairs(str(path), *languages_and_encoding) if all(pair))


def _rows(
    path: Path, source_language: str, target_language: str, encoding: str
) -> Iterator[tuple[str, str, str]]:
    from latentmt.formats.columns import read_columns

    with path.open("rb") as stream:
        lines, has_tabs = read_lines(stream, str(path), encoding), path.suffix.lower() in (".tsv", ".tab")
        for number, *pair in read_columns(
            lines, str(path), source_language, target_language, tab_separated=has_tabs
        ):
            if any(pair):
                yield f"{path}, line {number}", pair[0], pair[1]
