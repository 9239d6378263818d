"""What other languages write within Markdown: tags, components, expressions and templates' tags."""

import re
from collections import defaultdict
from collections.abc import MutableMapping
from functools import reduce
from typing import Any, NamedTuple

from latentmt.documents.html.elements import ICON_NAME, LEFT_ALONE, is_icon, is_refused

Environment = MutableMapping[str, Any]  # markdown-it's, which lasts for one page

# A search that fails stops at this depth, which keeps the time linear.
_MAX_NESTED_BRACES = 10
BRACES = reduce(
    lambda inner, _: rf"""\{{(?>[^{{}}'"]++|'[{{}}]'|"[{{}}]"|['"]|{inner})*+\}}""",
    range(_MAX_NESTED_BRACES - 1),
    r"\{[^{}]*+\}",
)
_NAME = r"[\w@:#.\[\]-]++"
_VALUE = rf""""(?>{BRACES}|[^"])*+"|'[^']*+'|{BRACES}|[^\s<>"']++"""
_ATTRIBUTE = re.compile(rf"({_NAME})(?:\s*+=\s*+({_VALUE}))?|{BRACES}")
TAG = re.compile(
    rf"<(?P<slash>/?)(?P<name>[A-Za-z][\w.:-]*+|(?=>))(?>\s++|{_NAME}(?:\s*+=\s*+(?:{_VALUE}))?|{BRACES})*+/?>"
)
_EXPRESSION = re.compile(BRACES)

# Hugo's shortcodes end with /name, and Liquid's and Jinja's tags with endname.
_TEMPLATE = re.compile(r"\{(?:\{[<%]\s*+(/?)|%[-+]?\s*+(end)?)\s*+([\w./-]*)")
_PAIRED = re.compile(rf"{TAG.pattern}|(?=\{{(?:\{{[<%]|%)[-+]?\s*+[\w/]){BRACES}")
_CODE_NAME = re.compile(
    r"(?<![a-z])(?:highlight|code|codeblock|kbd|script|terminal|comment"
    r"|math|katex|latex|mermaid|plantuml)(?![a-z])"
)
ADMONITIONS = "note|notice|tip|hint|info|important|caution|warning|danger|details|alert|callout|admonition"
BRANCHES = ("if", "unless", "else", "elsif", "elif", "case", "when", "for")


class ForeignTag(NamedTuple):
    """A tag of HTML or JSX, or of a template."""

    raw: str
    name: str
    closes: bool

    @classmethod
    def of(cls, raw: str) -> "ForeignTag | None":
        if template := _TEMPLATE.match(raw):
            return cls(raw, template[3], bool(template[1] or template[2]))
        return cls(raw, tag["name"], bool(tag["slash"])) if (tag := TAG.fullmatch(raw)) else None

    @property
    def is_template(self) -> bool:
        return self.raw.startswith("{")

    @property
    def is_component(self) -> bool:
        return not self.is_template and self.name[:1].isupper() and not self.name.isupper()

    @property
    def is_empty(self) -> bool:
        return self.raw.endswith(("/>", "/>}}", "/%}}"))

    @property
    def attribute_matches(self) -> list[re.Match[str]]:
        return [found for found in _ATTRIBUTE.finditer(self.raw, 1 + len(self.name)) if found[2]]

    @property
    def attributes(self) -> dict[str, str]:
        named = {found[1].lower(): found[2].strip("\"'") for found in self.attribute_matches}
        return {"class": named.get("classname", "")} | named

    @property
    def holds_code(self) -> bool:
        """Whether its name or its attributes say that its content is not to be translated."""
        if self.closes or self.is_empty:
            return False
        words = re.sub("(?<=[a-z])(?=[A-Z])", " ", self.name).lower()
        if (self.is_template or self.is_component) and _CODE_NAME.search(words):
            return True
        return not self.is_template and (words in LEFT_ALONE or is_refused(self.attributes))

    @property
    def holds_markdown(self) -> bool:
        """Of a template's tag. Hugo's percent signs say so outright."""
        return self.raw.startswith("{{%") or self.name in (*BRANCHES, *ADMONITIONS.split("|"))


def closing_tag(source: str, start: int, environment: Environment) -> tuple[int, int] | None:
    """The span of the tag that closes the one at `start`."""
    return _index(source, environment).closing_tags.get(start)


def end_of_markup(source: str, start: int, environment: Environment) -> int | None:
    """Where the comment, tag or expression at `start` ends; or its whole element, if that holds no prose."""
    if source.startswith("<!--", start):
        return (
            source.index("-->", start + 2) + 3
            if start + 2 <= _index(source, environment).last_comment_end
            else None
        )
    found = TAG.match(source, start) or _EXPRESSION.match(source, start)
    if not found:
        return None
    if (tag := ForeignTag.of(found[0])) and (closing := closing_tag(source, start, environment)):
        is_named_icon = ICON_NAME.fullmatch(source, found.end(), closing[0])
        if tag.holds_code or (is_named_icon and is_icon(tag.name.lower(), tag.attributes)):
            return closing[1]
    return found.end()


def first_tag(raw: str) -> ForeignTag | None:
    return ForeignTag.of(found[0]) if (found := _PAIRED.match(raw)) else None


class _Index(NamedTuple):
    closing_tags: dict[int, tuple[int, int]]
    last_comment_end: int


def _index(source: str, environment: Environment) -> _Index:
    """Made once for each text, as a search from every tag that is never closed would be quadratic."""
    known = environment.setdefault("indexes", {})
    if source not in known:
        known[source] = _Index(_closing_tags(source), source.rfind("-->"))
    return known[source]


def _closing_tags(source: str) -> dict[int, tuple[int, int]]:
    closing = {}
    opened: dict[tuple[bool, str], list[int]] = defaultdict(list)
    for found in _PAIRED.finditer(source):
        if (tag := ForeignTag.of(found[0])) and not tag.is_empty:
            starts = opened[tag.is_template, tag.name.lower()]
            if not tag.closes:
                starts.append(found.start())
            elif starts:
                closing[starts.pop()] = found.span()
    return closing
