"""The attributes that change in a start tag: those that people read, the language and the character set."""

import re
from collections.abc import Iterator

from latentmt.documents.html_tokens import Token
from latentmt.documents.inline import ESCAPES, Kind, Piece, Syntax, text_pieces, translate_pieces
from latentmt.documents.rendering import TranslateOne

_READABLE = {"alt", "title", "placeholder", "aria-label"}
_ATTRIBUTE = re.compile(r"""([^\s/>=]+)(?:(\s*=\s*)("[^"]*"|'[^']*'|[^\s>]*))?""", re.ASCII)
_CHARSET = re.compile(r"(?i)(charset\s*=\s*)(?!utf-8)[\w:.-]+")
_SYNTAX_BY_QUOTE = {
    '"': Syntax(ESCAPES | {'"': "&quot;"}, Kind.BREAK),
    "'": Syntax(ESCAPES | {"'": "&#39;"}, Kind.BREAK),
}


def translated_tag(tag: Token, target_language: str, translate: TranslateOne) -> str:
    is_description = tag.name == "meta" and tag.attributes.get("name", "").lower() == "description"

    def rewritten(attribute: re.Match[str]) -> str:
        name, written = attribute[1].lower(), attribute[3] or ""
        quote, value = (written[0], written[1:-1]) if written.startswith(('"', "'")) else ("", written)
        if name in ("lang", "xml:lang"):
            new_value = target_language
        elif name in _READABLE or (name == "content" and is_description):
            new_value = translate_pieces(_pieces(value), _SYNTAX_BY_QUOTE[quote or '"'], translate)
        else:
            return attribute[0]
        if new_value == value:
            return attribute[0]
        quote = quote or '"'
        return f"{attribute[1]}{attribute[2] or '='}{quote}{new_value}{quote}"

    name_end = 1 + len(tag.name)
    added = f' lang="{target_language}"' if tag.name == "html" and "lang" not in tag.attributes else ""
    return tag.raw[:name_end] + added + _ATTRIBUTE.sub(rewritten, tag.raw[name_end:])


def declaring_utf8(tag: Token, raw: str) -> str:
    """Make a meta tag that names a character set name the one in which the page is saved."""
    if tag.attributes.get("http-equiv", "").lower() == "content-type":
        return _CHARSET.sub(r"\1utf-8", raw)
    declared = tag.attributes.get("charset", "").strip()
    return raw.replace(declared, "utf-8") if declared.lower() not in ("", "utf-8") else raw


def _pieces(value: str) -> Iterator[Piece]:
    # A tooltip shows its line breaks.
    for index, part in enumerate(re.split(r"([\r\n]+)", value)):
        yield from [Piece(Kind.BREAK, part)] if index % 2 else text_pieces(part)
