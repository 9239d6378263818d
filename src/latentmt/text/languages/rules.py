"""The record of one language's rules. An empty rule is not applied, so the defaults are safe for any."""

from collections.abc import Hashable
from typing import NamedTuple, Protocol


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def numerals(words: str) -> tuple[str, ...]:
    return tuple(words.split())


def units(percent: str, dollar: str, euro: str, pound: str, after_noon: str) -> tuple[tuple[str, str], ...]:
    return ("%", f"[％٪]|{percent}"), ("$", f"USD|{dollar}"), ("€", euro), ("£", pound), ("pm", after_noon)


class References(Hashable, Protocol):
    """What a model keeps of the translations that it learnt from."""

    def has_word(self, word: str) -> bool: ...

    def probability(self, word: str, after: str) -> float:
        """0 if the two were not seen together."""


class Declension(Protocol):
    def __call__(
        self, before: str, noun: str, after: str, is_plural: bool, references: References | None
    ) -> tuple[str, str]:
        """The text before a noun, with an article and adjectives that agree with it; and the noun's form."""


class Rules(NamedTuple):
    """A field that is a string holds a regular expression, unless it says otherwise."""

    # Writing
    quotation_marks: str = "“”‘’"  # the marks that open and close a quotation, then one within it
    spaces_guillemets: bool = False
    colon: str = ":"  # as it is written after a label
    is_latin: bool = True  # between scripts, a name is transliterated and not copied
    is_right_to_left: bool = False
    is_unspaced: bool = False  # no space stands between its words or sentences
    capitalises_nouns: bool = False
    lower_in_titles: frozenset[str] = frozenset()  # keep their small letter in Title Case
    conjunctions: str = ""  # a long sentence may be cut before these
    function_words: frozenset[str] = frozenset()  # never names, and never left in a translation
    strays: frozenset[str] = frozenset()  # other languages' words, which quotations bring into its corpora
    path_words: frozenset[str] = frozenset()  # beside one of these, a/b is a path and no choice of words
    doubles_words: bool = True  # a word may stand twice in a row: "nous nous", "друг друга"
    sample_words: str = ""  # text, for the spellings that Babel's names lack
    short_words: str = ""  # look like a unit or like code, and are words
    prefixes: str = ""  # are written onto the next word, and so onto a span
    suffixes: str = ""
    abbreviations: str = r"Mrs?|Ms|Dr|Prof|St|[A-ZА-Я]"  # besides sentencex's; # stands for a figure

    # Names
    titles: frozenset[str] = word_set("Mr Mrs Ms Dr Prof")  # a name follows these
    determiners: frozenset[str] = frozenset()  # a person's name does not
    given_names: frozenset[str] = frozenset()  # that are also common words, or have a form in other languages
    no_names: frozenset[str] = frozenset()  # common words that have a capital in mid-sentence
    affixes: str = ""  # make one common word of another

    # Numbers and dates
    numbered: str = "v|version"  # beside these, 3.11 is a label and no amount
    about_versions: str = ""  # and so it is in a sentence that has one of these
    measures: str = ""  # before these it is an amount
    number_words: str = ""  # a translation may have digits for these
    numerals: tuple[str, ...] = ()  # how the words for 1, 2, 3 and so on begin
    dual: str = ""  # a word that means two of a thing
    number_endings: str = ""  # are written onto a figure, as an ordinal's are
    worded_figures: str = ""  # other languages may have other digits for these, or none
    unit_words: tuple[tuple[str, str], ...] = ()  # a sign, and the words that a translation may have for it
    currencies: tuple[tuple[str, str], ...] = ()  # a word in lower case, and its currency's sign or code
    calendar: frozenset[str] = frozenset()  # how months and days begin: other text need not load Babel
    day_of_month: str = r"\.?"  # what follows its digits
    before_dates: frozenset[str] = frozenset()  # after these, "Sun" is a day and "Jan" a month

    # Negation
    negating: str = ""
    also_negative: str = ""  # with which a translation may say "not" in another way
    may_be_negated: str = ""  # a translation may say these with a "not": "dislike"

    # Inflection
    plural_endings: tuple[tuple[str, str], ...] = ()  # a plural's ending, and the singular's in its place
    subjects: frozenset[str] = frozenset()  # after these, such an ending is a verb's
    lost_endings: str = "[aeioаеияоь]"  # what a word may lose when it is inflected
    endings: str = r"\w{0,3}"  # and what it may then gain
    beginnings: str = ""  # what it may gain in front
    writes_compounds: bool = False
    declension: Declension | None = None
