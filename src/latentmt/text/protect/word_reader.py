"""How the model is shown a sentence's words: in ordinary case, with names and what it cannot spell hidden."""

import re
from itertools import filterfalse

from latentmt.lazy import lazy
from latentmt.text.languages import rules_of
from latentmt.text.languages.rules import References
from latentmt.text.lexicon import Lexicon
from latentmt.text.normalise import TYPED_WORD, normalise
from latentmt.text.protect.names import Names, Reading
from latentmt.text.protect.spans import SIGN, Item, Masked, Span
from latentmt.text.subwords import Vocabulary
from latentmt.text.symbols import MARKS, OPENS, SYMBOLS, Kind

_ENDING = r"['’](?i:[sdm]|ll|re|ve)\b"
_WORD = re.compile(  # the first choice only saves time
    rf"(?P<stem>[A-Za-z]++(?![^ ,.])|(?:{TYPED_WORD})(?>(?<=\w)(?!{_ENDING})['’][^\W\d_]++)*+)"
    rf"(?P<ending>{_ENDING}|)"
)
_SENTENCE_START = re.compile(rf"(?:^|[.?!:]\s|,\s(?=[{OPENS}]))[-–—¿¡.…\s{OPENS}{MARKS}]{{0,8}}\Z")

Word = tuple[re.Match[str], str, Span | None]  # as it was typed, its stem for the model, and a name's span


class WordReader:
    def __init__(
        self,
        subwords: Vocabulary,
        lexicon: Lexicon,
        source_language: str,
        target_language: str = "",
        references: References | None = None,
    ) -> None:
        self._subwords, self._lexicon, self._rules = subwords, lexicon, rules_of(source_language)
        self._names = Names(lexicon, source_language, target_language, references)

    @lazy
    def alphabet(self) -> frozenset[str]:
        return frozenset([" ", *(piece for piece in self._subwords.pieces if len(piece) == 1)])

    @property
    def writes_stops(self) -> bool:
        return "." in self.alphabet and not self._rules.is_unspaced

    def can_translate(self, words: str) -> bool:
        """Whether the model knows them all. Among the rest, its guess would spoil the sentence."""
        known = map(self._lexicon.usual, re.split("[ -]", words))
        return self._rules.is_unspaced or not self._lexicon.forms or all(known)

    def read(self, sentence: Masked) -> tuple[Masked, bool] | None:
        """The sentence for the model, and whether it was in capitals. None if it is in another language."""
        if (read := self.words(sentence.text)) is None:
            return None
        (words, capitals), text, spans = read, sentence.text, iter(sentence.spans)
        items: list[Item] = []
        position = 0
        for match, token, name in words:
            if (typed := match["stem"]) in SYMBOLS:
                item: Item = next(spans)
            elif name:
                item = name
            elif not self.alphabet.issuperset(token):
                item = (
                    Span(Kind.THING, [typed]) if typed[0].isalnum() else Span(Kind.MARK, [typed], mask=SIGN)
                )
            elif (item := token if token[:1].isalpha() else typed) == match[0]:
                continue
            items += text[position : match.start()], item, match["ending"].lower()
            position = match.end()
        return (Masked.of([*items, text[position:]]) if items else sentence).joined(), capitals

    def words(self, text: str) -> tuple[list[Word], bool] | None:
        """Those that are not plainly in lower case, and whether all is in capitals. None if it is foreign."""
        matches = list(_WORD.finditer(text))
        tokens = [stem if (stem := match["stem"]).isascii() else normalise(stem) for match in matches]
        words = [token for token in tokens if token[:1].isalpha()]
        letters = "".join(words)
        # But for the odd letter, as in 1980s.
        upper = sum(map(str.isupper, "".join(filterfalse(str.islower, words))))
        capitals = upper >= 0.85 * len(letters) and len(letters) > len(words)
        is_other_script = len(words) > 1 and self.alphabet.isdisjoint(letters)
        if is_other_script or self._lexicon.is_foreign(
            [word.lower() for word in words] if capitals else words
        ):
            return None
        significant = [*filterfalse(self._rules.lower_in_titles.__contains__, words)]
        is_title = capitals or (len(significant) > 1 and all(word[0].isupper() for word in significant))
        is_spelt = self.alphabet.issuperset
        found: list[Word] = []
        for at, token in enumerate(tokens):
            if token.islower() and is_spelt(token):
                continue
            match = matches[at]
            if token[:1].isupper():
                is_first = bool(_SENTENCE_START.search(text, max(0, match.start() - 12), match.start()))
                reading = self._names.reading(tokens, at, is_first, is_title, capitals)
                recased = self._recased(token, is_first, is_title, capitals)
                # A model has learnt the possessive better for slots than for any one name.
                shown = recased if reading is Reading.WATCHED and not match["ending"] else ""
                name = None if reading is Reading.WORD else self._names.span(tokens, at, match["stem"], shown)
                found.append((match, recased, name))
            else:
                found.append((match, token, None))
        return found, capitals

    def _unshouted(self, word: str) -> str:
        """What a word list lacks is a name. Without a list, most words are none."""
        return word.capitalize() if self._lexicon.forms or self._rules.capitalises_nouns else word.lower()

    def _recased(self, word: str, is_first: bool, is_title: bool, capitals: bool) -> str:
        if word.isupper() and not capitals:  # two capitals are more often an acronym (US, IT) than a shout
            is_title = len(word) > 2 and word not in self._lexicon.forms
        if is_title:
            word = self._lexicon.usual(word) or (self._unshouted(word) if capitals else word)
        return word[0].upper() + word[1:] if is_first else word
