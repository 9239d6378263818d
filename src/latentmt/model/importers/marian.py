"""OPUS-MT: Marian's Transformers, as transformers stores them."""

import json
import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latentmt.architecture import Depth, Shape
from latentmt.model.description import Description
from latentmt.model.design import Design, SpecialPieces, StackDesign, VocabularyLayout
from latentmt.model.importers.faults import BeyondKernels, parsing, unreadable
from latentmt.model.importers.original import Original
from latentmt.model.importers.writing import MAX_PIECES, Place, check_rows, write_model
from latentmt.model.prompts import Abilities

_ACTIVATIONS: dict[str, Any] = {"relu": "relu", "swish": "swish", "silu": "swish", "gelu": "gelu"}
_SOURCE_TABLES = "model.encoder.embed_tokens.weight", "model.shared.weight", "lm_head.weight"
_TARGET_TABLES = "model.decoder.embed_tokens.weight", "model.shared.weight", "lm_head.weight"
_NAMES = {
    "attention.query_key_value": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "attention.out": ["self_attn.out_proj"],
    "attention.norm": ["self_attn_layer_norm"],
    "cross_attention.query": ["encoder_attn.q_proj"],
    "cross_attention.key_value": ["encoder_attn.k_proj", "encoder_attn.v_proj"],
    "cross_attention.out": ["encoder_attn.out_proj"],
    "cross_attention.norm": ["encoder_attn_layer_norm"],
    "feed_forward.up": ["fc1"],
    "feed_forward.down": ["fc2"],
    "feed_forward.norm": ["final_layer_norm"],
}


def import_marian(original: Original, out: Path, source: str | None, target: str | None) -> None:
    config, settings = original.config, original.table("tokenizer_config.json")
    target_numbers = "target_vocab.json" if settings.get("separate_vocabs") else "vocab.json"
    files = {name: original.read(name) for name in ("source.spm", "target.spm", "vocab.json", target_numbers)}
    with parsing(original.path / "config.json"):
        is_shared = config.get("share_encoder_decoder_embeddings", True)
        source_rows = config["vocab_size"]
        target_rows = source_rows if is_shared else config.get("decoder_vocab_size") or source_rows
        check_rows(source_rows, target_rows)
        shape, stack = _shape(config), _stack_design(config)
        abilities = Abilities.of(original.name, config, settings, original.table("vocab.json"))
        languages = abilities.languages(source, target)
        prompt = abilities.prompt(*languages).prefix
        vocabularies = (
            _layout(original, source_rows, "source.spm", "vocab.json", None),
            _layout(original, target_rows, "target.spm", target_numbers, config["decoder_start_token_id"]),
        )
        depth = Depth(config["encoder_layers"], config["decoder_layers"])
        source_table, table, output = (
            _parts(original, Place(None, None, name))[0]
            for name in ("source_embedding", "embedding", "output")
        )
    design = Design(
        stack,
        stack,
        shares_embedding=np.array_equal(source_table, table),
        has_tied_output=np.array_equal(output, table),
        has_output_bias=original.has("final_logits_bias"),
        prompt=prompt,
        ends_source=True,
    )
    description = Description(
        *languages, *vocabularies, MAX_PIECES, shape, depth, needs_stops=False, design=design
    )
    write_model(
        out, original.path, description, partial(_parts, original), files, original.provenance(abilities)
    )


def _shape(config: dict[str, Any]) -> Shape:
    encoder, decoder = (
        Shape(config["d_model"], config[f"{stack}_ffn_dim"], config[f"{stack}_attention_heads"])
        for stack in ("encoder", "decoder")
    )
    if encoder != decoder:
        raise BeyondKernels("its encoder and its decoder differ in their sizes")
    return encoder


def _stack_design(config: dict[str, Any]) -> StackDesign:
    if (activation := config.get("activation_function", "gelu")) not in _ACTIVATIONS:
        raise BeyondKernels(f"its activation is {activation}")
    return StackDesign(norm_place="after", activation=_ACTIVATIONS[activation])


def _layout(original: Original, rows: int, file: str, numbering: str, start: int | None) -> VocabularyLayout:
    numbers = original.table(numbering)
    for piece in sorted({"</s>", "<unk>"} - numbers.keys()):
        raise unreadable(original.path / numbering, f"It has no {json.dumps(piece)}")
    unknown, pad = numbers["<unk>"], numbers.get("<pad>")
    special = SpecialPieces(numbers["</s>"], unknown, start, pad, blank=unknown if pad is None else pad)
    return VocabularyLayout(rows, file, numbering, special, has_slots=False)


def _parts(original: Original, place: Place) -> list[NDArray[np.float32]]:
    config = original.config
    if place.stack:
        layer = f"model.{place.stack}.layers.{place.layer}"
        return [original.tensor(f"{layer}.{name}.{place.kind}") for name in _NAMES[place.module]]
    if place.kind == "bias":
        return [original.tensor("final_logits_bias").ravel()]
    if place.module == "output":
        # Where they are tied, transformers ignores what the file holds as its output layer.
        is_tied = config.get("tie_word_embeddings", True)
        return [original.tensor(*(_TARGET_TABLES if is_tied else ["lm_head.weight", *_TARGET_TABLES]))]
    table = original.tensor(*(_TARGET_TABLES if place.module == "embedding" else _SOURCE_TABLES))
    return [table if config.get("scale_embedding") else table / np.float32(math.sqrt(config["d_model"]))]
