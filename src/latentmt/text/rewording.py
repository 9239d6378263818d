"""Noticing that a pretrained model wrote about something else, and asking it again in another way.

T5 answers "No parking." with a hotel's review, and translates "No parking" well.
"""

import re

_UNSURE = -0.85  # the mean log-probability of a token. Translations of ordinary prose seldom fall so low.
_STOPS = ".", "。", "।"
_GROWTH, _SPARE_LETTERS = 1.6, 8
# A character of these scripts says as much as so many letters: medians of news, against English.
_DENSE = (
    (re.compile("[\u3400-\u9fff]"), 3.4),
    (re.compile("[\uac00-\ud7a3]"), 2.2),
    (re.compile("[\u3041-\u30ff]"), 1.8),
    (re.compile("[\u0590-\u06ff]"), 1.15),
)


def is_unrelated(sentence: str, translation: str, score: float) -> bool:
    """A model that makes a text up has many to choose from, and goes on for longer than its source."""
    return score < _UNSURE and _size(translation) > _GROWTH * _size(sentence) + _SPARE_LETTERS


def _size(text: str) -> float:
    return len(text) + sum((letters - 1) * len(script.findall(text)) for script, letters in _DENSE)


def rewordings(sentence: str) -> list[str]:
    """With its full stop taken off or put on, and as a quotation."""
    return [sentence[:-1] if sentence.endswith(_STOPS) else f"{sentence}.", f'"{sentence}"']


def as_if_asked(translation: str, reworded: str, sentence: str) -> str:
    """The translation of a rewording, with the punctuation of the sentence itself."""
    if reworded == f'"{sentence}"':
        translation = re.sub(r'^["„“«「]\s?|\s?["“”»」](?=[.?!。]?$)', "", translation)
    stop = "。" if _DENSE[0][0].search(translation) else "."
    if translation.endswith(_STOPS):
        translation, stop = translation[:-1], translation[-1]
    return translation + stop * (bool(translation) and sentence.endswith(_STOPS))
