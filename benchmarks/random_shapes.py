"""Models of Firefox's and OPUS-MT's shapes with random weights, for timing.

They never write their end piece, so a benchmark sets their steps. Each piece that they write is one word.
"""

import json
import sys
from pathlib import Path

import numpy as np
from sentencepiece import SentencePieceProcessor

from latentmt.engines.native.autoregressive import NativeTransformer
from latentmt.model.folder import ModelFolder, write_description
from latentmt.model.importers.firefox import import_firefox
from latentmt.model.importers.firefox_files import unpacked
from latentmt.model.importers.marian import import_marian
from latentmt.model.importers.original import MOST_SMALL_BYTES, Original
from latentmt.model.preview import PREVIEW
from latentmt.model.preview_fitting import preview_of_rank
from latentmt.model.weights import write_tensors

sys.path.append(str(Path(__file__).resolve().parents[1]))
from tests.model.importers.firefox_models import SETTINGS, model_bytes, random_tensors

OPUS_PIECES = 58_101  # as English to German has
OPUS_RANK = 128  # the rank that t5-small gets. Random weights have no low rank to find.


def _published(folder: Path, pattern: str) -> bytes:
    return unpacked(next(folder.glob(pattern)), MOST_SMALL_BYTES)


def _pieces(vocabulary: bytes) -> list[str]:
    processor = SentencePieceProcessor(model_proto=vocabulary)
    return processor.id_to_piece(list(range(len(processor))))


def _only_words(pieces: list[str]) -> np.ndarray:
    return np.array([[0 if one[0] == "▁" and one[1:].isalpha() else -30 for one in pieces]], np.float32)


def firefox_tiny(published: Path, folder: Path) -> tuple[bytes, bytes, bytes]:
    """Write the model folder, and return the files that it was imported from."""
    vocabulary, shortlist = _published(published, "vocab*.spm*"), _published(published, "lex*.bin*")
    pieces = _pieces(vocabulary)
    tensors = random_tensors({"Wemb": len(pieces)}, 256, 1536, (6, 2))
    tensors["decoder_ff_logit_out_b"] = _only_words(pieces)
    # fxtranslate rounds each product's input with a fixed scale, which the file gives.
    matrices = [name for name, tensor in tensors.items() if len(tensor) > 1 and name != "Wemb"]
    tensors |= {f"{name}_QuantMultA": np.full((1, 1), 25, np.float32) for name in [*matrices, "none"]}
    sizes = {
        "enc-depth": 6,
        "dec-depth": 2,
        "transformer-heads": 8,
        "dim-emb": 256,
        "transformer-dim-ffn": 1536,
    }
    settings = "".join(f"{key}: {value}\n" for key, value in (SETTINGS | sizes).items())
    weights = model_bytes(tensors, settings + f"dim-vocabs:\n  - {len(pieces)}\n  - {len(pieces)}\n")
    (files := folder.with_suffix(".files")).mkdir()
    for name, content in [("model.bin", weights), ("vocab.spm", vocabulary), ("lex.bin", shortlist)]:
        (files / name).write_bytes(content)
    import_firefox(files, folder, "en", "de")
    return weights, vocabulary, shortlist


def classic_opus(published: Path, folder: Path) -> None:
    """Write the model folder, and beside it transformers', as `.files`. It borrows Firefox's pieces."""
    import torch
    import transformers

    pieces = _pieces(vocabulary := _published(published, "vocab*.spm*"))
    pieces += [*(f"▁{number}x" for number in range(len(pieces), OPUS_PIECES - 1)), "<pad>"]
    sizes = {"layers": 6, "attention_heads": 8, "ffn_dim": 2048}
    config = transformers.MarianConfig(
        vocab_size=OPUS_PIECES,
        d_model=512,
        **{f"{stack}_{key}": size for stack in ("encoder", "decoder") for key, size in sizes.items()},
        activation_function="swish",
        scale_embedding=True,
        pad_token_id=OPUS_PIECES - 1,
        decoder_start_token_id=OPUS_PIECES - 1,
    )
    torch.manual_seed(0)
    original, files = transformers.MarianMTModel(config), folder.with_suffix(".files")
    original.final_logits_bias.copy_(torch.from_numpy(_only_words(pieces)))
    original.save_pretrained(files)
    for name in ("source.spm", "target.spm"):
        (files / name).write_bytes(vocabulary)
    (files / "vocab.json").write_text(json.dumps({piece: number for number, piece in enumerate(pieces)}))
    (files / "tokenizer_config.json").write_text(json.dumps({"source_lang": "en", "target_lang": "de"}))
    import_marian(Original(str(files)), folder, "en", "de")

    model, table = ModelFolder(folder), original.lm_head.weight.detach().numpy()
    drawn = np.random.default_rng(0).integers(2, OPUS_PIECES - 1, (32, 32)).tolist()
    states = NativeTransformer(model).final_states(drawn, drawn)
    preview = preview_of_rank(table, np.full(OPUS_PIECES, 1 / OPUS_PIECES, np.float32), states, OPUS_RANK)
    write_tensors(folder / PREVIEW, preview.tensors("teacher"))
    write_description(folder, model.description)
