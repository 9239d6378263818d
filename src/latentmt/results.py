"""What a caller learns of a translation."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple

from latentmt.routing import Finished, Judged, weakest
from latentmt.text.passage import Part
from latentmt.text.segment.prepared import Origin, written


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
    slots: int  # protected spans and glossary terms that the model had to place
    repaired: int  # those of them that it dropped, repeated or misplaced
    foreign: int = 0  # lines with a sentence in another language, which is left as typed
    confidence: float = 1.0  # of the weakest sentence, from 0 to 1
    origin: Origin = "model"
    sentences: tuple[Sentence, ...] = ()


class Restored(NamedTuple):
    """The translation of a document's passage."""

    parts: list[Part]
    foreign: bool = False
    confidence: float | None = None  # None where nothing was translated
    origin: Origin = "model"
    confidences: tuple[float, ...] = ()  # of each sentence that was translated
    untranslated: int = 0  # the other sentences: those in another language, and those that the model copied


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
    line, segments = finished
    confidence, origin = weakest([one.verdict for one in segments])
    sentences = [[*group] for _, group in groupby(segments, lambda one: one.segment.sentence)]
    translated = [own for own in sentences if not all(map(_is_copied, own))]
    return Restored(
        line.passage(finished.chosen),
        line.foreign,
        confidence if segments else None,
        origin,
        tuple([min(one.confidence for one in own) for own in translated]),
        line.foreign_sentences + len(sentences) - len(translated),
    )


def _is_copied(judged: Judged) -> bool:
    segment = judged.segment
    return segment.origin != "memory" and list(judged.candidates[judged.rank].pieces) == segment.pieces


def translation(source: str, lines: list[Finished], most_alternatives: int) -> Translation:
    texts = [one.line.text(one.chosen) for one in lines]
    segments = [segment for one in lines for segment in one.segments]
    has_alternatives = most_alternatives > 1 and segments
    return Translation(
        source,
        "\n".join(texts),
        tuple(islice(_alternatives(lines, texts), most_alternatives)) if has_alternatives else (),
        sum([one.line.slots for one in lines]),
        sum([segment.output.repaired for segment in segments]),
        sum([one.line.foreign for one in lines]),
        *weakest([one.verdict for one in segments]),
        tuple([sentence for one in lines for sentence in _sentences(one)]),
    )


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
    """The translation; then the same with other words in one sentence, at the least cost first."""
    scores, changes, wordings = [], [], set()
    for row, finished in enumerate(lines):
        for at, judged in enumerate(finished.segments):
            best, *others = judged.candidates[judged.rank :]  # those that rank higher have failed the checks
            scores.append(best.score)
            wordings.add((row, at, judged.output.wording))
            changes += [
                (best.score - other.score, row, at, list(other.pieces)) for other in others if other.pieces
            ]
    score = sum(scores) / len(scores)
    yield Alternative("\n".join(texts), score)
    for cost, row, at, pieces in sorted(changes):
        line, chosen = lines[row].line, lines[row].chosen
        output = line.segments[at].output(pieces)
        if (wording := (row, at, output.wording)) not in wordings:
            wordings.add(wording)
            text = line.text([*chosen[:at], (0, output), *chosen[at + 1 :]])
            yield Alternative("\n".join([*texts[:row], text, *texts[row + 1 :]]), score - cost / len(scores))
