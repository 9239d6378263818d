"""An autoregressive Transformer on the kernels, which writes only the pieces of the student's shortlist."""

import struct
from array import array
from ctypes import CDLL, memmove
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from latentmt.architecture import longest_output
from latentmt.engines.native.buffers import Buffer, Workspaces, address, floats, pieces
from latentmt.engines.native.library import CHOICES, SEQUENCE, kernels
from latentmt.engines.native.packing import Packer
from latentmt.engines.protocol import Pieces
from latentmt.model.folder import ModelFolder
from latentmt.text.subwords import BLANK, END, START

_ANY_NATS = 1000


class _Read(NamedTuple):
    """Sentences as the decoder reads them."""

    buffer: Buffer  # the spare bytes come first
    each: list[
        tuple[int, int, int]
    ]  # the last fields of a sequence: the memory's rows, the memory, the offer


class NativeTransformer:
    def __init__(self, model: ModelFolder, name: str, library: CDLL | None = None) -> None:
        self.kernels = library or kernels()
        self.run, weights, depth = (
            Workspaces().run,
            model.int8_weights(name),
            getattr(model.description, name),
        )
        self.packer = packer = Packer(self.kernels, model.description)
        shortlist = model.shortlist
        common = np.append(shortlist.common[shortlist.common != BLANK], END).astype(np.uint16)
        self._embedding = packer.embedding(weights, shortlist._replace(common=common))
        encoder = packer.stack(weights.within("encoder"), depth.encoder_layers)
        decoder = packer.stack(weights.within("decoder"), depth.decoder_layers, cross=True, causal=True)
        self._encoder = packer.network(embedding=self._embedding, stack=encoder)
        self.decoder, self._stack = (
            packer.network(embedding=self._embedding, stack=decoder),
            packer.address(decoder),
        )

    def cache_bytes(self, length: int) -> int:
        return self.kernels.cache_bytes(self._stack, length)

    def read(self, sentences: list[Pieces], spare: int = 0) -> _Read:
        packer, lengths = self.packer, list(map(len, sentences))
        packed, source, h = (
            packer.lengths(lengths),
            packer.pieces(sentences),
            floats(sum(lengths) * packer.stride),
        )
        self.run(self.kernels.encode, self._encoder, source, packed, len(lengths), address(h), None)
        memory = self.cache_bytes(max(lengths))
        size = memory + self.kernels.offer_bytes(self._embedding, max(lengths))
        buffer = Buffer(spare + len(lengths) * size)
        starts = range(buffer.address + spare, buffer.address + spare + len(lengths) * size, size)
        each = [(length, start, start + memory) for length, start in zip(lengths, starts, strict=True)]
        sequences = b"".join([SEQUENCE.pack(0, 0, *one) for one in each])
        self.run(self.kernels.begin, self.decoder, source, address(h), sequences, len(each))
        return _Read(buffer, each)

    def mean_log_probabilities(
        self, sentences: list[Pieces], outputs: list[list[Pieces]]
    ) -> list[list[float]]:
        """Of each sentence's outputs, the end mark included. It is minus infinity outside the shortlist."""
        read, previous = self.read(sentences), [[START, *output] for output in chain(*outputs)]
        self.packer.lengths(list(map(len, previous)))
        owners = zip(read.each, outputs, strict=True)
        sequences = b"".join(
            [SEQUENCE.pack(len(one) + 1, 0, *source) for source, own in owners for one in own]
        )
        wanted = array("H", [piece for output in chain(*outputs) for piece in (*output, END)])
        scores = floats(len(wanted))
        choices = CHOICES.pack(address(wanted), address(scores), 0, 0)
        self.run(
            self.kernels.extend,
            self.decoder,
            self.packer.pieces(previous),
            sequences,
            len(previous),
            0,
            choices,
        )
        each = iter(scores)
        return [[sum(islice(each, len(one) + 1)) / (len(one) + 1) for one in own] for own in outputs]


class Steps:
    """A search in progress. Sentence s has the key-value caches from s * beam, one for each hypothesis."""

    def __init__(self, network: NativeTransformer, sentences: list[Pieces], beam: int) -> None:
        self._network, self._past, count = network, 0, len(sentences) * beam
        self._longest = longest_output(max(map(len, sentences)))
        network.packer.lengths([self._longest])
        size = network.cache_bytes(self._longest)
        self._buffer, each = network.read(sentences, count * size)
        self._caches = range(self._buffer.address, self._buffer.address + count * size, size)
        self._sequences = [
            SEQUENCE.pack(1, cache, *each[number // beam]) for number, cache in enumerate(self._caches)
        ]
        self.pieces, self.scores = pieces(count * beam), floats(count * beam)
        self._choices = CHOICES.pack(address(self.pieces), address(self.scores), beam, _ANY_NATS)

    def copy(self, cache: int, to: int) -> None:
        memmove(self._caches[to], self._caches[cache], self._network.cache_bytes(self._past))

    def step(self, caches: list[int], newest: Pieces) -> None:
        """Add START, or a piece that it offered, to each of the caches.

        `pieces` and `scores` then start with the `beam` likeliest next pieces of each.
        """
        network, count, past = self._network, len(caches), self._past
        if past >= self._longest or count > len(self._caches):
            raise ValueError("The caches are full.")
        sequences = b"".join(map(self._sequences.__getitem__, caches))
        added = struct.pack(f"{count}H", *newest)
        network.run(network.kernels.extend, network.decoder, added, sequences, count, past, self._choices)
        self._past = past + 1
