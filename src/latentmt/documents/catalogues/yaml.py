"""YAML, as Rails and Symfony use it. Only string values change."""

import re

import yaml

from latentmt.documents.catalogues import rails
from latentmt.documents.catalogues.program_messages import Value, translate_values
from latentmt.documents.catalogues.yaml_outline import outline_of
from latentmt.documents.catalogues.yaml_scalars import (
    is_string,
    parse_documents,
    strings,
    value_of,
)
from latentmt.documents.editing import Edit
from latentmt.documents.outlines import Outline
from latentmt.documents.render_context import RenderContext
from latentmt.files import MalformedError
from latentmt.text.languages import is_known_language, same_language

_LOCALE = re.compile(r"[a-z]{2,3}(?:[-_]\w+)*")


def render(text: str, context: RenderContext) -> str:
    values: list[Value] = []
    edits: list[Edit] = []
    for document in context.parsed(parse_documents, text):
        key = _locale_key(document)
        scalars = [scalar for scalar in strings(document) if context.is_new(scalar.node.start_mark.index)]
        values += [
            value_of(text, scalar)._replace(key=scalar.keys[bool(key) :])
            for scalar in scalars
            if not (key and rails.is_setting(scalar.keys))
        ]
        if not key:
            continue
        edits += rails.localised_settings(
            text, [one for one in scalars if rails.is_setting(one.keys)], context
        )
        if not context.is_new(key.start_mark.index):
            continue
        context.check_source(*_declared_language(key))
        if same_language(key.value, context.source_language):
            # Unquoted, Norwegian's code is YAML's false.
            quote = key.style or ("" if is_string(context.target_language) else '"')
            edits.append(
                Edit(key.start_mark.index, key.end_mark.index, quote + context.target_language + quote)
            )
    return translate_values(text, values, context, edits)


def outline(text: str, language: str) -> Outline:
    documents = parse_documents(text)
    if len(documents) > 1:
        raise MalformedError(0, "a file of several YAML documents cannot be updated. Split it.")
    key = _locale_key(documents[0]) if documents else None
    if key and not _declared_language(key)[0] and not same_language(key.value, language):
        key = None
    root = documents[0].value[0][1] if key else next(iter(documents), None)
    return outline_of(text, root, _declared_language(key), is_rails=key is not None)


def _locale_key(document: yaml.Node) -> yaml.ScalarNode | None:
    """Rails keeps a file's messages under one key, which names their language."""
    if isinstance(document, yaml.MappingNode) and len(document.value) == 1:
        key, value = document.value[0]
        is_locale = (
            isinstance(key.value, str) and _LOCALE.fullmatch(key.value) and is_known_language(key.value)
        )
        if is_locale and (isinstance(value, yaml.MappingNode) or not value.value):
            return key
    return None


def _declared_language(key: yaml.ScalarNode | None) -> tuple[str, int]:
    """A code of three letters is more likely a word: nav, cat."""
    return (key.value, key.start_mark.line) if key and not key.value[2:3].isalpha() else ("", 0)
