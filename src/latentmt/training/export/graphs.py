"""The graphs that the ONNX engine runs. `docs/architecture.md` lists their inputs and outputs.

Axes: c candidates, n source positions, m target positions, D latent dimensions.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from latentmt.architecture import LENGTH_CLASSES, most_positions
from latentmt.engines.folder import STUDENT_WEIGHTS, TEACHER_WEIGHTS
from latentmt.engines.shortlist import Shortlist
from latentmt.models.latent import STD_FLOOR, LatentModel
from latentmt.models.refiners import ScoreNetwork
from latentmt.models.transformer import Transformer
from latentmt.text.subwords import BLANK, PAD, START
from latentmt.training.export.builder import FLOAT, INT64, Graph, WeightFile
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
    weights = WeightFile(folder / STUDENT_WEIGHTS)
    graphs = {name: Graph(weights) for name in ("one_pass", "encode", "decode", "decode_scored", "posterior")}
    student.one_pass(graphs["one_pass"])
    student.encode(graphs["encode"])
    student.decode(graphs["decode"], scored=False)
    student.decode(graphs["decode_scored"], scored=True)
    student.posterior(graphs["posterior"])
    if score is not None:
        student.score(graphs.setdefault("score", Graph(weights)), score)
        student.one_pass(graphs.setdefault("score_pass", Graph(weights)), score)
    graphs["teacher"] = Graph(WeightFile(folder / TEACHER_WEIGHTS))
    _teacher_scores(graphs["teacher"], teacher, student.positions)
    for name, graph in graphs.items():
        graph.save(folder / f"{name}.onnx")


@dataclass
class _Student:
    model: LatentModel
    shortlist: Shortlist
    positions: int
    blank_penalty: float

    def one_pass(self, graph: Graph, score: ScoreNetwork | None = None) -> None:
        """From the prior mean, or with `score` from one score step further."""
        head, size = self.model.prior_head, self.model.layout.latent_size
        h = self._encoded(graph, source := graph.input("source", INT64, 1, "n"))
        z = graph("Add", graph("MatMul", h, array(head.weight)[:size].T), array(head.bias)[:size])
        if score is not None:
            z = graph("Add", z, _score_move(graph, score, h, z))
        self._write(graph, source, *self._decoded(graph, h, z, batched=False), scored=False)

    def encode(self, graph: Graph) -> None:
        h = self._encoded(graph, graph.input("source", INT64, 1, "n"))
        mean, a = graph.several(
            2, "Split", float_linear(graph, h, self.model.prior_head), axis=2, num_outputs=2
        )
        graph.output("h", h, FLOAT)
        graph.output("mean", mean, FLOAT)
        graph.output("std", graph("Add", graph("Softplus", a), STD_FLOOR), FLOAT)

    def decode(self, graph: Graph, scored: bool) -> None:
        source = graph.input("source", INT64, 1, "n")
        decoded = self._decoded(graph, self._h(graph), self._z(graph), batched=True)
        self._write(graph, source, *decoded, scored)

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
        graph.output("mean", graph("Slice", head, [0], [model.layout.latent_size], [2]), FLOAT)

    def score(self, graph: Graph, network: ScoreNetwork) -> None:
        graph.output("move", _score_move(graph, network, self._h(graph), self._z(graph)), FLOAT)

    def _h(self, graph: Graph) -> str:
        return graph.input("h", FLOAT, 1, "n", self.model.latent_in.out_features)

    def _z(self, graph: Graph) -> str:
        return graph.input("z", FLOAT, "c", "n", self.model.layout.latent_size)

    def _encoded(self, graph: Graph, source: str) -> str:
        return stack(graph, embed(graph, source, self.model.embedding, self.positions), self.model.encoder)

    def _decoded(self, graph: Graph, h: str, z: str, batched: bool) -> tuple[str, str]:
        """The states [c, m, width], and a mask of the real ones where the candidates' lengths may differ."""
        model, n = self.model, length_of(graph, h)
        u = graph("Add", h, float_linear(graph, z, model.latent_in))
        real = lengths = ""
        if model.length is None:
            m = longest = graph("Gather", [model.layout.ctc_length(k) for k in range(self.positions)], n)
        else:
            classes = float_linear(graph, graph("ReduceMean", u, [1]), model.length.classes)
            m = graph("Add", graph("ArgMax", classes, axis=2), graph("Sub", n, [LENGTH_CLASSES // 2]))
            m = graph("Max", m, [1])  # [c, 1, 1]
            longest = graph("Reshape", graph("ReduceMax", m), [1])
            if batched:
                real = graph(
                    "Less", first(graph, np.arange(self.positions), longest), graph("Squeeze", m, [2])
                )
                lengths = real_lengths(graph, graph("Cast", real, to=INT64))
        # The length transform, with all distances in units of sqrt(2) s.
        places = (np.arange(self.positions) + 0.5) / (2**0.5 * float(model.log_spread.exp()))
        ratio = graph("Div", graph("Cast", n, to=FLOAT), graph("Cast", m, to=FLOAT))
        distance = graph(
            "Sub", graph("Mul", first(graph, places[:, None], longest), ratio), first(graph, places, n)
        )
        weights = graph("Softmax", graph("Neg", graph("Mul", distance, distance)))
        x = add_positions(graph, graph("MatMul", weights, u), model.embedding, self.positions)
        return stack(graph, x, model.decoder, u, lengths=lengths), real

    def _write(self, graph: Graph, source: str, states: str, real: str, scored: bool) -> None:
        """The likeliest piece at each position, among those that the shortlist allows for the source."""
        common, per_piece = self.shortlist
        offered = graph("Reshape", graph("Gather", per_piece, source), [-1])
        allowed = graph("Cast", graph("Concat", common, offered, axis=0), to=INT64)
        if scored:  # a piece that is offered twice would count twice in the softmax
            allowed = graph("Unique", allowed)
        bias = -self.blank_penalty * (np.arange(len(per_piece)) == BLANK)
        logits = chosen_logits(graph, states, self.model.embedding, allowed, bias)
        written = graph("Gather", allowed, graph("ArgMax", logits, axis=2, keepdims=0))
        graph.output("written", graph("Where", real, written, PAD) if real else written, INT64)
        if scored:
            best = graph("ReduceMax", graph("LogSoftmax", logits), [2], keepdims=0)
            best = graph("Where", real, best, 0.0) if real else best
            graph.output("total", graph("ReduceSum", best, [1], keepdims=0), FLOAT)


def _score_move(graph: Graph, network: ScoreNetwork, h: str, z: str) -> str:
    x = graph("Add", h, float_linear(graph, z, network.latent_in))
    return graph("MatMul", stack(graph, x, network.stack), network.step_size * array(network.head.weight).T)


def _teacher_scores(graph: Graph, teacher: Transformer, positions: int) -> None:
    """The mean log-probability of each target, which must end in the end mark."""
    source, target = graph.input("source", INT64, 1, "n"), graph.input("target", INT64, "c", "m")
    h = stack(graph, embed(graph, source, teacher.embedding, positions), teacher.encoder)
    previous = graph("Pad", target, [0, 1, 0, -1], START)
    x = embed(graph, previous, teacher.embedding, positions)
    states = stack(graph, x, teacher.decoder, h, causal=True, shared_memory=True)
    scores = graph("LogSoftmax", int8_product(graph, states, array(teacher.embedding.table).T))
    own = graph("Squeeze", graph("GatherElements", scores, graph("Unsqueeze", target, [2]), axis=2), [2])
    real = graph("Cast", graph("Sign", target), to=FLOAT)
    total, count = (graph("ReduceSum", part, [1], keepdims=0) for part in (graph("Mul", own, real), real))
    graph.output("score", graph("Div", total, count), FLOAT)
