"""Writing the punctuation that the model does not write as the target language does."""

import re

from latentmt.text.languages.rules import Rules
from latentmt.text.protect.spans import Item, Span
from latentmt.text.symbols import Kind

_WIDE_STOPS = "。！？｡；：、，"
_TO_NARROW = str.maketrans(_WIDE_STOPS + "،؛؟", ".!?.;:,,,;?")
_FIXED_SPACE = "\xa0"


class Punctuator:
    def __init__(self, source: Rules, target: Rules) -> None:
        self._source, self._target = source, target
        self._differ = any(rules.is_unspaced or rules.colon != ":" for rules in (source, target))

    def write_pairs(self, line: str, spans: list[Span]) -> None:
        """Straight quotes stay, as code may need them. Typographic ones become the target language's."""
        target, taken = self._target, 0
        for span in spans:
            if span.punctuation:
                typed, closes = span.text, span.kind is Kind.CLOSE
                if span.punctuation in "()（）":
                    span.parts = [("（）" if target.is_unspaced else "()")[closes]]
                elif target.is_unspaced or not typed.isascii():
                    mark = target.quotation_marks[closes + 2 * (typed in "'‘’‚‹›『』")]
                    space = _FIXED_SPACE * (target.spaces_guillemets and mark in "«»")
                    span.parts = [space + mark if closes else mark + space]
                # The space within a guillemet is part of the mark.
                if typed == "»" and closes and span.start > taken and line[span.start - 1] in " \xa0\u202f":
                    span.start -= 1
                elif typed == "«" and not closes and line.startswith((" ", "\xa0", "\u202f"), span.end):
                    span.end += 1
            taken = span.end

    def following(self, stop: str, items: list[Item], is_last: bool) -> list[Item]:
        """What stands after a segment that ends in `stop`, up to the next one."""
        if self._differ:
            items = [self._marks(item) if isinstance(item, str) else item for item in items]
        if is_last:
            return items
        is_unspaced = self._target.is_unspaced
        spaces = [item for item in items if isinstance(item, str) and item.isspace()]
        if is_unspaced and stop in ".?!,;؟،؛।" and all(one in spaces or _is_pair(one) for one in items):
            return [item for item in items if item not in spaces]
        if items and len(spaces) == len(items):
            return [" "]
        if is_unspaced or spaces or (stop not in _WIDE_STOPS and not self._source.is_unspaced):
            return items
        if any(isinstance(item, str) and not item.endswith(tuple(".!?;:,")) for item in items):
            return items
        if stop not in _WIDE_STOPS and not any(isinstance(item, str) for item in items):
            return items
        closing = sum(isinstance(item, str) or item.kind is Kind.CLOSE for item in items)
        return [*items[:closing], " ", *items[closing:]]

    def _marks(self, text: str) -> str:
        if self._source.is_unspaced and not self._target.is_unspaced:
            text = text.translate(_TO_NARROW).replace("……", "…")
        return re.sub(r"\A[ \xa0\u202f]?:(?=\s*\Z)", self._target.colon, text)


def _is_pair(item: Item) -> bool:
    """Of punctuation. Markup such as Markdown's needs the spaces beside it."""
    return isinstance(item, Span) and bool(item.punctuation)
