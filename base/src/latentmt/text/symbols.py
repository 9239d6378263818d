"""The slot symbols: vocabulary entries that stand in for text which must survive unchanged."""

import re
from enum import IntEnum

SYMBOLS_PER_KIND = 4
_FIRST_SYMBOL = 0xE000  # Unicode's private use area


class Kind(IntEnum):
    """What the model needs to know of a span, in order to place it and to inflect around it."""

    ONE = 0  # the number 1, which takes the singular
    NUMBER = 1
    YEAR = 2
    TIME = 3
    THING = 4  # stands where a name or noun would: a link, a placeholder, a glossary term
    OPEN = 5  # an opening tag
    CLOSE = 6  # the closing tag of the OPEN that has the same index
    MARK = 7  # plays no part in the grammar: an emoji, a tag with no partner


def symbol(kind: Kind, index: int) -> str:
    """The character for a sentence's index-th slot of a kind. Indices wrap round."""
    return chr(_FIRST_SYMBOL + kind * SYMBOLS_PER_KIND + index % SYMBOLS_PER_KIND)


SYMBOLS = "".join(symbol(kind, index) for kind in Kind for index in range(SYMBOLS_PER_KIND))
SYMBOL = re.compile(f"[{SYMBOLS}]")


def symbols_of(*kinds: Kind) -> str:
    return "".join(symbol(kind, index) for kind in kinds for index in range(SYMBOLS_PER_KIND))


NUMBER_KINDS = (Kind.ONE, Kind.NUMBER, Kind.YEAR, Kind.TIME)
PAIR_KINDS = (Kind.OPEN, Kind.CLOSE)
OPENS, CLOSES, MARKS = (symbols_of(kind) for kind in (Kind.OPEN, Kind.CLOSE, Kind.MARK))
