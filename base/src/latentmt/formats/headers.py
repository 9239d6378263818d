"""Finding the source and the target among the names of a table's columns."""

import re
from collections.abc import Sequence

from latentmt.errors import LatentMTError
from latentmt.text.languages import closest_labels, is_known_language

_SOURCE_WORDS = {"source", "src", "original", "quelle", "quelltext", "ausgangstext"}
_TARGET_WORDS = {"target", "tgt", "trg", "translation", "ziel", "zieltext", "übersetzung"}
_FILLER_WORDS = {"text", "sentence", "sentences", "segment", "term", "terms", "phrase", "string"}


def find_column(names: Sequence[str], language: str, where: str, *, is_source: bool) -> int | None:
    """The column named for `language`, or failing that for its side (source or target)."""
    found = _candidates(names, language, _SOURCE_WORDS if is_source else _TARGET_WORDS)
    if len(found) > 1:
        raise LatentMTError(
            f"{where}: {' and '.join(repr(names[index]) for index in found)} could each hold the "
            f"{language} text. Name exactly one of them {language!r}."
        )
    return found[0] if found else None


def names_both_sides(names: Sequence[str], source_language: str, target_language: str) -> bool:
    """Whether a row is certainly a header: one cell names the source, and another the target."""
    sources = _candidates(names, source_language, _SOURCE_WORDS)
    targets = _candidates(names, target_language, _TARGET_WORDS)
    return bool(sources and targets) and set(sources).isdisjoint(targets)


def _candidates(names: Sequence[str], language: str, side: set[str]) -> list[int]:
    labels = [_language_label(name) for name in names]
    closest = closest_labels(labels, language)
    by_language = [index for index, label in enumerate(labels) if label in closest]
    return by_language or [index for index, name in enumerate(names) if _names_side(name, side)]


def _names_side(name: str, side: set[str]) -> bool:
    return not _language_label(name) and not side.isdisjoint(_words(name))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\s_()\[\]:.-]+", name.casefold())


def _language_label(name: str) -> str:
    """What is left of 'Source text (en-US)' or 'sentence_de' to name a language."""
    if is_known_language(name):
        return name
    words = [word for word in _words(name) if word not in _SOURCE_WORDS | _TARGET_WORDS | _FILLER_WORDS]
    return "-".join(words)
