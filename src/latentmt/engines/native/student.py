"""The engine protocol on the kernels."""

import math
from array import array
from ctypes import CDLL
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentmt.architecture import LENGTH_CLASSES, STD_FLOOR, RefinerLayout
from latentmt.engines.native.autoregressive import NativeTransformer, target_tables, without_marks
from latentmt.engines.native.buffers import Workspaces, address, floats, pieces
from latentmt.engines.native.encoder import NativeEncoder
from latentmt.engines.native.library import CHOICES, Dense, Matrix, kernels
from latentmt.engines.native.packing import Packer, packed_pieces
from latentmt.engines.protocol import LATTICE_NATS, Encoded, Engine, Latents, Lattice, Pieces
from latentmt.lazy import lazy
from latentmt.model.folder import ModelFolder
from latentmt.model.preview import Preview
from latentmt.model.shortlist import Shortlist
from latentmt.model.weights import SCALES, Weights, damaged
from latentmt.text.subwords import BLANK

_Parts = dict[str, Any]  # of a Network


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
        self.marks = description.marks
        stored = model.int8_file("latent")
        weights = stored.within("latent")
        self.shared: NativeEncoder | None = None
        encoder, decoder = (
            self._inherited_parts(weights) if description.design.shares_encoder else self._own_parts(weights)
        )
        packer, design = self._packer, description.design.student_decoder
        self._latent_in = packer.latent_in(weights, self._size)
        mean = self._head(weights, "prior_head", 2 * self._size, slice(self._size))
        self._encoder = packer.network(**encoder, head=mean)
        stack = packer.stack(
            weights.within("decoder"), layout.decoder_layers, layout.cross_attention, design=design
        )
        stack.prompt_rows = self._prompt_rows = len(model.vocabularies.before) if self.shared else 0
        self._decoder = packer.network(
            **decoder,
            embedding=packer.embedding(self._source_table, design),
            latent_in=self._latent_in,
            stack=stack,
            spread=math.exp(np.clip(weights.floats("log_spread"), -20, 20)),
        )
        deviation = self._head(weights, "prior_head", 2 * self._size, slice(self._size, None))
        self._deviation, self._length, self._score = packer.network(head=deviation), 0, 0
        if layout.output == "length":
            classes = self._head(weights, "length.classes", LENGTH_CLASSES)
            self._length = packer.network(latent_in=self._latent_in, head=classes)
        if description.score:
            self._score = self._refiner(stored.within("score"), description.score)

    def _own_parts(self, weights: Weights) -> tuple[_Parts, _Parts]:
        """Of the encoder and of the decoder."""
        description = self._model.description
        self._packer = packer = Packer(self._kernels, description)
        self._source_table = self._target_table = table = packer.table(
            weights, "embedding.table", description.pieces
        )
        biases, design = np.zeros(description.pieces, np.float32), description.design.student_encoder
        biases[BLANK] = -description.blank_penalty
        stack = packer.stack(weights.within("encoder"), self._layout.encoder_layers, design=design)
        output = packer.address(packer.output(table, biases, self._model.shortlist))
        return {"embedding": packer.embedding(table, design), "stack": stack}, {"output": output}

    def _inherited_parts(self, weights: Weights) -> tuple[_Parts, _Parts]:
        """The same, where the encoder, the embeddings and the output layer's rows are the teacher's."""
        model, description = self._model, self._model.description
        teacher, blank = model.int8_weights("teacher"), description.target_vocabulary.special.blank
        if blank is None:
            raise damaged(weights.path, "Its vocabulary has no blank")
        self.shared = shared = NativeEncoder(model, "teacher", self._kernels, teacher)
        self._packer = packer = shared.packer
        self._source_table = shared.table
        embeddings, rows = target_tables(shared, teacher, description)
        scales = teacher.floats("embedding.table" + SCALES, description.pieces) * weights.floats(
            "target_gain"
        )
        self._target_table = Matrix(
            embeddings.values, packer.lent(scales), None, embeddings.rows, embeddings.depth
        )
        own_biases = weights.floats("piece_bias", description.pieces)
        biases = without_marks(own_biases, description)
        biases[blank] = own_biases[blank] - description.blank_penalty
        offered: Shortlist | Preview | None
        if model.has_shortlist:
            common = model.shortlist.common
            offered = model.shortlist._replace(common=np.insert(common[common != blank], 0, blank))
        else:
            offered = model.preview("latent") or model.preview("teacher")
        output = packer.output(rows, biases, offered)
        output.blank, output.blank_vector = blank, packer.vector(weights, "blank_vector")
        return {"embedding": shared.embedding, "stack": shared.stack}, {
            "output": packer.address(output),
            "input_map": packer.linear(weights.within("input_map"), self._width, self._width),
            "offset_code": packer.vector(weights, "offset_code"),
        }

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
            embedding=packer.embedding(self._target_table),
            stack=packer.stack(weights.within("target_encoder"), 1),
        )
        head = self._head(weights, "posterior_offset", 2 * self._size, slice(self._size))
        return encoder, packer.network(
            stack=packer.stack(weights.within("target_reader"), 1, True), head=head
        )

    @lazy
    def _teacher(self) -> NativeTransformer:
        return NativeTransformer(self._model, "teacher", self._kernels, self.shared)

    def _encoded(
        self, network: int, table: Matrix, sequences: list[Pieces], outputs: int
    ) -> tuple[_Source, Latents]:
        packer, each = self._packer, list(map(len, sequences))
        lengths, joined, rows = packer.lengths(each), packed_pieces(sequences, table.rows), sum(each)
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
        state, mean = self._encoded(self._encoder, self._source_table, sentences, self._size)
        if self.shared:
            self.shared.keep(sentences, state.h)
        return Encoded(sentences, mean, state)

    def prior_std(self, source: Encoded) -> Latents:
        a = self._read(self._deviation, source, None, self._size).astype(np.float64)
        return (np.logaddexp(0, a) + STD_FLOOR).astype(np.float32)

    def lattice(self, source: Encoded, z: Latents, keep: int = 1) -> Lattice:
        return self._decoded(source, z, self._output_lengths(source, z), keep)

    def final_states(self, source: Encoded, z: Latents) -> NDArray[np.float32]:
        """[rows, width]: what the output layer reads at each position."""
        wanted = self._output_lengths(source, z)
        states = np.empty((sum(wanted), self._packer.stride), np.float32)
        self._decoded(source, z, wanted, 0, states.ctypes.data)
        return states[:, : self._width]

    def _output_lengths(self, source: Encoded, z: Latents) -> list[int]:
        each, prompt = source.state.each, self._prompt_rows
        if prompt and min(each) <= prompt:
            raise ValueError("A sentence must have pieces after the prompt.")
        if self._length:
            return self._predicted_lengths(source, z)
        return [self._layout.ctc_length(length - prompt) for length in each] * len(z)

    def _decoded(self, source: Encoded, z: Latents, wanted: list[int], keep: int, states: int = 0) -> Lattice:
        (h, joined, each, lengths), copies = source.state, len(z)
        lattice = Lattice(pieces(sum(wanted) * keep), floats(sum(wanted) * keep), keep, wanted)
        best = address(lattice.pieces), address(lattice.scores), keep, LATTICE_NATS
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
            CHOICES.pack(*best, 0, 0, states, 0),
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
        end = self._model.description.target_vocabulary.special.end
        targets, _ = self._encoded(encoder, self._target_table, [[*output, end] for output in outputs], 0)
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
