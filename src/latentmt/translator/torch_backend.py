"""A PyTorch network that writes whole translations, as a backend. Its candidates have no scores."""

import torch

from latentmt.engines.protocol import Candidate, Found, Pieces, padded
from latentmt.engines.torch_networks import half_precision
from latentmt.networks.cmlm import MaskedModel
from latentmt.networks.transformer import Transformer
from latentmt.translator.backend import Backend

_BATCH_PIECES = 512
_GPU_BATCH_PIECES = 65_536  # of all of a batch's hypotheses


def torch_backend(network: Transformer | MaskedModel, count: int, device: torch.device) -> Backend:
    """`count` is the beam, or the passes of the masked model."""
    network.to(device)
    decode = network.mask_predict if isinstance(network, MaskedModel) else network.search
    marks = network.family.marks

    def translate(sentences: list[Pieces]) -> Found:
        batch = torch.as_tensor(padded(network.unframed(sentences)), device=device)
        with torch.autocast("cuda", half_precision(network)) if batch.is_cuda else torch.no_grad():
            outputs = decode(batch, count)
        return [[Candidate([piece for piece in output if piece not in marks])] for output in outputs]

    return Backend(translate, _GPU_BATCH_PIECES // count if device.type == "cuda" else _BATCH_PIECES)
