"""Breaking a subtitle into lines of about equal length."""

from collections.abc import Callable
from itertools import accumulate, pairwise

# A break after punctuation reads better, and is worth this many characters of imbalance.
_PUNCTUATION_BONUS = 5


def wrap(text: str, line_count: int, visible: Callable[[str], str]) -> str:
    """Break at spaces into `line_count` lines, or fewer if words run out. `visible` strips a word's tags."""
    words = text.split(" ")
    shown = [visible(word) for word in words]
    offsets = [0, *accumulate(len(word) + 1 for word in shown)]
    # A line that began with a dash would read as another speaker.
    starts = [index for index, word in enumerate(shown) if word.lstrip("\"'„“‚«»¿¡(")[:1].isalnum()][1:]
    breaks = [0]
    for lines_left in range(min(line_count, len(starts) + 1), 1, -1):
        ideal = offsets[breaks[-1]] + (offsets[-1] - offsets[breaks[-1]]) / lines_left
        _, best = min(
            (abs(offsets[start] - ideal) - _PUNCTUATION_BONUS * _ends_clause(shown[start - 1]), start)
            for start in starts[: len(starts) - lines_left + 2]
        )
        breaks.append(best)
        starts = starts[starts.index(best) + 1 :]
    return "\n".join(" ".join(words[start:stop]) for start, stop in pairwise([*breaks, len(words)]))


def _ends_clause(word: str) -> bool:
    return word.endswith(tuple(",.;:?!"))
