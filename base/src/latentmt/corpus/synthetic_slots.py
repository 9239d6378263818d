"""Training pairs with placeholders and emoji, which real corpora hardly have."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count

from latentmt.corpus.alignment import learn_lexicon
from latentmt.text.symbols import SYMBOL, SYMBOLS_PER_KIND, Kind, symbol

_WORD = re.compile(r"[^\W\d]+(?:['-][^\W\d]+)*")
_LINKS = 6_000_000
_FUNCTION_WORDS = 60  # about this many of the commonest words never stand for a name or a term

Edits = list[tuple[int, int, str]]


class SlotMaker:
    """Puts slots on words of a marked pair that are known to translate each other."""

    def __init__(self, sample: Sequence[tuple[str, str]]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        seen: Counter[int] = Counter()

        def numbered(pair: tuple[str, str]) -> tuple[list[int], list[int]]:
            # Number 0 is the empty word, which explains the words that translate nothing.
            source, target = ([numbers[word] for word in ["", *_WORD.findall(side)]] for side in pair)
            seen.update(source)
            return source, target

        lexicon = learn_lexicon(map(numbered, sample), _LINKS)
        words, likely = list(numbers), lexicon.probabilities > 0.3
        self._translations: dict[str, set[str]] = defaultdict(set)
        for source, target in zip(lexicon.sources[likely], lexicon.targets[likely], strict=True):
            if seen[source] >= 3:
                self._translations[words[source]].add(words[target])
        likeliest = lexicon.probabilities[likely].argsort()
        best = dict(zip(lexicon.sources[likely][likeliest], lexicon.targets[likely][likeliest], strict=True))
        self.word_pairs = [
            (words[number], words[best[number]])
            for number, times in seen.most_common()
            if times >= 3 and number and best.get(number)
        ]
        self._common = {
            words[number] for number, _ in seen.most_common(min(_FUNCTION_WORDS, len(seen) // 20))
        }

    def vary(self, source: str, target: str, rng: random.Random) -> tuple[str, str] | None:
        """The pair with new slots, or None if it offers no place for one."""
        taken = set(SYMBOL.findall(source))
        links = self._links(source, target)
        rng.shuffle(links)
        edits: tuple[Edits, Edits] = [], []
        first = rng.randrange(SYMBOLS_PER_KIND)
        used: Counter[Kind] = Counter()
        # In source order, as slots are numbered when translating.
        for link in sorted(links[: rng.choice([1, 1, 2, 2, 3, 4])], key=lambda link: link[0].start()):
            kind = rng.choices([Kind.THING, Kind.MARK], [12, 1])[0]
            slot = symbol(kind, first + used[kind])
            if slot not in taken and (kind == Kind.MARK or self._is_term(*link)):
                used[kind] += 1
                for word, side in zip(link, edits, strict=True):
                    side.append((*word.span(), slot if kind == Kind.THING else f"{word[0]} {slot}"))
        return (_edited(source, edits[0]), _edited(target, edits[1])) if edits[0] else None

    def _is_term(self, source: re.Match[str], target: re.Match[str]) -> bool:
        word, translation = source[0], target[0]
        is_name = word == translation and len(word) > 2
        # Where the target language capitalises a word inside a sentence, it is a noun.
        is_noun = translation[0].isupper() and target.start() > 0
        return is_name or (word not in self._common and (is_noun or len(word) > 5))

    def _links(self, source: str, target: str) -> list[tuple[re.Match[str], re.Match[str]]]:
        """Words with exactly one counterpart."""
        places = defaultdict(list)
        for word in _WORD.finditer(target):
            places[word[0]].append(word)
        links = []
        for word in _WORD.finditer(source):
            known = {word[0], *self._translations.get(word[0], ())}
            found = [other for text in known for other in places.get(text, ())]
            if len(found) == 1:
                links.append((word, found[0]))
        claims = Counter(other for _, other in links)
        return [
            (word, other)
            for word, other in links
            if claims[other] == 1 and (word[0] not in self._common or word[0] == other[0])
        ]


def _edited(text: str, edits: Edits) -> str:
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text
