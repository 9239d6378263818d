"""Loading the kernels for the best instruction set, and `native/latentmt.h` as ctypes sees it."""

import ctypes
import os
import sys
from ctypes import Structure
from ctypes import c_ssize_t as Index
from ctypes import c_void_p as Pointer
from functools import cache
from pathlib import Path
from struct import Struct

from latentmt.errors import LatentMTError

FOLDER = Path(__file__).parent / "lib"
# The slowest first.
INSTRUCTION_SETS = ("plain", "armv8", "neon", "ssse3", "avx2", "avxvnni", "avx512", "avx512vnni")
PADDING, MAX_BEAM, MAX_KEPT, NO_PIECE = 32, 64, 32, 65535
ACTIVATIONS = ("relu", "swish", "gelu", "gated_gelu")


class Matrix(Structure):
    _fields_ = (
        ("values", Pointer),
        ("scales", Pointer),
        ("biases", Pointer),
        ("rows", Index),
        ("depth", Index),
    )


class Linear(Structure):
    _fields_ = (("panels", Pointer), ("depth", Index), ("columns", Index))


class Dense(Structure):
    _fields_ = (
        ("weights", Pointer),
        ("biases", Pointer),
        ("depth", Index),
        ("columns", Index),
        ("outputs", Index),
    )


class Norm(Structure):
    _fields_ = (("gains", Pointer), ("shifts", Pointer), ("epsilon", ctypes.c_float))


class Block(Structure):
    _fields_ = (("norm", Norm), ("in", Linear), ("out", Linear))


class Layer(Structure):
    _fields_ = (
        ("attention", Block),
        ("cross_attention", Block),
        ("feed_forward", Block),
        ("key_value", Linear),
        ("penalties", Pointer),
    )


class Stack(Structure):
    _fields_ = (
        ("layers", Pointer),
        ("norm", Norm),
        ("distances", Pointer),
        ("depth", Index),
        ("width", Index),
        ("heads", Index),
        ("head_size", Index),
        ("causal", Index),
        ("norms_after", Index),
        ("activation", Index),
        ("recurrent", Index),
        ("prompt_rows", Index),
    )


class Embedding(Structure):
    _fields_ = (("table", Matrix), ("positions", Pointer))


class Output(Structure):
    _fields_ = (
        ("table", Matrix),
        ("common", Pointer),
        ("per_piece", Pointer),
        ("common_count", Index),
        ("per_piece_count", Index),
        ("reduce", Dense),
        ("preview", Linear),
        ("blank_vector", Pointer),
        ("blank", Index),
    )


class Network(Structure):
    _fields_ = (
        ("embedding", Pointer),
        ("output", Pointer),
        ("latent_in", Dense),
        ("stack", Stack),
        ("head", Dense),
        ("input_map", Linear),
        ("offset_code", Pointer),
        ("spread", ctypes.c_float),
    )


class Scorer(Structure):
    _fields_ = (
        ("words", Pointer),
        ("spellings", Pointer),
        ("table", Pointer),
        ("bonuses", Pointer),
        ("marks", Pointer),
        ("cells", Index),
        ("homes", Index),
        ("end", Index),
        ("weight", ctypes.c_float),
        ("word_cost", ctypes.c_float),
        ("nats", ctypes.c_float),
    )


# These are made for every call, and packing bytes is quicker than filling a Structure.
SEQUENCE, CHOICES, WORKSPACE = Struct("nnPnPP"), Struct("PPnnPPPP"), Struct("Pn")

_KINDS = {"p": Pointer, "i": Index}
FUNCTIONS = {
    "supports": "p",
    "packed_bytes": "ii",
    "pack": "ppip",
    "encode": "ppppipp",
    "read_states": "pppppiippp",
    "decode": "ppppppiipp",
    "cache_bytes": "pi",
    "memory_bytes": "pi",
    "offer_bytes": "pi",
    "begin": "pppppi",
    "extend": "ppppip",
    "search": "ppppipiipp",
}


def library_path(name: str) -> Path:
    return FOLDER / f"{name}{'.dll' if sys.platform == 'win32' else '.so'}"


@cache
def open_library(path: Path) -> ctypes.CDLL:
    """Every call gives up the interpreter lock."""
    try:
        library = ctypes.CDLL(str(path))
    except OSError as error:
        raise LatentMTError(
            f"latentmt's kernels cannot be loaded: {error}. "
            "Install latentmt again, or in its checkout run: python hatch_build.py"
        ) from None
    for name, letters in FUNCTIONS.items():
        function = getattr(library, name)
        function.argtypes, function.restype = [_KINDS[letter] for letter in letters], Index
    library.pack.restype = None
    return library


def usable_instruction_sets() -> list[str]:
    """Those that this processor has, the fastest last."""
    supports = open_library(library_path("plain")).supports
    return [name for name in INSTRUCTION_SETS if supports(name.encode())]


def instruction_set() -> str:
    """The fastest that `LATENTMT_ISA` allows."""
    cap = os.environ.get("LATENTMT_ISA", "").strip().lower() or INSTRUCTION_SETS[-1]
    if cap not in INSTRUCTION_SETS:
        raise LatentMTError(
            f"LATENTMT_ISA cannot be {cap!r}. Unset it, or use {', '.join(INSTRUCTION_SETS)}."
        )
    allowed = INSTRUCTION_SETS[: INSTRUCTION_SETS.index(cap) + 1]
    return next(name for name in reversed(usable_instruction_sets()) if name in allowed)


def kernels() -> ctypes.CDLL:
    return open_library(library_path(instruction_set()))
