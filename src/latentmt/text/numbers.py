"""Rewriting the separators of numbers for another language."""

import re

from latentmt.errors import LatentMTError
from latentmt.text.languages import language_name

# The decimal mark and the group separator, and the languages that write them.
_CONVENTIONS = {
    ".,": "Bengali Chinese English Hebrew Hindi Irish Japanese Korean Malay Swahili Tamil Thai Urdu Welsh",
    ",.": "Basque Catalan Croatian Danish Dutch Galician German Greek Icelandic Indonesian Italian "
    "Portuguese Romanian Serbian Slovenian Spanish Turkish Vietnamese",
    ",\xa0": "Afrikaans Bulgarian Czech Estonian Finnish French Hungarian Latvian Lithuanian Norwegian "
    "Polish Russian Slovak Swedish Ukrainian",
}
_GROUP_SPACES = " \xa0\u2009\u202f"
_FIGURES = re.compile(rf"[.,]?\d++(?:[.,{_GROUP_SPACES}]\d++)*+")


class NumberLocaliser:
    """Rewrites what is a well-formed number in the source language. Dates and addresses are not."""

    def __init__(self, source_language: str, target_language: str) -> None:
        decimal, group = _separators(source_language)
        new_decimal, new_group = _separators(target_language)
        groups = _GROUP_SPACES if group.isspace() else group
        self._well_formed = re.compile(
            rf"(?:[1-9]\d{{0,2}}(?:[{groups}{_GROUP_SPACES}]\d{{3}})++|\d*+)(?:[{decimal}]\d++)?"
        )
        self._table = str.maketrans({decimal: new_decimal, **dict.fromkeys(groups, new_group)})

    def localise(self, number: str) -> str:
        return _FIGURES.sub(self._rewritten, number)

    def _rewritten(self, figures: re.Match[str]) -> str:
        return figures[0].translate(self._table) if self._well_formed.fullmatch(figures[0]) else figures[0]


def _separators(language: str) -> tuple[str, str]:
    for separators, names in _CONVENTIONS.items():
        if language_name(language) in names.split():
            return separators[0], separators[1]
    raise LatentMTError(
        f"The number separators of {language_name(language)} are not known. Use --numbers keep."
    )
