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
from latentmt.translator.route import Location, Model, ModelOptions, Relayed, Route
from latentmt.translator.routing import Finished, Request, finish

_MAX_CHARACTERS = 2000  # in a sentence; each leg cuts what is too long for it
_BATCH_CHARACTERS = 200_000  # the legs make their own batches
_LEAST_CONFIDENCE = 1e-6  # which rounds to 0, and has a logarithm
_ROLES = {Kind.THING: Role.WORD, Kind.OPEN: Role.OPEN, Kind.CLOSE: Role.CLOSE, Kind.MARK: Role.MARK}
_ROLES |= dict.fromkeys(NUMBER_KINDS, Role.NUMBER)
_SYMBOL_ROLES = {symbol: role for kind, role in _ROLES.items() for symbol in symbols_of(kind)}
_AT_SYMBOLS = re.compile(f"({SYMBOL.pattern})")


class _WithSymbols(Characters):
    reads_symbols = True


class Pivot:
    def __init__(self, first: Model, second: Model) -> None:
        self._legs = first, second
        self.languages = first.languages[0], second.languages[1]
        self.location: Location = first.location, second.location
        self.fingerprint: object = first.fingerprint, second.fingerprint
        pieces = first.route({}).pipeline.vocabulary.pieces
        characters = _WithSymbols(piece for piece in pieces if len(piece) == 1)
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
    halfway = finish(first, [*map(_passage, sentences)])
    arrived = finish(second, [_joined(one.line.passage(one.chosen)) for one in halfway])
    return [[*_candidates(legs, count)] for legs in zip(halfway, arrived, strict=True)]


def _candidates(legs: tuple[Finished, Finished], count: int) -> Iterator[Candidate]:
    """The best one's score is the logarithm of the weaker leg's confidence.

    What the first leg copies still goes on, since "Status" is English too, but it is reported.
    """
    results = [*map(restored, legs)]
    confidence = min((leg.confidence for leg in results if leg.confidence is not None), default=1.0)
    repaired = max(sum([one.output.repaired for one in leg.segments]) for leg in legs)
    for parts, cost in [(results[1].parts, 0.0), *_runners_up(legs[1], count)]:
        candidate = Relayed(_text(parts), math.log(max(confidence, _LEAST_CONFIDENCE)) - cost)
        candidate.repaired, candidate.is_untranslated = repaired, any(leg.untranslated for leg in results)
        yield candidate


def _runners_up(finished: Finished, count: int) -> Iterator[tuple[list[Part], float]]:
    """Other wordings of the last sentence, which is nearly always the only one, and what each costs."""
    for judged in finished.segments[-1:] if count > 1 else ():
        best, *others = judged.candidates[judged.rank :][:count]
        for other in others:
            output = judged.segment.output(other.pieces, is_best=False)
            if other.pieces and output.faults <= judged.output.faults:
                yield finished.line.passage([*finished.chosen[:-1], (0, output)]), best.score - other.score


def _passage(sentence: str) -> Passage:
    return [
        Markup(_SYMBOL_ROLES[part], part) if part in _SYMBOL_ROLES else part
        for part in _AT_SYMBOLS.split(sentence)
        if part
    ]


def _joined(parts: list[Part]) -> Passage:
    runs = groupby(parts, lambda part: isinstance(part, str))
    return [part for is_text, run in runs for part in (["".join(map(str, run))] if is_text else run)]


def _text(parts: list[Part]) -> str:
    return "".join([part if isinstance(part, str) else part.payload for part in parts])
