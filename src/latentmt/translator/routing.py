"""The way of a sentence: the memory, else the model, else the fallback."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from latentmt.engines.protocol import Candidate
from latentmt.text.passage import Passage
from latentmt.text.protect.terms import Terms
from latentmt.text.restore.checks import Flaw, is_copy
from latentmt.text.segment.prepared import Chosen, Origin, Output, PreparedLine, Segment
from latentmt.translator.route import Relayed, Route

if TYPE_CHECKING:
    from latentmt.text.segment.recall import Memory

Verdict = tuple[float, Origin]
_ORIGINS: tuple[Origin, ...] = ("fallback", "model", "memory")
_RECALLED = [Candidate([], 0.0)]
UNTRANSLATED: Verdict = 0.0, "model"
_WITH_AN_UNTRANSLATED_WORD = 0.25  # the most confidence that such a sentence gets


@dataclass(frozen=True)
class Request:
    route: Route
    glossary: Terms | None = None
    numbers: Literal["keep", "local"] = "local"
    memory: "Memory | None" = None
    fallback: Route | None = None
    min_confidence: float = 0.0

    def prepared(self, texts: list[str] | list[Passage]) -> list[PreparedLine]:
        # `map` would take a stray StopIteration for the end of the texts, and lose the rest in silence.
        return [self.route.pipeline.prepare(text, self.glossary, self.numbers, self.memory) for text in texts]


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


class Finished(NamedTuple):
    line: PreparedLine
    segments: list[Judged]

    @property
    def chosen(self) -> Chosen:
        return [(one.rank, one.output) for one in self.segments]


def translated(request: Request, texts: list[str]) -> list[str]:
    """Each line's translation. Confidence is not worked out where nothing depends on it."""
    if request.fallback or request.memory:
        return [one.line.text(one.chosen) for one in finish(request, texts)]
    route, lines = request.route, request.prepared(texts)
    found = iter(route.backend([one for line in lines for one in line.sentences]))
    return [line.text([_choice(route, one, next(found))[2:] for one in line.segments]) for line in lines]


def finish(request: Request, texts: list[str] | list[Passage]) -> list[Finished]:
    lines = request.prepared(texts)
    judged = _judged(request.route, [segment for line in lines for segment in line.segments])
    finished = [Finished(line, [next(judged) for _ in line.segments]) for line in lines]
    if request.fallback is None:
        return finished
    # The fallback reads a sentence afresh: it may know its names, and need not cut it in two.
    again = {
        at: request.route.pipeline.prepare(
            texts[at],
            request.glossary,
            request.numbers,
            request.memory,
            dict.fromkeys(handed, request.fallback.pipeline),
        )
        for at, one in enumerate(finished)
        if (handed := {own.segment.sentence for own in one.segments if _is_doubtful(request, own)})
    }
    sent = [segment for line in again.values() for segment in line.segments if segment.origin == "fallback"]
    judged = _judged(request.fallback, sent)
    for at, line in again.items():
        finished[at] = Finished(line, [*_merged(line, finished[at].segments, judged)])
    return finished


def _is_doubtful(request: Request, judged: Judged) -> bool:
    return judged.confidence < request.min_confidence and judged.segment.origin == "model"


def weakest(parts: Iterable[Verdict]) -> Verdict:
    """The lowest confidence, and the origin that most needs saying. Text with no words is beyond doubt."""
    confidences, origins = [*zip(*parts, strict=True)] or [(1.0,), ("model",)]
    return min(confidences), next(origin for origin in _ORIGINS if origin in origins)


def _judged(route: Route, segments: list[Segment]) -> Iterator[Judged]:
    found = iter(route.backend([segment.pieces for segment in segments if segment.origin != "memory"]))
    for segment in segments:
        if segment.origin == "memory":
            yield Judged(segment, _RECALLED, 0, segment.output([]), 1.0)
        else:
            yield _with_confidence(route, _choice(route, segment, next(found)))


def _with_confidence(route: Route, choice: Choice) -> Judged:
    segment, candidates, rank, output = choice
    if isinstance(chosen := candidates[rank], Relayed):
        output.repaired = max(output.repaired, chosen.repaired)
    if is_copy(output.text, segment.shown) or (isinstance(chosen, Relayed) and chosen.is_untranslated):
        return Judged(*choice, UNTRANSLATED[0], is_untranslated=True)
    confidence = route.confidence(segment.pieces, candidates, rank, output.faults)
    if Flaw.UNTRANSLATED_WORD in output.flaws or segment.checks.leaves_a_word(segment.shown, output.text):
        confidence = min(confidence, _WITH_AN_UNTRANSLATED_WORD)
    return Judged(*choice, round(confidence, 3))


def _choice(route: Route, segment: Segment, candidates: list[Candidate]) -> Choice:
    """The best of the candidates; else of a steered search; else with slots for the words that it lost."""
    choice = Choice(segment, candidates, *segment.choose(candidates))
    if not choice.output.failed:
        return choice
    wanted, banned = route.pipeline.steering(choice.output)
    if route.retry and (wanted or banned or Flaw.NO_TRANSLATION in choice.output.flaws):
        (others,) = route.retry(wanted, banned)([segment.pieces])
        other = Choice(segment, others, *segment.choose(others, is_steered=True))
        choice = other if other.output.faults < choice.output.faults else choice
    if choice.output.missing and segment.hiding and (slotted := segment.hiding(choice.output.missing)):
        slotted.sentence, slotted.origin = segment.sentence, segment.origin
        return _choice(route, slotted, route.backend([slotted.pieces])[0])
    return choice


def _merged(line: PreparedLine, earlier: list[Judged], sent: Iterator[Judged]) -> Iterator[Judged]:
    kept: dict[int, list[Judged]] = defaultdict(list)
    for one in reversed(earlier):
        kept[one.segment.sentence].append(one)
    for segment in line.segments:
        yield next(sent) if segment.origin == "fallback" else kept[segment.sentence].pop()
