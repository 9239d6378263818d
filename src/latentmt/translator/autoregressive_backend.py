"""A model's teacher, or its shallow baseline, as a backend on the native engine."""

from functools import partial

from latentmt.decoding.beam_search import search
from latentmt.engines.native.autoregressive import NativeTransformer
from latentmt.engines.native.encoder import NativeEncoder
from latentmt.model.folder import ModelFolder
from latentmt.translator.backend import Backend
from latentmt.translator.checker import Checker, Spelling

_BATCH_PIECES, _WIDTH = 256, 256  # in a batch of a model that is no wider
_MOST_FOLD = 6  # or the key-value caches would take more memory than the weights


class AutoregressiveBackends:
    def __init__(
        self, model: ModelFolder, network: str, threads: int = 1, encoder: NativeEncoder | None = None
    ) -> None:
        self._network, self._threads = NativeTransformer(model, network, encoder=encoder), threads
        # A wider model's weights come from farther away, so more sentences must share each reading of them.
        self._batch_pieces = _BATCH_PIECES * min(
            max(1, model.description.shape.width**2 // _WIDTH**2), _MOST_FOLD
        )
        self._name = f"{model.path} {network}"

    def backend(self, beam: int) -> Backend:
        translate = partial(search, self._network, beam=beam)
        return Backend(translate, self._batch_pieces // beam, self._threads, beam, f"{self._name} {beam}")

    def checker(self, spelling: Spelling) -> Checker:
        return Checker(self._network, spelling, self.backend(1))
