"""A model folder as one zip file."""

import atexit
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path, PurePosixPath
from shutil import rmtree
from tempfile import mkdtemp
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from latentmt.errors import LatentMTError

MAX_BYTES = 8 << 30  # unpacked; a model of the published size has under 1 GiB
_MAX_FILES = 1000
_CHUNK_BYTES = 1 << 20


def write_archive(folder: Path, path: Path) -> None:
    """With no dates in it, so the same model gives the same file."""
    with ZipFile(path, "w") as archive:
        for file in sorted(folder.iterdir()):
            entry = ZipInfo(file.name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, file.read_bytes(), ZIP_DEFLATED)


def unpacked(path: Path, marker: str) -> Path:
    """The files beside `marker`, in a folder that lasts as long as the process. Engines open them by name."""
    return _unpacked(path.resolve(), path.stat().st_mtime_ns, marker)


@cache
def _unpacked(path: Path, changed: int, marker: str) -> Path:
    with path.open("rb") as stream:
        with _reading(path):
            archive = ZipFile(stream)
        entries = _model_files(archive, path, marker)
        folder = Path(mkdtemp(prefix="latentmt-"))
        atexit.register(_remove, folder, os.getpid())
        try:
            for name, entry in entries.items():
                with (folder / name).open("wb") as file:
                    file.writelines(_chunks(archive, entry, path))
        except BaseException:
            rmtree(folder, ignore_errors=True)
            raise
    return folder


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child inherits this call, and its parent still needs the files
        rmtree(folder, ignore_errors=True)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # zipfile passes on whatever its decoders and decompressors raise
        raise LatentMTError(
            f"{path} cannot be unpacked: it is damaged, incomplete or has a password. "
            "Get it again, or export it again."
        ) from error


def _chunks(archive: ZipFile, entry: ZipInfo, path: Path) -> Iterator[bytes]:
    """Reading is apart from writing, so that a full disk is not blamed on the archive."""
    with _reading(path), archive.open(entry) as packed:
        while chunk := packed.read(_CHUNK_BYTES):
            yield chunk


def _model_files(archive: ZipFile, path: Path, marker: str) -> dict[str, ZipInfo]:
    """People also zip the folder itself, which puts its files one level down."""
    entries = {
        PurePosixPath(entry.filename): entry
        for entry in archive.infolist()
        if entry.filename.rpartition("/")[2] not in ("", ".", "..")  # these name folders
    }
    places = [name.parent for name in entries if name.name == marker]
    if len(places) != 1:
        raise LatentMTError(f"{path} holds {len(places)} models. Give a file that export wrote.")
    files = {name.name: entry for name, entry in entries.items() if name.parent == places[0]}
    if len(files) > _MAX_FILES or sum(entry.file_size for entry in files.values()) > MAX_BYTES:
        raise LatentMTError(
            f"{path} holds over {MAX_BYTES >> 30} GiB or {_MAX_FILES} files, as no model does."
        )
    return {name: entry for name, entry in files.items() if Path(name).name == name}
