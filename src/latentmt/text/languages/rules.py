"""The record of one language's rules. Its defaults are safe for any language: an empty rule is not applied."""

from typing import NamedTuple


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Rules(NamedTuple):
    """A field that is a string holds a regular expression, unless it says otherwise."""

    # Writing
    quotation_marks: str = "“”‘’"  # the marks that open and close a quotation, then one within it
    is_unspaced: bool = False  # no space stands between its words or sentences
    capitalises_nouns: bool = False
    lower_in_titles: frozenset[str] = frozenset()  # keep their small letter in Title Case
    conjunctions: str = ""  # a long sentence may be cut before these
    strays: frozenset[str] = frozenset()  # other languages' words, which quotations bring into its corpora

    # Names
    titles: frozenset[str] = word_set("Mr Mrs Ms Dr Prof")  # a name follows these
    determiners: frozenset[str] = frozenset()  # a person's name does not
    given_names: frozenset[str] = frozenset()  # those that are also common words
    no_names: frozenset[str] = frozenset()  # common words that have a capital in mid-sentence

    # Numbers
    numbered: str = "v|version"  # after these, 3.11 is a label and no amount

    # Negation
    negating: str = ""
    also_negative: str = ""  # with which a translation may say "not" in another way
