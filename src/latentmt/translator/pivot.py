"""Two models that meet in English, as one.

The text layer around them goes from the source language to the target, so the glossary, the memory, numbers
and checks never see the English. Each leg gets a sentence's slots as markup, which comes back exactly once,
and its numbers as they are, since the words around them must agree.
"""

import math
import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from latentmt.decoding.confidence import autoregressive_confidence
from latentmt.engines.protocol import Candidate, Found
from latentmt.text.characters import Characters
from latentmt.text.lexicon import Lexicon
from latentmt.text.passage import Markup, Part, Passage, Role
from latentmt.text.pipeline import TextPipeline
from latentmt.text.symbols import NUMBER_KINDS, SYMBOL, Kind, symbols_of
from latentmt.translator.backend import Backend
from latentmt.translator.results import restored
from latentmt.translator.route import Location, Model, ModelOptions, Route
from latentmt.translator.routing import Finished, Request, finish

_MAX_CHARACTERS = 2000  # in a sentence; each leg cuts what is too long for it
_BATCH_CHARACTERS = 200_000  # the legs make their own batches
_LEAST_CONFIDENCE = 1e-6  # which rounds to 0, and has a logarithm
_ROLES = {Kind.THING: Role.WORD, Kind.OPEN: Role.OPEN, Kind.CLOSE: Role.CLOSE, Kind.MARK: Role.MARK}
_ROLES |= dict.fromkeys(NUMBER_KINDS, Role.NUMBER)
_KINDS = {symbol: kind for kind in Kind for symbol in symbols_of(kind)}
_AT_SYMBOLS = re.compile(f"({SYMBOL.pattern})")


class _Relayed(Characters):
    reads_symbols = True


class Pivot:
    def __init__(self, first: Model, second: Model) -> None:
        self._legs = first, second
        self.languages = first.languages[0], second.languages[1]
        self.location: Location = first.location, second.location
        self.fingerprint: object = first.fingerprint, second.fingerprint
        pieces = first.route({}).pipeline.vocabulary.pieces
        characters = _Relayed(piece for piece in pieces if len(piece) == 1)
        lexicon = Lexicon(None, None, self.languages[0])
        self._pipeline = TextPipeline(
            characters, lexicon, *self.languages, _MAX_CHARACTERS, needs_stops=False
        )

    def route(self, options: ModelOptions) -> Route:
        first, second = (Request(leg.route(options)) for leg in self._legs)
        count, rule = options.get("beam") or 1, f"{first.route.backend.rule}, {second.route.backend.rule}"
        backend = Backend(partial(_relay, first, second, count), _BATCH_CHARACTERS, 1, count, rule)
        return Route(self._pipeline, backend, autoregressive_confidence)

    def wider(self, options: ModelOptions, candidates: int) -> ModelOptions:
        return {"beam": candidates}


def _relay(first: Request, second: Request, count: int, sentences: list[str]) -> Found:
    """A sentence's score is the logarithm of its weaker leg's confidence."""
    halfway = [*map(restored, finish(first, [*map(_passage, sentences)]))]
    arrived = finish(second, [_joined(one.parts) for one in halfway])
    found = []
    for sentence, english, finished in zip(sentences, halfway, arrived, strict=True):
        legs = english, restored(finished)
        confidence = min((leg.confidence for leg in legs if leg.confidence is not None), default=1.0)
        score = math.log(max(confidence, _LEAST_CONFIDENCE))
        if any(leg.untranslated for leg in legs):
            # As it was typed, it is reported. Left in English, it would pass for a translation.
            found.append([Candidate(sentence, math.log(_LEAST_CONFIDENCE))])
        else:
            others = _runners_up(finished, count, score)
            found.append([Candidate(_text(legs[1].parts), score), *others])
    return found


def _runners_up(finished: Finished, count: int, score: float) -> Iterator[Candidate]:
    """The second leg's other wordings of its last sentence, which is nearly always its only one."""
    for judged in finished.segments[-1:] if count > 1 else ():
        best, *others = judged.candidates[judged.rank :][:count]
        for other in others:
            output = judged.segment.output(other.pieces, is_best=False)
            if other.pieces and output.faults <= judged.output.faults:
                parts = finished.line.passage([*finished.chosen[:-1], (0, output)])
                yield Candidate(_text(parts), score - (best.score - other.score))


def _passage(sentence: str) -> Passage:
    return [
        Markup(_ROLES[_KINDS[part]], part, _KINDS[part]) if part in _KINDS else part
        for part in _AT_SYMBOLS.split(sentence)
        if part
    ]


def _joined(parts: list[Part]) -> Passage:
    runs = groupby(parts, lambda part: isinstance(part, str))
    return [part for is_text, run in runs for part in (["".join(map(str, run))] if is_text else run)]


def _text(parts: list[Part]) -> str:
    return "".join([part if isinstance(part, str) else part.payload for part in parts])
