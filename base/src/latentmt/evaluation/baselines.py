"""A model's baselines on CTranslate2, as backends. Their candidates have no scores."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from latentmt.engines.ctranslate.converted_transformer import ConvertedTransformer
from latentmt.engines.protocol import Candidate, Found, Pieces
from latentmt.engines.torch_networks import open_network
from latentmt.model.folder import ModelFolder
from latentmt.translator.backend import Backend


def convert(model: ModelFolder, network: str, folder: Path) -> None:
    """Write the teacher or the shallow baseline as a CTranslate2 model, with the student's shortlist."""
    from latentmt.engines.ctranslate.transformer_conversion import convert_transformer, write_vocabulary_map

    vocabulary = model.subwords().pieces
    convert_transformer(open_network(model, network), vocabulary, folder)
    write_vocabulary_map(model.shortlist, vocabulary, folder)


def on_ctranslate2(
    model: ModelFolder, network: str, threads: int = 1, device: str = "cpu"
) -> ConvertedTransformer:
    with TemporaryDirectory() as scratch:
        convert(model, network, folder := Path(scratch) / network)
        return ConvertedTransformer(folder, model.subwords().pieces, threads, device)


def ctranslate2_backend(
    engine: ConvertedTransformer, beam: int, batch_size: int = 32, shortlist: bool = False
) -> Backend:
    def translate(sentences: list[Pieces]) -> Found:
        return [[Candidate(output)] for output in engine.search(sentences, beam, batch_size, shortlist)]

    return Backend(translate, sys.maxsize)  # it makes its own batches, on its own threads
