"""Building a model's PyTorch networks, and loading their weights."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch

from latentmt.errors import LatentMTError
from latentmt.model.description import Description
from latentmt.model.folder import ModelFolder
from latentmt.model.weights import damaged
from latentmt.networks.cmlm import MaskedModel
from latentmt.networks.inherited import InheritedStudent
from latentmt.networks.latent import LatentModel
from latentmt.networks.refiners import EnergyNetwork, ScoreNetwork
from latentmt.networks.transformer import EncoderDecoder, Family, Transformer

_TRANSLATORS: dict[str, Any] = {
    "teacher": Transformer,
    "shallow": Transformer,
    "latent": LatentModel,
    "cmlm": MaskedModel,
}
_REFINERS = {"score": ScoreNetwork, "energy": EnergyNetwork}


def checked_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise LatentMTError(
            "PyTorch finds no CUDA device. Use --device cpu, or install a CUDA build of PyTorch."
        )
    if name == "cuda":
        # cuDNN compiles a plan for each new shape, and hardly two batches share one.
        torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device(name)


def build_network(
    name: str, description: Description, dropout: float = 0.0, imported: ModelFolder | None = None
) -> Any:
    """The network of that name, with random weights, or with those that it inherits.

    `imported` is the model that holds the teacher, where the description is of somebody else's.
    """
    layout, shape, design = getattr(description, name), description.shape, description.design
    if name in _REFINERS:
        return _REFINERS[name](shape, description.require_student().latent_size, layout)
    if imported is None or not description.is_imported:
        return _TRANSLATORS[name](description.pieces, shape, layout, dropout)
    family = _family(imported)
    if name == "teacher":
        return Transformer(description.pieces, shape, layout, dropout, family)
    family = replace(family, decoder=design.student_decoder)
    return InheritedStudent(open_network(imported, "teacher"), shape, layout, dropout, family)


def _family(imported: ModelFolder) -> Family:
    description, vocabularies = imported.description, imported.vocabularies
    design, teacher = description.design, imported.int8_weights("teacher")
    has_buckets = design.teacher_encoder.positions == "distance_buckets"
    return Family(
        design,
        design.teacher_encoder,
        design.teacher_decoder,
        description.target_vocabulary.special,
        description.source_vocabulary.pieces,
        tuple(vocabularies.before),
        next(iter(vocabularies.after), None),
        len(teacher.tensor("encoder.distances", np.float32, None, None)) if has_buckets else 0,
        description.marks,
    )


def half_precision(network: EncoderDecoder) -> torch.dtype:
    """For inference on a GPU. T5's activations overflow float16, whose rounding is otherwise finer."""
    return torch.bfloat16 if network.family.encoder.norm == "rms" else torch.float16


def load_weights(network: torch.nn.Module, path: Path) -> None:
    try:
        network.load_state_dict(safetensors.torch.load_file(path))
    except (safetensors.SafetensorError, RuntimeError):
        raise LatentMTError(f"{path} is damaged, or belongs to a network of another size.") from None


def load_network(name: str, description: Description, path: Path, imported: ModelFolder | None = None) -> Any:
    network = build_network(name, description, imported=imported)
    load_weights(network, path)
    return network.eval().requires_grad_(False)


def open_network(model: ModelFolder, name: str) -> Any:
    """From the model's weights in half precision or, where it has none, from those in int8."""
    if model.has_float_weights(name) or not model.has_int8_weights(name):
        return load_network(name, model.description, model.float_weights(name), model)
    network, weights = build_network(name, model.description, imported=model), model.int8_weights(name)
    try:
        network.load_state_dict({key: torch.from_numpy(one) for key, one in weights.dequantised().items()})
    except RuntimeError:
        raise damaged(weights.path, "It belongs to a network of another size") from None
    return network.eval().requires_grad_(False)
