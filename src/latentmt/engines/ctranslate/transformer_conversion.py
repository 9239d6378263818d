"""Writing our autoregressive Transformer as an ordinary CTranslate2 model, in int8."""

from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import TransformerSpec
from ctranslate2.specs.model_spec import visit_spec
from torch import nn

from latentmt.files import write_text, written_aside
from latentmt.model.shortlist import Shortlist
from latentmt.model.weights import quantised
from latentmt.networks.layers import Stack
from latentmt.networks.transformer import Transformer
from latentmt.text.subwords import END, START, UNKNOWN


def convert_transformer(network: Transformer, vocabulary: list[str], folder: Path) -> None:
    """Write an ordinary CTranslate2 model folder."""
    layers = len(network.encoder.layers), len(network.decoder.layers)
    spec = TransformerSpec.from_config(layers, next(iter(network.encoder)).attention.heads)
    table = _array(network.embedding.table)
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = spec.decoder.projection.weight = (
        table
    )
    for part, stack in ((spec.encoder, network.encoder), (spec.decoder, network.decoder)):
        part.position_encodings.encodings = _array(network.embedding.positions)
        _fill_stack(part, stack)
    spec.register_source_vocabulary(vocabulary)
    spec.register_target_vocabulary(vocabulary)
    spec.config.unk_token, spec.config.eos_token = vocabulary[UNKNOWN], vocabulary[END]
    spec.config.bos_token = spec.config.decoder_start_token = vocabulary[START]
    quantise(spec).optimize()
    with written_aside(folder) as aside:
        aside.mkdir()
        spec.save(str(aside))


def quantise(spec: Any) -> Any:
    """CTranslate2's own int8 weights use all 8 bits, and saturate on x86 without VNNI."""

    def visit(layer: Any, path: str, variable: Any) -> None:
        if path.endswith("/weight") and hasattr(layer, "weight_scale"):
            layer.weight, scales = quantised(variable.to("float32").numpy())
            layer.weight_scale = 1 / scales

    spec.validate()  # it also gives every array one type
    visit_spec(spec, visit)
    spec.validate()
    return spec


def write_vocabulary_map(shortlist: Shortlist, vocabulary: list[str], folder: Path) -> None:
    """Give a converted model the shortlist, in CTranslate2's format. The empty key is always allowed."""
    rows = [("", shortlist.common), *zip(vocabulary, shortlist.per_piece, strict=True)]
    lines = (f"{key}\t{' '.join(vocabulary[piece] for piece in pieces)}\n" for key, pieces in rows)
    write_text(folder / "vmap.txt", "".join(lines))


def _fill_stack(spec: Any, stack: Stack) -> None:
    _fill_norm(spec.layer_norm, stack.norm)
    for layer_spec, layer in zip(spec.layer, stack, strict=True):
        own, forward = layer.attention, layer.feed_forward
        _fill_block(layer_spec.self_attention, own.norm, own.query_key_value, own.out)
        if cross := layer.cross_attention:
            _fill_block(layer_spec.attention, cross.norm, cross.query, cross.key_value, cross.out)
        _fill_norm(layer_spec.ffn.layer_norm, forward.norm)
        _fill_linear(layer_spec.ffn.linear_0, forward.up)
        _fill_linear(layer_spec.ffn.linear_1, forward.down)


def _fill_block(spec: Any, norm: nn.Module, *linears: Any) -> None:
    _fill_norm(spec.layer_norm, norm)
    for linear_spec, linear in zip(spec.linear, linears, strict=True):
        _fill_linear(linear_spec, linear)


def _fill_norm(spec: Any, norm: nn.Module) -> None:
    spec.gamma, spec.beta = _array(norm.weight), _array(norm.bias)


def _fill_linear(spec: Any, linear: nn.Linear) -> None:
    spec.weight, spec.bias = _array(linear.weight), _array(linear.bias)


def _array(tensor: Any) -> np.ndarray:
    return np.asarray(tensor.detach().cpu().numpy())
