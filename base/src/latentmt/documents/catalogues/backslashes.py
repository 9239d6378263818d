"""The backslash escapes that JSON, Java, Android and Apple share."""

import re

# A pair of surrogates is one character.
ESCAPE = r"\\[uU][dD][89abAB][0-9a-fA-F]{2}\\[uU][0-9a-fA-F]{4}|\\[uU][0-9a-fA-F]{4}|\\[\s\S]"
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", "b": "\b"}
_SPELLINGS = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def unescaped(escape: str) -> str:
    if len(escape) == 2:
        return _CONTROLS.get(escape[1], escape[1])
    return bytes.fromhex(re.sub(r"\\.", "", escape)).decode("utf-16-be", "surrogatepass")


def escaped(text: str, quotes: str = "") -> str:
    return re.sub(rf"[\\\n\r\t{quotes}]", lambda found: _SPELLINGS.get(found[0], "\\" + found[0]), text)


def ascii_only(text: str) -> str:
    def spelled(found: re.Match[str]) -> str:
        return "\\u" + found[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).replace(" ", "\\u")

    return re.sub(r"[^\x00-\x7f]+", spelled, text)
