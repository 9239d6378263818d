"""What a pretrained model is shown in place of slot symbols, which it does not know: text that it copies.

The sentence has no digits or square brackets of its own, since those are spans.
"""

import re

from latentmt.text.symbols import CLOSES, MARKS, OPENS, SYMBOL, Kind, symbols_of

_SHOWN = {
    Kind.ONE: ("1",) * 4,
    Kind.NUMBER: ("27", "34", "58", "63"),
    Kind.YEAR: ("1987", "1992", "2004", "2011"),
    Kind.TIME: ("7:35", "8:45", "9:25", "6:55"),
    Kind.THING: ("X2", "Y3", "Z4", "Q5"),
    Kind.OPEN: ("[",) * 4,
    Kind.CLOSE: ("]",) * 4,
    Kind.MARK: ("",) * 4,  # it plays no part in the grammar, so it is put back by its position
}
_STAND_INS = {
    symbol: text for kind, own in _SHOWN.items() for symbol, text in zip(symbols_of(kind), own, strict=True)
}
_TABLE = str.maketrans(_STAND_INS)
_TOUCHING = re.compile(
    rf"(?<=\w)(?=[^\w{OPENS}{CLOSES}{MARKS}])(?={SYMBOL.pattern})|(?<={SYMBOL.pattern})(?<![{OPENS}{MARKS}])(?=\w)"
)
_WRITTEN = re.compile(r"[XYZQ]\d|\d+(?:[.:]\d\d\b)?|[\[\]]")


def with_stand_ins(sentence: str) -> str:
    return " ".join(_TOUCHING.sub(" ", sentence).translate(_TABLE).split())


def with_symbols(translation: str, sentence: str) -> str:
    """Put the sentence's symbols back. Those that share a stand-in take its places in turn."""
    waiting: dict[str, list[str]] = {}
    for symbol in SYMBOL.findall(sentence):
        waiting.setdefault(_STAND_INS[symbol], []).append(symbol)

    def restored(found: re.Match[str]) -> str:
        symbols = waiting.get(found[0].replace(".", ":"))
        if symbols is None:
            return found[0]
        return symbols.pop(0) if len(symbols) > 1 else symbols[0]

    return _WRITTEN.sub(restored, SYMBOL.sub("", translation)) if waiting else SYMBOL.sub("", translation)
