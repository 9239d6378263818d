"""JSON, flat or nested, as i18next and Flutter (ARB) use it. Only string values change."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from latentmt.documents.catalogues.backslashes import ESCAPE, unescaped
from latentmt.documents.catalogues.program_messages import Value, translate_values
from latentmt.documents.context import RenderContext
from latentmt.documents.editing import Edit, row_at
from latentmt.documents.inline import spelled, written
from latentmt.documents.updating import Entry, Outline
from latentmt.files import MalformedError
from latentmt.text.languages import same_language

_STRING = r'"(?>[^"\\]++|\\.)*+"'
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_TOKEN = re.compile(rf"{_STRING}|[{{}}\[\]]|[^\s\"{{}}\[\]:,]+")
_ESCAPES = re.compile(f"({ESCAPE})")


@dataclass
class _Container:
    entry: Entry
    is_object: bool
    is_metadata: bool


def render(text: str, context: RenderContext) -> str:
    is_escaped = text.isascii() and bool(re.search(r"\\u(?!00[0-7])", text))
    write = partial(written, escape=lambda new: json.dumps(new, ensure_ascii=is_escaped)[1:-1])
    values, edits = [], []
    for key, is_metadata, token in _strings(text, Entry(0, 0)):
        start, end, raw = token.start() + 1, token.end() - 1, token[0][1:-1]
        if key == "@@locale" and context.is_new(start):
            context.check_source(raw, row_at(text, start))
        if key == "@@locale" and not same_language(raw, context.target_language):
            if not context.is_new(start):
                context.check_language(raw, row_at(text, start))
            edits.append(Edit(start, end, context.target_language.replace("-", "_")))
        elif not is_metadata:
            values.append(Value(start, end, spelled(raw, _ESCAPES, unescaped), write))
    return translate_values(text, values, context, edits)


def outline(text: str) -> Outline:
    root = Entry(0, 0)
    locales = [token for key, _, token in _strings(text, root) if key == "@@locale"]
    if not root.entries and not root.is_empty:
        raise MalformedError(0, "this is not a JSON object, so it has no keys to update. Leave out --update.")
    language = (locales[0][0][1:-1], row_at(text, locales[0].start())) if locales else ("", 0)
    return Outline(root.entries, ",", language)


def parsed(text: str) -> Any:
    return json.loads(_checked(text))


def _strings(text: str, root: Entry) -> Iterator[tuple[str, bool, re.Match[str]]]:
    """Each string value with its key, and whether it is metadata. Fills in `root` on the way."""
    opened: list[_Container] = []
    key, entry = "", None
    root.is_empty = not text.strip()
    for token in _TOKEN.finditer("" if root.is_empty else _checked(text)):
        if token[0] in "}]":
            opened.pop().entry.end = token.end()
        elif opened and opened[-1].is_object and not entry:
            key = json.loads(token[0])
            entry = opened[-1].entry.entries[key] = Entry(token.start(), 0)
        else:
            entry = entry or (Entry(0, 0) if opened else root)
            entry.end, entry.is_empty = token.end(), token[0] in ('""', "null", "{", "[")
            is_metadata = key.startswith("@") or bool(opened and opened[-1].is_metadata)
            if opened and not opened[-1].is_object:
                opened[-1].entry.is_empty = False
            if token[0] in "{[":
                opened.append(_Container(entry, token[0] == "{", is_metadata))
            elif token[0].startswith('"'):
                yield key, is_metadata, token
            key, entry = "", None


def _checked(text: str) -> str:
    """The text with spaces in place of the comments that many programs allow."""
    bare = re.sub(
        f"{_STRING}?|({_COMMENT})",
        lambda found: re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0],
        text,
    )
    try:
        json.loads(bare, parse_int=str)
    except json.JSONDecodeError as error:
        fault = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise MalformedError(error.lineno - 1, f"not valid JSON ({fault}). Correct it.") from None
    except RecursionError:
        raise MalformedError(None, "the JSON is nested too deeply. Flatten it.") from None
    return bare
