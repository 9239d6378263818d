"""Greetings, labels and other stock phrases: users type them often, and a corpus holds each a few times."""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from latentmt.text.symbols import SYMBOL

PHRASE_WORDS = 4
_PAUSE = re.compile(r"\s*([,.!?:;…]+)(?:\s+|$)")
_PHRASE = re.compile(rf"[^\W\d][\w'’-]*(?: [\w'’-]+){{0,{PHRASE_WORDS - 1}}}")
_STOPS = ".", "!", "?"


class StockPhrases:
    """The short stretches that open pairs or are all of them, as "Hello" in "Hello, Tom."."""

    def __init__(self) -> None:
        self._seen: dict[str, list[tuple[str, str, str]]] = defaultdict(list)

    def add(self, source: str, target: str) -> None:
        ours, theirs = (_PAUSE.split(side) for side in (source, target))
        # With as many pauses on both sides, the first stretches are likely to translate each other.
        if len(ours) == len(theirs) and _PHRASE.fullmatch(ours[0]) and not SYMBOL.search(theirs[0]):
            stop = ours[-2] if ours[1:] and ours[-2] in _STOPS and ours[-2] == theirs[-2] else ""
            self._seen[ours[0].casefold()].append((ours[0], theirs[0], stop))

    def pairs(self, copies: int, rng: random.Random) -> Iterator[tuple[str, str]]:
        """Each phrase with its commonest translation, `copies` times for each doubling of that one's count.

        One translation only, since a model that writes all its pieces at once would splice two.
        """
        for seen in self._seen.values():
            [(commonest, count)] = Counter(target for _, target, _ in seen).most_common(1)
            agreeing = [one for one in seen if one[1] == commonest]
            for source, target, stop in rng.choices(agreeing, k=round(copies * math.log2(count))):
                yield (source + stop, target + stop) if rng.random() < 0.5 else (source, target)
