"""The way of a document: decode it, merge it with its earlier translation, render it and encode it."""

import codecs
from dataclasses import replace
from functools import partial
from types import ModuleType

from latentmt.documents.context import RenderContext, Translate, render_translated
from latentmt.documents.format_table import TEXT, Format
from latentmt.documents.inline import text_of
from latentmt.documents.updating import merged
from latentmt.files import decoded, faults_of
from latentmt.results import Restored
from latentmt.text.passage import Passage

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def translate_document(
    content: bytes,
    kind: Format,
    context: RenderContext,
    translate: Translate,
    encoding: str | None = None,
    earlier: tuple[str, bytes] | None = None,
) -> bytes:
    """The translated file, in UTF-8. `earlier` is the name and content of a translation to add to."""
    module = kind.module()
    if kind.is_binary:
        with faults_of(context.name):
            return render_translated(partial(module.render, content), context, translate)
    text = _text(content, context.name, module, encoding)
    if earlier:
        with faults_of(context.name):
            wanted = module.outline(text)
            context.check_source(*wanted.language)
        name, content = earlier
        kept = _text(content, name, module, None)
        with faults_of(name):
            text, new = merged(text, wanted, kept, module.outline(kept))
        context = replace(context, name=name, new=new)
    with faults_of(context.name):
        text = render_translated(partial(module.render, text), context, translate)
    # Players and browsers recognise UTF-8 by the mark, but gettext refuses it.
    mark = codecs.BOM_UTF8 if content.startswith(_BYTE_ORDER_MARKS) and kind.name != "po" else b""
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


def _text(content: bytes, name: str, module: ModuleType, encoding: str | None) -> str:
    charset = getattr(module, "CHARSET", None)
    if charset and not encoding and not content.startswith(_BYTE_ORDER_MARKS):
        with faults_of(name):
            encoding = charset.declared(content)
    text = decoded(content, name, encoding or "utf-8")
    return charset.declaring_utf8(text) if charset else text
