"""What HTML's elements and attributes mean for translation."""

import re
from collections.abc import Mapping

VOID = {
    *("area", "base", "br", "col", "embed", "hr", "img"),
    *("input", "link", "meta", "param", "source", "track", "wbr"),
}
RAW_TEXT = ("script", "style", "textarea", "xmp", "iframe", "noembed", "noframes")
LEFT_ALONE = {*RAW_TEXT, "code", "kbd", "samp", "var", "pre", "svg", "math"}
CONTROLS = {"a", "button", "label"}
INLINE = {
    *CONTROLS,
    *(LEFT_ALONE - {"pre"}),
    *("abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "data", "del", "dfn", "em", "font", "i", "img"),
    *("input", "ins", "mark", "nobr", "output", "q", "s", "small", "span", "strike", "strong", "sub", "sup"),
    *("time", "tt", "u", "wbr"),
}
_ENDS_PARAGRAPH = {
    *("address", "article", "aside", "blockquote", "dd", "details", "div", "dl", "dt", "fieldset", "figure"),
    *("footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "menu", "nav"),
    *("ol", "p", "pre", "section", "table", "td", "th", "tr", "ul"),
}
_ROW_GROUPS = {"tbody", "tfoot"}
# Elements whose end tag may be left out, and the start tags that end them.
ENDED_BY = {
    "p": _ENDS_PARAGRAPH,
    "li": {"li"},
    "head": {"body"},
    "option": {"option", "optgroup"},
    "tr": {"tr", *_ROW_GROUPS},
    **dict.fromkeys(("thead", "tbody"), _ROW_GROUPS),
    **dict.fromkeys(("dt", "dd"), frozenset({"dt", "dd"})),
    **dict.fromkeys(("td", "th"), frozenset({"td", "th", "tr", *_ROW_GROUPS})),
}
# An icon font draws a picture in place of a name, such as "home".
ICON_NAME = re.compile(r"\s*+[a-z0-9_]++\s*+")
_ICON_FONT = re.compile(r"(?<![a-z])(?:icons?|symbols)(?![a-z])")
_READABLE = {"alt", "title", "placeholder", "aria-label"}


def is_refused(attributes: Mapping[str, str]) -> bool:
    return (
        attributes.get("translate", "").lower() == "no"
        or "notranslate" in attributes.get("class", "").split()
    )


def is_icon(element: str, attributes: Mapping[str, str]) -> bool:
    return bool(_ICON_FONT.search(attributes.get("class", "") if element in ("i", "span") else element))


def is_readable(element: str, attributes: Mapping[str, str], name: str) -> bool:
    """Whether people read the attribute of that name."""
    if name == "content":
        return element == "meta" and attributes.get("name", "").lower() == "description"
    if name == "value":
        return element == "input" and attributes.get("type", "").lower() in ("submit", "reset", "button")
    return name in _READABLE or (name == "label" and element in ("optgroup", "option", "track"))
