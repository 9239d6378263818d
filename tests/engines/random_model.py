"""A model folder with random weights, of any shape, that is enough for the engines."""

import numpy as np
import torch

from latentmt.architecture import Depth, LatentLayout, RefinerLayout
from latentmt.engines.torch_networks import build_network
from latentmt.model.description import Description
from latentmt.model.design import VocabularyLayout
from latentmt.model.folder import ModelFolder, write_description
from latentmt.model.shortlist import Shortlist
from latentmt.training.finishing.model_writer import write_int8_weights

PIECES, MAX_PIECES = 75, 40


def random_model(folder, shape, latent_size=8, cross=True, output="ctc"):
    """Its shortlist allows every piece, as PyTorch does."""
    layout, score = LatentLayout(2, 2, cross, latent_size, output, 1.5), RefinerLayout(1, 0.7)
    joint = VocabularyLayout(PIECES)
    description = Description(
        "en", "xx", joint, joint, MAX_PIECES, shape, Depth(1, 2), layout, score, blank_penalty=0.5
    )
    torch.manual_seed(0)
    networks = {
        name: build_network(name, description).requires_grad_(False)
        for name in ("latent", "score", "teacher")
    }
    for network in networks.values():
        for tensor in network.parameters():
            if tensor.ndim == 1:  # or a norm's gain and shift would change nothing
                tensor += 0.2 * torch.randn_like(tensor)
    write_int8_weights(folder, networks)
    everything = np.arange(PIECES, dtype=np.uint16)
    Shortlist(everything, everything[:, None].repeat(2, axis=1)).save(folder)
    write_description(folder, description)
    return ModelFolder(folder)
