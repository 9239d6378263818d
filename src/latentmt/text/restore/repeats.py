"""Words that stand twice because one pass spliced two wordings, or many times because a model looped."""

import re
from functools import lru_cache
from itertools import groupby, pairwise

from latentmt.text.normalise import ACCENTS
from latentmt.text.symbols import SYMBOLS

# Shorter words do repeat: "die die".
_STUTTER = re.compile(r"\b((\w{4})\w*+) (?=(\2\w*+))", re.IGNORECASE)
_WORD = re.compile(rf"[\w{ACCENTS}]+|[{SYMBOLS}]")
_ECHO_LETTERS, _SOURCE_LETTERS = 5, 4  # the source may repeat a shorter word: "rain" gives "Regen"
_ENDING_LETTERS = 2
_LONGEST_LOOP = 8  # words

Words = tuple[str, ...]


def stutters(text: str) -> bool:
    """As in "Speichern speichern" and "Minuten Minute", but not "ein Spiel spielen"."""
    for found in _STUTTER.finditer(text):
        first, second = found[1].lower(), found[3].lower()
        stem = max(len(first), len(second)) - _ENDING_LETTERS
        is_same_class = found[1].islower() == found[3].islower()
        if first == second or (is_same_class and first[:stem] == second[:stem]):
            return True
    return False


def loops(words: Words, times: int) -> bool:
    """Whether some words stand so many times in a row. One alone takes more: "die, die die"."""
    shortest = 2 * times - 3  # the words that must repeat an earlier one, in a row
    if len(words) - len(set(words)) < times - 1 or len(words) - len(set(pairwise(words))) < shortest:
        return False
    return any(
        is_same and len(list(run)) >= max(shortest, (times - 1) * period)
        for period in range(1, _LONGEST_LOOP + 1)
        for is_same, run in groupby(map(str.__eq__, words, words[period:]))
    )


@lru_cache(4)  # several checks read a candidate and its source
def words_of(text: str) -> Words:
    return tuple(_WORD.findall(text.lower()))


def without_an_echo(translation: str) -> list[Words]:
    """Its words, with each copy of a repeated one left out in turn, as for "Bitte warte bitte"."""
    words = words_of(translation)
    if not (repeated := _repeated(words, _ECHO_LETTERS)):
        return []
    return [words[:at] + words[at + 1 :] for at, word in enumerate(words) if word in repeated]


def repeats_a_word(source: str) -> bool:
    return bool(_repeated(words_of(source), _SOURCE_LETTERS))


def _repeated(words: Words, letters: int) -> set[str]:
    long = [word for word in words if len(word) >= letters]
    return {word for word in long if long.count(word) > 1} if len(set(long)) < len(long) else set()
