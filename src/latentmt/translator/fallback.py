"""What the fallback makes of the model's sentences: it checks their drafts, or translates them whole."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from latentmt.decoding.checking import default_tolerance
from latentmt.decoding.confidence import checked_confidence
from latentmt.text.drafts import as_written, draft_for
from latentmt.text.protect.spans import Item
from latentmt.text.restore.checks import Flaw
from latentmt.text.segment.prepared import PreparedLine, Segment, written
from latentmt.translator.checker import Checked, Drafted
from latentmt.translator.judging import Choice, Judged, best_choice, judge, with_confidence
from latentmt.translator.route import Route

_LEAST_LENGTH = 0.75  # as a share of a sound draft's. A shorter correction has mostly lost words.


class Handed(NamedTuple):
    """A sentence for the fallback. Either model may have cut it into several segments."""

    number: int  # in its line
    segments: list[Segment]  # as the fallback reads it
    drafts: list[Judged]


def by_sentence(judged: list[Judged]) -> dict[int, list[Judged]]:
    return {number: [*group] for number, group in groupby(judged, lambda one: one.segment.sentence)}


def handed_over(line: PreparedLine, drafts: list[Judged]) -> list[Handed]:
    sent, own = [segment for segment in line.segments if segment.origin == "fallback"], by_sentence(drafts)
    return [
        Handed(number, [*group], own[number]) for number, group in groupby(sent, lambda one: one.sentence)
    ]


def second_opinions(
    fallback: Route, sentences: list[Handed], tolerance: float | None
) -> Iterator[list[Judged]]:
    """Each sentence's final segments: the fallback's, or the drafts where it changes nothing."""
    if fallback.checker is None:
        judged = judge(fallback, [segment for one in sentences for segment in one.segments])
        return ([next(judged) for _ in one.segments] for one in sentences)
    most = fallback.checker.most_tolerance
    drafted = [
        Drafted(segment.pieces, draft, min(most, _tolerance(one)) if tolerance is None else tolerance)
        for one in sentences
        for segment, draft in zip(one.segments, _drafts(one), strict=True)
    ]
    found = iter(fallback.checker(drafted, fallback.backend.cache))
    return (_settled(fallback, one, [next(found) for _ in one.segments], tolerance == 0) for one in sentences)


def _tolerance(sentence: Handed) -> float:
    words = sum([len(one.segment.shown.split()) for one in sentence.drafts])
    return default_tolerance(words, min([one.confidence for one in sentence.drafts]))


def _drafts(sentence: Handed) -> list[str]:
    """One for each of the fallback's segments. They are empty if the two models cut it in other places."""
    _, segments, drafts = sentence
    parts = [as_written(one.segment, one.candidates[one.rank].pieces, one.output) for one in drafts]
    if len(segments) == 1 < len(drafts):
        parts = [_joined(drafts)]
    if len(segments) != len(parts) or any(Flaw.NO_TRANSLATION in one.output.flaws for one in drafts):
        return [""] * len(segments)
    return [*map(draft_for, segments, parts)]


def _settled(fallback: Route, sentence: Handed, found: list[Checked], is_exact: bool) -> list[Judged]:
    """The correction, if it differs from the draft and is no worse. An exact one need only differ."""
    _, segments, drafts = sentence
    is_sound, chosen, text = not _faults(drafts), drafts, _text(drafts)

    def choice(segment: Segment, one: Checked) -> Choice:
        if is_exact or not is_sound:  # with no sound draft to go back to, another search is worth its time
            return best_choice(fallback, segment, [one])
        return Choice(segment, [one], *segment.choose([one]))

    if is_exact or not is_sound or any(one.progress and one.progress.corrections for one in found):
        own = [with_confidence(fallback.confidence, one) for one in map(choice, segments, found)]
        corrected = _text(own)
        is_short = len(corrected) < _LEAST_LENGTH * len(text)
        if corrected != text and (is_exact or not _is_worse(own, drafts, is_short)):
            chosen, text = own, corrected
    confidence = _confidence(drafts, found, text)
    return [with_confidence(lambda *_: confidence, Choice(*one[:4])) for one in chosen]


def _confidence(drafts: list[Judged], found: list[Checked], text: str) -> float:
    draft = min([one.confidence for one in drafts])
    if not (checks := [one.progress for one in found if one.progress]):
        return draft
    pieces = [one for check in checks for one in check.written]
    probabilities = [math.exp(one.score) for one in pieces]
    bests = [math.exp(one.best_score) for one in pieces]
    shared = min([check.shared for check in checks])
    return checked_confidence(draft, probabilities, bests, shared, len(text) - text.count(" "))


def _is_worse(own: list[Judged], drafts: list[Judged], is_short: bool) -> bool:
    if _faults(own) != _faults(drafts):
        return _faults(own) > _faults(drafts)
    is_copy, was_copy = (any(one.is_untranslated for one in some) for some in (own, drafts))
    return is_copy > was_copy or is_short


def _text(segments: list[Judged]) -> str:
    return written(_joined(segments))


def _faults(segments: list[Judged]) -> int:
    return sum([one.output.faults for one in segments])


def _joined(segments: list[Judged]) -> list[Item]:
    before = [item for one in segments[:-1] for item in (*one.output.items, *one.segment.following)]
    return [*before, *segments[-1].output.items]
