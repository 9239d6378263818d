"""The few syntaxes that are worth knowing. Any other is safe without being listed: it is no ordinary word.

Every repeat is possessive and stops where the pattern could start again, so each search is linear.
"""

import re

from latentmt.text.symbols import Kind

_CURRENCIES = r"$¢£¥\u20a0-\u20bf"
_PICTURE = r"[©®™\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]|[^\sA-Za-z](?=[\ufe0f\u20e3])"
_ARGUMENT = r"(?:\d++\$|\([\w. -]*+\)|<(?!PRI)\w++>)"
_FORMAT = r"[-+#',]*+[\d*]*+(?:\.[\d*]++)?(?:hh?|ll?|[Lqjzt])?"
_BRACES = r"[$#%]?\{(?>[^{}]++|\{(?>[^{}]++|\{[^{}]*+\})*+\})*+\}"
# Java's line end. After a space it is Qt's count, or begins a name.
_LINE_END = r"%n(?:(?<=[A-Za-z.,:;!?]%n)(?!ame|um)|(?=[A-Z][a-z]))"
# These show where they end, so a word may touch them.
_DELIMITED = (
    rf"{_BRACES}|<%(?>[^%<]++|%(?!>)|<(?!%))*+%>|%(?<!\d%)"
    rf"(?:{_ARGUMENT}{_FORMAT}[A-Za-z@]|s(?=[A-Z][a-z])|{_FORMAT}(?:<PRI\w++>|[A-Za-z@](?![A-Za-z0-9_])))"
)
_TAG = (
    r"""</?[A-Za-z][\w:.-]*+(?>\s++[\w:.@'-]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]*+))?)*+\s*+/?>"""
    r"|</?\d[\d:.]*+ ?/?>"
    r"|\[/?(?:[biu]|url|color|size|quote)(?:=[^\[\]]*+)?\]"
)
_AT_START = r"""(?<![!#-&)+-=?-Z\\-~])"""  # no letter or sign before, though a quote or a tag may be
_ARGUMENTS = r"\((?>[^()]++|\([^()]*+\))*+\)"

# Of patterns that start at one place, the first wins.
LISTED = {
    "end": rf"{_LINE_END}|\t|(?<!\S)(?:\||--)(?!\S)|(?<=[^\W\d_])(?:--(?![^\sA-Za-z\"”)])|—(?!\S))",
    "break": r"(?i:<br ?/?>)|&(?:nbsp|#160|#[xX][aA]0);",
    "mark": r"\{\\[^{}]*+\}|<[!?][^<>]*+>|\x1b\[[\d;]*+m|(?<!\S)(?:[:;]-?[()DP]|<3|:[a-z_]++:)(?![^\s.,!?])"
    r"|(?<=[.,;:!?\"”])(?>\[\w{1,3}\]|[⁰¹²³⁴-⁹†‡]|<sup>[^<]{1,12}</sup>)++(?![^\s.,])|\[\^\w++\]",
    "picture": rf"(?>(?:{_PICTURE})[\u200d\u20e3\ufe0e\ufe0f\U000e0020-\U000e007f]*+)++",
    "placeholder": rf"(?<!`)(?:```[^`]++```|``(?>[^`]++|`(?!`))++``|`[^`]++`)|{_DELIMITED}"
    r"|<(?:code|kbd|samp|tt|var)\b[^<>]*+>[^<]*+</\w++>"
    r"|(?<![^\s(])[A-Za-z](?= [=+<>*/^×≠≤≥] )|(?<= [=+<>*/^×≠≤≥] )[A-Za-z](?![\w'’])",
    "tag": _TAG,
    "escape": r"\\[nNrt](?![a-z])|(?<=[a-z.,:!?]{2})\\n",
    "entity": r"&#?\w{1,32};",
    "bracket": rf"{_AT_START}!?\[(?=[^\[\]]++\][(\[]|[^\[\]\s=]*+\s[^\[\]=]*+\]|[A-Z][a-z]++\])"
    rf"|\](?:{_ARGUMENTS}|\[[^\[\]]*+\])?",
    "emphasis": rf"{_AT_START}(?:\*{{1,3}}+|~~|_)(?=[^\s*_~])|(?<=[^\s*_~])(?:\*{{1,3}}+|~~|_)(?![\w/*~])",
    "arguments": rf"(?<=[A-Za-z0-9_$]){_ARGUMENTS}|=\"[^\"=]*+\"",
}
FIGURES = rf"[-+−±~≈<>]?[{_CURRENCIES}]?[-−]?\.?\d++(?>[.,:/'’–-]\d++)*+"
# What follows a number and belongs to it: the half of the day, or a unit, which seldom has a vowel.
UNIT = (
    r"(?<![\d:.])(?:0?\d|1[012])(?:[:.]\d\d)?\s++((?i:[ap]\.m\.|[ap]m\b))|(?<=[\d\ufffc])\s++(?!(?:Mrs?|Ms|Dr|St)\b)"
    r"(°[CFK]|(?:(?i:[b-df-hj-np-tv-xzµμΩ]{1,4})|oz|min|sec|m?mol|k?cal|dpi|[kh]Pa)[²³]?(?:/\w{1,3})?\b)"
)
_KINDS = {
    Kind.ONE: "1",
    Kind.YEAR: r"1[1-9]\d\d|20\d\d",
    Kind.TIME: r"\d\d?:\d\d(?::\d\d)?",
    Kind.NUMBER: rf"{FIGURES}(?:[eE][-+]?\d++|\D{{0,5}})|%{_ARGUMENT}?{_FORMAT}(?:[dfiun]|<PRI\w++>)(?:%%)?",
    Kind.MARK: r"(?>[^\w{%]|_|%(?![^%]))++",
}
_KIND = re.compile("|".join(f"(?P<{kind.name}>{pattern})" for kind, pattern in _KINDS.items()))
_PLACEHOLDER = (
    rf"%%|{_LINE_END}|{_DELIMITED}|{_TAG}|%(?<!\d%)\w++%?(?![\w(])|\$\w*+{_ARGUMENTS}|\$[A-Za-z_]\w*+"
)
_POSITIONAL = re.compile(rf"%(?<!\d%){_FORMAT}(?:<PRI|[A-Za-z@](?![a-z_]{{3}}))|\{{[:!}}]")


def kind_of(typed: str) -> Kind:
    match = _KIND.fullmatch(typed)
    return Kind[str(match.lastgroup)] if match else Kind.THING


def placeholders(text: str) -> list[str]:
    """The placeholders and tags of a message, in order."""
    return [found for found in re.findall(_PLACEHOLDER, text) if found != "%%"]


def is_positional(typed: str) -> bool:
    """Whether it holds a placeholder without a name or number, which a program fills by its order."""
    return _POSITIONAL.search(typed) is not None
