"""Updating a document of any format, from bytes to bytes."""

from contextlib import suppress
from functools import partial
from types import ModuleType

from latentmt.documents.format_table import Format
from latentmt.documents.render_context import RenderContext, Translate
from latentmt.documents.rendering import document_bytes, document_text, translate_document
from latentmt.documents.updating.changes import MISSING, STALE, Changes
from latentmt.documents.updating.keyed import KeyedUpdate
from latentmt.documents.updating.lock import Lock, Record, digest
from latentmt.documents.updating.paged import PagedUpdate
from latentmt.errors import LatentMTError


class TextUpdate:
    def __init__(
        self,
        source: bytes,
        output: bytes,
        name: str,
        lock: Lock,
        kind: Format,
        context: RenderContext,
        encoding: str | None,
    ) -> None:
        module, self._output, self._language = kind.module(), output, lock.language
        self._text, is_latin_1 = output_text(output, name, module)
        self._encode = (
            module.encoded_as_latin_1
            if is_latin_1
            else partial(document_bytes, kind=kind, model=output or source)
        )
        update = KeyedUpdate if hasattr(module, "outline") else PagedUpdate
        text = document_text(source, context.name, module, encoding)
        if self._text.strip() and not text.strip():  # as a failed export leaves it
            raise LatentMTError(
                f"{context.name} is empty, and {name} is not. Restore the one or delete the other."
            )
        self._update = update(module, text, self._text, name, lock, context)
        self.changes = self._update.changes

    def apply(self, translate: Translate) -> tuple[bytes, Lock]:
        text, records = self._update.apply(translate)
        content = self._output if text == self._text else self._encode(text)
        return content, Lock(self._language, records, self.changes.still_retired())


class WholeUpdate:
    """A DOCX file has no text for a lock file to keep, so a person's version is never replaced."""

    def __init__(
        self, source: bytes, output: bytes, name: str, lock: Lock, kind: Format, context: RenderContext
    ) -> None:
        self._translate = partial(translate_document, source, kind, context)
        self._output, self._name, self._language = output, name, lock.language
        self._source, record = digest(source), next(iter(lock.records), None)
        is_edited = bool(output) and (not record or record.edited or record.translation != digest(output))
        self.changes = Changes([], is_edited=is_edited)
        if not output or (record and record.source != self._source):
            self.changes.problems.append(("", STALE if output else MISSING))

    def apply(self, translate: Translate) -> tuple[bytes, Lock]:
        if self.changes.problems and self.changes.is_edited:
            raise LatentMTError(
                f"{self._name} has been edited, and its source has changed. "
                "Move it away to have it translated again."
            )
        content = self._translate(translate) if self.changes.problems else self._output
        return content, Lock(
            self._language, [Record((), self._source, digest(content), self.changes.is_edited)]
        )


def output_text(content: bytes, name: str, module: ModuleType) -> tuple[str, bool]:
    """A translation's text, and whether it is in Latin-1. --encoding is the source's, and does not apply."""
    with suppress(LatentMTError):
        return document_text(content, name, module, None), False
    # Java itself reads a .properties file as Latin-1 if it is not UTF-8.
    if hasattr(module, "encoded_as_latin_1"):
        return document_text(content, name, module, "latin-1"), True
    raise LatentMTError(f"{name} is neither UTF-8 nor in an encoding that it declares. Save it as UTF-8.")
