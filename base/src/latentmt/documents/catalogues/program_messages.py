"""A program's message: its layout, its placeholders and its ICU branches stay."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from latentmt.documents.catalogues.apostrophes import translate_unquoted
from latentmt.documents.catalogues.icu import MessageError, has_branches, translate_branches
from latentmt.documents.catalogues.placeholders import signature
from latentmt.documents.catalogues.plural_keys import number_for
from latentmt.documents.editing import Edit, Lines, edited
from latentmt.documents.inline import (
    Kept,
    cut,
    has_words,
    is_unchanged,
    shown,
    text_of,
    translate_parts,
    unpacked,
)
from latentmt.documents.outlines import Key, key_name
from latentmt.documents.prose import reads_as_prose
from latentmt.documents.render_context import RenderContext
from latentmt.text.passage import Part, Role, Verbatim
from latentmt.text.protect.syntax import placeholders
from latentmt.translator.routing import weakest

# Line breaks, tabs and columns of spaces.
_LAYOUT = re.compile(r"([\x00-\r\x85\u2028\u2029][\x00-\r ]*| {3,})")
_JAVA_CHOICE = re.compile(r"\{\d++,\s*+choice\s*+,")


class Value(NamedTuple):
    """A message in a file of keys and values: where it stands, what it says, and how another is written."""

    start: int
    end: int
    parts: list[Part]
    write: Callable[[list[Part]], str]
    is_message_format: bool = False
    key: Key = ()


def translate_values(
    text: str, values: Iterable[Value], context: RenderContext, other_edits: Iterable[Edit] = ()
) -> str:
    edits, lines = [], Lines(text)
    for start, end, parts, write, is_message_format, key in values:
        if not context.is_new(start):
            continue
        own_context = replace(
            context.at(lines.row_at(start), key_name(key)),
            number=number_for(key, context.target_language),
            verdicts=[],
        )
        try:
            translation = translate_message(parts, own_context, is_message_format=is_message_format)
        except MessageError as error:
            own_context.warn(f"this message is not translated, because {error}.", "" if key else shown(parts))
            continue
        if key and own_context.verdicts and weakest(own_context.verdicts)[0] < context.least_confidence:
            own_context.tell(f"{own_context.subject} is under the least confidence.")
        if not is_unchanged(translation, parts):
            edits.append(Edit(start, end, write(translation)))
    return edited(text, [*edits, *other_edits])


def translate_message(
    parts: list[Part],
    context: RenderContext,
    *,
    is_printf: bool | None = None,
    is_message_format: bool = False,
    repeats_markup: bool = True,
) -> list[Part]:
    """Raises `MessageError` rather than return what could crash the program.

    `is_printf` is by default whether the message looks so. Without `repeats_markup`, no tag occurs twice.
    """
    first, translation = len(context.verdicts), None
    try:
        translation = _translate(parts, context, is_printf, is_message_format, repeats_markup)
    finally:
        if context.key and has_words(parts):
            verdicts = context.verdicts[first:] if translation else []
            verdict = weakest(verdicts) if verdicts else None
            is_copied = translation and is_unchanged(translation, parts) and reads_as_prose(text_of(parts))
            is_left = is_copied and verdict and verdict[1] != "memory"
            context.record(shown(parts), shown(translation or []), None if is_left else verdict)
    return translation


def _translate(
    parts: list[Part],
    context: RenderContext,
    is_printf: bool | None,
    is_message_format: bool,
    repeats_markup: bool,
) -> list[Part]:
    if is_printf is None:
        is_printf = any(re.fullmatch(r"%(?!\{).*[A-Za-z@]", one) for one in placeholders(text_of(parts)))
    translate = partial(_translate_plain, context=context, is_printf=is_printf)
    if has_branches(parts):
        return translate_branches(parts, translate, repeats_markup, context.target_language)
    if _JAVA_CHOICE.search(text_of(parts)):
        context.warn("the words in this message's choice are not translated.")
    return translate_unquoted(parts, translate, is_message_format)


def _translate_plain(
    parts: list[Part], number: str = "", *, context: RenderContext, is_printf: bool
) -> list[Part]:
    context = replace(context, number=number) if number else context
    translation = translate_parts(_laid_out(parts), context, unpaired=Role.MARK)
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
