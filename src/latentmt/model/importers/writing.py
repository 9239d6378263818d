"""From an importer's description and its table of names to a model folder."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentmt.errors import LatentMTError
from latentmt.files import write_json, written_aside
from latentmt.model.description import Description
from latentmt.model.design import StackDesign
from latentmt.model.file_names import DESCRIPTION, INT8_FILES, PROVENANCE
from latentmt.model.folder import ModelFolder, write_description
from latentmt.model.importers.faults import BeyondKernels, parsing, unreadable
from latentmt.model.weights import SCALES, WEIGHT_RANGE, quantised, write_tensors
from latentmt.schema import from_table

MAX_PIECES = 500  # in a source, so that its longest translation stays within the kernels' positions
_MOST_ROWS = 65_535  # a piece is a 16-bit number
_MOST_WEIGHTS = 4 << 30


class Rounded(NamedTuple):
    """A matrix that its makers have already quantised."""

    values: NDArray[np.int8]
    scale: float

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape


class Place(NamedTuple):
    """One of our tensors: decoder.layers.2.attention.out.bias is decoder, 2, attention.out and bias."""

    stack: str | None
    layer: int | None
    module: str
    kind: str = ""

    @property
    def name(self) -> str:
        layer = None if self.layer is None else f"layers.{self.layer}"
        return ".".join(filter(None, [self.stack, layer, self.module, self.kind]))


Part = NDArray[np.float32] | Rounded
Finder = Callable[[Place], Sequence[Part]]  # the parts of a tensor, whose rows follow each other


def check_rows(*counts: int) -> None:
    if max(counts) > _MOST_ROWS:
        raise BeyondKernels(f"it has {max(counts):,} pieces, and the kernels hold {_MOST_ROWS:,}")


def write_model(
    out: Path,
    origin: Path,
    description: Description,
    find: Finder,
    files: Mapping[str, bytes],
    provenance: Mapping[str, Any],
) -> None:
    """`out` appears whole or not at all. Faults are blamed on `origin`."""
    _check_replaceable(out)
    try:
        description = from_table(Description, asdict(description))
        description.check()
    except LatentMTError as error:
        raise unreadable(origin, str(error)) from None
    if unsupported := description.unsupported():
        raise BeyondKernels(f"it has {unsupported[0]}")
    with parsing(origin), np.errstate(all="ignore"):
        tensors = dict(_stored(origin, description, find))
    out.parent.mkdir(parents=True, exist_ok=True)
    with written_aside(out, flushed=True) as aside:
        aside.mkdir()
        write_tensors(aside / INT8_FILES["teacher"], tensors)
        for name, content in files.items():
            (aside / name).write_bytes(content)
        write_json(aside / PROVENANCE, provenance)
        write_description(aside, description)
        try:
            prompt = ModelFolder(aside).vocabularies.before
        except LatentMTError:
            raise unreadable(origin, "Its vocabulary is damaged, or belongs to another model") from None
        if len(prompt) > MAX_PIECES // 2:
            raise unreadable(origin, "Its prompt leaves no room for a sentence")


def _check_replaceable(out: Path) -> None:
    if out.exists() and not (out / DESCRIPTION).is_file() and (out.is_file() or any(out.iterdir())):
        raise LatentMTError(f"{out} holds something other than a model. Choose another folder.")


def _stored(origin: Path, description: Description, find: Finder) -> Iterator[tuple[str, NDArray[Any]]]:
    total = 0
    for place, shape in _shapes(description):
        parts, name = find(place), f"teacher.{place.name}"
        rows = sum(part.shape[0] for part in parts)
        if shape[0] not in (None, rows) or any(part.shape[1:] != shape[1:] for part in parts):
            raise unreadable(
                origin, f"Its weights for {place.name} have another shape than its settings give"
            )
        if (total := total + rows * math.prod(parts[0].shape[1:])) > _MOST_WEIGHTS:
            raise BeyondKernels(f"it has over {_MOST_WEIGHTS:,} weights")
        if len(shape) == 2 and place.module != "distances":
            values, floats = map(np.concatenate, zip(*map(_int8, parts), strict=True))
            yield name, values
            name += SCALES
        else:
            floats = np.concatenate([*map(_floats, parts)])
        if not np.isfinite(floats := floats.astype(np.float32)).all():
            raise unreadable(origin, f"Its weights for {place.name} hold a value that is no number")
        yield name, floats


def _floats(part: Part) -> NDArray[np.float32]:
    return part.values * np.float32(part.scale) if isinstance(part, Rounded) else part


def _int8(part: Part) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """A row that is already rounded, and within our range, keeps its values."""
    if not isinstance(part, Rounded):
        return quantised(part)
    values, scales = part.values.copy(), np.full(len(part.values), part.scale, np.float32)
    is_wide = (values.max(axis=1) > WEIGHT_RANGE) | (values.min(axis=1) < -WEIGHT_RANGE)
    values[is_wide], scales[is_wide] = quantised(values[is_wide] * np.float32(part.scale))
    return values, scales


_Shapes = Iterator[tuple[Place, tuple[int | None, ...]]]


def _shapes(description: Description) -> _Shapes:
    """Every tensor that the description calls for. None stands for any size."""
    design, width, depth = description.design, description.shape.width, description.teacher
    yield Place(None, None, "embedding", "table"), (description.pieces, width)
    if not design.shares_embedding:
        yield Place(None, None, "source_embedding", "table"), (description.source_vocabulary.pieces, width)
    if not design.has_tied_output:
        yield Place(None, None, "output", "weight"), (description.pieces, width)
    if design.has_output_bias:
        yield Place(None, None, "output", "bias"), (description.pieces,)
    yield from _stack_shapes(description, "encoder", design.teacher_encoder, depth.encoder_layers)
    yield from _stack_shapes(description, "decoder", design.teacher_decoder, depth.decoder_layers)


def _stack_shapes(description: Description, stack: str, design: StackDesign, layers: int) -> _Shapes:
    width, hidden, heads = description.shape.width, description.shape.feed_forward, description.shape.heads
    inner = heads * design.head_size if design.head_size else width
    if design.self_attention == "ssru":
        maps = {"attention.forget_input": (2 * width, width)}
    else:
        maps = {"attention.query_key_value": (3 * inner, width), "attention.out": (width, inner)}
    if stack == "decoder":
        maps["cross_attention.query"] = inner, width
        maps["cross_attention.key_value"] = 2 * inner, width
        maps["cross_attention.out"] = width, inner
    maps["feed_forward.up"] = hidden * (2 if design.activation == "gated_gelu" else 1), width
    maps["feed_forward.down"] = width, hidden
    norm_kinds = ["weight"] if design.norm == "rms" else ["weight", "bias"]
    for layer in range(layers):
        for module, shape in maps.items():
            yield Place(stack, layer, module, "weight"), shape
            if design.has_biases:
                yield Place(stack, layer, module, "bias"), shape[:1]
        for block in dict.fromkeys(module.partition(".")[0] for module in maps):
            yield from ((Place(stack, layer, f"{block}.norm", kind), (width,)) for kind in norm_kinds)
    if design.norm_place == "before":
        yield from ((Place(stack, None, "norm", kind), (width,)) for kind in norm_kinds)
    if design.positions == "distance_buckets":
        yield Place(stack, None, "distances"), (None, heads)
