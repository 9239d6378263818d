"""What HTML's elements mean for translation."""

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
