"""The pairs that an evaluation scores."""

import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from latentmt.corpus.readers import read_pairs
from latentmt.errors import LatentMTError
from latentmt.model.folder import ModelFolder


class TestSet(NamedTuple):
    sources: list[str]  # one line each
    references: list[str]


def read_test_set(
    test: str, model: ModelFolder, limit: int | None = None, encoding: str = "utf-8"
) -> TestSet:
    if limit is not None and limit < 1:
        raise LatentMTError(f"limit must be 1 or more, not {limit}.")
    kept = list(islice(filter(_is_scored, _pairs(test, model, encoding)), limit))
    if not kept:
        raise LatentMTError(f"{test} holds no sentence with a translation. Give a test set that has some.")
    return TestSet(*([*map(as_scored, side)] for side in zip(*kept, strict=True)))


def as_scored(text: str) -> str:
    """On one line, and with composed accents: sacreBLEU counts the two forms of "ä" as different letters."""
    return unicodedata.normalize("NFC", " ".join(text.splitlines()))


def scored_pairs(test: str, model: ModelFolder, encoding: str) -> list[bool]:
    """For each pair of the whole set, whether it has both sides."""
    return list(map(_is_scored, _pairs(test, model, encoding)))


def _pairs(test: str, model: ModelFolder, encoding: str) -> Iterator[tuple[str, str]]:
    return read_pairs(test, model.description.source_language, model.description.target_language, encoding)


def _is_scored(pair: tuple[str, str]) -> bool:
    return all(map(str.strip, pair))
