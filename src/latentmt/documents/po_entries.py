"""The entries of a PO file and the rows that they stand on.

polib tells no rows, accepts unterminated strings and corrupts octal escapes, so it only escapes here.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import polib

from latentmt.documents.rendering import MalformedError

_KEYWORD = re.compile(r"msgctxt|msgid_plural|msgid|msgstr(?:\[\d+\])?")
_STRING = r"""\s*"((?:[^"\\]|\\(?:[abfnrtv"\\0-3]|[4-7](?![0-7]{2})|x[0-9A-Fa-f]{2}))*+)\""""
_STRINGS = re.compile(f"(?:{_STRING})*")
_FIRST_KEYWORDS = ("msgctxt", "msgid")
_FOLLOWERS = {
    "msgctxt": ("msgid",),
    "msgid": ("msgstr", "msgid_plural"),
    "msgid_plural": ("msgstr[0]",),
    "msgstr": _FIRST_KEYWORDS,
}


@dataclass
class Entry:
    rows: dict[str, range]
    strings: dict[str, str]
    first_row: int  # Where a line of flags belongs: after the comments, before the previous source.
    flags_row: int | None = None
    flags: list[str] = field(default_factory=list)

    @property
    def translation_keywords(self) -> list[str]:
        return [keyword for keyword in self.rows if keyword.startswith("msgstr")]

    @property
    def translation_rows(self) -> range:
        keywords = self.translation_keywords
        return range(self.rows[keywords[0]].start, self.rows[keywords[-1]].stop)

    @property
    def is_empty(self) -> bool:
        return not any(self.strings[keyword] for keyword in self.translation_keywords)

    @property
    def is_header(self) -> bool:
        return not self.strings["msgid"] and "msgctxt" not in self.strings


def read_entries(lines: list[str]) -> list[Entry]:
    groups: list[dict[str, range]] = []
    previous = "msgstr"
    for keyword, rows in _fields(lines):
        if keyword not in _may_follow(previous):
            raise _expected(previous, rows.start)
        if keyword in _FIRST_KEYWORDS and previous != "msgctxt":
            groups.append({})
        groups[-1][keyword] = rows
        previous = keyword
    if not previous.startswith("msgstr"):
        raise _expected(previous, groups[-1][previous].start)
    entries: dict[tuple[str | None, str], Entry] = {}
    for group in groups:
        entry = _entry(lines, group)
        if entries.setdefault((entry.strings.get("msgctxt"), entry.strings["msgid"]), entry) is not entry:
            raise MalformedError(group["msgid"].start, "this msgid is repeated. Merge them with msguniq.")
    return list(entries.values())


def written(keyword: str, string: str) -> str:
    """Lay a field out as gettext does, with a row for each line of the string."""
    rows = [f'"{polib.escape(line)}"' for line in re.findall(r".*\n|.+", string)] or ['""']
    return f"{keyword} " + "\n".join(rows if len(rows) == 1 else ['""', *rows])


def _fields(lines: list[str]) -> Iterator[tuple[str, range]]:
    row = 0
    while row < len(lines):
        start, line = row, lines[row].strip()
        row += 1
        if keyword := _KEYWORD.match(line):
            stop = row
            while row < len(lines) and lines[row].lstrip()[:1] in ('"', ""):
                row += 1
                stop = row if lines[row - 1].strip() else stop
            yield keyword[0], range(start, stop)
        elif line and not line.startswith("#"):
            raise MalformedError(start, "expected msgid, msgstr or a # comment. Correct the line.")


def _may_follow(keyword: str) -> tuple[str, ...]:
    if keyword.startswith("msgstr["):
        return (*_FIRST_KEYWORDS, f"msgstr[{int(keyword[7:-1]) + 1}]")
    return _FOLLOWERS[keyword]


def _expected(previous: str, row: int) -> MalformedError:
    return MalformedError(
        row, f"{previous} must be followed by {' or '.join(_may_follow(previous))}. Add it."
    )


def _entry(lines: list[str], fields: dict[str, range]) -> Entry:
    start = min(rows.start for rows in fields.values())
    entry = Entry(fields, {keyword: _string(lines, keyword, rows) for keyword, rows in fields.items()}, start)
    for row in reversed(range(start)):
        line = lines[row].strip()
        # Comments above an obsolete entry are that entry's.
        if line.startswith("#~") or line[:1] not in ("#", ""):
            break
        if line.startswith("#|"):
            entry.first_row = row
        elif line.startswith("#,"):
            entry.flags += line[2:].replace(",", " ").split()
            entry.flags_row = entry.flags_row or row
    return entry


def _string(lines: list[str], keyword: str, rows: range) -> str:
    parts = []
    for row in rows:
        line = lines[row].strip().removeprefix(keyword)
        if not _STRINGS.fullmatch(line):
            raise MalformedError(row, 'a string has a missing or stray " or a bad \\ escape. Correct it.')
        parts += re.findall(_STRING, line)
    if not parts:
        raise MalformedError(rows.start, f'{keyword} has no string. Add "".')
    try:
        # Octal and hexadecimal escapes stand for bytes, not characters.
        return b"".join(part.encode().decode("unicode_escape").encode("latin-1") for part in parts).decode()
    except UnicodeError:
        raise MalformedError(
            rows.start, "the escaped bytes are not UTF-8. Convert the file with msgconv --to-code=UTF-8."
        ) from None
