"""The latent student as a backend: which engine runs it, and by which rule."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, TypedDict, get_args

from latentmt.architecture import SearchWeights
from latentmt.decoding.confidence import UNCALIBRATED, Confidence, student_confidence
from latentmt.decoding.latent_search import Inference, Search, infer
from latentmt.decoding.lattice_search import Hypotheses, LatticeSearch
from latentmt.decoding.pinning import pinned
from latentmt.decoding.refinement import Refinement
from latentmt.engines.native.encoder import NativeEncoder
from latentmt.engines.native.library import kernels
from latentmt.engines.native.student import NativeEngine
from latentmt.engines.protocol import Candidate, Engine, Found, Lattice, Pieces
from latentmt.errors import LatentMTError, require_extra
from latentmt.lazy import lazy
from latentmt.model.folder import ModelFolder
from latentmt.model.ngrams import Ngrams
from latentmt.text.subwords import Vocabulary
from latentmt.translator.backend import Backend

EngineName = Literal["native", "torch", "ctranslate2"]  # the last is for pretrained models


class InferenceOptions(TypedDict, total=False):
    refine: Refinement | None  # None: the model's default
    steps: int
    samples: int
    temperature: float | None
    rescore: bool
    seed: int
    beam: int | None


class StudentBackends:
    def __init__(self, model: ModelFolder, engine: EngineName | None, threads: int, device: str) -> None:
        if engine not in (None, *get_args(EngineName)):
            raise LatentMTError(f"Unknown engine {engine!r}. Use {', '.join(get_args(EngineName))}.")
        if device != "cpu" and engine not in (None, "torch"):
            raise LatentMTError(
                f"The {engine} engine runs only on the CPU. Leave out the engine or the device."
            )
        self._model, self._threads, self._device = model, threads, device
        self.engine_name = engine or ("native" if device == "cpu" else "torch")
        self._engines: dict[EngineName, Engine] = {}

    def inference(self, options: InferenceOptions) -> Inference:
        description = self._model.description
        description.require_student()
        refine = options.get("refine") or description.default_refinement
        temperature, beam = options.get("temperature"), options.get("beam")
        inference = Inference(
            refine,
            options.get("steps", 1),
            options.get("samples", 1),
            description.temperature(refine) if temperature is None else temperature,
            options.get("rescore", False),
            options.get("seed", 0),
            description.default_beam if beam is None else beam,
        )
        if refine not in description.refinements:
            raise LatentMTError(
                f"This model was not trained for {refine} inference. "
                f"It has: {', '.join(description.refinements)}."
            )
        return inference

    def confidence(self, inference: Inference, vocabulary: Vocabulary) -> Confidence:
        description = self._model.description
        # Scores mean something else without a search, or from the teacher.
        is_calibrated = not inference.rescore and (inference.beam > 1) == (description.default_beam > 1)
        return student_confidence(vocabulary, (is_calibrated and description.confidence) or UNCALIBRATED)

    def wider(self, candidates: int) -> InferenceOptions:
        """The options for about so many candidates, ranked by the teacher."""
        if self._model.description.default_beam > 1:
            return {"beam": candidates, "rescore": True}
        return {"samples": candidates, "rescore": True}

    def backend(
        self,
        inference: Inference,
        wanted: Pieces | None = None,
        banned: Pieces | None = None,
        earlier: Sequence[Candidate] = (),
    ) -> Backend:
        """The search writes one of the `wanted` pieces if it can, and none that is `banned`.

        Given one sentence's `earlier` candidates, the backend is for that sentence alone.
        """
        if isinstance(earlier, Hypotheses):
            found = self._pinned_search(wanted or [], banned or [], earlier.lattice, inference.beam)
            if found[0]:
                return Backend(lambda _: found, 1)
        if inference.refine == "energy":
            engine = self._engine("torch", "Energy inference")
            if not self._model.has_float_weights("energy"):
                self._model.float_weights("energy")  # raises, and names the remedy
        else:
            engine = self._engine(self.engine_name, "The PyTorch engine")
        search: Search | None = self._search if inference.beam > 1 else None
        if wanted or banned:
            search = partial(self._pinned_search, wanted or [], banned or [])
        return Backend(
            partial(infer, engine, search, inference),
            engine.batch_pieces // inference.samples,
            self._threads,
            inference.candidates,
            f"{self._model.path} {inference} {wanted} {banned}",
        )

    def shared_encoder(self) -> NativeEncoder | None:
        """The teacher's encoder, if the student runs on it and on our kernels."""
        engine = self._engine("native", "") if self.engine_name == "native" else None
        return engine.shared if isinstance(engine, NativeEngine) else None

    def _pinned_search(self, wanted: Pieces, banned: Pieces, lattice: Lattice, beam: int) -> Found:
        return self._search(pinned(lattice, wanted, banned), beam)

    @lazy
    def _search(self) -> LatticeSearch:
        description = self._model.description
        weights = description.search or SearchWeights(0.0, 0.0)
        ngrams = self._model.ngrams() if description.search else Ngrams.empty(description.pieces)
        words, end = self._model.words(), description.target_vocabulary.special.boundary
        return LatticeSearch(kernels(), ngrams, words, weights, marks=description.marks, end=end)

    def _engine(self, name: EngineName, purpose: str) -> Engine:
        return self._engines.get(name) or self._engines.setdefault(name, self._opened(name, purpose))

    def _opened(self, name: EngineName, purpose: str) -> Engine:
        if name == "native":
            return NativeEngine(self._model)
        require_extra("train", purpose, "torch", "safetensors")
        from latentmt.engines.pytorch import load_engine

        return load_engine(self._model, self._device)
