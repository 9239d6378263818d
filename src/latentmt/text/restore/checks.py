"""What is wrong with a candidate's words, given its source: what it lost, invented or left untranslated."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from latentmt.text.languages import rules_of
from latentmt.text.languages.locale_names import CURRENCY_CODES
from latentmt.text.languages.rules import References
from latentmt.text.lexicon import Lexicon
from latentmt.text.restore.negation import negation
from latentmt.text.restore.repeats import Words, loops, stutters, words_of
from latentmt.text.symbols import SYMBOLS

LOST_LETTER = "\ufffd"  # what a model writes for a character that its vocabulary lacks
# Digits, a currency's sign, and a letter or hyphen that hangs on a slot.
_ODD = re.compile(rf"[\d$€£¥-](?:(?<=\d)\d*+|(?<!-)|(?<=[{SYMBOLS}]-)[^\W\d]?(?![\w{SYMBOLS}]))")
_LONE_LETTER = re.compile(rf"(?<![\w'’.{SYMBOLS}-])[^\W\d_](?![\w'’.-])")
_LOOP_TIMES = 3
_GROWTH, _SPARE_CHARACTERS = 2.5, 25  # a translation that is longer tells of something else
_FEW_WORDS, _SENTENCE_WORDS = 4, 8
_SOURCE_SHARE = 0.85  # of its words, at which a translation is in the source's language


class Flaw(Enum):
    REPAIRED = auto()  # a span, a mark or a term had to be put in its place
    REPEAT = auto()
    UNTRANSLATED_WORD = auto()
    INVENTED = auto()  # a currency, a digit or a letter
    INVENTED_NEGATION = auto()
    LOST_NEGATION = auto()
    LOST_WORD = auto()  # a term, a name or a mark that the model was shown
    NO_TRANSLATION = auto()  # nothing, a loop, another language, or text about something else


class Fault(NamedTuple):
    flaw: Flaw
    weight: int = 1
    word: str = ""  # that was invented, or the term that is missing


_CANNOT_BE_REPAIRED = 3
NO_TRANSLATION = Fault(Flaw.NO_TRANSLATION, 1000)  # any other candidate is better


class Checks:
    def __init__(self, source: str, target: str, lexicon: Lexicon, references: References | None) -> None:
        self.target_language, self._lexicon, self._references = target, lexicon, references
        self._source, self._target = rules_of(source), rules_of(target)
        self.negation = negation(source, target)
        # A sentence's candidates are checked one after another.
        self._wanted = lru_cache(4)(self.negation.wanted) if self.negation else None
        own = self._target.function_words
        self._telling_words = own - self._source.function_words
        self._foreign_words = self._source.function_words - own if own else frozenset()
        self._knows_both = bool(self._source.number_words and self._target.number_words)
        self._currencies = dict(self._target.currencies) if self._source.currencies else {}
        self._suspects = self._foreign_words.union(self._currencies)

    def faults(self, source: str, spans: str, translation: str) -> Iterator[Fault]:
        """`source` is what the model was shown, and `spans` the text of its slots."""
        words = words_of(translation)
        if self._is_no_translation(source, translation, words):
            yield NO_TRANSLATION
        if not self._target.doubles_words and stutters(translation) and not stutters(source):
            yield Fault(Flaw.REPEAT)
        if self.negation and self._wanted:
            if wanted := self._wanted(source):
                if wanted.is_lost(translation):
                    yield Fault(Flaw.LOST_NEGATION, _CANNOT_BE_REPAIRED)
                elif wanted.is_doubled(translation):
                    yield Fault(Flaw.INVENTED_NEGATION)
            elif self.negation.is_invented(source, translation):
                yield Fault(Flaw.INVENTED_NEGATION, _CANNOT_BE_REPAIRED)
        for word in sorted(self._suspects.intersection(words)):
            if word in self._currencies:
                if not self._names_currency(f"{source} {spans}", self._currencies[word]):
                    yield Fault(Flaw.INVENTED, _CANNOT_BE_REPAIRED, word.capitalize())
            elif _is_left_over(word, source):
                yield Fault(Flaw.UNTRANSLATED_WORD)
        for odd in _ODD.findall(translation) if self._knows_both else ():
            if not self._accounts_for(odd, source, spans):
                yield Fault(Flaw.INVENTED, _CANNOT_BE_REPAIRED, odd.lstrip("-"))
        if self._knows_both and 1 in map(len, filter(str.isalpha, words)):
            for letter in _LONE_LETTER.findall(translation):
                small = letter.lower()
                if small not in self._target.function_words and small not in words_of(source):
                    yield Fault(Flaw.INVENTED, 1, letter)

    def leaves_a_word(self, source: str, translation: str) -> bool:
        """Whether a common word came back as it was, and is no word of the target language."""
        if (references := self._references) is None:
            return False
        copied = set(re.findall(r"\b[^\W\d_]{4,}", source)).intersection(words_of(translation))
        return not all(map(references.has_word, copied))

    def _is_no_translation(self, source: str, translation: str, written: Words) -> bool:
        # Bytes make up for scripts that say more with a character.
        if len(translation) > _GROWTH * len(source.encode(errors="replace")) + _SPARE_CHARACTERS:
            return True
        if loops(written, _LOOP_TIMES) and not loops(self._source_words(source), 2):
            return True
        ours, theirs = self._source.function_words, self._target.function_words
        if len(written) < _FEW_WORDS or not (ours and self._telling_words.isdisjoint(written)):
            return False
        words = [word for word in written if word.isalpha()]
        if len(words) >= _FEW_WORDS and ours.intersection(words) - theirs:
            return sum(bool(self._lexicon.usual(word)) for word in words) >= _SOURCE_SHARE * len(words)
        is_prose = len(words) >= _SENTENCE_WORDS and len(ours.intersection(words_of(source))) > 2
        # A long sentence in a third language has none of the target's small words, and none of its nouns.
        has_no_noun = self._target.capitalises_nouns and translation[1:].islower()
        return is_prose and has_no_noun and theirs.isdisjoint(words)

    def _source_words(self, source: str) -> Words:
        return tuple(filter(str.isalnum, source)) if self._source.is_unspaced else words_of(source)

    def _names_currency(self, source: str, sign: str) -> bool:
        names = [name for name, own in (*self._source.currencies, *self._target.currencies) if own == sign]
        is_named = any(word.startswith(tuple(names)) and "europ" not in word for word in words_of(source))
        return is_named or sign in source or CURRENCY_CODES.get(sign, sign) in source

    def _accounts_for(self, odd: str, source: str, spans: str) -> bool:
        if odd in CURRENCY_CODES:
            return not self._source.currencies or self._names_currency(f"{source} {spans}", odd)
        if odd[0] == "-":
            return odd in source if odd == "-" else odd[1].lower() in words_of(source)
        return odd in source or bool(re.search(self._source.number_words, source, re.IGNORECASE))


def is_copy(translation: str, source: str) -> bool:
    """Whether it has the source's words. "Minute" for "minute" is a translation, unless it is the first."""
    ours, theirs = (re.findall(r"[^\W\d_]+", text[:1].lower() + text[1:]) for text in (translation, source))
    return bool(ours) and ours == theirs


def _is_left_over(word: str, source: str) -> bool:
    """Unlike the "of" of "the Bank of England", which is part of a name, and the "US"."""
    found = re.search(rf"(?:^|(?<= )(\S++) |^\S++ )(?:{word}\b(?!['-]))", source[:1].lower() + source[1:])
    return found is not None and not (found[1] or "").istitle()
