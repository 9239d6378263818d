"""The way of a sentence: the memory, else the model, else the fallback."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Literal, NamedTuple

from latentmt.text.passage import Passage
from latentmt.text.protect.terms import Terms
from latentmt.text.segment.prepared import Chosen, Origin, PreparedLine
from latentmt.translator.judging import Judged, Verdict, best_choice, judge
from latentmt.translator.route import Route

if TYPE_CHECKING:
    from latentmt.text.segment.recall import Memory

_ORIGINS: tuple[Origin, ...] = ("fallback", "model", "memory")


@dataclass(frozen=True)
class Request:
    route: Route
    glossary: Terms | None = None
    numbers: Literal["keep", "local"] = "local"
    memory: "Memory | None" = None
    fallback: Route | None = None
    min_confidence: float = 0.0
    tolerance: float | None = None  # None: by the sentence

    def prepared(self, texts: list[str] | list[Passage]) -> list[PreparedLine]:
        # `map` would take a stray StopIteration for the end of the texts, and lose the rest in silence.
        return [self.route.pipeline.prepare(text, self.glossary, self.numbers, self.memory) for text in texts]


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
    return [line.text([best_choice(route, one, next(found))[2:] for one in line.segments]) for line in lines]


def finish(request: Request, texts: list[str] | list[Passage]) -> list[Finished]:
    lines = request.prepared(texts)
    judged = judge(request.route, [segment for line in lines for segment in line.segments])
    finished = [Finished(line, [next(judged) for _ in line.segments]) for line in lines]
    return _with_fallback(request, request.fallback, texts, finished) if request.fallback else finished


def _with_fallback(
    request: Request, fallback: Route, texts: list[str] | list[Passage], finished: list[Finished]
) -> list[Finished]:
    from latentmt.translator.fallback import by_sentence, handed_over, second_opinions

    def read_again(at: int, sentences: set[int]) -> PreparedLine:
        """The fallback reads a sentence afresh: it may know its names, and need not cut it in two."""
        readers = dict.fromkeys(sentences, fallback.pipeline)
        return request.route.pipeline.prepare(
            texts[at], request.glossary, request.numbers, request.memory, readers
        )

    doubtful = {
        at: numbers
        for at, one in enumerate(finished)
        if (numbers := {own.segment.sentence for own in one.segments if _is_doubtful(request, own)})
    }
    again = {at: read_again(at, numbers) for at, numbers in doubtful.items()}
    handed = {at: handed_over(line, finished[at].segments) for at, line in again.items()}
    opinions = second_opinions(fallback, [*chain(*handed.values())], request.tolerance)
    for at, own in handed.items():
        line, drafts = finished[at]
        sentences = by_sentence(drafts) | {one.number: next(opinions) for one in own}
        if changed := {number for number, one in sentences.items() if one[0].segment.origin == "fallback"}:
            line = again[at] if changed == doubtful[at] else read_again(at, changed)
        finished[at] = Finished(line, [*chain(*sentences.values())])
    return finished


def _is_doubtful(request: Request, judged: Judged) -> bool:
    return judged.confidence < request.min_confidence and judged.segment.origin == "model"


def weakest(parts: Iterable[Verdict]) -> Verdict:
    """The lowest confidence, and the origin that most needs saying. Text with no words is beyond doubt."""
    confidences, origins = [*zip(*parts, strict=True)] or [(1.0,), ("model",)]
    return min(confidences), next(origin for origin in _ORIGINS if origin in origins)
