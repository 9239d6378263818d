"""Finding the source and the target among the names of a table's columns."""

import re
from collections.abc import Sequence

from latentmt.errors import LatentMTError
from latentmt.text.languages import closest_labels, is_known_language, same_language

_SOURCE_WORDS = {"source", "src", "original", "quelle", "quelltext", "ausgangstext"}
_TARGET_WORDS = {"target", "tgt", "trg", "translation", "ziel", "zieltext", "übersetzung"}
_FILLER_WORDS = {"text", "sentence", "sentences", "segment", "term", "terms", "phrase", "string"}


def find_column(names: Sequence[str], language: str, where: str, *, is_source: bool) -> int | None:
    """The column named for `language`, or failing that for its side (source or target)."""
    labels = [_language_label(name) for name in names]
    closest = closest_labels(labels, language)
    found = [index for index, label in enumerate(labels) if label in closest]
    if not found:
        side = _SOURCE_WORDS if is_source else _TARGET_WORDS
        found = [
            index for index, name in enumerate(names) if not labels[index] and side.intersection(_words(name))
        ]
    if len(found) > 1:
        raise LatentMTError(
            f"{where}: {' and '.join(repr(names[index]) for index in found)} could each hold the "
            f"{language} text. Name exactly one of them {language!r}."
        )
    return found[0] if found else None


def names_both_sides(names: Sequence[str], source_language: str, target_language: str) -> bool:
    """Whether a row is certainly a header: one cell names the source, and another the target."""
    sources = {i for i, name in enumerate(names) if _names_side(name, source_language, _SOURCE_WORDS)}
    targets = {i for i, name in enumerate(names) if _names_side(name, target_language, _TARGET_WORDS)}
    return bool(sources and targets) and len(sources | targets) > 1


def named_languages(names: Sequence[str]) -> list[str]:
    return [label for label in map(_language_label, names) if is_known_language(label)]


def _names_side(name: str, language: str, side: set[str]) -> bool:
    label = _language_label(name)
    return same_language(label, language) if label else bool(side.intersection(_words(name)))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\s_()\[\]:.-]+", name.casefold())


def _language_label(name: str) -> str:
    """What is left of 'Source text (en-US)' or 'sentence_de' to name a language."""
    if is_known_language(name):
        return name
    words = [word for word in _words(name) if word not in _SOURCE_WORDS | _TARGET_WORDS | _FILLER_WORDS]
    return "-".join(words)
