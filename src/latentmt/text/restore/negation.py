"""Whether a translation kept its sentence's "not": no other lost word reverses the meaning so quietly."""

import re
from functools import cache
from typing import NamedTuple

from latentmt.text.languages import base_code

# The words that negate, and those with which a translation may say the same in another way.
_NEGATING = {
    "en": r"\b(?:not(?! only)|cannot|never|nothing|nobody|none|neither|no(?= \w|-one))\b|n't\b(?! \w+\?)",
    "de": r"\b(?:nicht(?! nur| wahr)|nichts|nie|niemals|niemand\w*|kein\w*|weder)\b",
}
_NO_NOUN = r"(?!(?<=[\w,] )(?-i:[A-ZÄÖÜ][a-zäöü]))"  # "Unfall", "Union" and "Carlos" stand for no "not"
_ALSO_NEGATIVE = {
    "en": (
        r"\b(?:no|nor|without|hardly|un(?!der|til)\w{3,}|\w+less"
        r"|impossible|invalid|missing|(?:fail|lack)\w*)\b|n't\b"
    ),
    "de": (
        r"\b(?:nicht\w*|nein|nirgend\w+|ohne|erst|kaum|egal"
        rf"|{_NO_NOUN}(?:un(?!te[rn]|ser|gefähr)\w{{3,}}|\w+los\w{{0,2}}|fehl\w+))\b"
    ),
}


class Wanted(NamedTuple):
    """What the translation of a negated sentence must hold."""

    keeping: re.Pattern[str]
    negating: re.Pattern[str]
    most: int

    def is_lost(self, translation: str) -> bool:
        return not self.keeping.search(translation)

    def is_doubled(self, translation: str) -> bool:
        """One pass can splice two wordings, as in "nicht kein"."""
        return len(self.negating.findall(translation)) > self.most


class Negation(NamedTuple):
    source: re.Pattern[str]
    source_negative: re.Pattern[str]
    target: re.Pattern[str]
    target_negative: re.Pattern[str]

    def wanted(self, sentence: str) -> Wanted | None:
        if not self.source.search(sentence):
            return None
        # "ohne" is no sign of the "not" where the source has a "without" of its own.
        has_own = self.source_negative.search(self.source.sub("", sentence))
        most = len(self.source_negative.findall(sentence))
        return Wanted(self.target if has_own else self.target_negative, self.target, most)


@cache
def negation(source_language: str, target_language: str) -> Negation | None:
    source, target = base_code(source_language), base_code(target_language)
    if source not in _NEGATING or target not in _NEGATING:
        return None
    patterns = (
        pattern
        for code in (source, target)
        for pattern in (_NEGATING[code], f"{_NEGATING[code]}|{_ALSO_NEGATIVE[code]}")
    )
    return Negation(*(re.compile(pattern, re.IGNORECASE) for pattern in patterns))
