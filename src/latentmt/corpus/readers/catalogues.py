"""Gettext catalogues."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from latentmt.corpus.readers.base import Pair, Request, file_lines, is_reversed, other_languages
from latentmt.errors import LatentMTError, require_extra

_STRING_LINE = re.compile(r'(?:msg[a-z_]+(?:\[\d+\])?\s+)?"(?:[^"\\]|\\[^0-7x])*"')


def read_po(path: Path, request: Request) -> Iterator[Pair]:
    require_extra("train", "Reading PO", "polib")
    import polib

    text = "".join(_checked_lines(path, request.encoding))
    try:
        catalogue = polib.pofile(text, encoding="utf-8")
    except OSError as error:
        raise LatentMTError(f"{path}: {error}. Correct the entry; msgfmt --check explains it.") from None
    labels = catalogue.metadata.get("X-Source-Language"), catalogue.metadata.get("Language")
    reverse = is_reversed(request, *labels)
    if reverse is None:
        raise other_languages(path, filter(None, labels), request)
    for entry in catalogue:
        if entry.msgid and not entry.obsolete:
            for source, target in _forms(entry):
                checked = "" if entry.fuzzy else target
                yield (checked, source) if reverse else (source, checked)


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
