"""Apple's .strings."""

import re
from collections.abc import Iterator
from functools import partial

from latentmt.documents.catalogues.backslashes import ESCAPE, escaped, unescaped
from latentmt.documents.catalogues.messages import Value, translate_values
from latentmt.documents.editing import row_at
from latentmt.documents.inline import spelled, written
from latentmt.documents.job import Job
from latentmt.documents.updating import Entry, Outline
from latentmt.files import MalformedError

_GAP = r"(?>\s++|//[^\r\n]*+|/\*[\s\S]*?\*/)*+"
_QUOTED = r'(?>[^"\\]++|\\[\s\S])*+'
_BARE = r"[\w$./:-]++"
_ENTRY = re.compile(
    rf"""\s*+ (?P<comments>{_GAP}) (?P<key> "{_QUOTED}" | {_BARE} ) {_GAP}
    (?: = {_GAP} (?: "(?P<value>{_QUOTED})" | {_BARE} ) {_GAP} )? ; (?: [ \t]*+ //[^\r\n]*+ )?""",
    re.VERBOSE,
)
_ESCAPES = re.compile(f"({ESCAPE})")


def render(text: str, job: Job) -> str:
    write = partial(written, escape=partial(escaped, quotes='"'))
    values = (
        Value(*entry.span("value"), spelled(entry["value"], _ESCAPES, unescaped), write)
        for entry in _entries(text)
        if entry["value"]
    )
    return translate_values(text, values, job)


def outline(text: str) -> Outline:
    return Outline(
        {
            entry["key"].strip('"'): Entry(
                entry.start("comments"), entry.end(), is_empty=entry["value"] == ""
            )
            for entry in _entries(text)
        }
    )


def _entries(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while entry := _ENTRY.match(text, position):
        position = entry.end()
        yield entry
    if rest := re.sub(f"^{_GAP}", "", text[position:]):
        raise MalformedError(
            row_at(text, len(text) - len(rest)), 'expected "key" = "value"; here. Correct it.'
        )
