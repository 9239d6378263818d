"""The binary files of Firefox's models: Marian's weights, and its lexical shortlist."""

import gzip
import math
import re
import struct
from pathlib import Path

import numpy as np

from latentmt.model.importers.faults import parsing, unreadable
from latentmt.model.importers.writing import Part, Rounded
from latentmt.model.shortlist import Shortlist

MOST_BYTES = 512 << 20  # unpacked; the largest model has about 60 MB
_FLOATS, _BYTES, _INT8 = 0x404, 0x101, 0x4101
_SETTINGS = "special:model.yml"
_MOST_ITEMS = 10_000
_SHORTLIST_MAGIC = 0xF11A48D5013417F5
_MOST_PER_PIECE = 1000


def unpacked(path: Path, most_bytes: int) -> bytes:
    """A file's content, whether it is gzipped or not."""
    with parsing(path), path.open("rb") as stream:
        is_gzipped = stream.peek(2).startswith(b"\x1f\x8b")
        content = (gzip.GzipFile(fileobj=stream) if is_gzipped else stream).read(most_bytes + 1)
    if len(content) > most_bytes:
        raise unreadable(path, f"It holds over {most_bytes >> 20} MiB, as no such file does")
    return content


def read_model(path: Path) -> tuple[dict[str, str], dict[str, Part]]:
    """Marian's settings, and its tensors: matrices as [outputs, inputs], and tables as [pieces, width]."""
    data = memoryview(unpacked(path, MOST_BYTES))
    with parsing(path):
        version, count = struct.unpack_from("<2Q", data)
        if version != 1 or count > _MOST_ITEMS:
            raise ValueError
        at = 16

        def taken(size: int) -> memoryview:
            nonlocal at
            if (at := at + size) > len(data):
                raise ValueError
            return data[at - size : at]

        headers = list(struct.iter_unpack("<4Q", taken(32 * count)))
        names = [bytes(taken(header[0])).rstrip(b"\0").decode() for header in headers]
        shapes = [struct.unpack(f"<{min(rank, 4)}I", taken(4 * rank)) for _, _, rank, _ in headers]
        taken(*struct.unpack("<Q", taken(8)))
        settings, tensors = {}, {}
        for name, shape, (_, kind, _, size) in zip(names, shapes, headers, strict=True):
            content = taken(size)
            if name == _SETTINGS:
                settings = _settings(bytes(content).partition(b"\0")[0].decode())
            elif kind != _BYTES and "QuantMult" not in name:  # fixed scales for inputs, which ours replace
                if kind not in (_FLOATS, _INT8):
                    raise unreadable(path, f"Its weights are of the type {kind:#x}, and not Firefox's")
                tensors[name] = _tensor(content, kind, shape, name.endswith("Wemb"))
    return settings, tensors


def _settings(text: str) -> dict[str, str]:
    """Those of one value. The YAML that Marian writes has each on a line of its own."""
    return {key: value.strip().strip("\"'") for key, value in re.findall(r"(?m)^([\w-]+):(.*)$", text)}


def _tensor(content: memoryview, kind: int, shape: tuple[int, ...], is_table: bool) -> Part:
    size = math.prod(shape)
    if kind == _FLOATS:
        floats = np.frombuffer(content, "<f4", size)
        if size == shape[-1]:
            return floats
        return floats.reshape(shape) if is_table else floats.reshape(shape).T
    (multiplier,) = struct.unpack_from("<f", content, size)
    values = np.frombuffer(content, np.int8, size).reshape(shape if is_table else shape[::-1])
    return Rounded(values, 1 / multiplier)


def read_shortlist(path: Path, source_pieces: int, target_pieces: int, is_joint: bool) -> Shortlist:
    """With a `joint` vocabulary a source's own pieces are allowed too, so that names can be copied."""
    data = unpacked(path, MOST_BYTES)
    with parsing(path):
        magic, _, common, _, offset_count, piece_count = struct.unpack_from("<6Q", data)
        offsets = np.frombuffer(data, "<i8", offset_count, 48)
        pieces = np.frombuffer(data, "<u4", piece_count, 48 + offsets.nbytes)
        counts = np.diff(offsets)
        if magic != _SHORTLIST_MAGIC or offsets[0] or offsets[-1] != piece_count or offsets.min() < 0:
            raise ValueError
        if counts.min() < 0 or counts.max() > _MOST_PER_PIECE:
            raise ValueError
    if len(counts) > source_pieces or pieces.max(initial=0) >= target_pieces:
        raise unreadable(path, "It names a piece that the vocabulary lacks")
    # Short rows are filled up with piece 0, which ends a sentence and is always allowed.
    rows = np.zeros((source_pieces, max(1, is_joint + counts.max())), np.uint16)
    listed = rows[: len(counts), int(is_joint) :]
    listed[np.arange(listed.shape[1]) < counts[:, None]] = pieces
    if is_joint:
        rows[:, 0] = np.arange(source_pieces)
    return Shortlist(np.arange(min(max(common, 1), target_pieces), dtype=np.uint16), rows)
