"""Sharing a translation out among the lines that its source took."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

from latentmt.documents.inline import cut, has_role, text_of
from latentmt.text.passage import Part, Role

_UNSPACED = r"\u3041-\u30fa\u3400-\u9fff"
_SMALL_KANA = "ぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮ"
_OPENERS = "「『（《“‘"
# No line ends with an opening mark, or begins with a small kana.
_GAP = re.compile(
    rf"((?<!\s«) +|(?<![{_OPENERS}])(?![{_SMALL_KANA}])(?=[{_OPENERS}]?[{_UNSPACED}])(?<![ -~]))"
)
# A line that began with a dash would read as another speaker, and one with "1." as a list.
_MAY_BEGIN_A_LINE = re.compile(r"""["'„“‚«»¿¡(「『（《‘]*\xa0?(?!\d+[.)](?!\S))[^\W_]""")
_NEARBY = 4  # gaps on each side of the ideal place
_WORD_WIDTH = 12  # of markup that shows as a word


def shared_out(parts: list[Part], shares: Sequence[float], punctuation_bonus: int = 5) -> list[list[Part]]:
    """Break between words into lines whose lengths go as the shares, or into fewer if words run out.

    A break after punctuation reads better, and is worth `punctuation_bonus` characters of imbalance.
    """
    atoms: list[Part] = []
    gaps = []
    for part in parts:
        pieces: Sequence[Part] = cut(part, _GAP) if isinstance(part, str) else [part]
        for index, atom in enumerate(pieces):
            if index % 2:
                gaps.append(len(atoms))
            if atom or index % 2:
                atoms.append(atom)
    offsets = [
        0,
        *accumulate(
            len(atom) if isinstance(atom, str) else _WORD_WIDTH * has_role(atom, Role.WORD) for atom in atoms
        ),
    ]
    gaps = [gap for gap in gaps if offsets[gap] and _begins_a_line(atoms, gap + 1)]
    shares = shares[: len(gaps) + 1]
    breaks, first, left = [-1], 0, sum(shares)
    for done, share in enumerate(shares[:-1], 1):
        start = offsets[breaks[-1] + 1]
        ideal, stop = start + (offsets[-1] - start) * share / left, len(gaps) - (len(shares) - 1 - done)
        near = bisect_left(gaps, ideal, first, stop, key=offsets.__getitem__)
        _, best = min(
            (abs(offsets[gaps[at]] - ideal) - punctuation_bonus * _ends_clause(atoms[gaps[at] - 1]), at)
            for at in range(max(first, near - _NEARBY), min(stop, near + _NEARBY))
        )
        breaks.append(gaps[best])
        first, left = best + 1, left - share
    return [atoms[start + 1 : stop] for start, stop in pairwise([*breaks, len(atoms)])]


def _begins_a_line(atoms: list[Part], at: int) -> bool:
    while at < len(atoms) and has_role(atoms[at], Role.OPEN, Role.MARK):
        at += 1
    if at == len(atoms):
        return False
    atom = atoms[at]
    if isinstance(atom, str):
        return bool(_MAY_BEGIN_A_LINE.match(text_of(atoms[at : at + 3])))
    return atom.role is Role.WORD and not atom.payload.startswith(("<", "{", "```"))


def _ends_clause(word: Part) -> bool:
    return isinstance(word, str) and word.endswith(tuple(",.;:?!、。，；：？！،؛؟"))
