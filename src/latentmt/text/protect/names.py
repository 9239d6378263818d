"""Telling the names among a sentence's capitalised words, and what may become of each."""

import re
from difflib import SequenceMatcher
from enum import Enum, auto
from functools import lru_cache, partial

from latentmt.text.languages import rules_of
from latentmt.text.languages.codes import folded
from latentmt.text.languages.locale_names import places, proper_names
from latentmt.text.languages.rules import References
from latentmt.text.lexicon import Lexicon
from latentmt.text.protect.spans import TERM, Shown, Span
from latentmt.text.symbols import SYMBOLS, Kind

_WORD = re.compile(r"\w++")
_STEM_LETTERS = 4  # that a place shares with its adjective: "Türkei", "türkisch"
# How alike a name and its translation must be: "Easter" and "Ostern"; for a rare one, "Bible" and "Bibel".
_LIKENESS, _RARE_LIKENESS = 0.6, 0.75
_LONG_NAME = 6  # letters. A shorter one is too like another person's: "Eric", "Erik".


class Reading(Enum):
    WORD = auto()  # the model does with it as it likes
    WATCHED = auto()  # the model sees it, and is given a slot if it alters it
    HIDDEN = auto()  # the model is given a slot at once


class Names:
    def __init__(self, lexicon: Lexicon, source: str, target: str, references: References | None) -> None:
        self._lexicon, self._languages, self._references = lexicon, (source, target), references
        self._rules = rules_of(source)
        # Without a word list nothing tells a name, and into another script it is not copied.
        self._is_left_to_the_model = not (self._rules.given_names and rules_of(target).is_latin)

    def reading(self, tokens: list[str], at: int, is_first: bool, is_title: bool, capitals: bool) -> Reading:
        """Of a word with a capital. In a title, or in capitals, every word has one."""
        if not self._lexicon.spells_any_name:
            return self._reading(tokens, at, is_first, is_title, capitals)
        if self._is_left_to_the_model:
            return Reading.WORD
        # It needs to see a name to get the gender right.
        reading = self._reading(tokens, at, is_first, is_title, capitals)
        return Reading.WATCHED if reading is Reading.HIDDEN else reading

    def _reading(self, tokens: list[str], at: int, is_first: bool, is_title: bool, capitals: bool) -> Reading:
        rules, usual = self._rules, self._lexicon.usual(tokens[at])
        word, before = tokens[at].capitalize() if capitals else tokens[at], _before(tokens, at)
        follows_title = before.capitalize() in rules.titles and word not in rules.titles
        if rules.capitalises_nouns:
            return Reading.HIDDEN if not usual and (follows_title or word.isupper()) else Reading.WORD
        if not usual:
            is_word = (is_first or is_title) and not follows_title and self._is_derived(word.lower())
            return Reading.HIDDEN if self._lexicon.is_rare(word) and not is_word else Reading.WORD
        if not usual.islower():
            return self._listed_name(usual, before)
        if follows_title:
            return Reading.HIDDEN
        if is_first or not rules.determiners or word.isupper() or before.lower() in rules.determiners:
            return Reading.WORD
        if word in rules.given_names:
            return Reading.HIDDEN
        # One that is part of a heading, such as "Prime Minister", is no name.
        is_alone = _capitalised_around(tokens, at) == 1
        is_name = is_alone and not is_title and before not in SYMBOLS and self._may_be_name(word)
        return Reading.HIDDEN if is_name else Reading.WORD

    def _listed_name(self, name: str, before: str) -> Reading:
        """Of a word that usually has a capital."""
        pieces = self._lexicon.pieces(name)
        if name in self._rules.given_names:
            return Reading.HIDDEN
        if pieces < 2 or name in self._rules.titles or "'" in name:  # the model has seen it often
            return Reading.WORD
        if name in places(*self._languages):
            return Reading.WATCHED
        if name[:5] in proper_names(self._languages[0]):
            return Reading.WORD
        if self._lexicon.is_rare(name):
            return Reading.WATCHED if self._is_translated(name) else Reading.HIDDEN
        is_person = name.istitle() and before.lower() not in self._rules.determiners
        return Reading.WATCHED if is_person and not self._is_derived(name) else Reading.WORD

    def _may_be_name(self, word: str) -> bool:
        """Whether a common word is one that the model has seldom seen with a capital, as "Hunter" is."""
        rules = self._rules
        if word in rules.titles or word in rules.no_names or word.lower() in rules.function_words:
            return False
        return self._lexicon.pieces(word) > 1 and not self._is_derived(word.lower())

    def _is_derived(self, word: str) -> bool:
        """Whether it is a listed word and an affix: "unsubscribe", "Vikings"."""
        stems = (word[: one.start()] + word[one.end() :] for one in re.finditer(self._rules.affixes, word))
        return any(
            len(word) > len(stem) >= _STEM_LETTERS - word.istitle() and stem in self._lexicon.forms
            for stem in stems
        )

    def _is_translated(self, name: str) -> bool:
        """Whether the model's references, which had this name in their sources, never copied it."""
        return self._references is not None and not self._references.has_word(name)

    def span(self, tokens: list[str], at: int, typed: str, shown: str = "") -> Span:
        """For a name. The model is given a slot, unless it is to be `shown` the name."""
        # "Michael Jordan" and "the Moscow Times" are no places.
        is_alone = _capitalised_around(tokens, at) <= 1
        is_person = _before(tokens, at) in self._rules.titles or typed in self._rules.given_names
        place = places(*self._languages).get(typed.capitalize()) if is_alone and not is_person else None
        span = Span(Kind.THING, [typed])
        if place:
            span = Span(Kind.THING, [place.upper() if typed.isupper() else place], members=[typed])
            span.is_rewritten = True
        if shown:
            theirs = "" if is_person else places(*self._languages).get(shown, "")
            stem, likeness = theirs[: max(_STEM_LETTERS, len(theirs) - _STEM_LETTERS)], 0.0
            if not (stem or is_person) and (len(shown) >= _LONG_NAME or self._is_translated(shown)):
                likeness = _RARE_LIKENESS if self._lexicon.is_rare(shown) else _LIKENESS
            find = partial(self._forms, "" if place else shown, folded(stem), likeness)
            span.mask, span.shown = TERM, Shown(shown, find)
        return span

    def _forms(self, name: str, place_stem: str, likeness: float, translation: str) -> list[str]:
        """What stands for a name: itself, its place's name or, given a `likeness`, its translation."""
        words, small = _WORD.findall(translation), name.lower()
        forms = {small, f"{small}s", f"{small}er"} if name else set()
        return [*filter(forms.__contains__, map(str.lower, words))] or [
            word
            for word in words
            if len(word) >= _STEM_LETTERS
            if (place_stem and folded(word).startswith(place_stem) and self._is_real(word))
            or (likeness and _resembles(word, name, likeness) and self._is_new(word))
        ]

    def _is_new(self, word: str) -> bool:
        """Whether it is a word of the target language, and no other name that the source language has."""
        return self._references is not None and self._is_real(word) and not self._lexicon.usual(word)

    def _is_real(self, word: str) -> bool:
        return self._references is None or self._references.has_word(word)


@lru_cache(4096)  # a sentence's candidates share most of their words
def _resembles(word: str, name: str, likeness: float) -> bool:
    word, name = folded(word), folded(name)
    if len(word) > len(name) + 2 and word.startswith(name[: max(_STEM_LETTERS, len(name) - 2)]):
        return True  # its adjective
    could = 2 * sum(map(word.__contains__, name)) >= likeness * (len(name) + len(word))  # to save time
    return could and SequenceMatcher(None, name, word).ratio() >= likeness


def _before(tokens: list[str], at: int) -> str:
    """The token before, past the full stop of an abbreviation."""
    for token in reversed(tokens[max(0, at - 2) : at]):
        if token != ".":
            return token
    return ""


def _capitalised_around(tokens: list[str], at: int) -> int:
    """Of a token and its neighbours. The sentence's first does not count."""
    return sum(map(str.istitle, tokens[max(1, at - 1) : at + 2]))
