"""Giving a model that has no shortlist its previews, from what it does with made-up sentences."""

from pathlib import Path

import numpy as np

from latentmt.decoding.beam_search import search
from latentmt.engines.native.autoregressive import NativeTransformer, without_marks
from latentmt.engines.native.student import NativeEngine
from latentmt.engines.protocol import Pieces
from latentmt.model.folder import ModelFolder, write_description
from latentmt.model.preview import PREVIEW
from latentmt.model.preview_fitting import Floats, fit_preview
from latentmt.model.vocabulary_files import sentencepiece_of
from latentmt.model.weights import Tensors, write_tensors

_FEWEST_PIECES = 2000  # a smaller output layer is cheap as it is
_STATES_PER_CHANNEL = 5
_BATCH = 32
_MOST_BATCHES = 16


def add_previews(folder: Path) -> None:
    """Fit one for the teacher, and one for a student on its encoder. They suit only the folder's pair."""
    if (model := ModelFolder(folder)).has_shortlist or model.description.pieces < _FEWEST_PIECES:
        return
    description = model.description
    # Another pair's preview must neither steer these translations nor, through a link, be written over.
    (folder / PREVIEW).unlink(missing_ok=True)
    write_description(folder, description)
    model = ModelFolder(folder)
    networks = ["teacher", "latent"] if description.design.shares_encoder else ["teacher"]
    tensors = {name: one for network in networks for name, one in _preview_tensors(model, network).items()}
    if tensors:
        write_tensors(folder / PREVIEW, tensors)
        write_description(folder, description)


def _preview_tensors(model: ModelFolder, network: str) -> Tensors:
    description, states = model.description, _sampled_states(model, network)
    weights, design, pieces = model.int8_weights("teacher"), description.design, description.pieces
    name = "embedding.table" if design.has_tied_output else "output.weight"
    values, scales = weights.int8(name, pieces, description.shape.width)
    if network == "latent":
        biases = model.int8_weights(network).floats("piece_bias", pieces)
    else:
        biases = weights.floats("output.bias", pieces) if design.has_output_bias else np.zeros_like(scales)
    preview = fit_preview(values * scales[:, None], without_marks(biases, description), states)
    return preview.tensors(network) if preview else {}


def _sampled_states(model: ModelFolder, name: str) -> Floats:
    network = NativeEngine(model) if name == "latent" else NativeTransformer(model)
    random, states = np.random.default_rng(0), []
    for _ in range(_MOST_BATCHES):
        sentences = _made_up(model, random)
        if isinstance(network, NativeEngine):
            source = network.encode(sentences)
            states.append(network.final_states(source, source.mean))
        else:
            outputs = [list(found[0].pieces) for found in search(network, sentences, 1)]
            states.append(network.final_states(sentences, outputs))
        if sum(map(len, states)) >= _STATES_PER_CHANNEL * model.description.shape.width:
            break
    return np.concatenate(states)


def _made_up(model: ModelFolder, random: np.random.Generator) -> list[Pieces]:
    """A model brings no text, but SentencePiece lists the commonest pieces first, as Zipf's law needs."""
    name = model.description.source_vocabulary.file
    processor = sentencepiece_of(model.read(name), model.path / name)
    odds = 1 / (np.arange(len(processor)) + 10)
    drawn = random.choice(len(odds), (_BATCH, 4 + _BATCH), p=odds / odds.sum())
    texts = [processor.decode(pieces[: 4 + at].tolist()) for at, pieces in enumerate(drawn)]
    return [model.vocabularies.encoder_input(text)[: model.description.max_pieces] for text in texts]
