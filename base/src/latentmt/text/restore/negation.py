"""Whether a translation lost or invented a "not": no other word reverses the meaning so quietly."""

import re
from functools import cache
from typing import NamedTuple

from latentmt.text.languages import rules_of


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
    may_be_negated: str

    def wanted(self, sentence: str) -> Wanted | None:
        if not self.source.search(sentence):
            return None
        # "ohne" is no sign of the "not" where the source has a "without" of its own.
        has_own = self.source_negative.search(self.source.sub("", sentence))
        most = len(self.source_negative.findall(sentence))
        return Wanted(self.target if has_own else self.target_negative, self.target, most)

    def is_invented(self, sentence: str, translation: str) -> bool:
        """For a sentence with no negation. In "fehlt kein Geld", "fehlt" has used up the "missing"."""
        if not self.target.search(translation) or re.search(self.may_be_negated, sentence, re.IGNORECASE):
            return False
        return len(self.target_negative.findall(translation)) > len(self.source_negative.findall(sentence))


@cache
def negation(source_language: str, target_language: str) -> Negation | None:
    both = rules_of(source_language), rules_of(target_language)
    if not all(rules.negating for rules in both):
        return None
    patterns = (one for rules in both for one in (rules.negating, f"{rules.negating}|{rules.also_negative}"))
    source_own, source_any, target_own, target_any = (re.compile(one, re.IGNORECASE) for one in patterns)
    return Negation(source_own, source_any, target_own, target_any, both[0].may_be_negated)
