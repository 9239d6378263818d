"""Gettext catalogues."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from latentmt.corpus.readers.base import Pair, Request, file_lines, is_reversed, other_languages
from latentmt.errors import LatentMTError, require_extra

PART_LINES = 10_000
_STRING_LINE = re.compile(r'(?:msg[a-z_]+(?:\[\d+\])?\s+)?"(?:[^"\\]|\\[^0-7x])*"')


def read_po(path: Path, request: Request) -> Iterator[Pair]:
    require_extra("train", "Reading PO", "polib")
    parts = (_parsed(path, *part) for part in _parts(_checked_lines(path, request.encoding)))
    first = next(parts)
    labels = first.metadata.get("X-Source-Language"), first.metadata.get("Language")
    reverse = is_reversed(request, *labels)
    if reverse is None:
        raise other_languages(path, filter(None, labels), request)
    for entry in chain(first, chain.from_iterable(parts)):
        if entry.msgid and not entry.obsolete:
            for source, target in _forms(entry):
                checked = "" if entry.fuzzy else target
                yield (checked, source) if reverse else (source, checked)


def _parts(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Runs of whole entries, each with the number of lines before it, since polib cannot stream."""
    before, in_translation = 0, False
    part: list[str] = []
    for line in lines:
        if in_translation and len(part) >= PART_LINES and line.startswith(("#", "msgctxt", "msgid ")):
            yield before, part
            before, part = before + len(part), []
        if line.startswith(("#", "msg")):
            in_translation = line.startswith("msgstr")
        part.append(line)
    yield before, part


def _parsed(path: Path, before: int, lines: list[str]) -> Any:
    import polib

    try:
        return polib.pofile("".join(lines), encoding="utf-8")
    except OSError as error:
        problem = re.sub(r"(?<=\(line )\d+", lambda line: str(before + int(line[0])), str(error))
        raise LatentMTError(f"{path}: {problem}. Correct the entry; msgfmt --check explains it.") from None


def _forms(entry: Any) -> Iterator[Pair]:
    if not entry.msgid_plural:
        yield entry.msgid, entry.msgstr
        return
    yield entry.msgid, entry.msgstr_plural.get(0, "")
    # With more than two forms, no single one translates the plural.
    if len(entry.msgstr_plural) == 2:
        yield entry.msgid_plural, entry.msgstr_plural.get(1, "")


def _checked_lines(path: Path, encoding: str) -> Iterator[str]:
    """polib would accept an unterminated string, corrupt a numeric escape and break a line at U+2028."""
    # A CR is never part of a string, which would spell it \r.
    lines = (part for line in file_lines(path, encoding) for part in line.split("\r"))
    for number, raw in enumerate(lines, 1):
        line = " ".join(raw.splitlines()).strip()
        if line and not line.startswith("#") and not _STRING_LINE.fullmatch(line):
            raise LatentMTError(
                f"{path}, line {number}: not a PO keyword and string. "
                'Close the quotes, write a quote inside as \\", and use no numeric escapes.'
            )
        yield line + "\n"
