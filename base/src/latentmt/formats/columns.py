"""Reading a source and a target column from CSV or TSV, as people and spreadsheets save them.

A row that names both sides is the header, and picks the columns. Without one, there must be two columns,
source first. What could be read either way is refused, and the message asks for a header.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from latentmt.errors import LatentMTError
from latentmt.formats.headers import find_column, names_both_sides
from latentmt.text.languages import same_language

_HEAD_LINES = 100
_SEPARATORS = ",;\t|"

Row = tuple[int, list[str]]  # the line on which a row starts, and its cells


def read_columns(
    lines: Iterable[str], name: str, source_language: str, target_language: str, *, tab_separated: bool
) -> Iterator[tuple[int, str, str]]:
    """Yield the line number, source and target of each row. A cell that is blank comes as "".

    `lines` have no line endings, and `name` stands for the file in error messages.
    """
    rest, languages = iter(lines), (source_language, target_language)
    head = list(islice(rest, _HEAD_LINES)) or [""]
    if len(head) == 1:
        head = head[0].split("\r")  # Excel's "CSV (Macintosh)" ends its rows with CR alone.
    separators = "\t" if tab_separated and any("\t" in line for line in head) else _SEPARATORS
    if declared := re.fullmatch(r'(?i)"?sep=(.)"?[,;\t]*', head[0]):
        separators, head[0] = declared[1], ""
    quoted = not (tab_separated and separators == "\t") or _writer_quotes(head, *languages)
    samples = {separator: _sample(head, separator, quoted) for separator in separators}
    headers = [
        (one, row) for one in separators for row in samples[one] if names_both_sides(row[1], *languages)
    ]
    if headers:
        separator, header = min(headers, key=lambda found: found[1][0])
    else:
        separator, header = "\t" if tab_separated and not declared else _separator(samples, name), None
    first_line, source, target = _layout(samples[separator], header, name, *languages)
    width = len(header[1]) if header else (target or 0) + 1
    for number, row in _rows(chain(head, rest), name, separator, quoted):
        if number < first_line or (header and row == header[1]) or (row[0][:2] == "# " and not any(row[1:])):
            continue
        if len(row) <= max(source, target or 0) or any(row[width:]):
            remedy = "Put text that holds the separator in quotes" if quoted else "Use one tab between cells"
            raise LatentMTError(
                f"{name}, line {number}: expected {width} columns separated by {separator!r}, "
                f"but found {len(row)}. {remedy}, and give every row both languages."
            )
        yield number, row[source], "" if target is None else row[target]


def _writer_quotes(head: list[str], *languages: str) -> bool:
    """A quote in TSV is text, unless the header or every cell is quoted."""
    rows = [line.strip().split("\t") for line in head if "\t" in line]
    quoted = [[cell[1:-1] for cell in row] for row in rows if all(map(_is_quoted, filter(None, row)))]
    return len(quoted) == len(rows) > 1 or any(names_both_sides(row, *languages) for row in quoted)


def _is_quoted(cell: str) -> bool:
    return re.fullmatch(r'"(?:[^"]|"")*"', cell) is not None


def _rows(lines: Iterable[str], name: str, separator: str, quoted: bool) -> Iterator[Row]:
    ended = (line.replace("\r", " ").rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(
        ended, delimiter=separator, quotechar='"' if quoted else None, skipinitialspace=True, strict=True
    )
    number = 1
    try:
        for row in reader:
            if not quoted:  # though only a spreadsheet writes a cell wrapped in quotes and with them doubled
                row = [
                    cell[1:-1].replace('""', '"') if '""' in cell and _is_quoted(cell) else cell
                    for cell in row
                ]
            if any(cells := [cell.strip() for cell in row]):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise LatentMTError(
            f"{name}, line {number}: this row is not valid CSV ({error}). "
            'Close every quoted cell, and write a quote inside one as "".'
        ) from None


def _sample(head: list[str], separator: str, quoted: bool) -> list[Row]:
    """The rows up to the first that does not parse: the head may end inside a quoted cell."""
    rows: list[Row] = []
    with suppress(LatentMTError):
        rows.extend(_rows(head, "", separator, quoted))
    return rows


def _separator(samples: dict[str, list[Row]], name: str) -> str:
    """The one that parts the most rows in two, or else parts the most at all."""
    filled = {one: [sum(map(bool, cells)) for _, cells in rows] for one, rows in samples.items()}
    scores = {one: (counts.count(2), len(counts) - counts.count(1)) for one, counts in filled.items()}
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    if others and scores[best] == scores[others[0]] > (0, 0):
        raise LatentMTError(
            f"{name}: either {best!r} or {others[0]!r} could separate the columns. "
            "Add a header row that names their languages."
        )
    return best


def _layout(rows: list[Row], header: Row | None, name: str, *languages: str) -> tuple[int, int, int | None]:
    """The first line of text, the source column, and the target column if there is one."""
    remedy = "Begin the file with a header row that names the columns {} and {}.".format(*languages)
    if header:
        where = f"{name}, line {header[0]}"
        source, target = (
            find_column(header[1], languages[at], where, is_source=not at) or 0 for at in (0, 1)
        )
        for number, cells in rows[: rows.index(header)]:
            if all(cells[column : column + 1] not in ([], [""]) for column in (source, target)):
                raise LatentMTError(
                    f"{where} could be a header, but line {number} above it could be text. {remedy}"
                )
        return header[0] + 1, source, target
    for at, (number, cells) in enumerate(rows):
        filled = [column for column, cell in enumerate(cells) if cell]
        if len(filled) > 2 or (
            len(filled) == 2 and _names_one_language([cells[at] for at in filled], *languages)
        ):
            raise LatentMTError(f"{name}, line {number}: it is unclear which columns to read. {remedy}")
        if len(filled) == 2:  # what an empty row parts from the table is its title
            return number if at and rows[at - 1][0] < number - 1 else 1, filled[0], filled[1]
    for number, cells in rows[:3]:  # a list of sources, perhaps under a title
        if find_column(cells, languages[0], f"{name}, line {number}", is_source=True) == 0:
            return number + 1, 0, None
    return 1, 0, 1


def _names_one_language(cells: list[str], *languages: str) -> bool:
    """As "Begriff, English" does, which may be a header. "German, Deutsch" is a term and its translation."""
    return any(sum(same_language(cell, language) for cell in cells) == 1 for language in languages)
