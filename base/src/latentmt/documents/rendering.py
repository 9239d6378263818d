"""The way of a document: decode it, render it and encode it."""

import codecs
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import ModuleType

from latentmt.documents.catalogues.plural_keys import may_have_plurals, plural_edits
from latentmt.documents.editing import edited, source_rows
from latentmt.documents.format_table import TEXT, Format
from latentmt.documents.inline import text_of
from latentmt.documents.render_context import RenderContext, Translate
from latentmt.documents.two_passes import render_translated
from latentmt.files import MalformedError, decoded, faults_of
from latentmt.text.passage import Passage
from latentmt.translator.results import Restored

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def translate_document(
    content: bytes, kind: Format, context: RenderContext, translate: Translate, encoding: str | None = None
) -> bytes:
    """The translated file, in UTF-8."""
    module = kind.module()
    if kind.is_binary:
        with faults_of(context.name):
            return render_translated(partial(module.render, content), context, translate)
    text = document_text(content, context.name, module, encoding)
    if hasattr(module, "outline") and may_have_plurals(text):
        with suppress(MalformedError):  # rendering reports a real fault, and needs no keys
            if edits := plural_edits(module.outline(text, context.target_language), context.target_language):
                text, context = edited(text, edits), replace(context, source_row=source_rows(text, edits))
    with faults_of(context.name):
        return document_bytes(
            render_translated(partial(module.render, text), context, translate), kind, content
        )


def document_bytes(text: str, kind: Format, model: bytes) -> bytes:
    """With a byte order mark if `model` has one."""
    # Players and browsers recognise UTF-8 by the mark, but gettext refuses it.
    mark = codecs.BOM_UTF8 if model.startswith(_BYTE_ORDER_MARKS) and kind.name != "po" else b""
    return mark + text.encode(errors="backslashreplace")  # half a surrogate pair was an escape in the source


def sample_text(content: bytes, kind: Format, name: str, target_language: str) -> str:
    """What the file says, without its markup, for telling its language."""
    if kind is TEXT:
        return decoded(content, name)
    passages: list[Passage] = []

    def collected(found: list[Passage]) -> list[Restored]:
        passages.extend(found)
        return [Restored([*passage]) for passage in found]

    translate_document(content, kind, RenderContext(name, "", target_language, is_draft=True), collected)
    return " ".join(map(text_of, passages))


def document_text(content: bytes, name: str, module: ModuleType, encoding: str | None) -> str:
    charset = getattr(module, "CHARSET", None)
    if charset and not encoding and not content.startswith(_BYTE_ORDER_MARKS):
        with faults_of(name):
            encoding = charset.declared(content)
    text = decoded(content, name, encoding or "utf-8")
    return charset.declaring_utf8(text) if charset else text
