"""T5, and its later kinds with a gated GELU."""

import math
from functools import partial
from pathlib import Path

import numpy as np

from latentmt.architecture import Depth, Shape
from latentmt.model.description import Description
from latentmt.model.design import Design, SpecialPieces, StackDesign, VocabularyLayout
from latentmt.model.importers.faults import BeyondKernels, parsing
from latentmt.model.importers.original import Original
from latentmt.model.importers.tokenizer_file import as_sentencepiece, check_added_tokens
from latentmt.model.importers.writing import MAX_PIECES, Part, Place, check_rows, write_model
from latentmt.model.prompts import Abilities
from latentmt.model.vocabulary_files import sentencepiece_of

_VOCABULARY = "spiece.model"
_TABLES = "shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight", "lm_head.weight"
# {last} is the number of a layer's last block.
_NAMES = {
    "attention.norm": ["0.layer_norm"],
    "attention.query_key_value": ["0.SelfAttention.q", "0.SelfAttention.k", "0.SelfAttention.v"],
    "attention.out": ["0.SelfAttention.o"],
    "cross_attention.norm": ["1.layer_norm"],
    "cross_attention.query": ["1.EncDecAttention.q"],
    "cross_attention.key_value": ["1.EncDecAttention.k", "1.EncDecAttention.v"],
    "cross_attention.out": ["1.EncDecAttention.o"],
    "feed_forward.norm": ["{last}.layer_norm"],
    "feed_forward.up": ["{last}.DenseReluDense.wi"],
    "feed_forward.down": ["{last}.DenseReluDense.wo"],
}
_GATED_NAMES = _NAMES | {"feed_forward.up": ["{last}.DenseReluDense.wi_0", "{last}.DenseReluDense.wi_1"]}


def import_t5(original: Original, out: Path, source: str | None, target: str | None) -> None:
    config = original.config
    with parsing(original.path / "config.json"):
        check_rows(config["vocab_size"])
        stack, subwords = _stack_design(original), _subwords(original)
        processor = sentencepiece_of(subwords, original.path / _VOCABULARY)
        numbers = {processor.id_to_piece(number): number for number in range(len(processor))}
        abilities = Abilities.of(original.name, config, {}, numbers)
        languages = abilities.languages(source, target)
        prompt = abilities.prompt(*languages).prefix
        unknown = processor.unk_id()
        pad = config.get("pad_token_id", 0)
        special = SpecialPieces(
            config.get("eos_token_id", 1), unknown, config.get("decoder_start_token_id", pad), pad, blank=pad
        )
        vocabulary = VocabularyLayout(config["vocab_size"], _VOCABULARY, None, special, has_slots=False)
        shape = Shape(config["d_model"], config["d_ff"], config["num_heads"])
        depth = Depth(config["num_layers"], config.get("num_decoder_layers") or config["num_layers"])
        is_tied = _scales_output(original) and np.array_equal(
            original.tensor("lm_head.weight", *_TABLES), original.tensor(*_TABLES)
        )
    design = Design(stack, stack, has_tied_output=is_tied, prompt=prompt, ends_source=True)
    description = Description(
        *languages, vocabulary, vocabulary, MAX_PIECES, shape, depth, needs_stops=False, design=design
    )
    find = partial(_parts, original, _GATED_NAMES if stack.activation == "gated_gelu" else _NAMES)
    write_model(
        out, original.path, description, find, {_VOCABULARY: subwords}, original.provenance(abilities)
    )


def _stack_design(original: Original) -> StackDesign:
    config = original.config
    activation = config.get("feed_forward_proj", "gated-gelu" if config["model_type"] == "mt5" else "relu")
    if activation not in ("relu", "gated-gelu"):
        raise BeyondKernels(f"its activation is {activation}")
    return StackDesign(
        norm="rms",
        norm_epsilon=config.get("layer_norm_epsilon", 1e-6),
        activation="relu" if activation == "relu" else "gated_gelu",
        positions="distance_buckets",
        farthest_bucket=config.get("relative_attention_max_distance", 128),
        head_size=None if config["d_kv"] * config["num_heads"] == config["d_model"] else config["d_kv"],
        has_biases=False,
    )


def _subwords(original: Original) -> bytes:
    """Transformers 5 saves no SentencePiece file."""
    tokenizer = original.table("tokenizer.json")
    check_added_tokens(tokenizer, original.table("added_tokens.json"))
    if tokenizer and not original.file(_VOCABULARY):
        return as_sentencepiece(tokenizer)
    return original.read(_VOCABULARY)


def _scales_output(original: Original) -> bool:
    """Whether the final state is divided by the root of the width. Before transformers 5, tying said so."""
    config = original.config
    is_tied = config["model_type"] == "t5" and config.get("tie_word_embeddings", True)
    return bool(config.get("scale_decoder_outputs", is_tied))


def _parts(original: Original, names: dict[str, list[str]], place: Place) -> list[Part]:
    """T5 scales neither its embeddings nor its attention scores, so our factors are undone in the weights."""
    root_width, stack = np.float32(math.sqrt(original.config["d_model"])), place.stack
    if place.module == "embedding":
        return [original.tensor(*_TABLES) / root_width]
    if place.module == "output":
        return [original.tensor("lm_head.weight", *_TABLES) / (root_width if _scales_output(original) else 1)]
    if place.module == "norm":
        return [original.tensor(f"{stack}.final_layer_norm.weight")]
    if place.module == "distances":
        return [original.tensor(f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight")]
    layer, root_head = f"{stack}.block.{place.layer}.layer", np.float32(math.sqrt(original.config["d_kv"]))
    return [
        original.tensor(f"{layer}.{name.format(last=1 if stack == 'encoder' else 2)}.weight")
        * (root_head if name.endswith(".q") else 1)
        for name in names[place.module]
    ]
