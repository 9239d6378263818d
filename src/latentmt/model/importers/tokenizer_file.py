"""From a `tokenizer.json` to the SentencePiece file that it was made of."""

import base64
import re
import struct
from typing import Any

from latentmt.model.importers.faults import BeyondKernels

# The kinds of piece, as sentencepiece_model.proto numbers them.
_NORMAL, _UNKNOWN, _CONTROL, _BYTE = 1, 2, 3, 6
_MARK = re.compile(r"</?s>|<pad>|<unk>|▁?<extra_id_\d+>")  # tokens that no text is cut into


def check_added_tokens(tokenizer: dict[str, Any], listed: dict[str, Any]) -> None:
    """A token that was added in fine-tuning is cut out of a text by rules that SentencePiece lacks."""
    added = [token["content"] for token in tokenizer.get("added_tokens", [])]
    if not all(map(_MARK.fullmatch, added if tokenizer else listed)):
        raise BeyondKernels("tokens were added to its vocabulary")


def as_sentencepiece(tokenizer: dict[str, Any]) -> bytes:
    model, normaliser = tokenizer["model"], tokenizer.get("normalizer") or {}
    if model.get("type", "Unigram") != "Unigram":
        raise BeyondKernels(f"its tokenizer is of the kind {model['type']}")
    special = {token["content"] for token in tokenizer.get("added_tokens", [])}
    has_bytes = bool(model.get("byte_fallback"))

    def kind(number: int, piece: str) -> int:
        if number == model["unk_id"]:
            return _UNKNOWN
        if has_bytes and re.fullmatch(r"<0x[0-9A-F]{2}>", piece):
            return _BYTE
        return _CONTROL if piece in special else _NORMAL

    pieces = [
        _field(1, _field(1, piece.encode()) + _field(2, float(score)) + _field(3, kind(number, piece)))
        for number, (piece, score) in enumerate(model["vocab"])
    ]
    maps = [step.get("precompiled_charsmap") for step in normaliser.get("normalizers", [normaliser])]
    character_map = base64.b64decode(next(filter(None, maps), ""))
    return b"".join([*pieces, _field(2, _field(35, has_bytes)), _field(3, _field(2, character_map))])


def _field(number: int, value: bytes | int | float) -> bytes:
    """In the wire format of protocol buffers."""
    if isinstance(value, bytes):
        return _varint(number << 3 | 2) + _varint(len(value)) + value
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    return _varint(number << 3 | 5) + struct.pack("<f", value)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
