"""The attributes that change in a start tag: those that people read, the language and its direction."""

import re

from latentmt.documents.html.elements import is_readable
from latentmt.documents.html.entities import escaped, text_parts
from latentmt.documents.html.tokens import Token
from latentmt.documents.inline import Tag, translate_parts, written
from latentmt.documents.render_context import RenderContext
from latentmt.text.languages import rules_of
from latentmt.text.passage import Part, Role

_ATTRIBUTE = re.compile(r"""([^\s/>=]+)(?:(\s*=\s*)("[^"]*"|'[^']*'|[^\s>]*))?""", re.ASCII)
_QUOTES = {'"': "&quot;", "'": "&#39;"}


def translated_tag(tag: Token, context: RenderContext) -> str:
    source_direction, direction = map(_direction, (context.source_language, context.target_language))

    def rewritten(attribute: re.Match[str]) -> str:
        name, raw = attribute[1].lower(), attribute[3] or ""
        quote, value = (raw[0], raw[1:-1]) if raw.startswith(('"', "'")) else ('"', raw)
        if name in ("lang", "xml:lang"):
            new_value = context.target_language
        elif name == "dir" and tag.name in ("html", "body") and value.lower() == source_direction:
            new_value = direction
        elif is_readable(tag.name, tag.attributes, name):
            new_value = translated_value(value, quote, context.at(tag.row))
        else:
            return attribute[0]
        if new_value == value:
            return attribute[0]
        return f"{attribute[1]}{attribute[2] or '='}{quote}{new_value}{quote}"

    name_end = 1 + len(tag.name)
    added = (
        f' lang="{context.target_language}"' if tag.name == "html" and "lang" not in tag.attributes else ""
    )
    if tag.name == "html" and direction == "rtl" and "dir" not in tag.attributes:
        added += ' dir="rtl"'
    return tag.raw[:name_end] + added + _ATTRIBUTE.sub(rewritten, tag.raw[name_end:])


def _direction(language: str) -> str:
    return "rtl" if rules_of(language).is_right_to_left else "ltr"


def translated_value(value: str, quote: str, context: RenderContext) -> str:
    translation = translate_parts(_parts(value), context, Role.END)
    return written(translation, lambda text: escaped(text).replace(quote, _QUOTES[quote]))


def _parts(value: str) -> list[Part]:
    # A tooltip shows its line breaks.
    pieces = enumerate(re.split(r"([\r\n]+)", value))
    return [
        part
        for index, piece in pieces
        for part in ([Tag(Role.END, piece)] if index % 2 else text_parts(piece))
    ]
