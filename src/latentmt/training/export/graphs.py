"""The graphs that the ONNX engine runs. `docs/architecture.md` lists their inputs and outputs.

Axes: c candidates, n source positions, m target positions, D latent dimensions.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from latentmt.architecture import LENGTH_CLASSES, STD_FLOOR, most_positions
from latentmt.model.folder import INT8_FILES
from latentmt.model.shortlist import SHORTLIST, Shortlist
from latentmt.models.latent import LatentModel
from latentmt.models.refiners import ScoreNetwork
from latentmt.models.transformer import Transformer
from latentmt.text.subwords import BLANK, START
from latentmt.training.export.builder import FLOAT, INT32, INT64, Graph, WeightFiles
from latentmt.training.export.layers import (
    add_positions,
    array,
    chosen_logits,
    embed,
    first,
    float_linear,
    int8_product,
    length_of,
    real_lengths,
    stack,
)


def write_graphs(
    folder: Path,
    latent: LatentModel,
    score: ScoreNetwork | None,
    teacher: Transformer,
    shortlist: Shortlist,
    max_pieces: int,
    blank_penalty: float = 0.0,
) -> None:
    student = _Student(latent, shortlist, most_positions(max_pieces, latent.layout), blank_penalty)
    weights = WeightFiles(folder, [INT8_FILES["latent"], INT8_FILES["teacher"], SHORTLIST])
    graphs = {name: Graph(weights) for name in ("encode", "lattice", "posterior", "teacher")}
    student.encode(graphs["encode"])
    student.lattice(graphs["lattice"])
    student.posterior(graphs["posterior"])
    if score is not None:
        student.score(graphs.setdefault("score", Graph(weights)), score)
    _teacher_scores(graphs["teacher"], teacher, student.positions)
    for name, graph in graphs.items():
        graph.save(folder / f"{name}.onnx")


@dataclass
class _Student:
    model: LatentModel
    shortlist: Shortlist
    positions: int
    blank_penalty: float

    def encode(self, graph: Graph) -> None:
        model, source = self.model, graph.input("source", INT64, 1, "n")
        h = stack(graph, embed(graph, source, model.embedding, self.positions), model.encoder)
        mean, a = graph.several(2, "Split", float_linear(graph, h, model.prior_head), axis=2, num_outputs=2)
        graph.output("h", h, FLOAT, 1, "n", model.latent_in.out_features)
        graph.output("mean", mean, FLOAT, 1, "n", model.layout.latent_size)
        std = graph("Add", graph("Softplus", a), STD_FLOOR)
        graph.output("std", std, FLOAT, 1, "n", model.layout.latent_size)

    def lattice(self, graph: Graph) -> None:
        """The likeliest pieces at each position, among those that the shortlist allows for the source."""
        source, h, z = graph.input("source", INT64, 1, "n"), self._h(graph), self._z(graph)
        states, m = self._decoded(graph, h, z)
        common, per_piece = self.shortlist
        offered = graph("Reshape", graph("Gather", per_piece, source), [-1])
        # A piece that is offered twice would count twice in the softmax.
        allowed = graph("Unique", graph("Cast", graph("Concat", common, offered, axis=0), to=INT64))
        bias = -self.blank_penalty * (np.arange(len(per_piece)) == BLANK)
        logits = chosen_logits(graph, states, self.model.embedding, allowed, bias)
        keep = graph("Min", graph.input("keep", INT64, 1), graph("Shape", allowed))
        scores, places = graph.several(2, "TopK", graph("LogSoftmax", logits), keep)
        graph.output("pieces", graph("Gather", allowed, places), INT64, "c", "m", "k")
        graph.output("scores", scores, FLOAT, "c", "m", "k")
        lengths = graph("Expand", graph("Reshape", m, [-1]), graph("Shape", z, end=1))
        graph.output("lengths", lengths, INT64, "c")

    def posterior(self, graph: Graph) -> None:
        model, h, target = self.model, self._h(graph), graph.input("target", INT64, "c", "m")
        lengths = real_lengths(graph, target)
        g = stack(
            graph,
            embed(graph, target, model.embedding, self.positions),
            model.target_encoder,
            lengths=lengths,
        )
        queries = graph("Expand", h, graph("Concat", graph("Shape", lengths), [1, 1], axis=0))
        read = stack(graph, queries, model.target_reader, g, memory_lengths=lengths)
        head = graph(
            "Add", float_linear(graph, h, model.prior_head), float_linear(graph, read, model.posterior_offset)
        )
        size = model.layout.latent_size
        graph.output("mean", graph("Slice", head, [0], [size], [2]), FLOAT, "c", "n", size)

    def score(self, graph: Graph, network: ScoreNetwork) -> None:
        x = graph("Add", self._h(graph), float_linear(graph, self._z(graph), network.latent_in))
        move = graph(
            "Mul", float_linear(graph, stack(graph, x, network.stack), network.head), network.step_size
        )
        graph.output("move", move, FLOAT, "c", "n", self.model.layout.latent_size)

    def _h(self, graph: Graph) -> str:
        return graph.input("h", FLOAT, 1, "n", self.model.latent_in.out_features)

    def _z(self, graph: Graph) -> str:
        return graph.input("z", FLOAT, "c", "n", self.model.layout.latent_size)

    def _decoded(self, graph: Graph, h: str, z: str) -> tuple[str, str]:
        """The states [c, m, width], and how many are real: of all the candidates, or of each."""
        model, n = self.model, length_of(graph, h)
        u = graph("Add", h, float_linear(graph, z, model.latent_in))
        lengths = ""
        if model.length is None:
            m = longest = graph("Gather", [model.layout.ctc_length(k) for k in range(self.positions)], n)
        else:
            classes = float_linear(graph, graph("ReduceMean", u, [1]), model.length.classes)
            m = graph("Add", graph("ArgMax", classes, axis=2), graph("Sub", n, [LENGTH_CLASSES // 2]))
            m = graph("Max", m, [1])  # [c, 1, 1]
            longest = graph("Reshape", graph("ReduceMax", m), [1])
            lengths = graph("Cast", graph("Reshape", m, [-1]), to=INT32)
        # The length transform, with all distances in units of sqrt(2) s.
        places = (np.arange(self.positions) + 0.5) / (2**0.5 * float(model.log_spread.exp()))
        ratio = graph("Div", graph("Cast", n, to=FLOAT), graph("Cast", m, to=FLOAT))
        distance = graph(
            "Sub", graph("Mul", first(graph, places[:, None], longest), ratio), first(graph, places, n)
        )
        weights = graph("Softmax", graph("Neg", graph("Mul", distance, distance)))
        x = add_positions(graph, graph("MatMul", weights, u), model.embedding, self.positions)
        return stack(graph, x, model.decoder, u, lengths=lengths), m


def _teacher_scores(graph: Graph, teacher: Transformer, positions: int) -> None:
    """The mean log-probability of each target, which must end in the end mark."""
    source, target = graph.input("source", INT64, 1, "n"), graph.input("target", INT64, "c", "m")
    h = stack(graph, embed(graph, source, teacher.embedding, positions), teacher.encoder)
    previous = graph("Pad", target, [0, 1, 0, -1], START)
    x = embed(graph, previous, teacher.embedding, positions)
    states = stack(graph, x, teacher.decoder, h, causal=True, shared_memory=True)
    scores = graph("LogSoftmax", int8_product(graph, states, array(teacher.embedding.table)))
    own = graph("Squeeze", graph("GatherElements", scores, graph("Unsqueeze", target, [2]), axis=2), [2])
    real = graph("Cast", graph("Sign", target), to=FLOAT)
    total, count = (graph("ReduceSum", part, [1], keepdims=0) for part in (graph("Mul", own, real), real))
    graph.output("score", graph("Div", total, count), FLOAT, "c")
