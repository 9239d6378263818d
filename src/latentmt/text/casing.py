"""A truecaser, which gives the model ordinary sentences in place of capitals and Title Case."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from latentmt.text.characters import symbols_of
from latentmt.text.symbols import SYMBOLS, Kind

_MAX_WORDS = 30_000
_MAX_COUNTED = 1_000_000
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_SENTENCE_START = re.compile(
    rf"""(?:^|[.?!]"? |[,:] (?="))[-"'(¿¡ {symbols_of(Kind.OPEN, Kind.MARK)}]{{0,8}}\Z"""
)
_BEFORE_WORD = "\"'(¿¡" + SYMBOLS
_LOWER_IN_TITLES = frozenset("a an and as at but by for from in into nor of on or the to with".split())  # noqa: SIM905


def learn_casing(sentences: Iterable[str]) -> str:
    """The text of `casing.txt`: the usual mid-sentence form of the commonest words, one a line.

    An acronym that is also spelt like a word (WHO) follows that word.
    """
    tokens: Counter[str] = Counter()
    for sentence in sentences:
        if not (sentence.isupper() or sentence.istitle()):
            for part in sentence.split(". "):
                tokens.update(part.split()[1:])  # the first word has a capital whatever it is
        if len(tokens) > _MAX_COUNTED:
            tokens = Counter(dict(tokens.most_common(_MAX_COUNTED // 2)))
    forms: Counter[str] = Counter()
    for token, count in tokens.items():
        if token[0] != '"':  # so has the first word of a quotation
            for word in _WORD.findall(token):
                forms[word] += count
    usual: dict[str, str] = {}
    acronyms = []
    for form, count in forms.most_common():
        if form.lower() != form.upper() and len(usual) < _MAX_WORDS:
            commonest = usual.setdefault(form.casefold(), form)
            if form != commonest and form.isupper() and count >= max(3, forms[commonest] / 100):
                acronyms.append(form)
    return "".join(f"{form}\n" for form in [*sorted(usual.values()), *sorted(acronyms)])


def is_capitals(text: str) -> bool:
    """Whether text is in capitals, but for the odd letter as in McDONALD or 1980s."""
    capitals = sum(map(str.isupper, text))
    return capitals > 1 and capitals >= 0.85 * sum(map(str.isalpha, text))


class Casing:
    """Recases sentences by a lexicon, which is read when a sentence first needs it."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def _forms(self) -> list[str]:
        return self._path.read_text(encoding="utf-8").split()

    @cached_property
    def _usual(self) -> dict[str, str]:
        return {form.casefold(): form for form in reversed(self._forms)}

    @cached_property
    def _acronyms(self) -> frozenset[str]:
        return frozenset(filter(str.isupper, self._forms))

    def is_usually_lower(self, word: str) -> bool:
        return self._usual.get(word.casefold(), "").islower()

    def recase(self, sentence: str) -> tuple[str, bool]:
        """The sentence in ordinary case, and whether it was in capitals."""
        if sentence[1:].islower():
            return sentence, False
        words = sentence.split()
        shouts = any(len(word) > 1 for word in filter(str.isupper, words))
        capitals = shouts and is_capitals(sentence)
        if capitals or _is_title(words):
            return _WORD.sub(lambda word: self._ordinary(word, capitals), sentence), capitals
        return (_WORD.sub(self._calmed, sentence) if shouts else sentence), False

    def _ordinary(self, match: re.Match[str], capitals: bool) -> str:
        word = match[0]
        if capitals:
            return self._usual_form(match, unlisted=word.capitalize())
        if word.istitle() or (word[0].isupper() and "'" in word):
            return self._usual_form(match, unlisted=word)
        return self._calmed(match)

    def _calmed(self, match: re.Match[str]) -> str:
        """A shouted word in its usual form. Two letters are more often an acronym (US, IT) than a shout."""
        word = match[0]
        if len(word) > 2 and word.isupper() and word not in self._acronyms:
            return self._usual_form(match, unlisted=word)
        return word

    def _usual_form(self, match: re.Match[str], unlisted: str) -> str:
        stem, apostrophe, ending = match[0].partition("'")
        form = self._usual.get(match[0].casefold())
        if form is None and (form := self._usual.get(stem.casefold())):
            form += apostrophe + ending.lower()
        form = form or unlisted
        before = max(0, match.start() - 12)
        if form.islower() and _SENTENCE_START.search(match.string, before, match.start()):
            return form.capitalize()
        return form


def _is_title(words: list[str]) -> bool:
    capitalised = 0
    for word in words:
        word = word.lstrip(_BEFORE_WORD)
        if word[:1].isupper():
            capitalised += 1
        elif word[:1].isalpha() and word not in _LOWER_IN_TITLES:
            return False
    return capitalised > 1
