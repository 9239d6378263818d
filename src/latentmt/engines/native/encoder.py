"""A teacher's encoder on the kernels."""

from array import array
from collections import OrderedDict
from contextlib import suppress
from ctypes import CDLL
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from latentmt.engines.native.buffers import Workspaces, address, floats
from latentmt.engines.native.library import kernels
from latentmt.engines.native.packing import Packer, packed_pieces
from latentmt.engines.protocol import Pieces
from latentmt.model.folder import ModelFolder
from latentmt.model.weights import Weights

_KEPT_SENTENCES = 1024


class NativeEncoder:
    """A sentence is all that the encoder reads: an imported model's prompt and end piece are part of it.

    `weights` saves reading the network's file again. Any number of threads may share an encoder.
    """

    def __init__(
        self,
        model: ModelFolder,
        name: str = "teacher",
        library: CDLL | None = None,
        weights: Weights | None = None,
    ) -> None:
        description, weights = model.description, weights or model.int8_weights(name)
        self.kernels, self.run = library or kernels(), Workspaces().run
        self.packer = packer = Packer(self.kernels, description)
        self._width, design = description.shape.width, description.design
        table = "embedding.table" if design.shares_embedding else "source_embedding.table"
        self.table = packer.table(weights, table, description.source_vocabulary.pieces)
        self.embedding = packer.embedding(self.table, design.teacher_encoder)
        layers = getattr(description, name).encoder_layers
        self.stack = packer.stack(weights.within("encoder"), layers, design=design.teacher_encoder)
        self._network = packer.network(embedding=self.embedding, stack=self.stack)
        # A student's states, until the teacher that checks its drafts takes them. None if none does.
        self._kept: OrderedDict[tuple[int, ...], array[float]] | None = None

    def expect_checks(self) -> None:
        if self._kept is None:
            self._kept = OrderedDict()

    def keep(self, sentences: list[Pieces], h: "array[float]") -> None:
        """Spare `encode` these sentences, once. It needs no lock: threads that race only encode again."""
        if (kept := self._kept) is None:
            return
        ends = accumulate([len(one) * self.packer.stride for one in sentences], initial=0)
        kept.update(zip(map(tuple, sentences), [h[start:end] for start, end in pairwise(ends)], strict=True))
        with suppress(KeyError):
            while len(kept) > _KEPT_SENTENCES:
                kept.popitem(last=False)

    def states(self, sentences: list[Pieces]) -> list[NDArray[np.float32]]:
        """For each sentence, [its pieces, width]. Batches of a few hundred pieces are the quickest."""
        rows = np.frombuffer(self.encode(sentences)[1], np.float32).reshape(-1, self.packer.stride)
        return np.split(rows[:, : self._width], list(accumulate(map(len, sentences[:-1]))))

    def encode(self, sentences: list[Pieces]) -> tuple[bytes, "array[float]"]:
        """The sentences' pieces and states, as the kernels take them."""
        each = list(map(len, sentences))
        lengths, source = self.packer.lengths(each), packed_pieces(sentences, self.table.rows)
        if self._kept:
            kept = {own: self._kept.pop(own, array("f")) for own in {*map(tuple, sentences)}}
            if all(kept.values()):
                return source, array("f", b"".join([kept[tuple(one)] for one in sentences]))
        h = floats(sum(each) * self.packer.stride)
        self.run(self.kernels.encode, self._network, source, lengths, len(each), address(h), None)
        return source, h
