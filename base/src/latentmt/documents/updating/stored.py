"""A translation and its lock file on the disk."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from latentmt.documents.updating.lock import Lock, parse_lock
from latentmt.errors import LatentMTError
from latentmt.files import binary_output, check_writable, flush
from latentmt.text.languages import is_known_language, same_language

# As in fr.json, messages_fr_CA.properties, values-fr/ and fr.lproj/.
_LANGUAGE_IN_NAME = re.compile(r"(?:^|[._-])([a-z]{2})(?=(?:[-_]r?[A-Z][A-Za-z]{1,3})*(?:\.|$))")


class StoredOutput:
    """Read once, and written only if nobody else has written it since."""

    def __init__(self, path: Path, lock_path: Path, language: str) -> None:
        if path.exists() and not path.is_file():
            raise LatentMTError(
                f"--update needs a file to keep up to date, and {path} is none. Name one with -o."
            )
        self.path, self._lock_path = path, lock_path
        with _exclusive(path.parent):
            self._read = self._contents()
        content, lock = self._read
        self.exists, self.content = content is not None, content or b""
        self.lock = Lock(language) if lock is None else parse_lock(lock, lock_path)
        if not same_language(self.lock.language, language):
            if self.content.strip() or self.lock.retired:
                raise _other_language(path, self.lock.language, language)
            self.lock = Lock(language)

    def check_name(self, source: Path | None, source_language: str) -> None:
        """Without a lock file, go by a language that its path names and the source's does not."""
        if self._read[1] is None and any(map(str.isalpha, self.content.decode(errors="ignore"))):
            shared = _languages_in(source) if source else []
            named = [
                one
                for one in _languages_in(self.path)
                if same_language(one, self.lock.language)
                or not (one in shared or same_language(one, source_language))
            ]
            if named and not same_language(named[0], self.lock.language):
                raise _other_language(self.path, named[0], self.lock.language)

    def write(self, content: bytes, lock: Lock) -> None:
        encoded = lock.encoded()
        if (content, encoded) == self._read:
            return
        check_writable(self.path)
        with _exclusive(self.path.parent):
            if self._contents() != self._read:
                raise LatentMTError(
                    f"{self.path} was changed during this run, and is left as it is. Run the command again."
                )
            if content != self._read[0]:
                # A person's text must be in the lock file before it leaves the output.
                if {*lock.retired} - {*self.lock.retired}:
                    _write(
                        self._lock_path,
                        replace(self.lock, retired=self.lock.retired + lock.retired).encoded(),
                    )
                    flush(self._lock_path)
                _write(self.path, content)
            _write(self._lock_path, encoded)

    def _contents(self) -> tuple[bytes | None, bytes | None]:
        output, lock = (path.read_bytes() if path.exists() else None for path in (self.path, self._lock_path))
        return output, lock


def _write(path: Path, content: bytes) -> None:
    with binary_output(path) as stream:
        stream.write(content)


@contextmanager
def _exclusive(folder: Path) -> Iterator[None]:
    """Keep other updates out of the folder, where the system can, and leave no file behind."""
    descriptor = None
    with suppress(ImportError, OSError):
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    try:
        yield
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _languages_in(path: Path) -> list[str]:
    """In its name and those of the two folders above it, as in fr/LC_MESSAGES/. The nearest comes first."""
    names = [*path.parts[-3:-1], path.stem]
    return [code for name in names for code in _LANGUAGE_IN_NAME.findall(name) if is_known_language(code)][
        ::-1
    ]


def _other_language(path: Path, held: str, written: str) -> LatentMTError:
    return LatentMTError(
        f"{path} holds {held} translations, but the model writes {written}. Name another output or model."
    )
