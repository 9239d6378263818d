"""A program's message: its layout, its placeholders and its ICU branches stay."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from latentmt.documents.editing import Edit, Lines, edited
from latentmt.documents.icu import MessageError, has_branches, translate_branches
from latentmt.documents.inline import Kept, cut, is_unchanged, text_of, translate_parts, unpacked
from latentmt.documents.job import Job
from latentmt.text.passage import Part, Role, Verbatim
from latentmt.text.protect.syntax import is_positional, placeholders

# Line breaks, tabs and columns of spaces.
_LAYOUT = re.compile(r"([\x00-\r\x85\u2028\u2029][\x00-\r ]*| {3,})")


class Value(NamedTuple):
    """A message in a file of keys and values: where it stands, what it says, and how another is written."""

    start: int
    end: int
    parts: list[Part]
    write: Callable[[list[Part]], str]


def translate_values(text: str, values: Iterable[Value], job: Job, other_edits: Iterable[Edit] = ()) -> str:
    edits, lines = [], cache(partial(Lines, text))
    for start, end, parts, write in values:
        if not job.is_new(start):
            continue
        try:
            translation = translate_message(parts, job)
        except MessageError as error:
            job.warn(
                bisect_right(lines().starts, start) - 1, f"this message is not translated, because {error}."
            )
            continue
        if not is_unchanged(translation, parts):
            edits.append(Edit(start, end, write(translation)))
    return edited(text, [*edits, *other_edits])


def translate_message(
    parts: list[Part], job: Job, *, is_printf: bool | None = None, repeats_markup: bool = True
) -> list[Part]:
    """Raises `MessageError` rather than return what could crash the program.

    `is_printf` is by default whether the message looks so. Without `repeats_markup`, no tag occurs twice.
    """
    if is_printf is None:
        is_printf = any(re.fullmatch(r"%(?!\{).*[A-Za-z@]", one) for one in placeholders(text_of(parts)))
    translate = partial(_translate_plain, job=job, is_printf=is_printf)
    return (
        translate_branches(parts, translate, repeats_markup)
        if has_branches(parts)
        else unpacked(translate(parts))
    )


def signature(message: str) -> tuple[Counter[str], list[str]]:
    """What a program needs of a message: its placeholders, and the order of those that are filled in turn."""
    found = placeholders(message)
    return Counter(found), [*filter(is_positional, found)]


def _translate_plain(parts: list[Part], job: Job, is_printf: bool) -> list[Part]:
    translation = translate_parts(_laid_out(parts), job, unpaired=Role.MARK)
    if is_printf:  # a plain str is the model's own text
        translation = [part.replace("%", "%%") if type(part) is str else part for part in translation]
    before, after = (text_of(unpacked(side)) for side in (parts, translation))
    if before != after and signature(before) != signature(after):
        raise MessageError("its translation had other placeholders or tags")
    return translation


def _laid_out(parts: list[Part]) -> Iterator[Part]:
    for part in parts:
        if not isinstance(part, str):
            yield part
            continue
        # So that only the model's text is a plain str.
        pieces = cut(Verbatim(part) if type(part) is str else part, _LAYOUT)
        for index, piece in enumerate(pieces):
            yield Kept(Role.END, [piece]) if index % 2 else piece
