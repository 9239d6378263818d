"""Words that stand twice because one pass spliced two wordings."""

import re

from latentmt.text.symbols import SYMBOLS

_STUTTER = re.compile(r"\b(\w{4,}+) \1\b", re.IGNORECASE)  # shorter words do repeat: "die die"
_WORD = re.compile(rf"\w+|[{SYMBOLS}]")
_ECHO_LETTERS, _SOURCE_LETTERS = 5, 4  # the source may repeat a shorter word: "rain" gives "Regen"


def stutters(text: str) -> bool:
    """As in "Speichern speichern"."""
    return bool(_STUTTER.search(text))


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def without_an_echo(translation: str) -> list[list[str]]:
    """Its words, with each copy of a repeated one left out in turn, as for "Bitte warte bitte"."""
    words = words_of(translation)
    repeated = _repeated(words, _ECHO_LETTERS)
    return [words[:at] + words[at + 1 :] for at, word in enumerate(words) if word in repeated]


def repeats_a_word(source: str) -> bool:
    return bool(_repeated(words_of(source), _SOURCE_LETTERS))


def _repeated(words: list[str], letters: int) -> set[str]:
    if len(set(words)) == len(words):
        return set()
    return {word for word in words if len(word) >= letters and words.count(word) > 1}
