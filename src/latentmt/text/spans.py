"""Finding the spans that must survive translation unchanged."""

import re
from dataclasses import dataclass
from functools import cache

from latentmt.text.symbols import Kind

TAG_KINDS = (Kind.OPEN, Kind.CLOSE)
CURRENCIES = r"$¢£¥\u20a0-\u20bf"
# The slot symbols live in the private use area, and SentencePiece writes a space as U+2581.
RESERVED = r"\ue000-\uf8ff\u2581"
_PICTURES = r"\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
_PICTURE_PARTS = r"\u200d\u20e3\ufe0e\ufe0f\U000e0020-\U000e007f"
# Not \w: in a script without spaces, that would take the whole sentence for part of an address.
_LATIN = r"0-9A-Za-z_À-ÖØ-öø-ɏ\u0300-\u036f"
_IN_LINK = r"""[^\s<>"`()\[\]{}“”„«»‘’…\u3000-\u30ff\uff00-\uffef]"""
_BRACES = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
_STEP = rf"(?:[{_LATIN}.~%+@$*-]++|\{{\w*+\}})++"
_ENDINGS = (
    "com|org|net|edu|gov|info|io|dev|app|eu|de|uk|fr|ch|jp|"
    "txt|md|pdf|docx?|xlsx?|pptx?|csv|tsv|json|ya?ml|toml|ini|cfg|conf|log|xml|html?|css|js|ts|py|sh|"
    "exe|dll|zip|gz|png|jpe?g|gif|svg|mp[34]|srt|vtt|pot?"
)

# Every repeat is possessive or bounded, and a look-behind lets a pattern start only where its run of
# characters does, so the search is linear. Of patterns that start at one place, the first wins.
_PATTERNS = {
    "code": r"(?<!`)(?:```[^`]++```|``(?:[^`]++|`(?!`))++``|`[^`]++`)",
    "tag": r"<(?:v|lang)(?:\.[\w.-]*+)? [^<>]*+>|</?\d[\d:.]*+ ?/?>|</?[A-Za-z][\w:.-]*+"
    r"""(?:\s(?=[^<>=]*+=|[\w-]*+\s*+/?>)(?:="[^"<]*+"|='[^'<]*+'|[^<>])*+)?/?>"""
    r"|\[/?(?:[biu]|url|color|size|quote)(?:=[^\[\]]*+)?\]",
    "markdown": r"\*\*(?<!\*\*\*)\*?+(?!\*)|!?\[(?=[^\[\]]++\]\([^()\s]*+\))|\]\([^()\s]*+\)",
    "mark": rf"\{{\\[^{{}}]*+\}}|<[!?][^<>]*+>|\\[nNrt](?![{_LATIN}]*+\\\w\w)"
    r"|&(?:[A-Za-z][A-Za-z0-9]++|#\d++|#[xX][0-9A-Fa-f]++);"
    rf"|(?:[0-9#*]\ufe0f?\u20e3|[{_PICTURES}{RESERVED}][{_PICTURE_PARTS}]*+|[©®™‼⁉ℹ↔-↪]\ufe0f)++"
    r"|\x1b\[[\d;]*+m|(?<!\S)(?:[:;]-?[()DP]|<3|:[a-z_]++:)(?![^\s.,!?])",
    "count": r"%(?<!\d%)(?:\(\w++\)|\d++\$)?[-+#']?\d*+(?:\.\d++)?(?:hh?|ll?|z)?[dfiu](?!\w++%(?!\w))(?:%%)?",
    "placeholder": rf"[$#%]?{_BRACES}|%%|%[A-Za-z_]{{2}}\w*+%(?!\w)|\$[A-Za-z_][{_LATIN}]*+"
    r"|%(?<!\d%)(?:(?:\(\w++\)|\d++\$)?[-+#]?[\d*]*+(?:\.[\d*]++)?(?:hh?|ll?|z)?[A-Za-z@]|\d++)",
    "link": rf"(?<![{_LATIN}])(?:[A-Za-z]{{2,12}}+://|(?i:www)\.|mailto:)"
    rf"(?:{_IN_LINK}++|\({_IN_LINK}*+\)|\[{_IN_LINK}*+\]|{_BRACES})++"
    rf"|(?<![{_LATIN}.+-])[{_LATIN}][{_LATIN}.+-]*+@[{_LATIN}-]++(?:\.[{_LATIN}-]++)*+"
    rf"|(?<![{_LATIN}.-])(?:[{_LATIN}-]++\.(?=\w))++(?i:{_ENDINGS})(?![{_LATIN}])(?:/{_IN_LINK}*+)?",
    "path": rf"(?<![{_LATIN}.~%+@$*/\\}})>-])(?:(?:~|\.\.?)?/(?=[A-Za-z._{{])(?:{_STEP}/?)++"
    rf"|(?:[A-Za-z]:|\\)\\(?:{_STEP}(?: [A-Z(][\w()]*+)++\\|{_STEP}\\?)*+"
    rf"|(?:{_STEP}[/\\])++[{_LATIN}-]*+(?:\.[a-z][a-z0-9]*+)++)",
    "name": rf"(?<![{_LATIN}])(?:[@#][A-Za-z_][{_LATIN}]*+|(?<!-)--[a-z][a-z0-9-]*+(?<!-)"
    rf"|(?:[A-Za-z]++\d|\d++[A-Za-z]++\d|[A-Za-z0-9]++_|__++[A-Za-z0-9]++_)[{_LATIN}]*+(?:[.,-]\d[{_LATIN}]*+)*+)",
    "number": rf"(?:(?<![^\s(])[-+−±])?(?:[{CURRENCIES}][ \xa0]?)?(?:(?<![^\s({CURRENCIES}])\.)?"
    r"(?:\d{1,3}+(?:[ \xa0\u2009\u202f'’]\d{3}(?!\d))++|\d++)(?:[.,:/–-]\d++)*+"
    rf"(?:[ \xa0\u202f]?(?:%%|%(?![A-Za-z0-9(@{{])|[{CURRENCIES}](?![{_LATIN}{{])))?",
}
_KINDS = {"tag": Kind.MARK, "markdown": Kind.MARK, "mark": Kind.MARK, "count": Kind.NUMBER}

# Every span holds one of these characters, or a full stop, colon, semicolon or hyphen inside a word.
_HINT = re.compile(
    rf"[\d<{{%$`@&/\\_#*\[\ufe0f{_PICTURES}{RESERVED}.:;-](?:(?<![.:;-])|(?<!-)[A-Za-z()-]|(?<=--))"
)
_TAG_NAME = re.compile(r"[<\[](/?)([\w:-]+)")
_UNNAMED_PLACEHOLDER = re.compile(r"%[-+#'\d*.]*+(?:hh?|ll?|z)?[A-Za-z@](?:%%)?|\{(?:[:!][^{}]*+)?\}")
_TIME = re.compile(r"\d\d?:\d\d(?::\d\d)?")
_YEAR = re.compile(r"1[1-9]\d\d|20\d\d")


@dataclass(slots=True)
class Span:
    start: int
    end: int
    kind: Kind
    text: str  # what the translation shows
    is_number: bool = False
    keeps_order: bool = False  # tags, and placeholders such as %s that are filled by position
    partner: int = -1  # where the other tag of a pair starts

    @property
    def is_break(self) -> bool:
        """Whether it parts words as a space does."""
        return self.kind is Kind.MARK and self.text.lower().startswith(("<br", "\\", "&nbsp;"))


def find_spans(text: str) -> list[Span]:
    """The protected spans of text as it was typed, in order. Paired tags are properly nested."""
    if not _HINT.search(text):
        return []
    spans, tags = [], []
    for match in _pattern().finditer(text):
        family, start = str(match.lastgroup), match.start()
        if family == "number":
            spans.append(Span(start, match.end(), _number_kind(match[0]), match[0], is_number=True))
            continue
        # Punctuation after an address belongs to the sentence.
        typed = match[0].rstrip(".,;:!?'*") if family in ("link", "path") else match[0]
        is_tag = family in ("tag", "markdown")
        keeps_order = is_tag or _UNNAMED_PLACEHOLDER.fullmatch(typed) is not None
        kind = _KINDS.get(family, Kind.THING)
        spans.append(Span(start, start + len(typed), kind, typed, keeps_order=keeps_order))
        if is_tag:
            tags.append(spans[-1])
    _pair_tags(tags)
    return spans


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{family}>{pattern})" for family, pattern in _PATTERNS.items()))


def _number_kind(number: str) -> Kind:
    if number == "1":
        return Kind.ONE
    if _YEAR.fullmatch(number):
        return Kind.YEAR
    return Kind.TIME if _TIME.fullmatch(number) else Kind.NUMBER


def _pair_tags(tags: list[Span]) -> None:
    """Turn the tags that have a partner into OPEN and CLOSE. The others stay MARK."""
    unclosed: list[tuple[str, Span]] = []
    depths: dict[str, int] = {}
    for tag in tags:
        typed = tag.text
        if named := _TAG_NAME.match(typed):
            name, closes = named[2].lower(), bool(named[1])
        elif typed[0] == "*":
            name, closes = typed, bool(depths.get(typed))
        else:
            name, closes = "[]", typed[0] == "]"
        if not closes and not typed.endswith("/>"):
            unclosed.append((name, tag))
            depths[name] = depths.get(name, 0) + 1
        while closes and depths.get(name):
            opened_name, opening = unclosed.pop()
            depths[opened_name] -= 1
            if opened_name == name:
                opening.kind, opening.partner = Kind.OPEN, tag.start
                tag.kind, tag.partner = Kind.CLOSE, opening.start
                break
