"""Reading a source and a target column from CSV or TSV, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from latentmt.errors import LatentMTError
from latentmt.text.headers import find_column, is_side_name, named_language, names_both_sides
from latentmt.text.languages import same_language

_HEAD_LINES = 100
_TITLE_ROWS = 2  # above a single column; further down, a language's name is a row of text
_CSV_DELIMITERS = ",;\t|"
_DELIMITER_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')

Row = tuple[int, list[str]]  # the line on which a row starts, and its cells


@dataclass(frozen=True)
class _Layout:
    source: int
    target: int | None  # None in a table of sources alone
    width: int
    first_line: int
    header: list[str] | None = None


def read_columns(
    lines: Iterable[str], name: str, source_language: str, target_language: str, *, tab_separated: bool
) -> Iterator[tuple[int, str, str]]:
    """Yield the line number, source and target of each row. A cell that is blank comes as "".

    `lines` have no line endings, and `name` stands for the file in error messages.
    """
    rest = iter(lines)
    head = list(islice(rest, _HEAD_LINES))
    if not head:
        return
    if len(head) == 1:
        head = head[0].split("\r")  # Excel's "CSV (Macintosh)" ends its rows with CR alone.
    head[0] = head[0].removeprefix("\ufeff")
    if declared := _DELIMITER_LINE.fullmatch(head[0]):
        delimiter, head[0] = declared[1], ""
    elif tab_separated and any("\t" in line for line in head):
        delimiter = "\t"
    else:
        revealed = _delimiter_of_header(head, source_language, target_language)
        delimiter = revealed or ("\t" if tab_separated else _likeliest_delimiter(head, name))
    quoting = not (tab_separated and delimiter == "\t") or _quotes_every_cell(
        head, source_language, target_language
    )
    if quoting:
        first_rows, rows = _sample(head, delimiter), _quoted_rows(chain(head, rest), name, delimiter)
    else:
        first_rows, rows = list(_plain_rows(head, delimiter)), _plain_rows(chain(head, rest), delimiter)
    layout = _find_layout(first_rows, name, source_language, target_language)
    for number, cells in rows:
        if number < layout.first_line or cells == layout.header:
            continue
        if len(cells) <= max(layout.source, layout.target or 0) or any(cells[layout.width :]):
            if cells[0].startswith("#"):
                continue
            remedy = "Put text that holds the separator in quotes" if quoting else "Use one tab between cells"
            raise LatentMTError(
                f"{name}, line {number}: expected {layout.width} columns separated by {delimiter!r}, "
                f"but found {len(cells)}. {remedy}, and give every row both languages."
            )
        yield number, cells[layout.source], "" if layout.target is None else cells[layout.target]


def _quoted_rows(lines: Iterable[str], name: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(
        (line.rstrip(" ") + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise LatentMTError(
            f"{name}, line {number}: this row is not valid CSV ({error}). "
            'Close every quoted cell, and write a quote inside one as "".'
        ) from None


def _plain_rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if any(cells := [_plain_cell(cell.strip()) for cell in line.split(delimiter)]):
            yield number, cells


def _plain_cell(cell: str) -> str:
    """Quotes are text, except in the form that only a spreadsheet writes: wrapped and doubled."""
    if '""' in cell and (quoted := _QUOTED.fullmatch(cell)):
        return quoted[1].replace('""', '"')
    return cell


def _sample(head: list[str], delimiter: str) -> list[Row]:
    """The rows up to the first that does not parse: the head may end inside a quoted cell."""
    rows = []
    with suppress(LatentMTError):
        for row in _quoted_rows(head, "", delimiter):
            rows.append(row)
    return rows


def _quotes_every_cell(head: list[str], source_language: str, target_language: str) -> bool:
    """Whether a TSV file's writer added the quotes, as a quoted header or a wholly quoted table shows."""
    cells = [cell for line in head if "\t" in line for cell in line.strip().split("\t") if cell]
    return (len(cells) > 2 and all(map(_QUOTED.fullmatch, cells))) or any(
        head[number - 1].lstrip().startswith('"') and names_both_sides(row, source_language, target_language)
        for number, row in _sample(head, "\t")
    )


def _delimiter_of_header(head: list[str], source_language: str, target_language: str) -> str | None:
    for delimiter in _CSV_DELIMITERS:
        if any(
            names_both_sides(row, source_language, target_language) for _, row in _sample(head, delimiter)
        ):
            return delimiter
    return None


def _likeliest_delimiter(head: list[str], name: str) -> str:
    """The one that splits the most rows alike."""
    alike = {}
    for delimiter in _CSV_DELIMITERS:
        widths = [len(cells) for _, cells in _sample(head, delimiter) if len(cells) > 1]
        alike[delimiter] = (max(map(widths.count, widths), default=0), widths.count(2))
    best, second = sorted(alike, key=alike.__getitem__, reverse=True)[:2]
    if alike[best] == alike[second] > (0, 0):
        raise LatentMTError(
            f"{name}: either {best!r} or {second!r} could separate the columns. "
            "Add a header row that names their languages."
        )
    return best


def _find_layout(rows: list[Row], name: str, source_language: str, target_language: str) -> _Layout:
    for number, cells in rows:
        if names_both_sides(cells, source_language, target_language):
            where = f"{name}, line {number}"
            source = find_column(cells, source_language, where, is_source=True)
            target = find_column(cells, target_language, where, is_source=False)
            if source is not None and target is not None and source != target:
                return _Layout(source, target, len(cells), number + 1, cells)
    for number, cells in rows:
        # Rows of one cell above the table are its title.
        if sum(map(bool, cells)) > 1 and not cells[0].startswith("# "):
            return _two_column_layout((number, cells), name, source_language, target_language)
    for number, cells in rows[: _TITLE_ROWS + 1]:
        if find_column(cells, source_language, f"{name}, line {number}", is_source=True) == 0:
            return _Layout(0, None, 1, number + 1, cells)
    return _Layout(0, 1, 2, 1)


def _two_column_layout(first_row: Row, name: str, source_language: str, target_language: str) -> _Layout:
    """The layout of a table whose first row is data, or a header that names one language at most."""
    number, cells = first_row
    filled = [index for index, cell in enumerate(cells) if cell]
    remedy = f"Give it a header row that names two columns {source_language} and {target_language}."
    if len(filled) > 2:
        raise LatentMTError(
            f"{name}, line {number}: it is unclear which of the {len(filled)} columns to read. {remedy}"
        )
    left, right = filled
    left_language, right_language = named_language(cells[left]), named_language(cells[right])
    if left_language and right_language and same_language(left_language, right_language):
        return _Layout(left, right, right + 1, number)  # a pair such as "German, Deutsch"
    is_header = all(named_language(cells[index]) or is_side_name(cells[index]) for index in filled)
    if is_header and (left_language or right_language):
        raise LatentMTError(
            f"{name}, line {number}: the header names {cells[left]!r} and {cells[right]!r}. {remedy}"
        )
    # A header such as "Begriff, English" names one column, which leaves the other.
    if same_language(left_language, source_language) or same_language(right_language, target_language):
        return _Layout(left, right, right + 1, number + 1, cells)
    if same_language(left_language, target_language) or same_language(right_language, source_language):
        return _Layout(right, left, right + 1, number + 1, cells)
    return _Layout(left, right, right + 1, number)
