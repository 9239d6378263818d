"""CTC prefix beam search over a lattice, whichever engine made it."""

import struct
from collections.abc import Collection
from ctypes import CDLL, addressof

import numpy as np

from latentmt.architecture import SearchWeights
from latentmt.engines.native.buffers import Workspaces, address, filled_up, floats, pieces
from latentmt.engines.native.library import MAX_BEAM, MAX_KEPT, Scorer
from latentmt.engines.protocol import OWN_MARKS, Candidate, Found, Lattice
from latentmt.model.ngrams import Ngrams
from latentmt.model.words import Words
from latentmt.text.subwords import END

_PIECE_NUMBERS = 1 << 16
_NATS = 7  # a hypothesis that is so much worse than the best seldom recovers


class Hypotheses(list[Candidate]):
    """One sequence's candidates with its lattice, which can be searched again without the network."""

    __slots__ = ("lattice",)
    lattice: Lattice


class LatticeSearch:
    """Finds the likeliest translations in a lattice, which holds a few pieces for each output position.

    Under CTC, many paths spell one translation, since repeats merge and blanks vanish. The search goes from
    left to right, adds up the paths that spell the same prefix, and keeps the best prefixes. The student
    chose each position's pieces independently, so `ngrams` scores how well they follow each other, and a word
    that is not in `words` is charged for. `weights` balances those. A prefix that falls `nats` behind the
    best is dropped. `marks` count as blanks, and the n-grams have `end` between sentences.
    The loop itself is in `native/`.
    """

    def __init__(
        self,
        kernels: CDLL,
        ngrams: Ngrams,
        words: Words,
        weights: SearchWeights,
        nats: float = _NATS,
        *,
        marks: Collection[int] = OWN_MARKS,
        end: int = END,
    ) -> None:
        bonuses = weights.bonus + weights.ngram_weight * ngrams.surprisals
        self._search, self._run = kernels.search, Workspaces().run
        # A spelling and a bonus for every number that a piece can have, so that no lattice needs checking.
        self._held = (
            filled_up(words.cells),
            filled_up(words.spellings, _PIECE_NUMBERS, 2),
            filled_up(ngrams.table),
            filled_up(bonuses.astype(np.float32), _PIECE_NUMBERS),
            np.zeros(_PIECE_NUMBERS, np.uint8),
        )
        self._held[-1][list(marks)] = 1
        tables, sizes = (one.ctypes.data for one in self._held), (len(words.cells), ngrams.homes)
        self._scorer = Scorer(*tables, *sizes, end, weights.ngram_weight, weights.word_cost, nats)

    def __call__(self, lattice: Lattice, beam: int) -> list[list[Candidate]]:
        """The hypotheses in each of the lattice's sequences, the best first. None is empty.

        The best one's score is its log-probability under CTC, and another's is lower by as much as the search
        found it worse. All are divided by the best one's pieces.
        """
        kept, scores, keep, each = lattice
        rows, count = sum(each), len(each)
        if not (len(kept) == len(scores) == rows * keep and keep <= MAX_KEPT and 0 < beam <= MAX_BEAM):
            raise ValueError("The lattice or the beam is not of a size that the search takes.")
        found, out, lengths = floats(3 * count * beam), pieces(rows * beam), struct.pack(f"{count}N", *each)
        arguments = address(kept), address(scores), keep, lengths, count, beam, address(found), address(out)
        self._run(self._search, addressof(self._scorer), *arguments)
        results: Found = []
        end = 0
        for first, alone in zip(range(0, len(found), 3 * beam), lattice.sequences(), strict=True):
            longest, path_score, top = found[first : first + 3]
            offset, share, own = path_score - top, 1 / max(longest, 1), Hypotheses()
            for at in range(first, first + 3 * beam, 3):
                if (length := int(found[at])) > 0:
                    start, end = end, end + length
                    own.append(Candidate(out[start:end], (found[at + 2] + offset) * share))
            own.lattice = alone
            results.append(own)
        return results
