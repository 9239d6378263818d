"""Reading text and writing files, the same way everywhere."""

import codecs
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import Any, TextIO

import webencodings

from latentmt.errors import LatentMTError

MAX_LINE_CHARACTERS = 2_000_000
_READ_BYTES = 1 << 16
_BATCH_LINES = 1024


def read_lines(stream: BufferedIOBase, name: str, encoding: str = "utf-8") -> Iterator[str]:
    """Yield each line, without its LF or CRLF, as soon as it has arrived.

    A byte order mark overrides `encoding`. `name` stands for the stream in error messages.
    """
    try:
        fallback = webencodings.Encoding(encoding, codecs.lookup(encoding))
    except LookupError:
        raise LatentMTError(f"Unknown encoding {encoding!r}. Try a name such as cp1252.") from None
    number, pending = 1, ""
    try:
        # A chunk holds one line at most, so that a decoding error is blamed on the right line.
        chunks = iter(lambda: stream.readline(_READ_BYTES), b"")
        for text in webencodings.iter_decode(chunks, fallback, errors="strict")[0]:
            *lines, pending = (pending + text).split("\n")
            for line in lines:
                yield _checked(line, name, number).removesuffix("\r")
                number += 1
            _checked(pending, name, number)
    except UnicodeError:
        raise LatentMTError(
            f"{name}, line {number}: the text is not {encoding.upper()}. "
            "Save it as UTF-8, or name its encoding with --encoding."
        ) from None
    if pending:
        yield pending.removesuffix("\r")


class _Arrivals(BufferedIOBase):
    """A stream that knows whether its next line can be read without waiting."""

    def __init__(self, stream: BufferedIOBase) -> None:
        self._stream, self._arrived, self._last_line_end = stream, BytesIO(), -1
        self.has_line_feeds = False

    def readline(self, size: int | None = -1, /) -> bytes:
        if not (line := self._arrived.readline()):
            data = self._stream.read1(_READ_BYTES)
            self._arrived, self._last_line_end = BytesIO(data), data.rfind(b"\n")
            self.has_line_feeds |= self._last_line_end >= 0
            line = self._arrived.readline()
        return line

    def holds_a_line(self) -> bool:
        return self._arrived.tell() <= self._last_line_end


def read_batches(stream: BufferedIOBase, name: str, encoding: str = "utf-8") -> Iterator[list[str]]:
    """As `read_lines`, with the lines that arrive together in one list, for threads to share."""
    arrivals, batch = _Arrivals(stream), []
    try:
        for line in read_lines(arrivals, name, encoding):
            # Text that ends with no LF in it at all may have the CR line ends of old Macs.
            batch += [line] if arrivals.has_line_feeds else line.split("\r")
            if not arrivals.holds_a_line() or len(batch) >= _BATCH_LINES:
                yield batch
                batch = []
    except LatentMTError:
        yield batch  # the lines before a bad one are good
        raise
    yield batch


def _checked(line: str, name: str, number: int) -> str:
    if "\0" in line:
        raise LatentMTError(
            f"{name}, line {number}: this is binary data, not text. If it is UTF-16, use --encoding."
        )
    if len(line) > MAX_LINE_CHARACTERS:
        raise LatentMTError(
            f"{name}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters. Split the line."
        )
    return line


@contextmanager
def written_aside(path: Path) -> Iterator[Path]:
    """Give a place to write a file or folder, which becomes `path` only if the block succeeds."""
    aside = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield aside
        if aside.is_dir() and path.is_dir():
            shutil.rmtree(path)
        aside.replace(path)
    finally:
        if aside.is_dir():
            shutil.rmtree(aside)
        aside.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Refuse a place that cannot take a file, before the work of making it is done."""
    if path.is_dir():
        raise LatentMTError(f"{path} is a folder. Name a file to write.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise LatentMTError(
            f"Cannot write {path}. Check that its folder exists and that you may write there."
        )


@contextmanager
def text_output(path: Path, source: Path | None = None) -> Iterator[TextIO]:
    """A file that the user named for the results of reading `source`. It appears whole or not at all."""
    check_writable(path)
    if path.exists() and not path.is_file():  # a device or a pipe, which must not be replaced
        with path.open("w", encoding="utf-8", newline="") as stream:
            yield stream
        return
    if source and path.exists() and path.samefile(source):
        raise LatentMTError(f"{path} is the input too, and would be lost. Name another file to write.")
    with written_aside(path.resolve()) as aside, aside.open("w", encoding="utf-8", newline="") as stream:
        if path.exists():
            shutil.copymode(path, aside)
        yield stream


def write_text(path: Path, text: str) -> None:
    with written_aside(path) as aside:
        aside.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise LatentMTError(f"{path} is damaged ({error}). Restore it from a copy.") from None
