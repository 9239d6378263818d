"""A PyTorch network that writes whole translations, as a backend. Its candidates have no scores."""

from collections.abc import Callable

import torch
from torch import Tensor

from latentmt.engines.protocol import Candidate, Found, Pieces, padded
from latentmt.text.subwords import MASK
from latentmt.translator.backend import Backend

_BATCH_PIECES = {"cpu": 512, "cuda": 16_384}


def torch_backend(decode: Callable[[Tensor, int], list[Pieces]], count: int, device: torch.device) -> Backend:
    """`count` is the beam, or the passes of the masked model."""

    def translate(sentences: list[Pieces]) -> Found:
        batch = torch.as_tensor(padded(sentences), device=device)
        with torch.autocast("cuda", torch.float16) if batch.is_cuda else torch.no_grad():
            outputs = decode(batch, count)
        return [[Candidate([piece for piece in output if piece > MASK])] for output in outputs]

    return Backend(translate, _BATCH_PIECES[device.type])
