"""Java's .properties."""

import re
from collections.abc import Iterator
from functools import partial

from latentmt.documents.catalogues.apostrophes import has_single_apostrophe
from latentmt.documents.catalogues.backslashes import ESCAPE, ascii_only, escaped, unescaped
from latentmt.documents.catalogues.program_messages import Value, translate_values
from latentmt.documents.inline import spelled, text_of, written
from latentmt.documents.outlines import Entry, Outline, root_of
from latentmt.documents.render_context import RenderContext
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
    return translate_values(
        text, (_value(entry, is_ascii) for entry in messages if context.is_new(entry.start("value"))), context
    )


def outline(text: str, language: str) -> Outline:
    root = root_of(text)
    for found in _entries(text):
        start, head, value = found.start("comments"), found.start("key"), _decoded(found["value"])
        root.add(
            _decoded(found["key"]),
            Entry(start, head, found.end(), found.span("value"), value, is_empty=not value),
        )
    is_ascii = text.isascii()
    return Outline(text, root, r"[#!][^\r\n]*", lambda message: _written([message], is_ascii))


def encoded_as_latin_1(text: str) -> bytes:
    return re.sub(r"[^\x00-\xff]+", lambda found: ascii_only(found[0]), text).encode("latin-1")


def _decoded(raw: str) -> str:
    return text_of(spelled(raw, _ESCAPES, _meaning)) if "\\" in raw else raw


def _entries(text: str) -> Iterator[re.Match[str]]:
    return (entry for entry in _ENTRY.finditer(text) if entry["key"] or entry["value"])


def _value(entry: re.Match[str], is_ascii: bool) -> Value:
    raw = entry["value"]
    # MessageFormat, which fills {0}, takes a single apostrophe for the start of a quotation.
    is_format = bool(_NUMBERED.search(raw)) and not has_single_apostrophe(raw)
    parts, key = spelled(raw, _ESCAPES, _meaning), (_decoded(entry["key"]),)
    return Value(*entry.span("value"), parts, partial(_written, is_ascii=is_ascii), is_format, key)


def _written(parts: list[Part], is_ascii: bool) -> str:
    def escape(new: str) -> str:
        return ascii_only(escaped(new)) if is_ascii else escaped(new)

    return re.sub(r"^[ :=]", r"\\\g<0>", written(parts, escape))


def _meaning(special: str) -> str:
    escape = re.sub(_CONTINUATION, "", special)
    return escape and unescaped(escape)
