"""A model's baselines on CTranslate2 and on PyTorch, as backends. Their candidates have no scores."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from latentmt.backends.backend import Backend
from latentmt.engines.ctranslate import Autoregressive, convert_transformer, write_vocabulary_map
from latentmt.engines.folder import ModelFolder
from latentmt.engines.networks import open_network
from latentmt.engines.protocol import Candidate, Found, Pieces, padded

_TORCH_BATCH_PIECES = 512


def convert(model: ModelFolder, network: str, folder: Path) -> None:
    """Write the teacher or the shallow baseline as a CTranslate2 model, with the student's shortlist."""
    vocabulary = model.subwords().pieces
    convert_transformer(open_network(model, network), vocabulary, folder)
    write_vocabulary_map(model.shortlist, vocabulary, folder)


def on_ctranslate2(model: ModelFolder, network: str, threads: int = 1, device: str = "cpu") -> Autoregressive:
    with TemporaryDirectory() as scratch:
        convert(model, network, folder := Path(scratch) / network)
        return Autoregressive(folder, model.subwords().pieces, threads, device)


def ctranslate2_backend(
    engine: Autoregressive, beam: int, batch_size: int = 32, shortlist: bool = False
) -> Backend:
    def translate(sentences: list[Pieces]) -> Found:
        return [[Candidate(output)] for output in engine.search(sentences, beam, batch_size, shortlist)]

    return Backend(translate, sys.maxsize)  # it makes its own batches, on its own threads


def torch_backend(model: ModelFolder, name: str, count: int, device: str) -> Backend:
    """`count` is the beam, or the passes of the masked model."""
    network = open_network(model, name).to(device)
    decode = network.mask_predict if name == "cmlm" else network.search

    def translate(sentences: list[Pieces]) -> Found:
        batch = torch.as_tensor(padded(sentences), device=device)
        with torch.autocast("cuda", torch.float16) if batch.is_cuda else torch.no_grad():
            return [[Candidate(output)] for output in decode(batch, count)]

    return Backend(translate, _TORCH_BATCH_PIECES)
