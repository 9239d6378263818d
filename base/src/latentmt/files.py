"""Reading text and writing files, the same way everywhere."""

import codecs
import errno
import json
import os
import re
import shutil
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedIOBase, BytesIO, TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, TextIO

from latentmt.errors import LatentMTError

if TYPE_CHECKING:
    import webencodings

_File = Path | BufferedIOBase | BinaryIO
MAX_LINE_CHARACTERS = 2_000_000
_READ_BYTES = 1 << 16
_BATCH_LINES = 1024
_ASIDE_NAME_BYTES = 200  # of the 255 that a name may have
_ABANDONED_SECONDS = 7 * 24 * 3600
_OPEN_FILE = re.compile(r"/dev/std(?:out|err)|/(?:dev|proc/\w+)/fd/\d+")


class MalformedError(Exception):
    """A fault in a file, which `faults_of` turns into a message for the user. Rows count from 0."""

    def __init__(self, row: int | None, problem: str) -> None:
        super().__init__(f": {problem}" if row is None else f", line {row + 1}: {problem}")


@contextmanager
def faults_of(name: str) -> Iterator[None]:
    try:
        yield
    except MalformedError as error:
        raise LatentMTError(f"{name}{error}") from None


class Charset(NamedTuple):
    """How a format declares its encoding. The pattern's one group is the name."""

    pattern: str
    utf8: str = "UTF-8"
    follows_browsers: bool = False  # to which Latin-1 means Windows-1252

    def declared(self, content: bytes) -> str | None:
        if not (found := self._find(content[:_READ_BYTES].decode("latin-1"))):
            return None
        import webencodings

        known = webencodings.lookup(found[1]) if self.follows_browsers else None
        name = known.codec_info.name if known else found[1]
        try:
            # A name that could be read as ASCII is not in UTF-16, whatever it says.
            return name if "a".encode(name) == b"a" else None
        except (LookupError, ValueError):
            raise MalformedError(
                None, f"it declares the unknown encoding {found[1]!r}. Correct that, or use --encoding."
            ) from None

    def declaring_utf8(self, text: str) -> str:
        if not (found := self._find(text[:_READ_BYTES])) or found[1].lower() == "utf-8":
            return text
        return text[: found.start(1)] + self.utf8 + text[found.end(1) :]

    def _find(self, head: str) -> re.Match[str] | None:
        return next((found for found in re.finditer(self.pattern, head) if found[1]), None)


class Line(NamedTuple):
    text: str
    end: str  # empty where the last line has none


def read_lines(stream: BufferedIOBase, name: str, encoding: str = "utf-8") -> Iterator[str]:
    """Yield each line, without its LF or CRLF, as soon as it has arrived.

    A byte order mark overrides `encoding`. `name` stands for the stream in error messages.
    """
    return (line.removesuffix("\n").removesuffix("\r") for line in _ended_lines(stream, name, encoding))


def _ended_lines(stream: BufferedIOBase, name: str, encoding: str) -> Iterator[str]:
    import webencodings  # training on a prepared corpus reads no text, and does without it

    fallback = _text_encoding(encoding)
    # A chunk holds one line at most, so that a decoding error is blamed on the right line.
    first = stream.readline(_READ_BYTES)
    chunks = chain([first], iter(lambda: stream.readline(_READ_BYTES), b"") if first else ())
    number, pending = 1, ""

    def checked(line: str) -> str:
        if "\0" in line:
            cause = _wide_text(first) or "this is binary data, not text. Check that it is the right file."
            raise LatentMTError(f"{name}, line {number}: {cause}")
        if len(line) > MAX_LINE_CHARACTERS:
            raise LatentMTError(
                f"{name}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters. Split the line."
            )
        return line

    try:
        for text in webencodings.iter_decode(chunks, fallback, errors="strict")[0]:
            *lines, pending = (pending + text).split("\n")
            for line in lines:
                yield checked(line) + "\n"
                number += 1
            checked(pending)
    except UnicodeError:
        cause = _wide_text(first) or (
            f"the text is not {encoding.upper()}. Save it as UTF-8, or name its encoding with --encoding."
        )
        raise LatentMTError(f"{name}, line {number}: {cause}") from None
    if pending:
        yield pending


def decoded(data: bytes, name: str, encoding: str = "utf-8") -> str:
    """The text with its line endings, and without a byte order mark."""
    import webencodings

    with suppress(UnicodeError):
        text = webencodings.decode(data, _text_encoding(encoding), errors="strict")[0]
        if "\0" not in text:
            return text
    return "\n".join(read_lines(BytesIO(data), name, encoding))  # which raises, and names the line


def _text_encoding(name: str) -> "webencodings.Encoding":
    import webencodings

    try:
        "".encode(name)  # refuses the codecs that are not for text, such as hex
    except (LookupError, ValueError):
        raise LatentMTError(f"Unknown encoding {name!r}. Try a name such as cp1252.") from None
    return webencodings.Encoding(name, codecs.lookup(name))


def _wide_text(start: bytes) -> str | None:
    """Why text that begins so could not be read, if the cause is its zero bytes."""
    if re.match(rb"\xff\xfe\0\0|\0\0\xfe\xff|(?:[^\0]\0\0\0){2}|(?:\0\0\0[^\0]){2}", start):
        return "this is UTF-32. Save it as UTF-8."
    if found := re.match(rb"(?P<le>(?:[^\0]\0){2})|(?P<be>(?:\0[^\0]){2})", start):
        return (
            "this looks like UTF-16 without a byte order mark. "
            f"Save it as UTF-8, or use --encoding utf-16-{found.lastgroup}."
        )
    return None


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


def read_batches(stream: BufferedIOBase, name: str, encoding: str = "utf-8") -> Iterator[list[Line]]:
    """As `read_lines`, with the lines that arrive together in one list, for threads to share."""
    arrivals, batch = _Arrivals(stream), []
    try:
        for ended in _ended_lines(arrivals, name, encoding):
            text = ended.removesuffix("\n").removesuffix("\r")
            # Text that ends with no LF in it at all may have the CR line ends of old Macs.
            *earlier, last = [text] if arrivals.has_line_feeds else text.split("\r")
            batch += [*(Line(one, "\r") for one in earlier), Line(last, ended[len(text) :])]
            if not arrivals.holds_a_line() or len(batch) >= _BATCH_LINES:
                yield batch
                batch = []
    except LatentMTError:
        yield batch  # the lines before a bad one are good
        raise
    yield batch


@contextmanager
def written_aside(path: Path, flushed: bool = False) -> Iterator[Path]:
    """Give a place to write a file or folder, which becomes `path` only if the block succeeds.

    What is `flushed` is on the disk before it has its name, so a power cut leaves the old or the new.
    """
    stem = os.fsencode(path.name)[:_ASIDE_NAME_BYTES].decode(errors="ignore")
    _clear_stale(path.parent, stem)
    aside = path.with_name(f".{stem}.{os.getpid()}.{os.urandom(4).hex()}.partial")
    try:
        yield aside
        if flushed:
            flush(aside)
        if aside.is_dir() and path.is_dir():
            _replace_folder(path, aside)
        else:
            aside.replace(path)
    finally:
        _remove(aside)


def _replace_folder(folder: Path, replacement: Path) -> None:
    """No system renames onto a full folder, so the old one steps aside until the new one is in place."""
    old = folder.replace(replacement.with_suffix(".old"))
    try:
        replacement.replace(folder)
    except BaseException:
        old.replace(folder)
        raise
    _remove(old)


def _clear_stale(folder: Path, stem: str) -> None:
    """Remove what a killed process was writing under this name."""
    pattern = re.compile(rf"\.{re.escape(stem)}\.(\d{{1,9}})(?:\.[0-9a-f]{{8}})?\.partial")
    with suppress(OSError):
        for found in filter(None, (pattern.fullmatch(path.name) for path in folder.iterdir())):
            if _is_abandoned(folder / found[0], int(found[1])):
                _remove(folder / found[0])


def _is_abandoned(aside: Path, writer: int) -> bool:
    if os.name == "posix":  # on Windows, this signal would stop the process
        with suppress(PermissionError):
            try:
                os.kill(writer, 0)
            except ProcessLookupError:
                return True
    return time.time() - aside.stat().st_mtime > _ABANDONED_SECONDS


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """Wait until a file, or every file in a folder, is on the disk."""
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        with file.open("ab") as stream:  # Windows flushes only what is open for writing
            os.fsync(stream.fileno())


def resolved(path: Path) -> Path:
    """The place that a path leads to, which need not exist yet."""
    try:
        path.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise LatentMTError(f"{path} leads into a loop of symbolic links. Name another place.") from None
    return path.resolve()


def check_writable(path: Path) -> None:
    """Refuse a place that cannot take a file, before the work of making it is done."""
    target = resolved(path)
    if path.is_dir():
        raise LatentMTError(f"{path} is a folder. Name a file to write.")
    if not os.access(path if path.exists() else target.parent, os.W_OK):
        raise LatentMTError(
            f"Cannot write {path}. Check that its folder exists and that you may write there."
        )


def check_not_inputs(outputs: Iterable[_File], inputs: Iterable[_File]) -> None:
    """Refuse to write to a file that is also read, under any name or as an open stream."""
    read = set(map(_identity, inputs)) - {None}
    for output in outputs:
        if _identity(output) in read:
            name = output if isinstance(output, Path) else "The output"
            raise LatentMTError(f"{name} is the input too, and would be lost. Name another file to write.")


def _identity(file: _File) -> tuple[int, int] | None:
    try:
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


@contextmanager
def binary_output(path: Path) -> Iterator[BinaryIO]:
    """A file that the user named for results. It appears whole or not at all."""
    check_writable(path)
    # A device, a pipe, or a file that the shell has opened (/dev/stdout) must not be replaced or emptied.
    if path.exists() and (not path.is_file() or _OPEN_FILE.fullmatch(path.absolute().as_posix())):
        with path.open("ab") as stream:
            yield stream
        return
    with written_aside(path.resolve()) as aside, aside.open("wb") as stream:
        if path.exists():
            _copy_owner(path, aside)
            shutil.copymode(path, aside)
        yield stream


def _copy_owner(source: Path, target: Path) -> None:
    """Only root may give a file away, but any member may give it to a group."""
    status = source.stat()
    for owner in [(-1, status.st_gid), (status.st_uid, -1)] if os.name == "posix" else []:
        with suppress(OSError):
            os.chown(target, *owner)


@contextmanager
def text_output(path: Path) -> Iterator[TextIO]:
    with binary_output(path) as stream, TextIOWrapper(stream, encoding="utf-8", newline="") as text:
        yield text


def write_text(path: Path, text: str) -> None:
    with written_aside(path, flushed=True) as aside:
        aside.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def read_text(path: Path) -> str:
    """A file that we wrote. Users' own text goes through `decoded`."""
    try:
        return path.read_text(encoding="utf-8")
    except UnicodeError:
        raise LatentMTError(f"{path} is damaged (it is not UTF-8). Restore it from a copy.") from None


def read_json(path: Path) -> Any:
    return parse_json(path.read_bytes(), path)


def parse_json(content: bytes, path: Path) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise LatentMTError(f"{path} is damaged ({error}). Restore it from a copy.") from None
