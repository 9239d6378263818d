"""Java's .properties."""

import re
from collections.abc import Iterator

from latentmt.documents.catalogues.apostrophes import has_single_apostrophe
from latentmt.documents.catalogues.backslashes import ESCAPE, ascii_only, escaped, unescaped
from latentmt.documents.catalogues.program_messages import Value, translate_values
from latentmt.documents.context import RenderContext
from latentmt.documents.inline import spelled, text_of, written
from latentmt.documents.updating import Entry, Outline
from latentmt.text.passage import Part

_CONTINUATION = r"\\(?:\r\n|\r|\n)[ \t\f]*"
_GAP = rf"(?>[ \t\f]|{_CONTINUATION})*+"
_ENTRY = re.compile(
    rf"""
    (?<![^\r\n]) [ \t\f]*+ (?P<comments> (?> [#!] [^\r\n]*+ (?:\r\n|\r|\n)? [ \t\f]*+ )*+ )
    (?P<key> (?> {_CONTINUATION} | \\. | [^\s:=\\] )*+ ) {_GAP} [:=]? {_GAP}
    (?P<value> (?> {_CONTINUATION} | \\. | [^\r\n\\] )*+ )
    """,
    re.VERBOSE | re.ASCII,
)
_SPECIAL = rf"{_CONTINUATION}|\\n{_CONTINUATION}|{ESCAPE}"
_ESCAPES = re.compile(f"({_SPECIAL})")
_NUMBERED = re.compile(r"\{\d+(?:\}|,(?!\s*(?:plural|select)))")


def render(text: str, context: RenderContext) -> str:
    # Java read these files as Latin-1 until version 9, and escapes work in every version.
    is_ascii = text.isascii()
    messages = (entry for entry in _entries(text) if entry["value"].strip() not in ("true", "false"))
    return translate_values(text, (_value(entry, is_ascii) for entry in messages), context)


def outline(text: str) -> Outline:
    return Outline(
        {
            text_of(spelled(entry["key"], _ESCAPES, _meaning)): Entry(
                entry.start("comments"), entry.end(), is_empty=not entry["value"]
            )
            for entry in _entries(text)
        }
    )


def _entries(text: str) -> Iterator[re.Match[str]]:
    return (entry for entry in _ENTRY.finditer(text) if entry["key"] or entry["value"])


def _value(entry: re.Match[str], is_ascii: bool) -> Value:
    raw = entry["value"]
    # MessageFormat, which fills {0}, takes a single apostrophe for the start of a quotation.
    is_format = bool(_NUMBERED.search(raw)) and not has_single_apostrophe(raw)

    def escape(new: str) -> str:
        return ascii_only(escaped(new)) if is_ascii else escaped(new)

    def write(parts: list[Part]) -> str:
        return re.sub(r"^[ :=]", r"\\\g<0>", written(parts, escape))

    return Value(*entry.span("value"), spelled(raw, _ESCAPES, _meaning), write, is_format)


def _meaning(special: str) -> str:
    escape = re.sub(_CONTINUATION, "", special)
    return escape and unescaped(escape)
