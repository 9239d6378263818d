"""Finding the partners of tags, brackets and quotation marks."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from latentmt.text.protect.spans import Span
from latentmt.text.symbols import Kind


class Half(NamedTuple):
    span: Span
    name: str  # which its partner must share
    can_open: bool
    can_close: bool

    @classmethod
    def facing(cls, line: str, span: Span, name: str) -> "Half":
        """A sign that is the same at both ends faces its words, unless it stands alone."""
        before, after = line[span.start - 1 : span.start].strip(), line[span.end : span.end + 1].strip()
        if (typed := span.text) in "«»”" and _faces_as_it_looks(typed, before, after):
            return cls(span, name, typed == "«", typed != "«")
        return cls(span, name, bool(after or not before), bool(before or not after))


def _faces_as_it_looks(mark: str, before: str, after: str) -> bool:
    """Spaces do not tell in French, which has them within guillemets, nor in Chinese, which has none."""
    if mark == "«":
        return not after and (not before or before in "(['’")
    return before >= "\u3000" or after >= "\u3000" or (mark == "»" and not before and not after.isalnum())


def pair(halves: Iterable[Half]) -> None:
    """Make OPEN and CLOSE of those that have a partner and are properly nested."""
    unclosed: list[Half] = []
    depths: dict[str, int] = defaultdict(int)
    for half in halves:
        if half.can_close and depths[half.name]:
            while (opening := unclosed.pop()).name != half.name:
                depths[opening.name] -= 1
            depths[half.name] -= 1
            for span, kind, partner in (
                (opening.span, Kind.OPEN, half.span),
                (half.span, Kind.CLOSE, opening.span),
            ):
                span.kind, span.mask, span.partner = kind, "", partner
        elif half.can_open:
            unclosed.append(half)
            depths[half.name] += 1
