"""Collecting the words of the references, by which the search avoids words that do not exist."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

from latentmt.corpus.kneser_ney import sampled_targets
from latentmt.corpus.store import TokenStore
from latentmt.exporting.ngram_table import mixed
from latentmt.model.words import Words
from latentmt.text.subwords import END

_BASE, _MODULUS = 0x01000193, 1 << 32
_WORDS_A_CELL = 2  # at most; the filter then takes under 1% of other words for its own


def learn_words(store: TokenStore, pieces: list[str], earlier: Words | None = None, end: int = END) -> Words:
    spellings = np.array([_spelling(piece) for piece in pieces], np.uint32)
    hashes = mixed(_words(sampled_targets(store, end), spellings).astype(np.uint64))
    # A cell is chosen by the hash's low bits, so copies of a filter side by side hold the same words.
    cells = (earlier or Words.empty(0)).cells.copy()
    while len(cells) * _WORDS_A_CELL < len(hashes):
        cells = np.tile(cells, 2)
    for shift in (12, 17, 22, 27):
        bits = np.uint32(1) << (hashes >> shift & 31).astype(np.uint32)
        np.bitwise_or.at(cells, (hashes >> 32) % len(cells), bits)
    return Words(cells, spellings)


def _spelling(piece: str) -> tuple[int, int]:
    """A factor of 0 ends the word before the piece."""
    letters = piece.removeprefix("▁")
    if not all(unicodedata.category(letter)[0] in "LM" for letter in letters):
        return 0, 0
    factor, value = int(letters == piece), 0
    for letter in letters.casefold():
        factor, value = factor * _BASE % _MODULUS, (value * _BASE + ord(letter)) % _MODULUS
    return factor, value


def _words(text: NDArray[np.uint16], spellings: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The distinct ones. The text begins and ends with a piece that is no letter."""
    factors, hashes = spellings[text, 0], spellings[text, 1]
    places = np.flatnonzero(factors[:-1] == 0)
    while len(places := places[factors[places + 1] != 0] + 1):
        hashes[places] += hashes[places - 1] * factors[places]
    return np.setdiff1d(hashes[:-1][factors[1:] == 0], np.zeros(1, np.uint32))
