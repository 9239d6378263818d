"""Rewriting the separators of numbers for another language."""

import re

from latentmt.errors import LatentMTError
from latentmt.text.languages import language_name, locale_of

_GROUP_SPACES = " \xa0\u2009\u202f"
_FIGURES = re.compile(rf"[.,]?\d++(?:[.,’{_GROUP_SPACES}]\d++)*+")
_NUMBERED = (
    r"(?i)v|ver|version|release|build|chapter|section|clause|article|figure|fig|table|step|kapitel|abschnitt"
)


class NumberLocaliser:
    """Rewrites what is a well-formed number in the source language. Dates and addresses are not."""

    def __init__(self, source_language: str, target_language: str) -> None:
        decimal, group = _separators(source_language)
        new_decimal, new_group = _separators(target_language)
        groups = _GROUP_SPACES if group.isspace() else group
        self._well_formed = re.compile(rf"(?:[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})++|\d*+)(?:[{decimal}]\d++)?")
        self._table = str.maketrans({decimal: new_decimal, **dict.fromkeys(groups, new_group)})

    def localise(self, number: str, word_before: str = "", is_name: bool = False) -> str:
        """After a name or a word such as "version", 3.11 is a label and no amount."""
        if re.fullmatch(r"\d+\.\d+", number) and (is_name or re.fullmatch(_NUMBERED, word_before)):
            return number
        return _FIGURES.sub(self._rewritten, number)

    def _rewritten(self, figures: re.Match[str]) -> str:
        return figures[0].translate(self._table) if self._well_formed.fullmatch(figures[0]) else figures[0]


def _separators(language: str) -> tuple[str, str]:
    if (locale := locale_of(language)) is None:
        raise LatentMTError(
            f"The number separators of {language_name(language)} are not known. Use --numbers keep."
        )
    symbols = locale.number_symbols["latn"]
    return symbols["decimal"], symbols["group"]
