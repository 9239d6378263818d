"""A model's teacher, or its shallow baseline, as a backend on the native engine."""

from functools import partial

from latentmt.decoding.beam_search import search
from latentmt.engines.native.autoregressive import NativeTransformer
from latentmt.model.folder import ModelFolder
from latentmt.translator.backend import Backend
from latentmt.translator.checker import checking_backend

_BATCH_PIECES = 256


class AutoregressiveBackends:
    def __init__(self, model: ModelFolder, network: str, threads: int = 1) -> None:
        self._network, self._threads = NativeTransformer(model, network), threads
        self._name = f"{model.path} {network}"

    def backend(self, beam: int) -> Backend:
        translate = partial(search, self._network, beam=beam)
        return Backend(translate, _BATCH_PIECES // beam, self._threads, beam, f"{self._name} {beam}")

    def checking(self) -> Backend:
        return checking_backend(self._network, _BATCH_PIECES, self._threads, self._name)
