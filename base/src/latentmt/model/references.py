"""Asking a model's word filter and n-grams about single words, as the lattice search does in C."""

import math

from latentmt.lazy import lazy
from latentmt.model.folder import ModelFolder
from latentmt.model.ngrams import Ngrams
from latentmt.model.words import Words
from latentmt.text.subwords import Subwords

_MIXER = 0x9E3779B97F4A7C15
_ORDER, _NATS_PER_UNIT = 4, 1 / 12


def references_of(folder: ModelFolder) -> "ModelReferences | None":
    """None for a model that has no filter of words."""
    search = folder.description.search
    return ModelReferences(folder) if search and search.word_cost else None


class ModelReferences:
    """`native/words.h` and `native/ngrams.h` describe the tables."""

    def __init__(self, folder: ModelFolder) -> None:
        self._folder = folder

    @lazy
    def _subwords(self) -> Subwords:
        return self._folder.subwords()

    @lazy
    def _words(self) -> Words:
        return self._folder.words()

    @lazy
    def _ngrams(self) -> Ngrams:
        return self._folder.ngrams()

    def has_word(self, word: str) -> bool:
        spelt, (cells, spellings) = 0, self._words
        for factor, letters in spellings[self._subwords.encode(word)].tolist():
            spelt = (spelt * factor + letters) % 2**32
        hashed = _mixed(spelt)
        cell = int(cells[(hashed >> 32) % len(cells)])
        return all(cell >> (hashed >> shift & 31) & 1 for shift in (12, 17, 22, 27))

    def probability(self, word: str, after: str) -> float:
        pieces, start = self._subwords.encode(f"{after} {word}"), len(self._subwords.encode(after))
        if len(pieces) > _ORDER:
            return 0.0
        slots = [self._slot(pieces[:end]) for end in range(start + 1, len(pieces) + 1)]
        return math.exp(-_NATS_PER_UNIT * sum(slot & 255 for slot in slots)) if all(slots) else 0.0

    def _slot(self, ngram: list[int]) -> int:
        table, homes, _ = self._ngrams
        hashed = _mixed(sum(piece << 16 * age for age, piece in enumerate(reversed(ngram))))
        at = (hashed >> 32) * homes >> 32
        while table[at] and table[at] >> 16 != hashed >> 16 & 0xFFFF | 1:
            at += 1
        return int(table[at])


def _mixed(key: int) -> int:
    hashed = key * _MIXER % 2**64
    return (hashed ^ hashed >> 32) * _MIXER % 2**64
