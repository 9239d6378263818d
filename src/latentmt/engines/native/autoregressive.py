"""An autoregressive Transformer on the kernels, and the key-value caches of a search with it."""

from array import array
from collections.abc import Iterator, Sequence
from ctypes import CDLL, memmove
from itertools import chain, islice
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from latentmt.architecture import longest_output
from latentmt.engines.native.buffers import Buffer, address, floats, pieces
from latentmt.engines.native.encoder import NativeEncoder
from latentmt.engines.native.library import CHOICES, NO_PIECE, SEQUENCE, Matrix
from latentmt.engines.native.packing import packed_pieces
from latentmt.engines.protocol import Pieces
from latentmt.model.description import Description
from latentmt.model.folder import ModelFolder
from latentmt.model.shortlist import Shortlist
from latentmt.model.weights import Weights

_ANY_NATS = 1000
_NEVER = -1e4  # the bias of a piece that must not be written
_ENCODER_ROWS = 256  # at a time: enough to share the weights, and few enough to stay in the core's cache


class _Read(NamedTuple):
    """Sentences as the decoder reads them."""

    buffer: Buffer  # the spare bytes come first
    each: list[tuple[int, int, int]]  # a sequence's last fields: the memory's rows, the memory, the offer


class Scored(NamedTuple):
    """What follows each of the pieces that were added, in their order."""

    pieces: "array[int]"  # the `keep` likeliest for each, the best first
    scores: "array[float]"  # their log-probabilities
    given_scores: "array[float]"  # of the piece that was asked about; minus infinity outside a shortlist


def target_tables(
    encoder: NativeEncoder, weights: Weights, description: Description
) -> tuple[Matrix, Matrix]:
    """The decoder's embeddings and its output layer. A table that has several roles is in memory once."""
    design, table, count = description.design, encoder.packer.table, description.pieces
    embeddings = encoder.table if design.shares_embedding else table(weights, "embedding.table", count)
    return embeddings, embeddings if design.has_tied_output else table(weights, "output.weight", count)


def without_marks(biases: NDArray[np.float32], description: Description) -> NDArray[np.float32]:
    """Rule out an imported model's padding, start and blank, which are no text. Our own know better."""
    biases = biases.copy()
    if description.is_imported:
        biases[list(description.marks - {description.target_vocabulary.special.end})] = _NEVER
    return biases


class NativeTransformer:
    """It writes the pieces of the model's shortlist, or without one the best of its preview.

    A sentence is all that the encoder reads: an imported model's prompt and end piece are part of it.
    """

    def __init__(
        self,
        model: ModelFolder,
        name: str = "teacher",
        library: CDLL | None = None,
        encoder: NativeEncoder | None = None,
    ) -> None:
        description = self.description = model.description
        self.marks = description.marks
        weights, design = model.int8_weights(name), description.design
        special, self.vocabulary = description.target_vocabulary.special, description.pieces
        self.start, self.end = NO_PIECE if special.start is None else special.start, special.end
        self.encoder = encoder = encoder or NativeEncoder(model, name, library, weights)
        self.kernels, self.run, packer = encoder.kernels, encoder.run, encoder.packer
        self.embeddings, self.output_table = target_tables(encoder, weights, description)
        biases = np.zeros(self.vocabulary, np.float32)
        if design.has_output_bias:
            biases = weights.floats("output.bias", self.vocabulary)
        offered = self._with_end(model.shortlist) if model.has_shortlist else model.preview(name)
        output = packer.output(self.output_table, without_marks(biases, description), offered)
        layers = getattr(description, name).decoder_layers
        stack = packer.stack(weights.within("decoder"), layers, True, True, design.teacher_decoder)
        self._output, self._stack = packer.address(output), packer.address(stack)
        embedding = packer.embedding(self.embeddings, design.teacher_decoder)
        self.decoder = packer.network(embedding=embedding, output=self._output, stack=stack)

    def _with_end(self, shortlist: Shortlist) -> Shortlist:
        common = shortlist.common[shortlist.common != self.description.target_vocabulary.special.blank]
        return shortlist._replace(common=np.append(common, self.end).astype(np.uint16))

    def cache_bytes(self, length: int) -> int:
        return self.kernels.cache_bytes(self._stack, length)

    def read(self, sentences: list[Pieces], spare: int = 0) -> _Read:
        kernels, each, end = self.kernels, [], spare
        for length in map(len, sentences):
            offer = end + kernels.memory_bytes(self._stack, length)
            each.append((length, end, offer))
            end = offer + (offer_bytes := kernels.offer_bytes(self._output, length))
        buffer = Buffer(end)
        at = buffer.address
        each = [(length, at + memory, at + offer if offer_bytes else 0) for length, memory, offer in each]
        for part in _parts(sentences):
            source, h = self.encoder.encode(sentences[part])
            sequences = b"".join([SEQUENCE.pack(0, 0, 0, *one) for one in each[part]])
            self.run(kernels.begin, self.decoder, source, address(h), sequences, len(each[part]))
        return _Read(buffer, each)

    def score(
        self,
        sequences: list[bytes],
        added: list[Pieces],
        keep: int,
        given: list[Pieces] | None,
        states: int = 0,
        limits: Sequence[float] = (),
    ) -> Scored:
        """Run the decoder over each sequence's `added` pieces, for which its cache must have room."""
        rows, joined = sum(map(len, added)), packed_pieces(added, self.vocabulary, self.start)
        if given is not None and [*map(len, given)] != [*map(len, added)]:
            raise ValueError("There must be one given piece for each piece that is added.")
        asked = array("H", packed_pieces(given, self.vocabulary) if given else b"")
        scored = Scored(pieces(rows * keep), floats(rows * keep), floats(len(asked)))
        best = address(scored.pieces), address(scored.scores), keep, _ANY_NATS
        by_row = array("f")
        for own, limit in zip(added, limits, strict=True) if limits and given and keep else ():
            by_row.extend([inf] + [limit] * (len(own) - 1))
        asking = address(asked) if given else 0, address(scored.given_scores)
        choices = CHOICES.pack(*best, *asking, states, address(by_row) if by_row else 0)
        self.run(self.kernels.extend, self.decoder, joined, b"".join(sequences), len(sequences), choices)
        return scored

    def _forced(self, sentences: list[Pieces], outputs: list[list[Pieces]], states: int = 0) -> Scored:
        read, previous = self.read(sentences), [[self.start, *output] for output in chain(*outputs)]
        self.encoder.packer.lengths(list(map(len, previous)))
        owners = zip(read.each, outputs, strict=True)
        sequences = [SEQUENCE.pack(len(one) + 1, 0, 0, *source) for source, own in owners for one in own]
        return self.score(sequences, previous, 0, [[*one, self.end] for one in chain(*outputs)], states)

    def mean_log_probabilities(
        self, sentences: list[Pieces], outputs: list[list[Pieces]]
    ) -> list[list[float]]:
        """Of each sentence's outputs, the end mark included. It is minus infinity outside a shortlist."""
        each = iter(self._forced(sentences, outputs).given_scores)
        return [[sum(islice(each, len(one) + 1)) / (len(one) + 1) for one in own] for own in outputs]

    def final_states(self, sentences: list[Pieces], outputs: list[Pieces]) -> NDArray[np.float32]:
        """[rows, width]: what the output layer reads before each piece of each output, and before its end."""
        states = np.empty((sum(map(len, outputs)) + len(outputs), self.encoder.packer.stride), np.float32)
        self._forced(sentences, [[output] for output in outputs], states.ctypes.data)
        return states[:, : self.description.shape.width]


def _parts(sentences: list[Pieces]) -> Iterator[slice]:
    first = rows = 0
    for at, sentence in enumerate(sentences):
        if rows and rows + len(sentence) > _ENCODER_ROWS:
            yield slice(first, at)
            first, rows = at, 0
        rows += len(sentence)
    yield slice(first, None)


class Steps:
    """A search in progress. Sentence s has the key-value caches from s * beam, one for each hypothesis.

    A cache starts empty, and its first piece is `start`. `pasts` counts the pieces in each, and `room` is the
    most that any can hold.
    """

    def __init__(self, network: NativeTransformer, sentences: list[Pieces], beam: int = 1) -> None:
        self._network, count = network, len(sentences) * beam
        self.start, self.end, self.pasts = network.start, network.end, [0] * count
        # A prompt may take a source past the length that the positions were counted for.
        self.room = min(longest_output(max(map(len, sentences))), network.encoder.packer.positions)
        size = network.cache_bytes(self.room)
        self._buffer, each = network.read(sentences, count * size)
        self._fields = [(self._buffer.address + at * size, *each[at // beam]) for at in range(count)]
        self.pieces, self.scores = pieces(count * beam), floats(count * beam)
        self._choices = CHOICES.pack(address(self.pieces), address(self.scores), beam, _ANY_NATS, 0, 0, 0, 0)

    def copy(self, cache: int, to: int) -> None:
        past = self.pasts[to] = self.pasts[cache]
        memmove(self._fields[to][0], self._fields[cache][0], self._network.cache_bytes(past))

    def roll_back(self, cache: int, past: int) -> None:
        """Forget all but the cache's first `past` pieces."""
        if not 0 <= past <= self.pasts[cache]:
            raise ValueError(f"The cache holds {self.pasts[cache]} pieces, and cannot go back to {past}.")
        self.pasts[cache] = past

    def step(self, caches: list[int], newest: Pieces) -> None:
        """Add one piece to each of the caches. It is the quick form of `extend`, and allocates nothing.

        `pieces` and `scores` then start with the `beam` likeliest next pieces of each.
        """
        network, pasts, fields, count = self._network, self.pasts, self._fields, len(caches)
        if max(pasts) >= self.room or not len(newest) == count == len({*caches}):
            self._check_room(caches, [[piece] for piece in newest])
        added, sequences = packed_pieces([newest], network.vocabulary, self.start), b""
        for cache in caches:
            sequences += SEQUENCE.pack(1, pasts[cache], *fields[cache])
            pasts[cache] += 1
        network.run(network.kernels.extend, network.decoder, added, sequences, count, self._choices)

    def extend(
        self,
        caches: list[int],
        added: list[Pieces],
        keep: int = 1,
        given: list[Pieces] | None = None,
        limits: Sequence[float] = (),
    ) -> Scored:
        """Add some pieces to each of the caches, whatever their pasts, in one pass over the weights.

        After each added piece it finds the `keep` likeliest next ones, and scores the one in the same
        place of `given`. The results are exactly those of adding the pieces one by one.
        Once a given piece is more than its cache's limit under the best, in nats, the rest may go unscored.
        """
        self._check_room(caches, added)
        both = list(zip(caches, map(len, added), strict=True))
        sequences = [SEQUENCE.pack(rows, self.pasts[cache], *self._fields[cache]) for cache, rows in both]
        scored = self._network.score(sequences, added, keep, given, limits=limits)
        for cache, rows in both:
            self.pasts[cache] += rows
        return scored

    def _check_room(self, caches: list[int], added: list[Pieces]) -> None:
        if len({*caches}) < len(caches) or not all(added):
            raise ValueError("Each cache is named once, and gets at least one piece.")
        if any(self.pasts[cache] + len(own) > self.room for cache, own in zip(caches, added, strict=True)):
            raise ValueError("The caches are full.")
