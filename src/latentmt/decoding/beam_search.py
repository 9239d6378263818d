"""Greedy and beam search with an autoregressive model on the kernels."""

from itertools import count

from latentmt.architecture import longest_output
from latentmt.engines.native.autoregressive import NativeTransformer, Steps
from latentmt.engines.protocol import Candidate, Pieces
from latentmt.text.subwords import END, MASK, START

_Hypothesis = tuple[
    float, Pieces, int
]  # its total log-probability, its pieces, and its slot or -1 once ended


def search(network: NativeTransformer, sentences: list[Pieces], beam: int) -> list[list[Candidate]]:
    """Each sentence's hypotheses, by their mean log-probability."""
    steps, limits = Steps(network, sentences, beam), [longest_output(len(one)) for one in sentences]
    found = greedy(steps, limits) if beam == 1 else beam_search(steps, limits, beam)
    return [
        sorted(
            (
                Candidate([piece for piece in pieces if piece > MASK], total / len(pieces))
                for total, pieces, _ in own
            ),
            key=lambda candidate: -candidate.score,
        )
        for own in found
    ]


def greedy(steps: Steps, limits: list[int]) -> list[list[_Hypothesis]]:
    written: list[Pieces] = [[] for _ in limits]
    totals, slots, newest = [0.0] * len(limits), list(range(len(limits))), [START] * len(limits)
    while slots:
        steps.step(slots, newest)
        results, slots, newest = zip(slots, steps.pieces, steps.scores, strict=False), [], []
        for slot, piece, score in results:
            written[slot].append(piece)
            totals[slot] += score
            if piece != END and len(written[slot]) < limits[slot]:
                slots.append(slot)
                newest.append(piece)
    return [[(total, pieces, -1)] for total, pieces in zip(totals, written, strict=True)]


def beam_search(steps: Steps, limits: list[int], beam: int) -> list[list[_Hypothesis]]:
    """An ended hypothesis keeps its place and its score, as in `Transformer.search`."""
    beams: list[list[_Hypothesis]] = [[(0.0, [], number * beam)] for number in range(len(limits))]
    newest = {number * beam: START for number in range(len(limits))}
    pieces, scores = steps.pieces, steps.scores
    for length in count(1):
        if not newest:
            break
        slots = sorted(newest)
        steps.step(slots, [newest[slot] for slot in slots])
        firsts, newest = dict(zip(slots, count(0, beam))), {}
        for number in {slot // beam for slot in slots}:
            offers = [(total, END, past, slot) for total, past, slot in beams[number] if slot < 0]
            for total, past, slot in beams[number]:
                if slot >= 0:
                    at = firsts[slot]
                    offers += [(total + scores[k], pieces[k], past, slot) for k in range(at, at + beam)]
            offers = sorted(offers, reverse=True)[:beam]
            parents = {slot for _, piece, _, slot in offers if piece != END}
            free = [slot for slot in range(number * beam, (number + 1) * beam) if slot not in parents]
            beams[number] = []
            for total, piece, past, slot in offers:
                if slot < 0 or piece == END or length >= limits[number]:
                    beams[number].append((total, past if slot < 0 else [*past, piece], -1))
                    continue
                if slot in newest:  # a first child takes over its parent's cache, and the others copy it
                    steps.copy(slot, slot := free.pop())
                newest[slot] = piece
                beams[number].append((total, [*past, piece], slot))
    return beams
