"""Holding a translation to its terms and names, which the model sees as words for as long as it may."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from latentmt.text.languages import rules_of
from latentmt.text.languages.codes import folded
from latentmt.text.languages.rules import References
from latentmt.text.protect.spans import Item, Span
from latentmt.text.restore.projection import Projector
from latentmt.text.restore.spacing import Slot

_STEM_LETTERS = 4  # a shorter word loses no ending, and is not looked for within compounds
_LEAD = 5  # times what any other word lists: a compound stands for two
_LEAST_SHARE = 0.25  # of a word that a term must list, to be taken for its translation


class Inflector:
    """Knows a term in any of its forms, and puts it in the form that a sentence needs."""

    def __init__(self, language: str, references: References | None, projector: Projector | None) -> None:
        self._language, self._references, self._projector = language, references, projector
        self._declension = rules_of(language).declension

    def finder(self, term: str) -> Callable[[str], list[str]]:
        """Gives the term's occurrences in a translation."""
        pattern = _forms(term, self._language)
        if term[1:] != term[1:].lower() and not term.istitle():  # "GitHub" must be spelt so
            return lambda text: re.findall(re.escape(term.upper() if text.isupper() else term), text)
        return lambda text: pattern.findall(folded(text))

    def declines(self, term: str) -> bool:
        """Whether it is one noun, in a language whose declension is known."""
        return self._declension is not None and term[0].isupper() and term.replace("-", "").isalpha()

    def declined(self, text: str, start: int, end: int, term: Span) -> tuple[str, str]:
        """The text up to `start` as it must be for the term to stand from there to `end`; and its form."""
        assert self._declension is not None
        if text[end : end + 1] == "-" or text[start - 1 : start] == "-":  # part of a compound
            return text[:start], term.text
        return self._declension(text[:start], term.text, text[end:], term.is_plural, self._references)

    def rival(self, term: Span, source: str, translation: str) -> re.Match[str] | None:
        """The noun that the model wrote for a term of one word, and for nothing else."""
        words = re.findall(r"\w+", source)
        if self._projector is None or term.shown is None or words.count(term.shown.words) != 1:
            return None
        nouns = [noun for noun in re.finditer(r"[\w-]+", translation) if noun[0].istitle()]
        at, best, least = words.index(term.shown.words), None, _LEAST_SHARE
        for noun, shares in zip(nouns, self._projector.shares(words, [one[0] for one in nouns]), strict=True):
            if shares[at] > least and shares[at] > _LEAD * max([0, *shares[:at], *shares[at + 1 :]]):
                best, least = noun, shares[at]
        return best


@lru_cache(4096)
def _forms(term: str, language: str) -> re.Pattern[str]:
    """Matches folded text, so an umlaut makes no difference."""
    rules = rules_of(language)
    if rules.is_unspaced:
        return re.compile(re.escape(folded(term)))
    # A noun keeps all but a final vowel: "Ordner" is no form of "ordnen".
    lost = rules.lost_endings if term.islower() or not rules.capitalises_nouns else "[aeo]|um"
    stems = (re.sub(rf"(?<=\w{{{_STEM_LETTERS}}})(?:{lost})$", "", word) for word in folded(term).split())
    pattern = " ".join(re.escape(stem) + rules.endings for stem in stems)
    if rules.writes_compounds and len(term) >= _STEM_LETTERS:
        return re.compile(rf"{pattern}\b|\b{re.escape(folded(term))}(?=\w{{3}})")
    return re.compile(rf"(?<!\w){pattern}(?!\w)")


class Met(NamedTuple):
    text: str
    missing: list[Span]
    repairs: int
    forms: dict[Span, str]  # of the terms that have slots

    def declined(self, items: list[Item]) -> list[Item]:
        return [
            replace(item, parts=[self.forms[item]]) if isinstance(item, Span) and item in self.forms else item
            for item in items
        ]


class Expectations(NamedTuple):
    """Of one segment."""

    inflector: Inflector
    source: str
    shown: list[Span]
    slotted_terms: list[Slot]

    def met(self, text: str, is_best: bool) -> Met:
        """A candidate with its terms put right where they can be. The best is trusted with its articles."""
        missing, repairs, forms = [], 0, {}
        for at, span in enumerate(self.shown):
            assert span.shown is not None
            is_noun = span.is_term and self.inflector.declines(span.text)
            needed = 1 + span.is_term * sum(other.text == span.text for other in self.shown[:at])
            if len(span.shown.find(text)) >= needed:
                noun = re.search(rf"\b{re.escape(span.text)}\b", text) if is_noun and not is_best else None
                noun = None if span.is_plural else noun
            elif not (noun := self.inflector.rival(span, self.source, text) if is_noun else None):
                missing.append(span)
            if noun:
                mended = "".join([*self.inflector.declined(text, *noun.span(), span), text[noun.end() :]])
                text, repairs = mended, repairs + (mended != text)
        for slot in self.slotted_terms:
            if self.inflector.declines(slot.span.text):
                start = text.find(slot.symbol) if text.count(slot.symbol) == 1 else 0
                before, forms[slot.span] = self.inflector.declined(text, start, start + 1, slot.span)
                text = before + text[start:]
            elif text.startswith(slot.symbol) and self.source[0] == slot.symbol and _was_capital(slot.span):
                forms[slot.span] = slot.span.text[0].upper() + slot.span.text[1:]
        return Met(text, missing, repairs, forms)


def _was_capital(term: Span) -> bool:
    """Whether a term in small letters was typed with a capital, as a sentence's first word is."""
    return term.text.split()[0].islower() and str(term.members[0])[:1].isupper()
