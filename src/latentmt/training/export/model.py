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
from latentmt.inference.search import Inference, infer
from latentmt.training.checkpoints import save_tensors
from latentmt.training.export.graphs import write_graphs
from latentmt.training.validation import Validation

log = logging.getLogger(__name__)

_BLANK_PENALTIES = (0.0, 0.5, 1.0, 1.5, 2.0)
_TEMPERATURES = (0.7, 1.0, 1.4)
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
        shortlist.save(aside)
        latent, teacher = networks["latent"], networks["teacher"]

        def engine_with(penalty: float) -> Engine:
            write_graphs(
                aside, latent, networks.get("score"), teacher, shortlist, description.max_pieces, penalty
            )
            write_description(aside, description)
            return OnnxEngine(ModelFolder(aside))

        if description.latent.output == "ctc":
            description = replace(description, blank_penalty=_best_blank_penalty(engine_with, validation))
        engine = engine_with(description.blank_penalty)
        _check_against(TorchEngine(latent), engine, validation.sources[:: 1 + len(validation.sources) // 20])
        description, scores = _with_defaults(description, engine, validation)
        write_description(aside, description)
    log.info(
        f"model: validation BLEU in int8: {', '.join(f'{name} {bleu:.2f}' for name, bleu in scores.items())}."
    )
    log.info(f"model: its default refinement is {description.default_refinement}.")
    return {"bleu": scores}


def _best_blank_penalty(engine_with: Callable[[float], Engine], validation: Validation) -> float:
    def bleu(penalty: float) -> float:
        engine = engine_with(penalty)
        return _bleu(engine, Inference("none"), validation) + _bleu(engine, Inference("delta"), validation)

    return max(_BLANK_PENALTIES, key=bleu)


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
    searches = {t: bleu(Inference(default, 1, _SEARCH_SAMPLES, t, rescore=True)) for t in _TEMPERATURES}
    temperature = max(searches, key=searches.__getitem__)
    description = replace(description, default_refinement=default, temperature=temperature)
    return description, scores | {"search": searches[temperature]}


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
