"""Checking what a caller hands in, and cutting it into portions of a bounded size."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import TypeVar

from latentmt.errors import LatentMTError
from latentmt.files import MAX_LINE_CHARACTERS
from latentmt.text.passage import Passage
from latentmt.translator.routing import Request

T = TypeVar("T")
_TEXTS_AT_ONCE = 1024  # bounds the memory that prepared lines and candidates take


def passage_groups(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    group: list[Passage] = []
    characters = 0
    for passage in passages:
        size = sum(len(part) if isinstance(part, str) else 1 for part in passage)
        if size > MAX_LINE_CHARACTERS:
            raise LatentMTError(f"A paragraph is longer than {MAX_LINE_CHARACTERS:,} characters. Split it.")
        if len(group) == _TEXTS_AT_ONCE or characters + size > MAX_LINE_CHARACTERS:
            yield group
            group, characters = [], 0
        group.append(passage)
        characters += size
    yield group


def checked_texts(given: object) -> list[str]:
    if isinstance(given, str):
        return [given]
    kind = type(given).__name__
    if hasattr(given, "columns"):
        raise TypeError(
            f"A {kind} would give the names of its columns. Pass one column, as in table['text']."
        )
    if isinstance(given, Mapping):
        raise TypeError(f"A {kind} would give its keys. Pass its values(), and zip the result with its keys.")
    if isinstance(given, bytes | bytearray) or not isinstance(given, Iterable):
        raise TypeError(f"Only strings can be translated, not {kind}. Pass a string or a list of strings.")
    texts = list(given)
    for at, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(
                f"Only strings can be translated, not {type(text).__name__} (item {at}). "
                "Pass '' for a missing value, as column.fillna('') does."
            )
    return texts


def _lines(text: str) -> list[str]:
    lines = text.split("\n")
    if len(text) > MAX_LINE_CHARACTERS and max(map(len, lines)) > MAX_LINE_CHARACTERS:
        raise LatentMTError(f"A line is longer than {MAX_LINE_CHARACTERS:,} characters. Split the line.")
    return lines


def by_text(
    work: Callable[[Request, list[str]], Iterable[T]], request: Request, texts: list[str]
) -> Iterator[list[T]]:
    """What `work` makes of the lines of each text."""
    for at in range(0, len(texts), _TEXTS_AT_ONCE):
        each = list(map(_lines, texts[at : at + _TEXTS_AT_ONCE]))
        done = iter(work(request, [line for lines in each for line in lines]))
        yield from (list(islice(done, len(lines))) for lines in each)
