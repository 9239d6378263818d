"""Restoring the letters that a model's vocabulary lacks, as T5's lacks "Ä"."""

import re

from latentmt.text.languages.locale_names import letter_counts
from latentmt.text.restore.checks import LOST_LETTER
from latentmt.text.subwords import Vocabulary

_LEAST_COUNT = 3  # a letter that is rarer among a language's names is another language's


def with_lost_letters(translation: str, vocabulary: Vocabulary, language: str) -> str:
    """Each gap in a word gets the missing letter of the language that best fits its neighbours."""
    counts, alphabet = letter_counts(language), set(vocabulary.pieces)
    missing = [
        one for one in counts if len(one) == 1 and counts[one.lower()] >= _LEAST_COUNT and one not in alphabet
    ]

    def letter(gap: re.Match[str]) -> str:
        before, after = translation[gap.start() - 1 : gap.start()], translation[gap.end() : gap.end() + 1]
        if not (before.isalpha() or after.islower() or translation[gap.end() : gap.end() + 2].isupper()):
            return ""
        fitting = [one for one in missing if one.islower() or not before.islower()]
        return max(
            fitting,
            key=lambda one: (counts[(before or " ") + one] + counts[one + (after or " ")], counts[one]),
            default="",
        )

    return re.sub(LOST_LETTER, letter, translation)
