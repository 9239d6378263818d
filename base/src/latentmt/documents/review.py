"""The list of what a run wrote or left untranslated, for a person to go through."""

import csv
import json
from pathlib import Path
from typing import NamedTuple

from latentmt.errors import LatentMTError
from latentmt.files import check_writable, text_output

UNTRANSLATED = "untranslated"
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


class ReviewRow(NamedTuple):
    file: str
    key: str
    line: int | None  # in the source, where there is no key
    source: str
    translation: str
    confidence: float
    origin: str


def check_review_path(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".json"):
        raise LatentMTError(f"A review is CSV or JSON, and {path} is neither. End its name in .csv or .json.")
    check_writable(path)


def write_review(path: Path, rows: list[ReviewRow]) -> None:
    rows = sorted(rows, key=lambda row: row.confidence)
    with text_output(path) as stream:
        stream.reconfigure(errors="backslashreplace")  # type: ignore[attr-defined]
        if path.suffix.lower() == ".json":
            stream.write(json.dumps([row._asdict() for row in rows], indent=2, ensure_ascii=False) + "\n")
        else:
            stream.write("\ufeff")  # or Excel misreads UTF-8
            csv.writer(stream).writerows([ReviewRow._fields, *(map(_as_text, row) for row in rows)])


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = isinstance(cell, str) and (
        cell.lstrip().startswith(_FORMULA_STARTS) or cell[:1] in ("\t", "\r")
    )
    return f"'{cell}" if is_formula else cell
