"""The words that a model knows, in their usual letter case."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from pathlib import Path

from latentmt.files import read_text
from latentmt.lazy import lazy
from latentmt.memo import by_word
from latentmt.text.languages import rules_of
from latentmt.text.subwords import MAX_PIECE_CHARACTERS, Vocabulary

_MAX_WORDS = 30_000  # from one text
_MAX_COUNTED = 1_000_000
_WORD = r"[^\W\d_]+(?:'[^\W\d_]+)*"
_SMALL_LETTERS = re.compile(r"(?!yy|dd)[a-z]+(?:-[a-z]+)*")  # but for a date's pattern
_ENOUGH_WORDS = 5000  # a smaller lexicon lacks too much of its own language to tell another by it
_SHORT_WORD = 4
_RARE_PIECES = 3  # a name that takes so many was too rare in training for the model to spell it


def learn_casing(sentences: Iterable[str], known: Sequence[str] = ()) -> str:
    """The text of `casing.txt`: the usual mid-sentence form of the commonest words, one a line.

    An acronym that is also spelt like a word (WHO) follows that word. An earlier model's `known` lines stay.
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
            for word in re.findall(_WORD, token):
                forms[word] += count
    usual: dict[str, str] = {}
    acronyms = []
    for form, count in forms.most_common():
        if form.lower() != form.upper() and len(usual) < _MAX_WORDS:
            commonest = usual.setdefault(form.casefold(), form)
            if form != commonest and form.isupper() and count >= max(3, forms[commonest] / 100):
                acronyms.append(form)
    settled = {form.casefold() for form in known}
    new = [form for form in [*sorted(usual.values()), *sorted(acronyms)] if form.casefold() not in settled]
    return "".join(f"{form}\n" for form in [*known, *new])


class Lexicon:
    """Without subwords, the model can spell any name."""

    def __init__(self, path: Path | None, subwords: Vocabulary | None, language: str) -> None:
        self._path, self._subwords, self.spells_any_name = path, subwords, subwords is None
        self._rules = rules_of(language)
        self._strays = self._rules.strays.union(map(str.title, self._rules.strays))
        self._plain_words: set[str] = set()  # twice the lexicon at most
        self.usual, self.pieces = by_word(self._usual), by_word(self._pieces)

    @lazy
    def forms(self) -> dict[str, None]:
        # A dictionary takes half the memory of a set.
        forms = dict.fromkeys(read_text(self._path).split() if self._path else ())
        for stray in self._strays:
            forms.pop(stray, None)
        return forms

    def _usual(self, word: str) -> str:
        """The word as it is written in mid-sentence, or "" if it is not known."""
        if word in self._strays:
            return ""  # "est" is not EST
        for form in (word.lower(), word.capitalize(), word.upper(), word.title(), word):
            if form in self.forms:
                return form
        return ""

    def _pieces(self, word: str) -> int:
        """How many the model takes to spell it, up to a few. The fewer, the more often it has seen it."""
        if self._subwords is None:
            return 1
        return len(self._subwords.encode(word[: _RARE_PIECES * MAX_PIECE_CHARACTERS]))

    def is_rare(self, word: str) -> bool:
        return self.pieces(word) >= (_RARE_PIECES if self.usual(word) else 2)

    def _is_familiar(self, form: str) -> bool:
        """Whether the model can be left alone with it: unlike a name that it may alter, and a month."""
        if form.islower() or form[:2] == "I'":
            return True
        is_watched = form in self._rules.given_names or form[:3] in self._rules.calendar
        return form.capitalize() == form and self.pieces(form) == 1 and not is_watched

    def is_plain(self, line: str) -> bool:
        """Whether a line is one sentence that the model can take as it is: words and commas, and no name."""
        words = (line[:-1] if line[-1:] in ".?!" else line).replace(", ", " ").split(" ")
        if words[0][:3] in self._rules.calendar:
            return False
        if words[0][1:] == words[0][1:].lower() and words[0].lower() in self.forms:
            words[0] = words[0].lower()
        unknown = 0
        for word in filterfalse(self._plain_words.__contains__, words):
            stem = word.removesuffix("'s")
            if stem in self.forms and self._is_familiar(stem):
                self._plain_words.add(word)
            elif _SMALL_LETTERS.fullmatch(stem):
                unknown += sum(part not in self.forms for part in stem.split("-"))
            else:
                return False
        return unknown < 2  # more could be another language

    def is_foreign(self, words: list[str]) -> bool:
        """Whether the words are of another language.

        A long word may be rare and a capitalised one a name, but a language has few short words.
        """
        unlisted = filterfalse(self.usual, filterfalse(self.forms.__contains__, words))
        unknown = [word for word in unlisted if word.lower() != word.upper()]
        if len(words) < 3 or len(unknown) < 2 or len(self.forms) < _ENOUGH_WORDS:
            return False
        known = sum(self.usual(word).islower() for word in words)
        evidence = -known if known < len(unknown) else -4 * known  # chat has short words of its own
        for word in unknown:
            is_short = len(word) <= _SHORT_WORD and (word.islower() or word is words[0])
            evidence += 4 if is_short else 2 if word.islower() else 1
        return evidence > 4 and any(map(str.islower, unknown))
