"""Firefox's models: Marian's Transformers, with an SSRU in the decoder."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from latentmt.architecture import Depth, Shape
from latentmt.errors import LatentMTError
from latentmt.model.description import Description
from latentmt.model.design import Design, SpecialPieces, StackDesign, VocabularyLayout
from latentmt.model.file_names import FIREFOX_WEIGHTS
from latentmt.model.importers.faults import BeyondKernels, parsing, unreadable
from latentmt.model.importers.firefox_files import read_model, read_shortlist, unpacked
from latentmt.model.importers.original import MOST_SMALL_BYTES
from latentmt.model.importers.writing import MAX_PIECES, Part, Place, check_rows, write_model
from latentmt.model.shortlist import SHORTLIST
from latentmt.model.vocabulary_files import sentencepiece_of
from latentmt.model.weights import serialised

# Each module's weights and its biases. None stands for zeros.
_Names = dict[str, tuple[list[str | None], list[str | None]]]
_NAMES: _Names = {
    "attention.query_key_value": (["self_Wq", "self_Wk", "self_Wv"], ["self_bq", "self_bk", "self_bv"]),
    "attention.out": (["self_Wo"], ["self_bo"]),
    "attention.norm": (["self_Wo_ln_scale"], ["self_Wo_ln_bias"]),
    "cross_attention.query": (["context_Wq"], ["context_bq"]),
    "cross_attention.key_value": (["context_Wk", "context_Wv"], ["context_bk", "context_bv"]),
    "cross_attention.out": (["context_Wo"], ["context_bo"]),
    "cross_attention.norm": (["context_Wo_ln_scale"], ["context_Wo_ln_bias"]),
    "feed_forward.up": (["ffn_W1"], ["ffn_b1"]),
    "feed_forward.down": (["ffn_W2"], ["ffn_b2"]),
    "feed_forward.norm": (["ffn_ffn_ln_scale"], ["ffn_ffn_ln_bias"]),
}
_SSRU_NAMES: _Names = _NAMES | {
    "attention.forget_input": (["rnn_Wf", "rnn_W"], ["rnn_bf", None]),
    "attention.norm": (["rnn_ffn_ln_scale"], ["rnn_ffn_ln_bias"]),
}
_OUTPUT_BIAS = "decoder_ff_logit_out_b"
# What Marian's settings may be, its default first. Any other value would be run wrongly.
_FOLLOWED = {
    "type": ["transformer"],
    "transformer-preprocess": ["", "d"],
    "transformer-postprocess": ["dan", "an"],
    "transformer-postprocess-emb": ["d", ""],
    "transformer-postprocess-top": [""],
    "transformer-ffn-activation": ["swish", "relu"],
    "transformer-ffn-depth": ["2"],
    "transformer-decoder-autoreg": ["self-attention", "rnn"],
    "transformer-no-projection": ["false"],
    "transformer-train-position-embeddings": ["false"],
    "right-left": ["false"],
}


def languages_of(files: Path, source: str | None, target: str | None) -> tuple[str, str]:
    """One that was not given is read from a name such as `model.enfr.intgemm.alphas.bin`."""
    weights = _only(files, FIREFOX_WEIGHTS)
    if named := weights and re.match(r"model\.([a-z]{2})([a-z]{2})\.", weights.name):
        source, target = source or named[1], target or named[2]
    if not source or not target:
        raise LatentMTError(f"The files in {files} do not name their languages. Give --from and --to.")
    return source, target


def import_firefox(files: Path, out: Path, source_language: str, target_language: str) -> None:
    """Write the model folder `out`, whole or not at all, from a folder of Firefox's files, gzipped or not.

    They have the registry's names: `model*.bin`; `vocab*.spm`, or `srcvocab*.spm` and `trgvocab*.spm`; and
    perhaps `lex*.bin`.
    """
    source_file, target_file = (
        _only(files, f"{side}[vV]ocab*.spm") or _only(files, "vocab*.spm") for side in ("src", "trg")
    )
    if not (path := _only(files, FIREFOX_WEIGHTS)) or not source_file or not target_file:
        raise LatentMTError(f"{files} lacks Firefox's model*.bin or vocab*.spm. Put all its files there.")
    settings, tensors = read_model(path)
    contents = [unpacked(file, MOST_SMALL_BYTES) for file in (source_file, target_file)]
    is_joint = contents[0] == contents[1]
    names = ["vocab.spm"] * 2 if is_joint else ["source.spm", "target.spm"]
    written = dict(zip(names, contents, strict=True))
    try:
        with parsing(path):
            design = _design(settings, tensors)
            find = partial(_parts, path, design, tensors)
            (source_rows, _), (target_rows, width) = (
                find(Place(None, None, name))[0].shape for name in ("source_embedding", "embedding")
            )
            hidden = find(Place("encoder", 0, "feed_forward.up", "weight"))[0].shape[0]
            shape = Shape(width, hidden, int(settings["transformer-heads"]))
            depth = Depth(int(settings["enc-depth"]), int(settings["dec-depth"]))
        check_rows(source_rows, target_rows)
        if shortlist := _only(files, "lex*.bin"):
            lists = read_shortlist(shortlist, source_rows, target_rows, is_joint)
            written[SHORTLIST] = serialised(lists._asdict())
        source = _layout(source_rows, names[0], contents[0], source_file)
        target = source if is_joint else _layout(target_rows, names[1], contents[1], target_file)
        languages = source_language, target_language
        description = Description(
            *languages, source, target, MAX_PIECES, shape, depth, needs_stops=False, design=design
        )
        write_model(out, path, description, find, written, {"imported": path.name})
    except BeyondKernels as cause:
        raise LatentMTError(f"{path} cannot be run: {cause}. Choose another model.") from None


def _only(folder: Path, pattern: str) -> Path | None:
    """A file may lie beside its gzipped self."""
    found = sorted(folder.glob(pattern)) or sorted(folder.glob(f"{pattern}.gz"))
    if len(found) > 1:
        raise LatentMTError(f"{folder} has {found[0].name} and {found[1].name}. Give each model its folder.")
    return found[0] if found else None


def _design(given: dict[str, str], tensors: dict[str, Part]) -> Design:
    settings: dict[str, Any] = {key: given.get(key, values[0]) for key, values in _FOLLOWED.items()}
    for key, value in settings.items():
        if value not in _FOLLOWED[key]:
            raise BeyondKernels(f"its {key} is {value!r}")
    is_recurrent = settings["transformer-decoder-autoreg"] == "rnn"
    if is_recurrent and given.get("dec-cell") != "ssru":
        raise BeyondKernels(f"its dec-cell is {given.get('dec-cell')!r}")
    if "decoder_ff_logit_out_W" in tensors or "decoder_ff_logit_out_Wt" in tensors:
        raise BeyondKernels("its output layer is not its table of embeddings")
    encoder = StackDesign(
        norm_place="after",
        norm_epsilon=1e-6,
        activation=settings["transformer-ffn-activation"],
        positions="marian_sinusoids",
    )
    return Design(
        encoder,
        replace(encoder, self_attention="ssru") if is_recurrent else encoder,
        shares_embedding="encoder_Wemb" not in tensors,
        has_output_bias=_OUTPUT_BIAS in tensors,
        ends_source=True,
    )


def _layout(rows: int, name: str, content: bytes, path: Path) -> VocabularyLayout:
    processor = sentencepiece_of(content, path)
    if len(processor) != rows or processor.eos_id() != 0:
        raise unreadable(path, "It is the vocabulary of another model")
    # Marian never writes the unknown piece, and its decoder starts from zeros.
    special = SpecialPieces(0, processor.unk_id(), start=None, pad=None, blank=processor.unk_id())
    return VocabularyLayout(rows, name, None, special, has_slots=False)


def _parts(path: Path, design: Design, tensors: dict[str, Part], place: Place) -> list[Part]:
    def tensor(*names: str) -> Part:
        for name in filter(tensors.__contains__, names):
            return tensors[name]
        raise unreadable(path, f"It lacks {names[-1]}")

    if place.module == "output":
        return [tensor(_OUTPUT_BIAS)]
    if place.layer is None:
        return [tensor("decoder_Wemb" if place.module == "embedding" else "encoder_Wemb", "Wemb")]
    is_ssru = place.stack == "decoder" and design.teacher_decoder.self_attention == "ssru"
    parts: list[Part] = []
    for name in (_SSRU_NAMES if is_ssru else _NAMES)[place.module][place.kind == "bias"]:
        layer = f"{place.stack}_l{place.layer + 1}"
        parts.append(tensor(f"{layer}_{name}") if name else np.zeros(parts[0].shape, np.float32))
    return parts
