"""Greedy and beam search with an autoregressive model on the kernels."""

from collections.abc import Container
from itertools import count
from math import inf

from latentmt.architecture import longest_output
from latentmt.engines.native.autoregressive import NativeTransformer, Steps
from latentmt.engines.protocol import Candidate, Pieces

# Its total log-probability, its pieces, and the number of its key-value cache, or -1 once it has ended.
_Hypothesis = tuple[float, Pieces, int]


def search(network: NativeTransformer, sentences: list[Pieces], beam: int) -> list[list[Candidate]]:
    """Translate a batch piece by piece, and return up to `beam` candidates for each sentence.

    They are ranked by the mean log-probability of a piece, since the total would favour short ones.
    """
    steps = Steps(network, sentences, beam)
    limits = [min(longest_output(len(one)), steps.room) for one in sentences]
    found = greedy(steps, limits) if beam == 1 else beam_search(steps, limits, beam)
    return [_ranked(own, network.marks) for own in found]


def _ranked(hypotheses: list[_Hypothesis], marks: Container[int]) -> list[Candidate]:
    """Where fewer pieces were on offer than the beam is wide, some hypotheses are impossible."""
    possible = [one for one in hypotheses if one[0] > -inf] or hypotheses[:1]
    candidates = (
        Candidate([piece for piece in pieces if piece not in marks], total / len(pieces))
        for total, pieces, _ in possible
    )
    return sorted(candidates, key=lambda candidate: -candidate.score)


def greedy(steps: Steps, limits: list[int]) -> list[list[_Hypothesis]]:
    """Greedy search: each sentence takes its likeliest next piece, until the end mark or its limit of pieces.

    Returns one hypothesis for each sentence. Those that have ended drop out of the batch.
    """
    written: list[Pieces] = [[] for _ in limits]
    totals, caches, newest = [0.0] * len(limits), list(range(len(limits))), [steps.start] * len(limits)
    while caches:
        steps.step(caches, newest)
        results, caches, newest = zip(caches, steps.pieces, steps.scores, strict=False), [], []
        for cache, piece, score in results:
            written[cache].append(piece)
            totals[cache] += score
            if piece != steps.end and len(written[cache]) < limits[cache]:
                caches.append(cache)
                newest.append(piece)
    return [[(total, pieces, -1)] for total, pieces in zip(totals, written, strict=True)]


def beam_search(steps: Steps, limits: list[int], beam: int) -> list[list[_Hypothesis]]:
    """Beam search: keep the `beam` likeliest partial translations of each sentence, and return them.

    At each step every unfinished hypothesis offers its `beam` likeliest next pieces, and the offers with the
    highest total log-probability survive. A hypothesis ends with the end mark, or at the sentence's number of
    pieces in `limits`. It then goes on competing with an unchanged score, as in `Transformer.search`, and the
    search stops when all survivors have ended.

    Sentence s owns the key-value caches from s * beam, one for each unfinished hypothesis.
    """
    beams: list[list[_Hypothesis]] = [[(0.0, [], number * beam)] for number in range(len(limits))]
    newest = {number * beam: steps.start for number in range(len(limits))}  # each live cache's last piece
    pieces, scores = steps.pieces, steps.scores
    for length in count(1):
        if not newest:
            break
        caches = sorted(newest)
        steps.step(caches, [newest[cache] for cache in caches])
        firsts, newest = dict(zip(caches, count(0, beam))), {}
        for number in {cache // beam for cache in caches}:
            offers = [(total, steps.end, past, cache) for total, past, cache in beams[number] if cache < 0]
            for total, past, cache in beams[number]:
                if cache >= 0:
                    at = firsts[cache]
                    offers += [(total + scores[k], pieces[k], past, cache) for k in range(at, at + beam)]
            offers = sorted(offers, reverse=True)[:beam]
            parents = {cache for _, piece, _, cache in offers if piece != steps.end}
            free = [cache for cache in range(number * beam, (number + 1) * beam) if cache not in parents]
            beams[number] = []
            for total, piece, past, cache in offers:
                if cache < 0 or piece == steps.end or length >= limits[number]:
                    beams[number].append((total, past if cache < 0 else [*past, piece], -1))
                    continue
                if cache in newest:  # a first child takes over its parent's cache, and the others copy it
                    steps.copy(cache, cache := free.pop())
                newest[cache] = piece
                beams[number].append((total, [*past, piece], cache))
    return beams
