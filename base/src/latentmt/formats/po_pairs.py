"""Gettext catalogues."""

from collections.abc import Iterator
from pathlib import Path

from latentmt.files import faults_of
from latentmt.formats.po_entries import CHARSET, Entry, header_field, read_entries
from latentmt.formats.reading import Pair, Request, file_lines, is_reversed, opened, other_languages

_HEADER_BYTES = 1 << 16


def read_po(path: Path, request: Request) -> Iterator[Pair]:
    reverse: bool | None = False
    with faults_of(str(path)):
        for entry in read_entries(_lines(path, request.encoding)):
            if entry.is_header:
                labels = [
                    header_field(entry.strings.get("msgstr", ""), name)
                    for name in ("X-Source-Language", "Language")
                ]
                if (reverse := is_reversed(request, *labels)) is None:
                    raise other_languages(path, filter(None, labels), request)
            elif entry.strings["msgid"]:
                for source, target in _forms(entry):
                    checked = "" if "fuzzy" in entry.flags else target
                    yield (checked, source) if reverse else (source, checked)


def _forms(entry: Entry) -> Iterator[Pair]:
    targets = [entry.strings[keyword] for keyword in entry.translation_keywords]
    yield entry.strings["msgid"], targets[0]
    # With more than two forms, no single one translates the plural.
    if len(targets) == 2:
        yield entry.strings["msgid_plural"], targets[1]


def _lines(path: Path, encoding: str) -> Iterator[str]:
    if encoding == "utf-8":  # the default gives way to what the header declares
        with opened(path) as stream:
            encoding = CHARSET.declared(stream.read(_HEADER_BYTES)) or encoding
    # A CR is never part of a string, which would spell it \r.
    return (part for line in file_lines(path, encoding) for part in line.split("\r"))
