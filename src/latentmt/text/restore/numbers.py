"""Rewriting the separators of numbers for another language."""

import re
from itertools import groupby

from latentmt.errors import LatentMTError
from latentmt.text.languages import language_name, locale_of, rules_of
from latentmt.text.passage import Part
from latentmt.text.protect.syntax import FIGURES

_GROUP_SPACES = " \xa0\u2009\u202f"
_FIGURES = re.compile(rf"[.,]?\d++(?>[.,’{_GROUP_SPACES}]\d++)*+")
_AMOUNT = re.compile(rf"{FIGURES}\D{{0,5}}|\s+")


class NumberLocaliser:
    """Rewrites what is a well-formed number in the source language. Dates and addresses are not."""

    def __init__(self, source_language: str, target_language: str) -> None:
        decimal, group = _separators(source_language)
        new_decimal, new_group = _separators(target_language)
        self._numbered = rules_of(source_language).numbered
        groups = _GROUP_SPACES if group.isspace() else group + _GROUP_SPACES[1:]
        self._well_formed = re.compile(rf"(?:[1-9]\d{{0,2}}(?>[{groups}]\d{{3}})++|\d*+)(?:[{decimal}]\d++)?")
        self._table = str.maketrans({decimal: new_decimal, **dict.fromkeys(groups, new_group)})

    def localise(self, parts: list[Part], word_before: str = "", is_name: bool = False) -> list[Part]:
        """Rewrite the numbers among a span's parts, and leave its tags and placeholders."""
        written: list[Part] = []
        for is_number, run in groupby(
            parts, lambda part: isinstance(part, str) and bool(_AMOUNT.fullmatch(part))
        ):
            same = list(run)
            written += [self._number("".join(map(str, same)), word_before, is_name)] if is_number else same
        return written

    def _number(self, typed: str, word_before: str, is_name: bool) -> str:
        is_label = is_name or re.fullmatch(self._numbered, word_before, re.IGNORECASE)  # as in "version 3.11"
        return (
            typed if is_label and re.fullmatch(r"\d+\.\d+", typed) else _FIGURES.sub(self._rewritten, typed)
        )

    def _rewritten(self, figures: re.Match[str]) -> str:
        return figures[0].translate(self._table) if self._well_formed.fullmatch(figures[0]) else figures[0]


def _separators(language: str) -> tuple[str, str]:
    if (locale := locale_of(language)) is None:
        raise LatentMTError(
            f"The number separators of {language_name(language)} are not known. Use --numbers keep."
        )
    symbols = locale.number_symbols["latn"]
    return symbols["decimal"], symbols["group"]
