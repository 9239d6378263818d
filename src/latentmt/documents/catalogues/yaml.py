"""YAML, as Rails and Symfony use it. Only string values change."""

import re

import yaml

from latentmt.documents.catalogues import rails
from latentmt.documents.catalogues.program_messages import Value, translate_values
from latentmt.documents.catalogues.yaml_scalars import (
    after,
    end_of,
    is_string,
    parse_documents,
    strings,
    value_of,
)
from latentmt.documents.context import RenderContext
from latentmt.documents.editing import Edit
from latentmt.documents.updating import Entry, Outline
from latentmt.files import MalformedError
from latentmt.text.languages import is_known_language, same_language

_REST_OF_LINE = re.compile(r"[ \t]*(?:#[^\r\n]*)?")
_LOCALE = re.compile(r"[a-z]{2,3}(?:[-_]\w+)*")


def render(text: str, context: RenderContext) -> str:
    values: list[Value] = []
    edits: list[Edit] = []
    for document in parse_documents(text):
        key, scalars = _locale_key(document), list(strings(document))
        values += [value_of(text, scalar) for scalar in scalars if not (key and rails.is_setting(scalar))]
        if not key:
            continue
        edits += rails.localised_settings(text, filter(rails.is_setting, scalars), context)
        if not context.is_new(key.start_mark.index):
            context.check_language(key.value, key.start_mark.line)
            continue
        context.check_source(*_declared_language(key))
        if same_language(key.value, context.source_language):
            # Unquoted, Norwegian's code is YAML's false.
            quote = key.style or ("" if is_string(context.target_language) else '"')
            edits.append(
                Edit(key.start_mark.index, key.end_mark.index, quote + context.target_language + quote)
            )
    return translate_values(text, values, context, edits)


def outline(text: str) -> Outline:
    documents = parse_documents(text)
    if not documents:
        return Outline({})
    key = _locale_key(documents[0])
    root = documents[0].value[0][1] if key else documents[0]
    if len(documents) > 1 or not (_is_block_mapping(root) or not root.value):
        raise MalformedError(0, "only one YAML mapping in block style can be updated. Leave out --update.")
    return Outline(_entry(text, 0, root).entries, language=_declared_language(key))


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


def _entry(text: str, start: int, node: yaml.Node) -> Entry:
    entry = Entry(start, after(_REST_OF_LINE, text, end_of(text, node)), is_empty=not node.value)
    if _is_block_mapping(node):
        entry.entries = {
            str(key.value): _entry(text, key.start_mark.index, value) for key, value in node.value
        }
    return entry


def _is_block_mapping(node: yaml.Node) -> bool:
    return isinstance(node, yaml.MappingNode) and not node.flow_style
