"""How the model is shown a sentence's words: in ordinary case, with names and what it cannot spell hidden."""

import re

from latentmt.lazy import lazy
from latentmt.text.languages import rules_of
from latentmt.text.languages.codes import proper_names
from latentmt.text.lexicon import Lexicon
from latentmt.text.normalise import TYPED_WORD, normalise
from latentmt.text.protect.spans import KEY, SIGN, TERM, Item, Masked, Span
from latentmt.text.subwords import Vocabulary
from latentmt.text.symbols import MARKS, OPENS, SYMBOLS, Kind

_ENDING = r"['’](?i:[sdm]|ll|re|ve)\b"
_WORD = re.compile(
    rf"(?P<stem>(?:{TYPED_WORD})(?>(?<=\w)(?!{_ENDING})['’][^\W\d_]++)*+)(?P<ending>{_ENDING}|)"
)
_SENTENCE_START = re.compile(rf"(?:^|[.?!:]\s|,\s(?=[{OPENS}]))[-–—¿¡.…\s{OPENS}{MARKS}]{{0,8}}\Z")
_ACCESS_KEY = re.compile(r"([^\W\d_]*+)([_&])([^\W\d_]++(?>['’-][^\W\d_]++)*+)")
_PLURAL = re.compile(r"([^\W\d_]{3,}+)\((e?s|r?en)\)")
_SENTENCE_END = re.compile(r"(?<!\.)[.!](?!\.)")

Word = tuple[re.Match[str], str, bool]  # as it was typed, its stem for the model, and whether it is a name


class WordReader:
    def __init__(self, subwords: Vocabulary, lexicon: Lexicon, language: str) -> None:
        self._subwords, self._lexicon, self._language = subwords, lexicon, language
        self._rules = rules_of(language)

    @lazy
    def alphabet(self) -> frozenset[str]:
        return frozenset([" ", *(piece for piece in self._subwords.pieces if len(piece) == 1)])

    @property
    def writes_stops(self) -> bool:
        return "." in self.alphabet and not self._rules.is_unspaced

    def read(self, sentence: Masked) -> tuple[Masked, bool] | None:
        """The sentence for the model, and whether it was in capitals. None if it is in another language."""
        if (read := self.words(sentence.text)) is None:
            return None
        (words, capitals), text, spans = read, sentence.text, iter(sentence.spans)
        items: list[Item] = []
        position = 0
        for match, token, is_name in words:
            if (typed := match["stem"]) in SYMBOLS:
                item: Item = next(spans)
            elif is_name or not self.alphabet.issuperset(token):
                item = (
                    Span(Kind.THING, [typed]) if typed[0].isalnum() else Span(Kind.MARK, [typed], mask=SIGN)
                )
            else:
                item = token if token[:1].isalpha() else typed
            items += text[position : match.start()], item, match["ending"].lower()
            position = match.end()
        return Masked.of([*items, text[position:]]).joined(), capitals

    def words(self, text: str) -> tuple[list[Word], bool] | None:
        """Those that are not plainly in lower case, and whether all is in capitals. None if it is foreign."""
        matches = list(_WORD.finditer(text))
        tokens = [stem if (stem := match["stem"]).isascii() else normalise(stem) for match in matches]
        words = [token for token in tokens if token[:1].isalpha()]
        letters = "".join(words)
        # But for the odd letter, as in 1980s.
        capitals = sum(map(str.isupper, letters)) >= 0.85 * len(letters) and len(letters) > len(words)
        is_other_script = len(words) > 1 and self.alphabet.isdisjoint(letters)
        if is_other_script or self._lexicon.is_foreign(
            [word.lower() for word in words] if capitals else words
        ):
            return None
        significant = [word[0] for word in words if word not in self._rules.lower_in_titles]
        is_title = capitals or (len(significant) > 1 and all(map(str.isupper, significant)))
        found: list[Word] = []
        for at, (match, token) in enumerate(zip(matches, tokens, strict=True)):
            if token[:1].isupper():
                is_first = bool(_SENTENCE_START.search(text, max(0, match.start() - 12), match.start()))
                is_name = self._is_name(tokens, at, is_first, is_title, capitals)
                found.append((match, self._recased(token, is_first, is_title, capitals), is_name))
            elif not (token.islower() and self.alphabet.issuperset(token)):
                found.append((match, token, False))
        return found, capitals

    def _recased(self, word: str, is_first: bool, is_title: bool, capitals: bool) -> str:
        if word.isupper() and not capitals:  # two capitals are more often an acronym (US, IT) than a shout
            is_title = len(word) > 2 and word not in self._lexicon.forms
        if is_title:
            word = self._lexicon.usual(word) or (word.capitalize() if capitals else word)
        return word[0].upper() + word[1:] if is_first else word

    def _is_name(self, tokens: list[str], at: int, is_first: bool, is_title: bool, capitals: bool) -> bool:
        """Whether a word with a capital is to be copied."""
        word, usual = tokens[at].capitalize() if capitals else tokens[at], self._lexicon.usual(tokens[at])
        before = next((token for token in reversed(tokens[max(0, at - 2) : at]) if token != "."), "")
        follows_title = before.capitalize() in self._rules.titles and word not in self._rules.titles
        if self._rules.capitalises_nouns:
            return not usual and (follows_title or word.isupper())
        if not usual.islower():
            return self._lexicon.is_rare(usual or word) and not (
                usual and usual[:5] in proper_names(self._language)
            )
        if follows_title:
            return True
        if (
            is_first
            or not self._rules.determiners
            or word.isupper()
            or self._rules.determiners & {before.lower(), usual}
        ):
            return False
        if is_title:
            return word in self._rules.given_names
        # A common word with a capital is a name, unless it is part of a heading such as "Prime Minister".
        is_alone = sum(token.istitle() for token in tokens[max(1, at - 1) : at + 2]) == 1
        return word in self._rules.given_names or (
            is_alone and before not in SYMBOLS and word not in self._rules.titles | self._rules.no_names
        )

    def is_product(self, words: list[str]) -> bool:
        """Whether the last of a sentence's first words is a name, after which 3.11 is a version."""
        is_name = len(words) > 1 or not self._lexicon.usual(words[-1]).islower()
        return is_name and not words[-1].islower() and not self._rules.capitalises_nouns

    def revealed(self, line: Masked) -> Masked:
        """Turn back into words the spans that hide one: "book(s)", and a label's access key."""
        if not any(span.kind is Kind.THING for span in line.spans):
            return line
        keys = [span for span in line.spans if _ACCESS_KEY.fullmatch(span.text)]
        is_label = len(keys) == 1 and not _SENTENCE_END.search(line.text)
        items: list[Item] = []
        for item in line.items():
            typed = item.text if isinstance(item, Span) and not item.is_markup and item.mask != TERM else ""
            if (plural := _PLURAL.fullmatch(typed)) and self._lexicon.usual(plural[1] + plural[2]).islower():
                items.append(plural[1] + plural[2])
            elif is_label and (key := _ACCESS_KEY.fullmatch(typed)) and self._is_key(key[1], key[3]):
                items += Span(Kind.OPEN, [key[2]], mask=KEY), key[1] + key[3]
            else:
                items.append(item)
        return Masked.of(items)

    def _is_key(self, before: str, after: str) -> bool:
        """Unlike "max_size", "pass_word" and "R&D"."""
        word, usual = before + after, self._lexicon.usual
        if not before and word.istitle():
            return True
        is_compound = word.islower() and all(len(half) > 2 and usual(half) for half in (before, after))
        return usual(word).islower() and word[1:].islower() and not is_compound
