"""What a caller learns of a translation."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple

from latentmt.text.passage import Part
from latentmt.text.segment.prepared import Origin, written
from latentmt.translator.judging import UNTRANSLATED, Verdict
from latentmt.translator.routing import Finished, weakest


class Alternative(NamedTuple):
    translation: str
    score: float  # the mean log-probability of a piece


class Sentence(NamedTuple):
    translation: str
    confidence: float
    origin: Origin


@dataclass(frozen=True)
class Translation:
    source: str
    translation: str
    alternatives: tuple[Alternative, ...]  # what a search found, best first; empty without one
    slots: int  # protected spans that the model had to place
    repaired: int  # those of them that it dropped, repeated or misplaced
    foreign: int = 0  # lines with a sentence in another language, which is left as typed
    confidence: float = 1.0  # of the weakest sentence, from 0 to 1
    origin: Origin = "model"
    sentences: tuple[Sentence, ...] = ()
    untranslated: int = 0  # sentences that came back as they were, for whatever reason


class Restored(NamedTuple):
    """The translation of a document's passage."""

    parts: list[Part]
    foreign: bool = False
    confidence: float | None = None  # None where there is nothing to translate
    origin: Origin = "model"
    confidences: tuple[float, ...] = ()  # of each sentence that was translated
    untranslated: int = 0  # the other sentences: those in another language, and those that were copied


@dataclass
class Tally:
    """The sentences of a file that someone should look at."""

    least_confidence: float = 0.0
    doubtful: int = 0
    untranslated: int = 0

    def add(self, passage: Restored) -> None:
        self.doubtful += sum(confidence < self.least_confidence for confidence in passage.confidences)
        self.untranslated += passage.untranslated


def restored(finished: Finished) -> Restored:
    confidence, origin = weakest(verdicts := _verdicts(finished))
    confidences, untranslated = _by_sentence(finished)
    return Restored(
        finished.line.passage(finished.chosen),
        finished.line.foreign,
        confidence if verdicts else None,
        origin,
        confidences,
        untranslated,
    )


def _verdicts(finished: Finished) -> list[Verdict]:
    line, segments = finished
    return [one.verdict for one in segments] + [UNTRANSLATED] * bool(line.foreign or line.kept_sentences)


def _by_sentence(finished: Finished) -> tuple[tuple[float, ...], int]:
    """The confidence of each sentence that was translated, and how many were not."""
    line, segments = finished
    sentences = [[*group] for _, group in groupby(segments, lambda one: one.segment.sentence)]
    translated = [own for own in sentences if not all(one.is_untranslated for one in own)]
    untranslated = line.foreign_sentences + line.kept_sentences + len(sentences) - len(translated)
    return tuple([min(one.confidence for one in own) for own in translated]), untranslated


def translation(source: str, lines: list[Finished], most_alternatives: int) -> Translation:
    texts = [one.line.text(one.chosen) for one in lines]
    segments = [segment for one in lines for segment in one.segments]
    has_alternatives = most_alternatives > 1 and segments
    return Translation(
        source,
        "\n".join(texts),
        tuple(islice(_alternatives(lines, texts), most_alternatives)) if has_alternatives else (),
        sum([one.segment.slots.spans for one in segments if one.segment.slots]),
        sum([segment.output.repaired for segment in segments]),
        sum([one.line.foreign for one in lines]),
        *weakest([verdict for one in lines for verdict in _verdicts(one)]),
        tuple([sentence for one in lines for sentence in _sentences(one)]),
        sum([_by_sentence(one)[1] for one in lines]),
    )


def rated(lines: list[Finished]) -> tuple[str, float, Origin]:
    """A translation's text, confidence and origin, without the work of its other fields."""
    verdict = weakest([verdict for one in lines for verdict in _verdicts(one)])
    return "\n".join([one.line.text(one.chosen) for one in lines]), *verdict


def sources(lines: list[Finished]) -> list[str]:
    """What was typed for each of a translation's `sentences`."""
    return [
        line.sources[number].strip()
        for line, _ in lines
        for number, _ in groupby(segment.sentence for segment in line.segments)
    ]


def _sentences(finished: Finished) -> Iterator[Sentence]:
    pairs = zip(finished.line.segments, finished.segments, strict=True)
    for _, group in groupby(pairs, lambda pair: pair[0].sentence):
        segments, judged = zip(*group, strict=True)
        parts = [
            part
            for segment, one in zip(segments, judged, strict=True)
            for part in (one.output.items, segment.following)
        ]
        yield Sentence("".join(map(written, parts[:-1])).strip(), *weakest([one.verdict for one in judged]))


def _alternatives(lines: list[Finished], texts: list[str]) -> Iterator[Alternative]:
    """The translation; then the same with other words in one sentence, at the least cost first.

    Each passes the checks that the translation passes.
    """
    scores, changes, wordings = [], [], set()
    for row, finished in enumerate(lines):
        for at, judged in enumerate(finished.segments):
            best, *others = judged.candidates[judged.rank :]  # those that rank higher have failed the checks
            scores.append(best.score)
            wordings.add((row, at, judged.output.wording))
            changes += [(best.score - other.score, row, at, other.pieces) for other in others if other.pieces]
    score = sum(scores) / len(scores)
    yield Alternative("\n".join(texts), score)
    for cost, row, at, pieces in sorted(changes):
        line, chosen = lines[row].line, lines[row].chosen
        judged = lines[row].segments[at]
        output = judged.segment.output(pieces, is_best=False)
        passes = output.flaws <= judged.output.flaws and output.faults <= judged.output.faults
        if passes and (wording := (row, at, output.wording)) not in wordings:
            wordings.add(wording)
            text = line.text([*chosen[:at], (0, output), *chosen[at + 1 :]])
            yield Alternative("\n".join([*texts[:row], text, *texts[row + 1 :]]), score - cost / len(scores))
