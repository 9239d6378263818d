"""The words that a model knows, in their usual letter case."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from latentmt.text.subwords import Subwords

_MAX_WORDS = 30_000
_MAX_COUNTED = 1_000_000
_WORD = r"[^\W\d_]+(?:'[^\W\d_]+)*"
_ENOUGH_WORDS = 5000  # a smaller lexicon lacks too much of its own language to tell another by it
_SHORT_WORD = 4
_RARE_PIECES = 3  # a name that takes so many was too rare in training for the model to spell it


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
            for word in re.findall(_WORD, token):
                forms[word] += count
    usual: dict[str, str] = {}
    acronyms = []
    for form, count in forms.most_common():
        if form.lower() != form.upper() and len(usual) < _MAX_WORDS:
            commonest = usual.setdefault(form.casefold(), form)
            if form != commonest and form.isupper() and count >= max(3, forms[commonest] / 100):
                acronyms.append(form)
    return "".join(f"{form}\n" for form in [*sorted(usual.values()), *sorted(acronyms)])


class Lexicon:
    def __init__(self, path: Path, subwords: Subwords) -> None:
        self._path, self._subwords = path, subwords
        self._plain_words: set[str] = set()  # grows to the size of the lexicon at most

    @cached_property
    def forms(self) -> frozenset[str]:
        return frozenset(self._path.read_text(encoding="utf-8").split())

    def usual(self, word: str) -> str:
        """The word as it is written in mid-sentence, or "" if it is not known."""
        for form in (word.lower(), word.capitalize(), word.upper(), word.title(), word):
            if form in self.forms:
                return form
        return ""

    def is_rare(self, word: str) -> bool:
        return len(self._subwords.encode(word)) >= (_RARE_PIECES if self.usual(word) else 2)

    def is_plain(self, line: str) -> bool:
        """Whether a line is one sentence of familiar words in their usual case, and commas."""
        words = (line[:-1] if line[-1:] in ".?!" else line).replace(", ", " ").split(" ")
        if words[0] not in self._plain_words and words[0][1:] == words[0][1:].lower():
            words[0] = lower if (lower := words[0].lower()) in self.forms else words[0]
        if self._plain_words.issuperset(words):
            return True
        for word in words:
            if word not in self.forms or not (
                word.islower() or (word.istitle() and not self.is_rare(word)) or word.partition("'")[0] == "I"
            ):
                return False
            self._plain_words.add(word)
        return True

    def is_foreign(self, words: list[str]) -> bool:
        """Whether the words are of another language.

        A long word may be rare and a capitalised one a name, but a language has few short words.
        """
        cased = [word for word in words if word.lower() != word.upper()]
        unknown = [word for word in cased if not self.usual(word)]
        if len(cased) < 3 or len(unknown) < 2 or len(self.forms) < _ENOUGH_WORDS:
            return False
        evidence = -sum(self.usual(word).islower() for word in cased)
        for word in unknown:
            is_short = len(word) <= _SHORT_WORD and (word.islower() or word is cased[0])
            evidence += 4 if is_short else 2 if word.islower() else 1
        return evidence > 4 and any(map(str.islower, unknown))
