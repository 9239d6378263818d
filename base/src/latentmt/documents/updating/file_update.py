"""Updating or checking one output file."""

import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from latentmt.documents.content import ContentTranslator
from latentmt.documents.format_table import Format
from latentmt.documents.updating.changes import MISSING
from latentmt.documents.updating.lock import Lock, lock_path
from latentmt.documents.updating.stored import StoredOutput
from latentmt.documents.updating.update import TextUpdate, WholeUpdate
from latentmt.errors import LatentMTError
from latentmt.files import check_writable

log = logging.getLogger(__name__)


@contextmanager
def collector_paused() -> Iterator[None]:
    """An update builds large trees without cycles, and walking them for garbage nearly doubles its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class FileUpdate:
    def __init__(
        self,
        content: ContentTranslator,
        source: bytes,
        name: str,
        path: Path | None,
        kind: Format,
        target: Path,
    ) -> None:
        self._content, self._source, self._kind = content, source, kind
        self._context = content.context(name, path)
        language = self._context.target_language
        self._stored = StoredOutput(target, lock_path(target, kind, language), language)
        if not kind.holds_all_languages:
            self._stored.check_name(path, self._context.source_language)
        self._update = self._compared(self._stored.content, self._stored.lock)

    def problems(self) -> list[str]:
        found = self._update.changes.problems or [("", MISSING)] * (not self._stored.exists)
        return [self._placed(*one) for one in found]

    def update(self) -> None:
        if not self._stored.exists:
            check_writable(self._stored.path)
        self._stored.write(*self._update.apply(self._content.passages))
        for notice in self._update.changes.listing():
            log.warning(self._placed(*notice))

    def overwrite(self) -> None:
        """Translate everything again, and keep the lock file true."""
        if self._update.changes.is_edited:
            raise LatentMTError(
                f"{self._stored.path} holds a person's edits, which would be lost. "
                "Use --update, or delete it to start again."
            )
        self._update = self._compared(b"", Lock(self._stored.lock.language, [], self._stored.lock.retired))
        self.update()

    def _compared(self, output: bytes, lock: Lock) -> TextUpdate | WholeUpdate:
        given = self._source, output, str(self._stored.path), lock, self._kind, self._context
        return WholeUpdate(*given) if self._kind.is_binary else TextUpdate(*given, self._content.encoding)

    def _placed(self, place: str, message: str) -> str:
        where = f", {place}".replace("\n", "\\n") if place else ""
        return f"{self._stored.path}{where}: {message}"
