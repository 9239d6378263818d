"""Building a model's PyTorch networks, and loading their weights."""

from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from latentmt.errors import LatentMTError
from latentmt.model.description import Description
from latentmt.model.folder import ModelFolder
from latentmt.model.weights import damaged
from latentmt.networks.cmlm import MaskedModel
from latentmt.networks.latent import LatentModel
from latentmt.networks.refiners import EnergyNetwork, ScoreNetwork
from latentmt.networks.transformer import Transformer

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


def build_network(name: str, description: Description, dropout: float = 0.0) -> Any:
    """The network of that name, with random weights."""
    layout = getattr(description, name)
    if name in _REFINERS:
        return _REFINERS[name](description.shape, description.require_student().latent_size, layout)
    return _TRANSLATORS[name](description.pieces, description.shape, layout, dropout)


def load_weights(network: torch.nn.Module, path: Path) -> None:
    try:
        network.load_state_dict(safetensors.torch.load_file(path))
    except (safetensors.SafetensorError, RuntimeError):
        raise LatentMTError(f"{path} is damaged, or belongs to a network of another size.") from None


def load_network(name: str, description: Description, path: Path) -> Any:
    network = build_network(name, description)
    load_weights(network, path)
    return network.eval().requires_grad_(False)


def open_network(model: ModelFolder, name: str) -> Any:
    """From the model's weights in half precision or, where it has none, from those in int8."""
    if model.has_float_weights(name) or not model.has_int8_weights(name):
        return load_network(name, model.description, model.float_weights(name))
    network, weights = build_network(name, model.description), model.int8_weights(name)
    try:
        network.load_state_dict({key: torch.from_numpy(one) for key, one in weights.dequantised().items()})
    except RuntimeError:
        raise damaged(weights.path, "It belongs to a network of another size") from None
    return network.eval().requires_grad_(False)
