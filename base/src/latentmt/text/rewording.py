"""Noticing that a pretrained model wrote about something else, and asking it again in another way.

T5 answers "No parking." with a hotel's review, and translates "No parking" well.
"""

import re

_UNSURE = -0.85  # the mean log-probability of a token. Translations of ordinary prose seldom fall so low.
_GROWTH, _WORD_BYTES = 1.5, 8


def is_unrelated(sentence: str, translation: str, score: float) -> bool:
    """A model that makes a text up has many to choose from, and goes on for longer than its source."""
    # Counting letters too keeps this true of a language that has no spaces.
    words = max(len(sentence.split()), len(sentence.encode(errors="replace")) / _WORD_BYTES)
    return score < _UNSURE and len(translation.split()) > _GROWTH * words + 1


def rewordings(sentence: str) -> list[str]:
    """With its full stop taken off or put on, and as a quotation."""
    return [sentence[:-1] if sentence.endswith(".") else f"{sentence}.", f'"{sentence}"']


def as_if_asked(translation: str, reworded: str, sentence: str) -> str:
    """The translation of a rewording, with the punctuation of the sentence itself."""
    if reworded == f'"{sentence}"':
        translation = re.sub(r'^["„“«] ?| ?["“”»](?=[.?!]?$)', "", translation)
    return translation.removesuffix(".") + "." * (bool(translation) and sentence.endswith("."))
