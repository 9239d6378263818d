"""The engine on ONNX Runtime, for an install that has no kernels."""

import os
from typing import Any

import numpy as np

from latentmt.engines.protocol import Encoded, Engine, Latents, Lattice, Pieces, padded
from latentmt.model.folder import GRAPH_CONSTANTS, INT8_FILES, ModelFolder
from latentmt.model.shortlist import SHORTLIST
from latentmt.model.weights import damaged
from latentmt.text.subwords import END

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import; the function for it can come too late
import onnxruntime


class OnnxEngine(Engine):
    batch_pieces = 0  # scales are found for each call, so sentences that shared one would affect each other

    def __init__(self, model: ModelFolder) -> None:
        self._model = model
        self._sessions: dict[str, onnxruntime.InferenceSession] = {}

    def _run(self, graph: str, **inputs: Any) -> Any:
        session = self._sessions.get(graph) or self._sessions.setdefault(graph, self._opened(graph))
        return session.run(None, inputs)

    def _opened(self, graph: str) -> onnxruntime.InferenceSession:
        model = self._model
        shared = (GRAPH_CONSTANTS, SHORTLIST) if model.format > 1 else ()
        for name in (INT8_FILES["teacher" if graph == "teacher" else "latent"], *shared):
            model.file(name)
        options, path = onnxruntime.SessionOptions(), model.file(f"{graph}.onnx")
        # A sentence's products are too small to share, so threads take whole sentences.
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.log_severity_level = 4
        try:
            return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # its errors share no other class
            raise damaged(path, f"ONNX Runtime says: {str(error).splitlines()[0]}") from None

    def encode(self, sentences: list[Pieces]) -> Encoded:
        (sentence,) = sentences
        source = np.array([sentence], np.int64)
        h, mean, std = self._run("encode", source=source)
        return Encoded(sentences, mean, {"source": source, "h": h, "std": std})

    def prior_std(self, source: Encoded) -> Latents:
        return source.state["std"]

    def lattice(self, source: Encoded, z: Latents, keep: int = 1) -> Lattice:
        inputs = {"source": source.state["source"], "h": source.state["h"], "z": z}
        if self._model.format > 1:
            return Lattice.unpadded(*self._run("lattice", **inputs, keep=np.array([keep], np.int64)))
        # Format 1's graph gives only the best path and its total, which is shared out evenly.
        written, totals = self._run("decode_scored", **inputs)
        scores = np.broadcast_to(totals[:, None] / written.shape[1], written.shape)
        return Lattice.unpadded(written[..., None], scores[..., None], np.full(len(z), written.shape[1]))

    def posterior_mean(self, source: Encoded, outputs: list[Pieces]) -> Latents:
        return self._run("posterior", h=source.state["h"], target=_ended(outputs))[0]

    def score_move(self, source: Encoded, z: Latents) -> Latents:
        return self._run("score", h=source.state["h"], z=z)[0]

    def teacher_scores(self, sentences: list[Pieces], outputs: list[list[Pieces]]) -> list[list[float]]:
        return [
            self._run("teacher", source=np.array([sentence], np.int64), target=_ended(own))[0].tolist()
            for sentence, own in zip(sentences, outputs, strict=True)
        ]


def _ended(outputs: list[Pieces]) -> Any:
    return padded([[*output, END] for output in outputs])
