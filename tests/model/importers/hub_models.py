"""Tiny random models of the families that transformers stores. Each builder returns the PyTorch model."""

import json

import sentencepiece
import torch
import transformers

from tests.model.importers.firefox_models import piece_count, subwords

T5_TASKS = {
    f"translation_en_to_{code}": {"prefix": f"translate English to {name}: "}
    for code, name in [("de", "German"), ("fr", "French")]
}


def _randomised(model):
    """Norms and biases start as ones and zeros, which would hide a mix-up."""
    with torch.no_grad():
        for name, tensor in model.state_dict().items():
            if tensor.ndim == 1 or "bias" in name:
                tensor += 0.2 * torch.randn_like(tensor)
    return model.eval()


def random_t5(folder, later=False, seed=0):
    """A `later` one has a gated GELU, an output matrix of its own, and heads that do not fill the width."""
    torch.manual_seed(seed)
    pieces = subwords(pad_id=0, eos_id=1, unk_id=2)
    config = transformers.T5Config(
        vocab_size=piece_count(pieces) + 8,
        d_model=32,
        d_kv=16,
        d_ff=64,
        num_layers=2,
        num_heads=3 if later else 2,
        relative_attention_num_buckets=8,
        relative_attention_max_distance=20,
        feed_forward_proj="gated-gelu" if later else "relu",
        tie_word_embeddings=not later,
        decoder_start_token_id=0,
        task_specific_params=T5_TASKS,
    )
    model = transformers.T5ForConditionalGeneration(config)
    if later:
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.shared.weight) / 32**0.5)
    _randomised(model).save_pretrained(folder)
    (folder / "spiece.model").write_bytes(pieces)
    return model


def random_opus(folder, kind="classic", tags=(), target="de", seed=0):
    """`kind` is classic, tc-big (ReLU, half precision, an end piece that is not 0) or two-vocabularies."""
    torch.manual_seed(seed)
    folder.mkdir(parents=True, exist_ok=True)
    is_separate, files = (
        kind == "two-vocabularies",
        {"source.spm": subwords(), "target.spm": subwords(130, 1)},
    )
    listed = []
    for name, content in files.items():
        (folder / name).write_bytes(content)
        processor = sentencepiece.SentencePieceProcessor(model_proto=content)
        listed.append({*processor.id_to_piece([*range(2, len(processor))])})

    def numbered(pieces, file):
        marks, others = ["</s>", "<unk>"], sorted(pieces, reverse=True)
        ordered = [*others, *marks] if kind == "tc-big" else [*marks, *others]
        numbers = {piece: number for number, piece in enumerate([*ordered, "<pad>"])}
        (folder / file).write_text(json.dumps(numbers))
        return numbers

    sources = numbered({*listed[0], *tags, *(() if is_separate else listed[1])}, "vocab.json")
    targets = numbered(listed[1], "target_vocab.json") if is_separate else sources
    settings = {"source_lang": "en", "target_lang": target, "separate_vocabs": is_separate}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
    config = transformers.MarianConfig(
        vocab_size=len(sources),
        decoder_vocab_size=len(targets),
        share_encoder_decoder_embeddings=not is_separate,
        d_model=32,
        **{f"{stack}_{key}": size for stack in ("encoder", "decoder") for key, size in sizes.items()},
        activation_function="relu" if kind == "tc-big" else "swish",
        scale_embedding=True,
        max_position_embeddings=512,
        init_std=0.15,
        pad_token_id=min(sources["<pad>"], targets["<pad>"]),
        decoder_start_token_id=targets["<pad>"],
        eos_token_id=targets["</s>"],
        forced_eos_token_id=targets["</s>"],
    )
    model = _randomised(transformers.MarianMTModel(config))
    with torch.no_grad():
        model.model.decoder.embed_tokens.weight[targets["<pad>"]] = 0
    (model.half() if kind == "tc-big" else model).save_pretrained(folder)
    return model.float()
