"""Reading text and writing files, the same way everywhere."""

import codecs
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import webencodings

from latentmt.errors import LatentMTError

MAX_LINE_CHARACTERS = 2_000_000
_READ_BYTES = 1 << 16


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
