"""Finding the words of a translation that a pair of tags belongs around.

A small model garbles the words that a tag touches, so it translates the sentence without them.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate

from latentmt.text.subwords import Vocabulary

Translations = Callable[[int], Sequence[int]]  # a source piece itself, then its likeliest translations
_RANK_DECAY = 0.3
_PLACE_WEIGHT = 0.5  # decides for the words that have no listed translation, such as the commonest
_RIVAL_WEIGHT = 0.5  # a source word that has found its translation does not take the neighbours too


class Projector:
    def __init__(self, vocabulary: Vocabulary, translations: Translations) -> None:
        self._vocabulary, self._translations = vocabulary, translations

    def links(self, source: list[str], target: list[str]) -> list[list[float]]:
        """How strongly each target word belongs to each source word."""
        matches, places = self.shares(source, target), _places(source)
        best_matches = [max(column) for column in zip(*matches, strict=True)]
        return [
            [
                match - _RIVAL_WEIGHT * (best - match) - _PLACE_WEIGHT * abs(place - other)
                for match, best, other in zip(row, best_matches, places, strict=True)
            ]
            for row, place in zip(matches, _places(target), strict=True)
        ]

    def shares(self, source: list[str], target: list[str]) -> list[list[float]]:
        """How much of each target word each source word lists."""
        listed = list(map(self._listed, source))
        return [self._matches(word, listed) for word in target]

    def _matches(self, word: str, listed: list[dict[int, float]]) -> list[float]:
        pieces = self._vocabulary.pieces
        own = [(piece, len(pieces[piece]) / (len(word) + 1)) for piece in self._vocabulary.encode(word)]
        return [sum(share * weights.get(piece, 0) for piece, share in own) for weights in listed]

    def _listed(self, word: str) -> dict[int, float]:
        weights: dict[int, float] = {}
        for piece in self._vocabulary.encode(word):
            for rank, translation in enumerate(self._translations(piece)):
                weights[translation] = max(weights.get(translation, 0), 1 / (1 + _RANK_DECAY * rank))
        return weights


def best_run(links: list[list[float]], inside: range, free: list[bool]) -> range:
    """The run of free target words that belongs most to the source words `inside`. It is never empty."""
    best, run, total, start = -float("inf"), range(1), 0.0, 0
    has_free = any(free)
    for at, row in enumerate(links):
        if has_free and not free[at]:
            total, start = 0.0, at + 1
            continue
        if total < 0:
            total, start = 0.0, at
        total += max(row[inside.start : inside.stop]) - max(
            [*row[: inside.start], *row[inside.stop :], -_PLACE_WEIGHT]
        )
        if total > best:
            best, run = total, range(start, at + 1)
    return run


def _places(words: list[str]) -> list[float]:
    """Of each word's middle, from 0 to 1."""
    ends = list(accumulate(len(word) + 1 for word in words))
    return [(end - (len(word) + 1) / 2) / ends[-1] for word, end in zip(words, ends, strict=True)]
