"""Xcode's string catalogue. It holds every language, so each string gains a localization."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from latentmt.documents.catalogues import json as json_format
from latentmt.documents.catalogues.icu import MessageError
from latentmt.documents.catalogues.plurals import counts_by_category, takes_singular
from latentmt.documents.catalogues.program_messages import translate_message
from latentmt.documents.context import RenderContext
from latentmt.documents.editing import Edit, Lines, edited, indent_at
from latentmt.documents.inline import Kept, text_of, unpacked
from latentmt.documents.updating import Outline
from latentmt.files import MalformedError
from latentmt.text.passage import Part, Role

_Node = dict[str, Any]
# What a substitution's text fills, and the number within that text.
_SUBSTITUTION = re.compile(r"(%(?:\d++\$)?#@\w++@|%arg)")
_KEY = re.compile(r'"(?>[^"\\]++|\\.)*+"(\s*+:\s*+)')
_NOT_A_CATALOGUE = "this is not laid out as a string catalogue. Save it again from Xcode."


def outline(text: str) -> Outline:
    return json_format.outline(text)


def render(text: str, context: RenderContext) -> str:
    catalogue = _node(json_format.parsed(text or "[]"), context)
    language, places, lines = catalogue.get("sourceLanguage"), outline(text).entries, Lines(text)
    if not isinstance(language, str):
        raise MalformedError(0, _NOT_A_CATALOGUE)
    context.check_source(language, lines.row_at(places["sourceLanguage"].start))
    edits = []
    for key, string in _node(catalogue.get("strings"), context).items():
        place = places["strings"].entries[key]
        own_context = context.at(lines.row_at(place.start))
        if filled := _filled(key, _node(string, own_context), language, own_context):
            edits.append(_replacing(text, place.start, place.end, filled))
    return edited(text, edits)


def _filled(key: str, string: _Node, language: str, context: RenderContext) -> _Node | None:
    localizations = _node(string.get("localizations", {}), context)
    target = context.target_language.replace("_", "-")
    if string.get("shouldTranslate") is False or any(_texts(localizations.get(target))):
        return None
    source = localizations.get(language) or {"stringUnit": {"value": key}}
    if not any(_texts(source)):
        return None
    try:
        entry = context.entry(partial(_translated, _node(source, context), context))
    except MessageError as error:
        context.warn(f"this string is not translated, because {error}.")
        return None
    return entry and _with(string, "localizations", _with(localizations, target, entry[0]))


def _translated(source: _Node, context: RenderContext, substitutions: _Node | None = None) -> _Node:
    """A localization, or anything within one: variations by device and number, and substitutions."""
    substitutions = _node(source.get("substitutions", substitutions or {}), context)
    translation: _Node = {}
    for name, value in source.items():
        if name == "state":
            continue
        if name == "value" and isinstance(value, str):
            translation |= {"state": "needs_review", name: _message(value, substitutions, context)}
        elif name == "values" and isinstance(value, list):
            translation |= {"state": "needs_review", name: [_message(str(one), {}, context) for one in value]}
        elif isinstance(value, dict):
            is_plural = name == "plural" and "other" in value
            translation[name] = _translated(
                _forms(value, context) if is_plural else value, context, substitutions
            )
        else:
            translation[name] = value
    return translation


def _forms(plural: _Node, context: RenderContext) -> _Node:
    """The source for each of the target's categories. Apple offers `zero` in every language."""
    forms = {}
    singular, other = (" ".join(_texts(plural.get(name))) for name in ("one", "other"))
    for name, counts in counts_by_category(context.target_language).items():
        forms[name] = plural["one" if singular and takes_singular(counts, singular, other) else "other"]
    if "zero" in plural and counts_by_category(context.target_language).get("zero", [0]) == [0]:
        forms["zero"] = plural["zero"]
    return forms


def _message(text: str, substitutions: _Node, context: RenderContext) -> str:
    pieces = _SUBSTITUTION.split(text)
    parts: list[Part] = [
        Kept(Role.NUMBER if piece == "%arg" else Role.WORD, [piece]) if index % 2 else piece
        for index, piece in enumerate(pieces)
    ]
    translation = text_of(unpacked(translate_message(parts, context, is_printf=True if pieces[1:] else None)))
    is_numbered = all("argNum" in _node(one, context) for one in substitutions.values())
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


def _node(value: object, context: RenderContext) -> _Node:
    if not isinstance(value, dict):
        raise MalformedError(context.row, _NOT_A_CATALOGUE)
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
