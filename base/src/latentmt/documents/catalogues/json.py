"""JSON, flat or nested, as i18next and Flutter (ARB) use it. Only string values change."""

import json
import re
from functools import partial
from typing import Any

from latentmt.documents.catalogues.backslashes import ESCAPE, unescaped
from latentmt.documents.catalogues.program_messages import Value, translate_values
from latentmt.documents.editing import Edit, row_at
from latentmt.documents.inline import spelled, written
from latentmt.documents.outlines import Entry, Key, Outline, root_of
from latentmt.documents.render_context import RenderContext
from latentmt.files import MalformedError
from latentmt.text.languages import same_language

_STRING = r'"(?>[^"\\]++|\\.)*+"'
COMMENT = r"//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_MEMBER = re.compile(rf"(?:({_STRING})\s*+:\s*+)?({_STRING}|[{{}}\[\]]|[^\s\"{{}}\[\]:,]++)")
_ESCAPES = re.compile(f"({ESCAPE})")
_LOCALE = "@@locale"
_TOO_DEEP = "the JSON is nested too deeply. Flatten it."
_MAX_UPDATED_DEPTH = 100


def render(text: str, context: RenderContext) -> str:
    is_escaped = text.isascii() and bool(re.search(r"\\u(?!00[0-7])", text))
    write = partial(written, escape=lambda new: json.dumps(new, ensure_ascii=is_escaped)[1:-1])
    values, edits = [], []
    for key, entry in _parse(text, wanted=context.new)[1]:
        if not context.is_new(entry.value[0]):
            continue
        start, end = entry.value[0] + 1, entry.value[1] - 1
        if entry.is_message:
            values.append(Value(start, end, spelled(text[start:end], _ESCAPES, unescaped), write, key=key))
        elif key[-1] == _LOCALE and not same_language(entry.text, context.target_language):
            context.check_source(entry.text, row_at(text, start))
            edits.append(Edit(start, end, context.target_language.replace("-", "_")))
    return translate_values(text, values, context, edits)


def outline(text: str, language: str) -> Outline:
    root = _parse(text, _MAX_UPDATED_DEPTH)[0]
    if text.strip() and not root.style:
        raise MalformedError(0, "this is no JSON object or list, so it has no keys. Leave out --update.")
    locale = root.entries.get(_LOCALE)
    declared = (locale.text, row_at(text, locale.start)) if locale else ("", 0)
    root.end = len(text)
    return Outline(
        text, root, COMMENT, partial(json.dumps, ensure_ascii=False), declared, has_plural_keys=True
    )


def parsed(text: str) -> Any:
    return json.loads(_checked(text))


def _parse(
    text: str, most_depth: int | None = None, wanted: list[range] | None = None
) -> tuple[Entry, list[tuple[Key, Entry]]]:
    """The tree of entries, and those of them that are strings. Only `wanted` stretches need be complete."""
    top, strings = root_of(text), []
    opened: list[tuple[Key, Entry]] = []
    path: Key = ()
    parent, stretches = top, None if wanted is None else [range(len(text), len(text) + 1), *wanted[::-1]]
    for member in _MEMBER.finditer(_checked(text) if text.strip() else ""):
        name, raw = member.groups()
        start, end = member.span()
        if stretches and name and raw[0] == '"':
            while stretches[-1].stop <= start:
                stretches.pop()
            if end <= stretches[-1].start:
                continue
        if raw in "}]":
            parent.end, parent.is_empty, parent.value = end, not parent.entries, (parent.value[0], end)
            path, parent = opened.pop()
            continue
        name = _decoded(name) if name else str(len(parent.entries))
        key, entry = (*path, name) if opened else (), Entry(start, start, end, (end - len(raw), end))
        parent.add(name, entry)
        is_string = raw[0] == '"'
        entry.is_message = (
            is_string and name[:1] != "@" and not (path and any(one[:1] == "@" for one in path))
        )
        entry.is_header, entry.is_empty = name[:2] == "@@", raw in ('""', "null")
        if is_string:
            entry.text = _decoded(raw) if entry.is_message or entry.is_header else raw
            strings.append((key, entry))
        elif raw in "{[":
            entry.style, entry.separator = raw, ","
            opened.append((path, parent))
            path, parent = key, entry
            if most_depth and len(opened) > most_depth:
                raise MalformedError(None, _TOO_DEEP)
        elif not entry.is_empty:
            entry.text = raw
    root = next(iter(top.entries.values()), top)
    root.start = root.head = 0
    return root, strings


def _decoded(string: str) -> str:
    return json.loads(string) if "\\" in string else string[1:-1]


def _checked(text: str) -> str:
    """The text with spaces in place of the comments that many programs allow."""
    bare = text
    if "//" in text or "/*" in text:
        bare = re.sub(
            f"{_STRING}?|({COMMENT})",
            lambda found: re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0],
            text,
        )
    try:
        json.loads(bare, parse_int=str)
    except json.JSONDecodeError as error:
        fault = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise MalformedError(error.lineno - 1, f"not valid JSON ({fault}). Correct it.") from None
    except RecursionError:
        raise MalformedError(None, _TOO_DEEP) from None
    return bare
