"""Choosing among a model's candidates for a segment, and saying how far to trust the choice."""

from collections.abc import Iterator
from typing import NamedTuple

from latentmt.decoding.confidence import Confidence
from latentmt.engines.protocol import Candidate
from latentmt.text.restore.checks import Flaw, is_copy
from latentmt.text.segment.prepared import Origin, Output, Segment
from latentmt.translator.route import Relayed, Route

Verdict = tuple[float, Origin]
_RECALLED = [Candidate([], 0.0)]
UNTRANSLATED: Verdict = 0.0, "model"
_WITH_AN_UNTRANSLATED_WORD = 0.25  # the most confidence that such a sentence gets


class Choice(NamedTuple):
    segment: Segment  # as the model saw it last
    candidates: list[Candidate]
    rank: int
    output: Output


class Judged(NamedTuple):
    """A segment's translation."""

    segment: Segment
    candidates: list[Candidate]
    rank: int
    output: Output
    confidence: float
    is_untranslated: bool = False

    @property
    def verdict(self) -> Verdict:
        return self.confidence, self.segment.origin


def judge(route: Route, segments: list[Segment]) -> Iterator[Judged]:
    found = iter(route.backend([segment.pieces for segment in segments if segment.origin != "memory"]))
    for segment in segments:
        if segment.origin == "memory":
            yield Judged(segment, _RECALLED, 0, segment.output([]), 1.0)
        else:
            yield with_confidence(route.confidence, best_choice(route, segment, next(found)))


def with_confidence(estimate: Confidence, choice: Choice) -> Judged:
    segment, candidates, rank, output = choice
    if isinstance(chosen := candidates[rank], Relayed):
        output.repaired = max(output.repaired, chosen.repaired)
    if is_copy(output.text, segment.shown) or (isinstance(chosen, Relayed) and chosen.is_untranslated):
        return Judged(*choice, UNTRANSLATED[0], is_untranslated=True)
    confidence = estimate(segment.pieces, candidates, rank, output.faults)
    if Flaw.UNTRANSLATED_WORD in output.flaws or segment.checks.leaves_a_word(segment.shown, output.text):
        confidence = min(confidence, _WITH_AN_UNTRANSLATED_WORD)
    return Judged(*choice, round(confidence, 3))


def best_choice(route: Route, segment: Segment, candidates: list[Candidate]) -> Choice:
    """The best of the candidates; else of a steered search; else with slots for the words that it lost."""
    choice = Choice(segment, candidates, *segment.choose(candidates))
    if not choice.output.failed:
        return choice
    wanted, banned = route.pipeline.steering(choice.output)
    if route.retry and (wanted or banned or Flaw.NO_TRANSLATION in choice.output.flaws):
        (others,) = route.retry(wanted, banned, candidates)([segment.pieces])
        other = Choice(segment, others, *segment.choose(others, is_steered=True))
        choice = other if other.output.faults < choice.output.faults else choice
    if choice.output.missing and segment.hiding and (slotted := segment.hiding(choice.output.missing)):
        slotted.sentence, slotted.origin = segment.sentence, segment.origin
        return best_choice(route, slotted, route.backend([slotted.pieces])[0])
    return choice
