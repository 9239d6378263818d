"""The paragraphs of a page, which is what an update keeps or replaces as a whole."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple


class Paragraph(NamedTuple):
    """What lies between two is layout: white space, a list's marker, a cue's number."""

    start: int
    end: int
    identity: str  # all that its translation depends on
    rows: range | None = None  # that are translated along with it


def cut_at(text: str, starts: Iterable[int]) -> list[Paragraph]:
    """From each start to the next, without the white space around it."""
    paragraphs = []
    for start, end in pairwise(sorted({0, *starts, len(text)})):
        if body := text[start:end].strip():
            start = text.index(body[0], start)
            paragraphs.append(Paragraph(start, start + len(body), body))
    return paragraphs


def unwrapped(paragraph: Paragraph) -> Paragraph:
    """To wrap prose otherwise is not to change it."""
    return paragraph._replace(identity=" ".join(paragraph.identity.split()))
