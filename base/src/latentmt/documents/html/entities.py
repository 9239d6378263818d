"""Text as HTML and WebVTT write it."""

import html
import re

from latentmt.documents.inline import Tag, spelled
from latentmt.text.passage import Markup, Part, Role

_SPECIAL = re.compile(r"(&#?\w{1,32}(?:;|(?![\w=]))|\s{2,}|[^\S ])", re.ASCII)


def text_parts(raw: str) -> list[Part]:
    return spelled(raw, _SPECIAL, _meaning)


def escaped(text: str) -> str:
    return html.escape(text, quote=False)


def _meaning(special: str) -> str | Markup:
    if special.isspace():
        return " "
    text = html.unescape(special)
    if text == "\xad":  # a soft hyphen belongs to the word that the translation replaces
        return ""
    if text.isspace():
        return Tag(Role.BREAK, special)
    return text if text and text.isprintable() else Tag(Role.MARK, special)
