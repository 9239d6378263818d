"""The stretches of a paragraph that look alike, and those of them that are no words to translate."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from latentmt.documents.docx.styles import Styles, is_script
from latentmt.documents.inline import has_role
from latentmt.text.passage import Markup, Part, Role

_UNSEEN_PROPERTIES = re.compile(r"<\w+:(?:lang|noProof)\b[^>]*/>|</?\w+:rPr\s*/?>")
_LAST_TOKEN = re.compile(r"(?<!\w)\w++\Z")
_WORD = re.compile(r"(?=.*[aeiouy])[^\W\d_][a-z]{2,}")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_LONGEST_SCRIPT = 8


class Text(NamedTuple):
    text: str
    style: str  # the run's properties


Item = Text | Part
_Keep = Callable[[list[Text], Role], Markup]


def tidied(items: list[Item], styles: Styles, keep: _Keep) -> list[Item]:
    """With one text for each stretch, and with code and symbols as markup, which `keep` makes."""
    stretches = _filled(_without_code(_outside_words(items), styles, keep))
    return _filled(_with_symbols_whole(stretches, keep))


def look_of(text: Text) -> str:
    return _UNSEEN_PROPERTIES.sub("", text.style)


def _outside_words(items: list[Item]) -> list[Item]:
    """Move a mark that lies within a word, such as Word's bookmark of the last edit, to the word's end."""
    result: list[Item] = []
    for item in items:
        marks = 0
        while isinstance(item, Text) and marks < len(result) and has_role(result[-1 - marks], Role.MARK):  # type: ignore[arg-type]
            marks += 1
        before = result[-1 - marks] if 0 < marks < len(result) else None
        if isinstance(item, Text) and isinstance(before, Text) and before.text[-1:].isalpha():
            rest = re.sub(r"^\w+", "", item.text)
            result.insert(-marks, item._replace(text=item.text.removesuffix(rest)))
            item = item._replace(text=rest)
        result.append(item)
    return _filled(result)


def _without_code(items: list[Item], styles: Styles, keep: _Keep) -> Iterator[Item]:
    for _, group in groupby(items, lambda item: look_of(item) if isinstance(item, Text) else None):
        members = list(group)
        if not (texts := [item for item in members if isinstance(item, Text)]):
            yield from members
            continue
        text, style = "".join(one.text for one in texts), texts[0].style
        if text.strip() and styles.is_code(style, text):
            before, code, text = text.partition(text.strip())
            yield from (Text(before, style), keep([Text(code, style)], Role.WORD))
        yield Text(text, style)


def _with_symbols_whole(items: list[Item], keep: _Keep) -> list[Item]:
    """What is raised or lowered stays on its symbol, as in m² and H₂O. After a word, it marks a note."""
    result: list[Item] = []
    symbol: list[Text] = []
    for item in items:
        if symbol and isinstance(item, Text):
            rest = item.text.lstrip("+-−") if is_script(item.style) else item.text
            rest = re.sub(r"^\w+", "", rest)
            symbol.append(Text(item.text.removesuffix(rest), item.style))
            if not rest:
                continue
            item = Text(rest, item.style)
        if symbol:
            result.append(keep(symbol, Role.WORD))
            symbol = []
        before = result[-1] if result and isinstance(result[-1], Text) else Text("", "")
        if not (
            isinstance(item, Text) and _is_short_script(item) and (base := _LAST_TOKEN.search(before.text))
        ):
            result.append(item)
            continue
        script = Text(item.text.rstrip(), item.style)
        if _ORDINAL.fullmatch(base[0] + script.text):  # the translation has its own way to write it
            result[-1] = Text(before.text + item.text, before.style)
            continue
        if _WORD.fullmatch(base[0]):
            result.append(keep([script], Role.MARK))
        else:
            result[-1] = Text(before.text[: base.start()], before.style)
            symbol = [Text(base[0], before.style), script]
        if space := item.text.removeprefix(script.text):
            result += [keep(symbol, Role.WORD)] * bool(symbol) + [Text(space, before.style)]
            symbol = []
    return result + [keep(symbol, Role.WORD)] * bool(symbol)


def _is_short_script(text: Text) -> bool:
    return is_script(text.style) and bool(re.fullmatch(rf"\S{{1,{_LONGEST_SCRIPT}}}\s*", text.text))


def _filled(items: Iterable[Item]) -> list[Item]:
    return [item for item in items if not isinstance(item, Text) or item.text]
