"""The entries of a PO file and the rows that they stand on.

polib cannot stream, tells no rows, accepts unterminated strings and corrupts octal escapes.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from latentmt.cancellation import checkpoint
from latentmt.files import Charset, MalformedError

CHARSET = Charset(r'(?im)^(?:msgstr )?"[^"]*?Content-Type:[^"]*?charset=(?!CHARSET)([\w.:-]+)')

_KEYWORD = re.compile(r"msgctxt|msgid_plural|msgid|msgstr(?:\[\d{1,3}\])?")
_STRING = re.compile(r"""\s*"((?>[^"\\]++|\\(?:[abfnrtv"\\0-3]|[4-7](?![0-7]{2})|x[0-9A-Fa-f]{2}))*+)\"""")
_STRINGS = re.compile(f"(?:{_STRING.pattern})*")
_PLAIN_STRING = re.compile(r' ?"([^"\\]*)"')  # most are, and need no decoding
_FIRST_KEYWORDS = ("msgctxt", "msgid")
_FOLLOWERS = {
    "msgctxt": ("msgid",),
    "msgid": ("msgstr", "msgid_plural"),
    "msgid_plural": ("msgstr[0]",),
    "msgstr": _FIRST_KEYWORDS,
}
_ESCAPES = str.maketrans(
    {character: f"\\{letter}" for character, letter in zip('\a\b\f\n\r\t\v"\\', 'abfnrtv"\\', strict=True)}
)

_Rows = list[tuple[int, str]]  # each with its number
# A keyword, its row, the rest of that row, the rows that its string goes on in, and the comments above it.
_Field = tuple[str, int, str, _Rows, _Rows]


@dataclass(slots=True)
class Entry:
    comments_row: int
    first_row: int  # Where a line of flags belongs: after the comments, before the previous source.
    flags_row: int | None = None
    flags: list[str] = field(default_factory=list)
    rows: dict[str, range] = field(default_factory=dict)
    strings: dict[str, str] = field(default_factory=dict)
    translation_keywords: list[str] = field(default_factory=list)
    is_empty: bool = True

    @property
    def key(self) -> tuple[str | None, str]:
        return self.strings.get("msgctxt"), self.strings["msgid"]

    @property
    def translation_rows(self) -> range:
        keywords = self.translation_keywords
        return range(self.rows[keywords[0]].start, self.rows[keywords[-1]].stop)

    @property
    def is_header(self) -> bool:
        return not self.strings["msgid"] and "msgctxt" not in self.strings


def read_entries(lines: Iterable[str]) -> Iterator[Entry]:
    """Stream the entries that are not obsolete."""
    entry, previous = None, "msgstr"
    for keyword, row, first, further, comments in _fields(lines):
        if keyword not in (_FOLLOWERS.get(previous) or _may_follow(previous)):
            raise _expected(previous, row)
        if entry is None or (keyword in _FIRST_KEYWORDS and previous != "msgctxt"):
            if entry:
                yield entry
            checkpoint()
            entry = _commented(comments, row) if comments else Entry(row, row)
        if not further and (plain := _PLAIN_STRING.fullmatch(first)):
            string, entry.rows[keyword] = plain[1], range(row, row + 1)
        else:
            rows = [(row, first), *further]
            string, entry.rows[keyword] = _string(keyword, rows), range(row, rows[-1][0] + 1)
        entry.strings[keyword], previous = string, keyword
        if keyword.startswith("msgstr"):
            entry.translation_keywords.append(keyword)
            entry.is_empty &= not string
    if entry and not previous.startswith("msgstr"):
        raise _expected(previous, entry.rows[previous].start)
    yield from [entry] if entry else []


def header_field(header: str, name: str) -> str:
    found = re.search(rf"(?im)^{name}:(.*)", header)
    return found[1].strip() if found else ""


def written(keyword: str, string: str) -> str:
    """Lay a field out as gettext does, with a row for each line of the string."""
    rows = [f'"{line.translate(_ESCAPES)}"' for line in re.findall(r".*\n|.+", string)] or ['""']
    return f"{keyword} " + "\n".join(rows if len(rows) == 1 else ['""', *rows])


def _fields(lines: Iterable[str]) -> Iterator[_Field]:
    current: _Field | None = None
    comments: _Rows = []
    for row, line in enumerate(map(str.strip, lines)):
        if not line:
            continue
        if current and line[0] == '"':
            current[3].append((row, line))
            continue
        if current:
            yield current
        if line[0] == "#":
            current = None
            comments.append((row, line))
            if line.startswith("#~"):  # comments above an obsolete entry are that entry's
                comments = []
        elif keyword := _KEYWORD.match(line):
            current, comments = (keyword[0], row, line[keyword.end() :], [], comments), []
        else:
            raise MalformedError(row, "expected msgid, msgstr or a # comment. Correct the line.")
    yield from [current] if current else []


def _may_follow(keyword: str) -> tuple[str, ...]:
    if keyword.startswith("msgstr["):
        return (*_FIRST_KEYWORDS, f"msgstr[{int(keyword[7:-1]) + 1}]")
    return _FOLLOWERS[keyword]


def _expected(previous: str, row: int) -> MalformedError:
    return MalformedError(
        row, f"{previous} must be followed by {' or '.join(_may_follow(previous))}. Add it."
    )


def _commented(comments: _Rows, start: int) -> Entry:
    entry = Entry(comments[0][0], start)
    for row, line in comments:
        if line.startswith("#|"):
            entry.first_row = min(entry.first_row, row)
        elif line.startswith("#,"):
            entry.flags += line[2:].replace(",", " ").split()
            entry.flags_row = row
    return entry


def _string(keyword: str, rows: _Rows) -> str:
    parts = []
    for row, line in rows:
        if not _STRINGS.fullmatch(line):
            raise MalformedError(row, 'a string has a missing or stray " or a bad \\ escape. Correct it.')
        parts += _STRING.findall(line)
    if not parts:
        raise MalformedError(rows[0][0], f'{keyword} has no string. Add "".')
    try:
        # Octal and hexadecimal escapes stand for bytes, not characters.
        return b"".join(part.encode().decode("unicode_escape").encode("latin-1") for part in parts).decode()
    except UnicodeError:
        raise MalformedError(
            rows[0][0], "the escaped bytes are not UTF-8. Convert the file with msgconv --to-code=UTF-8."
        ) from None
