"""Writing Firefox's files, from Marian's tensors or at random. It needs no PyTorch."""

import gzip
import io
import struct
from functools import cache

import numpy as np
import sentencepiece

from tests import toy

SETTINGS = {
    "type": "transformer",
    "dec-cell": "ssru",
    "transformer-decoder-autoreg": "rnn",
    "transformer-ffn-activation": "relu",
    "transformer-postprocess": "dan",
    "transformer-preprocess": '""',
    "tied-embeddings-all": "true",
}


@cache
def subwords(size=120, seed=0, **options):
    """A SentencePiece file of the toy language and the Latin letters, numbered as Marian's are."""
    model = io.BytesIO()
    letters = " ".join(map(chr, range(33, 127)))
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*toy.sources(200, seed=seed), letters, "translate English to German:"]),
        model_writer=model,
        vocab_size=size,
        character_coverage=1.0,
        hard_vocab_limit=False,
        num_threads=1,
        minloglevel=2,
        **{"bos_id": -1, "eos_id": 0, "unk_id": 1, "normalization_rule_name": "identity"} | options,
    )
    return model.getvalue()


def piece_count(content):
    return len(sentencepiece.SentencePieceProcessor(model_proto=content))


def model_bytes(tensors, settings):
    """`tensors` are in float32 under Marian's names, a matrix as [inputs, outputs]. `settings` is YAML."""
    items = [("special:model.yml", 0x101, (len(settings) + 1,), settings.encode() + b"\0")]
    for name, tensor in tensors.items():
        if len(tensor) == 1:
            items.append((name, 0x404, tensor.shape, tensor.astype("<f4").tobytes()))
            continue
        multiplier = 127 / np.abs(tensor).max()
        values = np.rint((tensor if name.endswith("Wemb") else tensor.T) * multiplier).astype(np.int8)
        items.append((name, 0x4101, tensor.shape, values.tobytes() + struct.pack("<f", multiplier)))
    items = [(name.encode() + b"\0", *rest, data + bytes(-len(data) % 256)) for name, *rest, data in items]
    head = struct.pack("<2Q", 1, len(items))
    head += b"".join(
        struct.pack("<4Q", len(name), kind, len(shape), len(data)) for name, kind, shape, data in items
    )
    head += b"".join(name for name, *_ in items)
    head += b"".join(struct.pack(f"<{len(shape)}i", *shape) for _, _, shape, _ in items)
    padding = -(len(head) + 8) % 256
    return head + struct.pack("<Q", padding) + bytes(padding) + b"".join(data for *_, data in items)


def shortlist_bytes(lists, first):
    """`lists` has the target pieces of each source piece, and the `first` pieces are always allowed."""
    offsets = np.cumsum([0, *map(len, lists)]).astype("<u8")
    pieces = np.array([piece for own in lists for piece in own], "<u4")
    head = struct.pack("<6Q", 0xF11A48D5013417F5, 0, first, max(map(len, lists)), len(offsets), len(pieces))
    return head + offsets.tobytes() + pieces.tobytes()


def random_tensors(tables, width=32, hidden=64, depths=(2, 2), seed=0):
    """`tables` gives the rows of each table of embeddings, the target's last."""
    random, shapes = np.random.default_rng(seed), {name: (rows, width) for name, rows in tables.items()}
    shapes["decoder_ff_logit_out_b"] = 1, [*tables.values()][-1]
    square, vector = (width, width), (1, width)
    for stack, depth in zip(("encoder", "decoder"), depths, strict=True):
        attention = "self" if stack == "encoder" else "context"
        own = {f"{attention}_W{part}": square for part in "qkvo"}
        own |= {f"{attention}_b{part}": vector for part in "qkvo"}
        own |= {"ffn_W1": (width, hidden), "ffn_b1": (1, hidden), "ffn_W2": (hidden, width), "ffn_b2": vector}
        norms = [f"{attention}_Wo", "ffn_ffn"]
        if stack == "decoder":
            own |= {"rnn_W": square, "rnn_Wf": square, "rnn_bf": vector}
            norms.append("rnn_ffn")
        own |= {f"{norm}_ln_{part}": vector for norm in norms for part in ("scale", "bias")}
        shapes |= {f"{stack}_l{n + 1}_{name}": shape for n in range(depth) for name, shape in own.items()}
    return {
        name: (random.normal(size=shape) / width**0.5 + name.endswith("scale")).astype(np.float32)
        for name, shape in shapes.items()
    }


def random_firefox(folder, two_vocabularies=False, shortlist=True, gzipped=False, settings=None, seed=0):
    """Write a tiny model's files into `folder`, under the registry's names, and return its tensors."""
    source = subwords()
    target = subwords(400, 1, byte_fallback=True) if two_vocabularies else source
    rows = piece_count(source), piece_count(target)
    tables = {"encoder_Wemb": rows[0], "decoder_Wemb": rows[1]} if two_vocabularies else {"Wemb": rows[0]}
    tensors = random_tensors(tables, seed=seed)
    settings = SETTINGS | {"enc-depth": 2, "dec-depth": 2, "transformer-heads": 2} | (settings or {})
    text = "".join(f"{key}: {value}\n" for key, value in settings.items())
    files = {"model.ende.intgemm.alphas.bin": model_bytes(tensors, text)}
    if two_vocabularies:
        files |= {"srcvocab.ende.spm": source, "trgvocab.ende.spm": target}
    else:
        files["vocab.ende.spm"] = source
    if shortlist:
        random = np.random.default_rng(seed)
        lists = [random.choice(rows[1], piece % 9, replace=False) for piece in range(rows[0])]
        files["lex.50.50.ende.s2t.bin"] = shortlist_bytes(lists, 20)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / (name + ".gz" * gzipped)).write_bytes(
            gzip.compress(content, mtime=0) if gzipped else content
        )
    return tensors
