"""The latent student as a backend: which engine runs it, and by which rule."""

from typing import Literal, TypedDict, get_args

from latentmt.backends.backend import Backend
from latentmt.engines.folder import ModelFolder
from latentmt.engines.protocol import Engine
from latentmt.errors import LatentMTError, require_extra
from latentmt.inference.refinement import Refinement
from latentmt.inference.search import Inference, infer

EngineName = Literal["onnx", "torch"]


class InferenceOptions(TypedDict, total=False):
    refine: Refinement | None  # None: the model's default
    steps: int
    samples: int
    temperature: float | None
    rescore: bool
    seed: int


class Student:
    def __init__(self, model: ModelFolder, engine: EngineName | None, threads: int, device: str) -> None:
        if engine not in (None, *get_args(EngineName)):
            raise LatentMTError(f"Unknown engine {engine!r}. Use {', '.join(get_args(EngineName))}.")
        self._model, self._threads, self._device = model, threads, device
        self.engine_name: EngineName = engine or ("onnx" if device == "cpu" else "torch")
        self._engines: dict[EngineName, Engine] = {}

    def backend(self, options: InferenceOptions) -> Backend:
        description = self._model.description
        refine = options.get("refine") or description.default_refinement
        temperature = options.get("temperature")
        inference = Inference(
            refine,
            options.get("steps", 1),
            options.get("samples", 1),
            description.temperature(refine) if temperature is None else temperature,
            options.get("rescore", False),
            options.get("seed", 0),
        )
        if refine not in description.refinements:
            raise LatentMTError(
                f"This model was not trained for {refine} inference. "
                f"It has: {', '.join(description.refinements)}."
            )
        engine = self._engine("torch" if refine == "energy" else self.engine_name)
        return Backend(
            lambda batch: [infer(engine, one, inference) for one in batch],
            64,
            self._threads,
            inference.samples,
        )

    def _engine(self, name: EngineName) -> Engine:
        if name not in self._engines:
            if name == "torch":
                require_extra("train", "Energy inference, CUDA or --engine torch", "torch", "safetensors")
                from latentmt.engines.pytorch import load_engine

                self._engines[name] = load_engine(self._model, self._device)
            else:
                from latentmt.engines.onnx import OnnxEngine

                self._engines[name] = OnnxEngine(self._model)
        return self._engines[name]
