"""A page's front matter, in YAML, JSON or TOML. Only what readers are shown is translated."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple

from latentmt.documents.catalogues.program_messages import Value, translate_values
from latentmt.documents.catalogues.yaml_scalars import parse_documents, strings, value_of
from latentmt.documents.editing import Edit, Lines
from latentmt.documents.inline import text_of
from latentmt.documents.markdown.markup import BRACES
from latentmt.documents.render_context import RenderContext
from latentmt.files import MalformedError
from latentmt.text.languages import same_language

_FENCED = re.compile(
    r"(---|\+\+\+)[ \t]*(?=[\r\n])(?P<body>.*?[\r\n])(?:\1|\.\.\.)[ \t]*(?![^\r\n])", re.DOTALL
)
# Hugo's JSON, and the lines of keys that MkDocs reads without a fence.
_BARE = re.compile(
    rf'(?P<body>(?=\{{\s*+"){BRACES}'
    r"|(?=[a-z_]++: |Title: )(?>[\w-]++: [^\r\n]++(?>\r\n?|\n))++(?=[\r\n]))"
)
_TOML_STRING = re.compile(
    r"""(?<![^\r\n])[ \t]*+(?P<key>[\w.-]++)[ \t]*+=[ \t]*+"""
    r"""(?P<value>"{3}(?>[^\\"]|\\[\s\S]|"(?!""))*+"{3,5}|'{3}(?>[^']|'(?!''))*+'{3,5}"""
    r"""|"(?>[^\\"]|\\.)*+"|'[^']*+')"""
)
_SHOWN = {
    *("title", "subtitle", "description", "summary", "excerpt", "linktitle", "sidebar_label"),
    *("tagline", "text", "details"),  # of VitePress's home page
}


class _Field(NamedTuple):
    keys: tuple[str, ...]
    value: Value


def front_matter_length(text: str) -> int:
    return found.end() if (found := _FENCED.match(text) or _BARE.match(text)) else 0


def split_front_matter(text: str, context: RenderContext) -> tuple[str, int]:
    """The translated front matter, and the length of its source."""
    if not (found := _FENCED.match(text) or _BARE.match(text)):
        return "", 0
    # Blanks in place of the opening fence keep each value's place.
    start = found.start("body")
    body = " " * start + found["body"]
    try:
        fields = list(_toml_fields(body) if text.startswith("+++") else _yaml_fields(body))
    except (MalformedError, tomllib.TOMLDecodeError):
        context.report_kept(body, "this front matter, which is not valid,")
        return found[0], found.end()
    values, edits, lines = [], [], Lines(body)
    for keys, value in fields:
        row, words = lines.row_at(value.start), text_of(value.parts)
        if keys and keys[-1].lower() in _SHOWN:
            values.append(value)
        elif keys == ("lang",):
            context.check_source(words, row)
            if same_language(words, context.source_language):
                edits.append(Edit(value.start, value.end, value.write([context.target_language])))
        else:
            context.at(row).report_kept(words, "this value")
    return translate_values(found[0], values, context, edits), found.end()


def _yaml_fields(body: str) -> Iterator[_Field]:
    for document in parse_documents(body):
        yield from (_Field(scalar.keys, value_of(body, scalar)) for scalar in strings(document))


def _toml_fields(body: str) -> Iterator[_Field]:
    for found in _TOML_STRING.finditer(body):
        words = tomllib.loads(f"value = {found['value']}")["value"]
        value = Value(*found.span("value"), [words], lambda new: json.dumps(text_of(new), ensure_ascii=False))
        yield _Field(tuple(found["key"].split(".")), value)
