"""A model's teacher, or its shallow baseline, as a backend on the native engine."""

from functools import partial

from latentmt.backends.backend import Backend
from latentmt.engines.folder import ModelFolder
from latentmt.engines.native.transformer import NativeTransformer
from latentmt.inference.autoregressive import search

_BATCH_PIECES = 256


def autoregressive_backend(model: ModelFolder, network: str, beam: int, threads: int = 1) -> Backend:
    translate = partial(search, NativeTransformer(model, network), beam=beam)
    return Backend(translate, _BATCH_PIECES // beam, threads, beam, f"{model.path} {network} {beam}")
