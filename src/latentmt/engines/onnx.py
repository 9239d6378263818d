"""The engine on ONNX Runtime: int8, one sentence a call, no PyTorch."""

import os
import threading
from pathlib import Path
from typing import Any

import numpy as np

from latentmt.engines.folder import STUDENT_WEIGHTS, TEACHER_WEIGHTS, ModelFolder
from latentmt.engines.protocol import Encoded, Latents, Pieces, collapse, padded
from latentmt.text.subwords import END

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import; the function for it can come too late
import onnxruntime


class _Sessions(dict[str, onnxruntime.InferenceSession]):
    """Loads each graph when it is first asked for."""

    def __init__(self, model: ModelFolder) -> None:
        self._model, self._loading = model, threading.Lock()

    def __missing__(self, name: str) -> onnxruntime.InferenceSession:
        with self._loading:
            if name not in self:
                self._model.file(TEACHER_WEIGHTS if name == "teacher" else STUDENT_WEIGHTS)
                self[name] = open_session(self._model.file(f"{name}.onnx"))
        return self[name]


def open_session(graph: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # A sentence's products are too small to share, so threads take whole sentences.
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class OnnxEngine:
    """Quantisation scales are found for each call, so sentences that shared one would affect each other."""

    def __init__(self, model: ModelFolder) -> None:
        self._sessions = _Sessions(model)

    def _run(self, graph: str, **inputs: Any) -> Any:
        return self._sessions[graph].run(None, inputs)

    def shortcut(self, sentence: Pieces, score_step: bool) -> Pieces:
        session = self._sessions["score_pass" if score_step else "one_pass"]
        (written,) = session.run(["written"], {"source": np.array([sentence], np.int64)})
        return collapse(written[0].tolist())

    def encode(self, sentence: Pieces) -> Encoded:
        source = np.array([sentence], np.int64)
        h, mean, std = self._run("encode", source=source)
        return Encoded(mean, std, {"source": source, "h": h})

    def decode(self, source: Encoded, z: Latents) -> list[Pieces]:
        return [collapse(row) for row in self._run("decode", **source.state, z=z)[0].tolist()]

    def decode_scored(self, source: Encoded, z: Latents) -> tuple[list[Pieces], list[float]]:
        written, totals = self._run("decode_scored", **source.state, z=z)
        return [collapse(row) for row in written.tolist()], totals.tolist()

    def posterior_mean(self, source: Encoded, outputs: list[Pieces]) -> Latents:
        return self._run("posterior", h=source.state["h"], target=_ended(outputs))[0]

    def score_move(self, source: Encoded, z: Latents) -> Latents:
        return self._run("score", h=source.state["h"], z=z)[0]

    def energy_move(self, source: Encoded, z: Latents) -> Latents:
        raise NotImplementedError("Energy inference needs a backward pass, which only PyTorch has.")

    def teacher_scores(self, sentence: Pieces, outputs: list[Pieces]) -> list[float]:
        return self._run("teacher", source=np.array([sentence], np.int64), target=_ended(outputs))[0].tolist()


def _ended(outputs: list[Pieces]) -> Any:
    return padded([[*output, END] for output in outputs])
