"""Training pairs with placeholders, tags and emoji, which real corpora hardly have."""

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
        # In source order, as slots are numbered when translating.
        chosen = sorted(links[: rng.choice([1, 1, 2, 2, 3, 4])], key=lambda link: link[0][0].start())
        used: Counter[Kind] = Counter()
        for phrase in chosen:
            spans = [(min(w.start() for w in side), max(w.end() for w in side)) for side in phrase]
            kind = rng.choices([Kind.THING, Kind.OPEN, Kind.MARK], [16, 4, 1])[0]
            if kind == Kind.THING and not self._is_term(*phrase):
                continue
            index = first + used[kind]
            overlaps = any(
                start <= other_end and other_start <= end
                for (start, end), side in zip(spans, edits, strict=True)
                for other_start, other_end, _ in side
            )
            if overlaps or symbol(kind, index) in taken:
                continue
            used[kind] += 1
            for (start, end), text, side in zip(spans, (source, target), edits, strict=True):
                side.append((start, end, _slotted(text[start:end], kind, index)))
        return (_edited(source, edits[0]), _edited(target, edits[1])) if edits[0] else None

    def _is_term(self, source: list[re.Match[str]], target: list[re.Match[str]]) -> bool:
        if len(source) > 1:
            return False
        word, translation = source[0][0], target[0][0]
        is_name = word == translation and len(word) > 2
        # Where the target language capitalises a word inside a sentence, it is a noun.
        is_noun = translation[0].isupper() and target[0].start() > 0
        return is_name or (word not in self._common and (is_noun or len(word) > 5))

    def _links(self, source: str, target: str) -> list[tuple[list[re.Match[str]], list[re.Match[str]]]]:
        """Words with exactly one counterpart, and runs of them that are also runs in the target."""
        source_words, target_words = list(_WORD.finditer(source)), list(_WORD.finditer(target))
        places = defaultdict(list)
        for at, word in enumerate(target_words):
            places[word[0]].append(at)
        partners = {}
        for place, word in enumerate(source_words):
            known = {word[0], *self._translations.get(word[0], ())}
            found = [at for other in known for at in places.get(other, ())]
            if len(found) == 1:
                partners[place] = found[0]
        claims = Counter(partners.values())
        partners = {place: at for place, at in partners.items() if claims[at] == 1}
        links = []
        for place in partners:
            for size in (1, 2, 3):
                run = [partners.get(place + offset, -9) for offset in range(size)]
                is_run = max(run) - min(run) == size - 1 and min(run) >= 0
                if (is_run and source_words[place + size - 1][0] not in self._common) or (
                    size == 1 and source_words[place][0] == target_words[run[0]][0]
                ):
                    links.append((source_words[place : place + size], [target_words[at] for at in run]))
        return links


def _slotted(text: str, kind: Kind, index: int) -> str:
    if kind == Kind.OPEN:
        return symbol(Kind.OPEN, index) + text + symbol(Kind.CLOSE, index)
    return symbol(kind, index) if kind == Kind.THING else f"{text} {symbol(kind, index)}"


def _edited(text: str, edits: Edits) -> str:
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text
