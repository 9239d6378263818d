"""What a document hands down to be translated, and what it gets back."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any


class Role(Enum):
    WORD = auto()  # stands where a name would, and moves with the grammar: code, a variable
    NUMBER = auto()  # the same for a count, which the words around it agree with
    OPEN = auto()
    CLOSE = auto()  # of the latest OPEN that is still open
    MARK = auto()  # no part of the sentence: a comment, a timestamp
    BREAK = auto()  # a mark that parts words, as a line break within a sentence does
    END = auto()  # no sentence runs across it


@dataclass(frozen=True, eq=False, slots=True)
class Markup:
    """Something of the document's own. It comes back exactly once, and pairs stay nested as they were."""

    role: Role
    payload: Any = None


class Verbatim(str):
    """Text in a translation that the model did not write: a placeholder, a link, a glossary term."""

    __slots__ = ()


Part = str | Markup  # a string is decoded text, in which spans are found as in any line
Passage = Sequence[Part]
