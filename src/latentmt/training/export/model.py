"""The last stage: write the model folder, check it against PyTorch, and choose its defaults."""

import logging
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from latentmt.corpus.prepare import VOCABULARY_FILES
from latentmt.engines.folder import Description, ModelFolder, write_description
from latentmt.engines.networks import load_network
from latentmt.engines.onnx import OnnxEngine
from latentmt.engines.protocol import Engine, Pieces
from latentmt.engines.pytorch import TorchEngine
from latentmt.engines.shortlist import Shortlist
from latentmt.errors import LatentMTError
from latentmt.files import written_aside
from latentmt.inference.refinement import Refinement
from latentmt.inference.search import Inference, infer
from latentmt.training.checkpoints import save_tensors
from latentmt.training.export.graphs import write_graphs
from latentmt.training.validation import Validation

log = logging.getLogger(__name__)

_BLANK_PENALTIES = (0.0, 0.5, 1.0, 1.5, 2.0)
_SHORTLIST_CUTS, _TOLERATED_BLEU = (12, 20), 0.1
_UNREFINED_TEMPERATURES, _REFINED_TEMPERATURES = (0.5, 0.7, 1.0), (0.7, 1.0, 1.4, 2.0, 2.8)
_SEARCH_SAMPLES = 8
_MOST_COST = 1.9  # times one pass; the calls' overhead brings it to 2
_MOST_ERROR = 0.25  # rounding moves a prior's mean by a few percent of its deviation


def export_model(
    folder: Path,
    description: Description,
    weights: dict[str, Path],
    shortlist: Shortlist,
    corpus: Path,
    validation: Validation,
) -> dict[str, Any]:
    networks = {name: load_network(name, description, path) for name, path in weights.items()}
    with written_aside(folder) as aside:
        aside.mkdir()
        for name in VOCABULARY_FILES:
            shutil.copyfile(corpus / name, aside / name)
        for name, network in networks.items():
            halves = {key: tensor.half() for key, tensor in network.state_dict().items()}
            save_tensors(aside / f"{name}.safetensors", halves)
        latent, teacher = networks["latent"], networks["teacher"]

        def engine_with(shortlist: Shortlist, penalty: float) -> Engine:
            shortlist.save(aside)
            write_graphs(
                aside, latent, networks.get("score"), teacher, shortlist, description.max_pieces, penalty
            )
            write_description(aside, description)
            return OnnxEngine(ModelFolder(aside))

        def quality(shortlist: Shortlist, penalty: float) -> float:
            engine = engine_with(shortlist, penalty)
            return fmean(_bleu(engine, Inference(method), validation) for method in ("none", "delta"))

        penalties = _BLANK_PENALTIES if description.latent.output == "ctc" else (0.0,)
        qualities = {tried: quality(shortlist, tried) for tried in penalties}
        penalty = max(qualities, key=qualities.__getitem__)
        description = replace(description, blank_penalty=penalty)
        shortlist = _shortest(
            shortlist, lambda cut: quality(cut, penalty) >= qualities[penalty] - _TOLERATED_BLEU
        )
        engine = engine_with(shortlist, penalty)
        _check_against(TorchEngine(latent), engine, validation.sources[:: 1 + len(validation.sources) // 20])
        description, scores = _with_defaults(description, engine, validation)
        write_description(aside, description)
    log.info(
        f"model: validation BLEU in int8: {', '.join(f'{name} {bleu:.2f}' for name, bleu in scores.items())}."
    )
    log.info(f"model: its default refinement is {description.default_refinement}.")
    return {"bleu": scores, "shortlist pieces": shortlist.per_piece.shape[1]}


def _shortest(shortlist: Shortlist, is_good: Callable[[Shortlist], bool]) -> Shortlist:
    """A shorter list is faster, so cut it as far as it translates as well."""
    cuts = (shortlist.cut(count) for count in _SHORTLIST_CUTS if count < shortlist.per_piece.shape[1])
    return next(filter(is_good, cuts), shortlist)


def _bleu(engine: Engine, inference: Inference, validation: Validation) -> float:
    return validation.bleu(
        [[infer(engine, sentence, inference)[0].pieces for sentence in validation.sources]]
    )


def _check_against(exact: Engine, exported: Engine, sentences: list[Pieces]) -> None:
    priors = [(exact.encode(sentence), exported.encode(sentence)) for sentence in sentences]
    error = fmean(np.mean(np.abs(ours.mean - theirs.mean) / ours.std) for ours, theirs in priors)
    if not error < _MOST_ERROR:
        raise LatentMTError(
            f"The int8 graphs differ from PyTorch by {error:.2f} deviations of the prior. "
            "The trained weights are kept. Upgrade onnxruntime, and run the command again."
        )


def _with_defaults(
    description: Description, engine: Engine, validation: Validation
) -> tuple[Description, dict[str, float]]:
    bleu = partial(_bleu, engine, validation=validation)
    costs = relative_costs(description, fmean(map(len, validation.sources)))
    scores = {method: bleu(Inference(method)) for method in costs}
    default = max((method for method in costs if costs[method] <= _MOST_COST), key=scores.__getitem__)

    def best_search(method: Refinement, temperatures: tuple[float, ...]) -> tuple[float, float]:
        return max((bleu(Inference(method, 1, _SEARCH_SAMPLES, t, rescore=True)), t) for t in temperatures)

    scores["search"], unrefined = best_search("none", _UNREFINED_TEMPERATURES)
    cheapest: Refinement = "score" if description.score else "delta"
    scores["refined search"], refined = best_search(cheapest, _REFINED_TEMPERATURES)
    return replace(
        description, default_refinement=default, unrefined_temperature=unrefined, refined_temperature=refined
    ), scores


def relative_costs(description: Description, n: float) -> dict[Any, float]:
    """What each refinement costs beside one pass over n pieces.

    Blocks are counted at each position, not timed, so that the same run always gives the same model.
    """
    layout = description.latent
    m = layout.ctc_length(round(n)) if layout.output == "ctc" else n
    decode = (layout.decoder_layers * (2 + layout.cross_attention) + 1) * m
    one_pass = 2 * layout.encoder_layers * n + decode
    extra = {"none": 0, "delta": 5 * n + decode}
    if description.score:
        extra["score"] = 2 * description.score.layers * n
    return {method: 1 + cost / one_pass for method, cost in extra.items()}
