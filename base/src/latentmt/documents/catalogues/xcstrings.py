"""Xcode's string catalogue. It holds every language, so each string gains a localization."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from latentmt.documents.catalogues import json as json_format
from latentmt.documents.catalogues.icu import MessageError
from latentmt.documents.catalogues.plurals import number_of, source_categories
from latentmt.documents.catalogues.program_messages import translate_message
from latentmt.documents.editing import Edit, Lines, edited, indent_at
from latentmt.documents.inline import Kept, text_of, unpacked
from latentmt.documents.outlines import FORM_SEPARATOR, Entry, Outline
from latentmt.documents.render_context import RenderContext
from latentmt.files import MalformedError
from latentmt.text.passage import Part, Role

_Node = dict[str, Any]
# What a substitution's text fills, and the number within that text.
_SUBSTITUTION = re.compile(r"(%(?:\d++\$)?#@\w++@|%arg)")
_KEY = re.compile(r'"(?>[^"\\]++|\\.)*+"(\s*+:\s*+)')
_NOT_A_CATALOGUE = "this is not laid out as a string catalogue. Save it again from Xcode."


@dataclass
class _CatalogueOutline(Outline):
    """An entry is a string with all its languages, of which its text is one."""

    target: str = ""

    def plain(self, text: str) -> str:
        is_localization = text.startswith(('{"string', '{"substitutions', '{"variations'))
        return FORM_SEPARATOR.join(_texts(json.loads(text))) if is_localization else text

    def untranslated(self, entry: Entry, earlier: Entry | None) -> str:
        return self.translated(entry, earlier, "", False) if earlier else self.text[entry.head : entry.end]

    def translated(self, entry: Entry, earlier: Entry | None, text: str, is_unreviewed: bool) -> str:
        string = json_format.parsed(self.text[slice(*entry.value)])
        others = json.loads(earlier.notes) if earlier and earlier.notes else {}
        localizations = others | string.get("localizations", {}) | {self.target: text and json.loads(text)}
        string = _with(string, "localizations", dict(sorted(one for one in localizations.items() if one[1])))
        edit = _replacing(self.text, entry.head, entry.end, string)
        return self.text[entry.head : edit.start] + edit.text


def outline(text: str, language: str) -> Outline:
    root, target = json_format.outline(text, language).root, language.replace("_", "-")
    catalogue = _node(json_format.parsed(text), 0) if text.strip() else {}
    source_language = catalogue.get("sourceLanguage", "")
    for name, entry in root.entries.items():
        entry.is_header = name != "strings"
    for key, string in _node(catalogue.get("strings", {}), 0).items():
        entry = root.entries["strings"].entries[key]
        others = dict(_node(_node(string, 0).get("localizations", {}), 0))
        source, own = (
            others.pop(source_language, None) or {"stringUnit": {"value": key}},
            others.pop(target, None),
        )
        entry.entries, entry.style, entry.is_message, entry.is_header = {}, "", True, False
        entry.source = FORM_SEPARATOR.join(_texts(source))
        entry.text = json.dumps(own, ensure_ascii=False, sort_keys=True) if any(_texts(own)) else ""
        entry.is_empty = not entry.text and any(_texts(source)) and string.get("shouldTranslate") is not False
        entry.notes = json.dumps(others, ensure_ascii=False) if others else ""
    return _CatalogueOutline(text, root, json_format.COMMENT, target=target)


def render(text: str, context: RenderContext) -> str:
    catalogue = _node(json_format.parsed(text or "[]"), context.row)
    language, places, lines = (
        catalogue.get("sourceLanguage"),
        json_format.outline(text, "").root.entries,
        Lines(text),
    )
    if not isinstance(language, str):
        raise MalformedError(0, _NOT_A_CATALOGUE)
    context.check_source(language, lines.row_at(places["sourceLanguage"].start))
    edits = []
    for key, string in _node(catalogue.get("strings"), context.row).items():
        place = places["strings"].entries[key]
        own_context = context.at(lines.row_at(place.start), key)
        if filled := _filled(key, _node(string, own_context.row), language, own_context):
            edits.append(_replacing(text, place.start, place.end, filled))
    return edited(text, edits)


def _filled(key: str, string: _Node, language: str, context: RenderContext) -> _Node | None:
    localizations = _node(string.get("localizations", {}), context.row)
    target = context.target_language.replace("_", "-")
    if string.get("shouldTranslate") is False or any(_texts(localizations.get(target))):
        return None
    source = localizations.get(language) or {"stringUnit": {"value": key}}
    if not any(_texts(source)):
        return None
    try:
        entry = context.entry(partial(_translated, _node(source, context.row), context))
    except MessageError as error:
        context.warn(f"this string is not translated, because {error}.")
        return None
    return entry and _with(string, "localizations", _with(localizations, target, entry[0]))


def _translated(source: _Node, context: RenderContext, substitutions: _Node | None = None) -> _Node:
    """A localization, or anything within one: variations by device and number, and substitutions."""
    substitutions = _node(source.get("substitutions", substitutions or {}), context.row)
    translation: _Node = {}
    for name, value in source.items():
        if name == "state":
            continue
        if name == "value" and isinstance(value, str):
            translation |= {"state": "needs_review", name: _message(value, substitutions, context)}
        elif name == "values" and isinstance(value, list):
            translation |= {"state": "needs_review", name: [_message(str(one), {}, context) for one in value]}
        elif name == "plural" and isinstance(value, dict) and "other" in value:
            translation[name] = _forms(value, context, substitutions)
        elif isinstance(value, dict):
            translation[name] = _translated(value, context, substitutions)
        else:
            translation[name] = value
    return translation


def _forms(plural: _Node, context: RenderContext, substitutions: _Node) -> _Node:
    language, texts = context.target_language, {name: " ".join(_texts(form)) for name, form in plural.items()}
    return {
        name: _translated(
            _node(plural[source], context.row),
            replace(context, number=number_of(name, language)),
            substitutions,
        )
        for name, source in sorted(source_categories(texts, language).items())
    }


def _message(text: str, substitutions: _Node, context: RenderContext) -> str:
    pieces = _SUBSTITUTION.split(text)
    parts: list[Part] = [
        Kept(Role.NUMBER if piece == "%arg" else Role.WORD, [piece]) if index % 2 else piece
        for index, piece in enumerate(pieces)
    ]
    translation = text_of(unpacked(translate_message(parts, context, is_printf=True if pieces[1:] else None)))
    is_numbered = all("argNum" in _node(one, context.row) for one in substitutions.values())
    if not is_numbered and _SUBSTITUTION.findall(translation) != pieces[1::2]:
        raise MessageError("its translation had the substitutions in another order")
    return translation


def _texts(node: object) -> Iterator[str]:
    for name, value in node.items() if isinstance(node, dict) else ():
        if name == "values" and isinstance(value, list):
            yield from map(str, value)
        elif name == "value" and isinstance(value, str):
            yield value
        else:
            yield from _texts(value)


def _node(value: object, row: int) -> _Node:
    if not isinstance(value, dict):
        raise MalformedError(row, _NOT_A_CATALOGUE)
    return value


def _with(node: _Node, key: str, value: _Node) -> _Node:
    return dict(sorted((node | {key: value}).items()))


def _replacing(text: str, start: int, end: int, string: _Node) -> Edit:
    """Lay a string out as its neighbours are, so that Xcode's next save changes nothing."""
    key, indent = _KEY.match(text, start), indent_at(text, start)
    assert key
    step = indent[: len(indent) // 2] if indent else None  # a string lies two levels deep
    written = json.dumps(string, ensure_ascii=False, indent=step, separators=("," if step else ", ", key[1]))
    return Edit(key.end(), end, written.replace("\n", f"\n{indent}"))
