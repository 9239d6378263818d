"""Choosing a model's default inference on validation data."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from operator import sub
from statistics import fmean
from typing import Any

from latentmt.architecture import SearchWeights
from latentmt.decoding.latent_search import LATTICE_PIECES, Inference, Search, infer
from latentmt.decoding.lattice_search import LatticeSearch
from latentmt.decoding.refinement import Refinement, refined
from latentmt.engines.native.library import kernels
from latentmt.engines.protocol import Engine, Found, Pieces
from latentmt.model.description import Description
from latentmt.model.ngrams import Ngrams
from latentmt.model.words import Words
from latentmt.text.subwords import END
from latentmt.training.finishing.calibration import calibrated
from latentmt.training.validation import Validation
from latentmt.translator.backend import Backend

_UNREFINED_TEMPERATURES, _REFINED_TEMPERATURES = (0.5, 0.7, 1.0), (0.7, 1.0, 1.4, 2.0, 2.8)
_SEARCH_SAMPLES = 8
_NGRAM_WEIGHTS, _BONUS_STEP, _BONUS_LIMIT = (0.1, 0.25, 0.4, 0.6, 0.8), 0.5, 5
# The scores hardly tell a misspelt word from a wrong one, so they only get a veto. A higher cost drops words.
_WORD_COST, _TOLERATED_LOSS = 2.0, 0.1
_BEAMS, _TUNING_BEAM = (1, 4, 8, 16), 8
_MOST_COST = 1.9  # times one pass; the calls' overhead brings it to 2
_NOISE = 0.3  # in BLEU or chrF
_HYPOTHESIS_PRODUCTS = 40_000  # the int8 products that take as long as one hypothesis at one position


@dataclass
class Tuner:
    engine: Engine
    validation: Validation
    threads: int
    tables: tuple[Ngrams, Words] | None = None  # what the search knows of the target language
    boundary: int = END  # the piece between sentences in those n-grams

    def best_path_quality(self) -> float:
        return fmean(self._quality(self._outputs(Inference(method))) for method in ("none", "delta"))

    def default_scores(self, description: Description) -> dict[str, float]:
        rule = Inference(description.default_refinement, beam=description.default_beam)
        return self.validation.scores(self._outputs(rule, self._search(description.search)))

    def defaults(self, description: Description) -> tuple[Description, dict[str, float]]:
        """The description with its defaults, and the BLEU of the other rules that were tried."""
        methods: list[Any] = [name for name in description.refinements if name != "energy"]
        weights = self._search_weights("score" if description.score else "none") if self.tables else None
        search = self._search(weights)
        cost = partial(relative_cost, description, fmean(map(len, self.validation.sources)))
        rules = [Inference(method, beam=beam) for method in methods for beam in (_BEAMS if search else (1,))]
        outputs = {
            rule: self._outputs(rule, search) for rule in rules if rule.beam == 1 or cost(rule) <= _MOST_COST
        }
        affordable = [rule for rule in outputs if cost(rule) <= _MOST_COST]
        good = as_good_as_the_best({rule: self.validation.each_score(outputs[rule]) for rule in affordable})
        default: Any = min(good, key=cost)
        scores = {method: self.validation.bleu(outputs[Inference(method)]) for method in methods}

        def best_search(method: Refinement, temperatures: tuple[float, ...]) -> tuple[float, float]:
            rules = (Inference(method, 1, _SEARCH_SAMPLES, t, True, beam=default.beam) for t in temperatures)
            return max(
                (self.validation.bleu(self._outputs(rule, search)), rule.temperature) for rule in rules
            )

        scores["search"], unrefined = best_search("none", _UNREFINED_TEMPERATURES)
        scores["refined search"], warmer = best_search(methods[-1], _REFINED_TEMPERATURES)
        return replace(
            description,
            default_refinement=default.refine,
            default_beam=default.beam,
            search=weights,
            confidence=calibrated(self._found(default, search), self.validation),
            unrefined_temperature=unrefined,
            refined_temperature=warmer,
        ), scores

    def _search(self, weights: SearchWeights | None) -> Search | None:
        if not (self.tables and weights):
            return None
        return LatticeSearch(kernels(), *self.tables, weights, marks=self.engine.marks, end=self.boundary)

    def _outputs(self, rule: Inference, search: Search | None = None) -> list[list[Pieces]]:
        return [[list(found[0].pieces) for found in self._found(rule, search)]]

    def _found(self, rule: Inference, search: Search | None) -> Found:
        translate, batch_pieces = partial(infer, self.engine, search, rule), self.engine.batch_pieces
        return Backend(translate, batch_pieces // rule.samples, self.threads)(self.validation.sources)

    def _quality(self, outputs: list[list[Pieces]]) -> float:
        """BLEU alone can be raised by dropping the hard words."""
        return sum(self.validation.scores(outputs).values())

    def _search_weights(self, method: Refinement) -> SearchWeights:
        engine = self.engine
        sources = (engine.encode(sentences) for sentences, _ in self.validation.batches)
        lattices = [
            engine.lattice(one, refined(engine, one, one.mean, method, 1), LATTICE_PIECES) for one in sources
        ]

        @cache
        def quality(weight: float, bonus: float, word_cost: float = 0.0) -> float:
            search = self._search(SearchWeights(weight, bonus, word_cost))
            assert search is not None
            return self._quality(
                [
                    [list(own[0].pieces) if own else [] for own in search(one, _TUNING_BEAM)]
                    for one in lattices
                ]
            )

        tried, bonus = [], 0.0
        for weight in _NGRAM_WEIGHTS:
            bonus = _climbed(partial(quality, weight), bonus)
            tried.append((weight, bonus))
        best = max(tried, key=lambda pair: quality(*pair))
        spells = quality(*best, _WORD_COST) >= quality(*best) - _TOLERATED_LOSS
        return SearchWeights(*best, _WORD_COST if spells else 0.0)


def as_good_as_the_best(scores: dict[Inference, list[float]]) -> list[Inference]:
    """The rules that are within noise of the best in each score, so that no kind of text pays for speed."""
    best = max(scores.values(), key=sum)
    return [rule for rule, own in scores.items() if max(map(sub, best, own)) <= _NOISE]


def _climbed(quality: Callable[[float], float], bonus: float) -> float:
    """The nearest peak."""
    while abs(bonus) < _BONUS_LIMIT:
        if (best := max((bonus, bonus - _BONUS_STEP, bonus + _BONUS_STEP), key=quality)) == bonus:
            break
        bonus = best
    return bonus


def relative_cost(description: Description, n: float, rule: Inference) -> float:
    """What a rule costs beside one pass over n pieces.

    Blocks are counted at each position, not timed, so that the same run always gives the same model.
    """
    layout = description.require_student()
    m = layout.ctc_length(round(n)) if layout.output == "ctc" else n
    decode = (layout.decoder_layers * (2 + layout.cross_attention) + 1) * m
    one_pass = 2 * layout.encoder_layers * n + decode
    score_layers = description.score.layers if description.score else 0
    step = {"none": 0, "delta": 5 * n + decode, "score": 2 * score_layers * n}[rule.refine]
    block_products = 4 * description.shape.width**2
    search = rule.beam * m * _HYPOTHESIS_PRODUCTS / block_products if rule.beam > 1 else 0
    return 1 + (step + search) / one_pass
