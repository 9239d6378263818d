"""Recognising a language, and what is known of its spelling and grammar."""

from latentmt.text.languages.by_code import rules_of
from latentmt.text.languages.codes import (
    base_code,
    closest_labels,
    is_known_language,
    language_name,
    locale_of,
    same_language,
)

__all__ = [
    "base_code",
    "closest_labels",
    "is_known_language",
    "language_name",
    "locale_of",
    "rules_of",
    "same_language",
]
