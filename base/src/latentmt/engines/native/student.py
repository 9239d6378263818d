"""The engine protocol on the kernels."""

import math
from array import array
from ctypes import CDLL
from typing import NamedTuple

import numpy as np

from latentmt.architecture import LENGTH_CLASSES, STD_FLOOR, RefinerLayout
from latentmt.engines.native.autoregressive import NativeTransformer
from latentmt.engines.native.buffers import Workspaces, address, floats, pieces
from latentmt.engines.native.library import Dense, kernels
from latentmt.engines.native.packing import Packer
from latentmt.engines.protocol import LATTICE_NATS, Encoded, Engine, Latents, Lattice, Pieces
from latentmt.lazy import lazy
from latentmt.model.folder import ModelFolder
from latentmt.model.weights import Weights
from latentmt.text.subwords import END


class _Source(NamedTuple):
    h: "array[float]"
    pieces: bytes
    each: list[int]  # the sentences' lengths
    lengths: bytes


class NativeEngine(Engine):
    """The posterior and the teacher are packed when they are first needed."""

    batch_pieces = 128  # enough rows to share the weights, and few enough to stay in the core's cache

    def __init__(self, model: ModelFolder, library: CDLL | None = None) -> None:
        self._model, self._kernels = model, library or kernels()
        description, self._run = model.description, Workspaces().run
        self._layout = layout = description.require_student()
        self._width, self._size = description.shape.width, layout.latent_size
        stored = model.int8_file("latent")
        weights = stored.within("latent")
        self._packer = packer = Packer(self._kernels, description)
        self._embedding = packer.embedding(weights, model.shortlist, description.blank_penalty)
        self._latent_in = packer.latent_in(weights, self._size)
        self._encoder = packer.network(
            embedding=self._embedding,
            stack=packer.stack(weights.within("encoder"), layout.encoder_layers),
            head=self._head(weights, "prior_head", 2 * self._size, slice(self._size)),
        )
        self._decoder = packer.network(
            embedding=self._embedding,
            latent_in=self._latent_in,
            stack=packer.stack(weights.within("decoder"), layout.decoder_layers, layout.cross_attention),
            spread=math.exp(np.clip(weights.floats("log_spread"), -20, 20)),
        )
        deviation = self._head(weights, "prior_head", 2 * self._size, slice(self._size, None))
        self._deviation, self._length, self._score = packer.network(head=deviation), 0, 0
        if layout.output == "length":
            classes = self._head(weights, "length.classes", LENGTH_CLASSES)
            self._length = packer.network(latent_in=self._latent_in, head=classes)
        if description.score:
            self._score = self._refiner(stored.within("score"), description.score)

    def _head(self, weights: Weights, name: str, outputs: int, wanted: slice = slice(None)) -> Dense:
        matrix = weights.floats(f"{name}.weight", outputs, self._width)
        return self._packer.head(matrix[wanted], weights.floats(f"{name}.bias", outputs)[wanted])

    def _refiner(self, weights: Weights, layout: RefinerLayout) -> int:
        packer = self._packer
        matrix = np.float32(layout.step_size) * weights.floats("head.weight", self._size, self._width)
        return packer.network(
            latent_in=packer.latent_in(weights, self._size),
            stack=packer.stack(weights.within("stack"), layout.layers),
            head=packer.head(matrix, np.zeros(self._size, np.float32)),
        )

    @lazy
    def _posterior(self) -> tuple[int, int]:
        packer, weights = self._packer, self._model.int8_weights("latent")
        encoder = packer.network(
            embedding=self._embedding, stack=packer.stack(weights.within("target_encoder"), 1)
        )
        head = self._head(weights, "posterior_offset", 2 * self._size, slice(self._size))
        return encoder, packer.network(
            stack=packer.stack(weights.within("target_reader"), 1, True), head=head
        )

    @lazy
    def _teacher(self) -> NativeTransformer:
        return NativeTransformer(self._model, "teacher", self._kernels)

    def _encoded(self, network: int, sequences: list[Pieces], outputs: int) -> tuple[_Source, Latents]:
        packer, each = self._packer, list(map(len, sequences))
        lengths, joined, rows = packer.lengths(each), packer.pieces(sequences), sum(each)
        h, out = floats(rows * packer.stride), floats(rows * outputs)
        self._run(self._kernels.encode, network, joined, lengths, len(each), address(h), address(out))
        return _Source(h, joined, each, lengths), np.ndarray((1, rows, outputs), np.float32, out)

    def _read(
        self, network: int, source: Encoded, z: Latents | None, outputs: int, memory: _Source | None = None
    ) -> Latents:
        h, _, each, lengths = source.state
        copies = len(memory.each) // len(each) if memory else 1 if z is None else len(z)
        rows, latents = source.mean.shape[1], None if z is None else _checked(z, source)
        out, attended = (
            floats(copies * rows * outputs),
            (address(memory.h), memory.lengths) if memory else (0, 0),
        )
        batch = lengths * copies, len(each), copies
        self._run(self._kernels.read_states, network, address(h), latents, *batch, *attended, address(out))
        return np.ndarray((copies, rows, outputs), np.float32, out)

    def encode(self, sentences: list[Pieces]) -> Encoded:
        state, mean = self._encoded(self._encoder, sentences, self._size)
        return Encoded(sentences, mean, state)

    def prior_std(self, source: Encoded) -> Latents:
        a = self._read(self._deviation, source, None, self._size).astype(np.float64)
        return (np.logaddexp(0, a) + STD_FLOOR).astype(np.float32)

    def lattice(self, source: Encoded, z: Latents, keep: int = 1) -> Lattice:
        (h, joined, each, lengths), copies = source.state, len(z)
        is_ctc = not self._length
        wanted = (
            [*map(self._layout.ctc_length, each)] * copies if is_ctc else self._predicted_lengths(source, z)
        )
        lattice = Lattice(pieces(sum(wanted) * keep), floats(sum(wanted) * keep), keep, wanted)
        self._run(
            self._kernels.decode,
            self._decoder,
            joined,
            address(h),
            _checked(z, source),
            lengths * copies,
            len(each),
            copies,
            self._packer.lengths(wanted),
            address(lattice.pieces),
            address(lattice.scores),
            keep,
            LATTICE_NATS,
        )
        return lattice

    def _predicted_lengths(self, source: Encoded, z: Latents) -> list[int]:
        """The map is linear, so the classes of the mean of u are the mean of its rows' classes."""
        each, classes = source.state.each, self._read(self._length, source, z, LENGTH_CLASSES)
        best = np.add.reduceat(classes, np.cumsum([0, *each[:-1]]), axis=1).argmax(axis=2)
        return np.maximum(1, best + each - LENGTH_CLASSES // 2).ravel().tolist()

    def posterior_mean(self, source: Encoded, outputs: list[Pieces]) -> Latents:
        if len(outputs) % len(source.sentences):
            raise ValueError("Every sentence must have as many outputs as the others.")
        encoder, reader = self._posterior
        targets, _ = self._encoded(encoder, [[*output, END] for output in outputs], 0)
        return source.mean + self._read(reader, source, None, self._size, targets)

    def score_move(self, source: Encoded, z: Latents) -> Latents:
        if not self._score:
            raise ValueError("The model has no score network.")
        return self._read(self._score, source, z, self._size)

    def teacher_scores(self, sentences: list[Pieces], outputs: list[list[Pieces]]) -> list[list[float]]:
        return self._teacher.mean_log_probabilities(sentences, outputs)


def _checked(z: Latents, source: Encoded) -> bytes:
    if z is not source.mean and (z.shape[1:] != source.mean.shape[1:] or z.itemsize != 4 or not len(z)):
        raise ValueError(f"Latents of shape {z.shape} do not belong to these sentences.")
    return z.tobytes()
