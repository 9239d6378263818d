"""The last stage: write the model folder, choose its defaults, and check its engines against PyTorch."""

import logging
import shutil
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from latentmt.corpus.prepare import VOCABULARY_FILES
from latentmt.engines.description import Description
from latentmt.engines.folder import INT8_FILES, ModelFolder, write_description
from latentmt.engines.native.library import instruction_set
from latentmt.engines.native.student import NativeEngine
from latentmt.engines.networks import load_network
from latentmt.engines.ngrams import NGRAMS
from latentmt.engines.onnx import OnnxEngine
from latentmt.engines.protocol import Engine, Pieces
from latentmt.engines.pytorch import TorchEngine
from latentmt.engines.shortlist import Shortlist
from latentmt.engines.weights import quantised_network, write_tensors
from latentmt.errors import LatentMTError
from latentmt.files import written_aside
from latentmt.training.checkpoints import save_tensors
from latentmt.training.export.defaults import Tuner
from latentmt.training.export.graphs import write_graphs
from latentmt.training.validation import Validation

log = logging.getLogger(__name__)

_BLANK_PENALTIES = (0.0, 0.5, 1.0, 1.5, 2.0)
_SHORTLIST_CUTS, _TOLERATED_LOSS = (12, 20), 0.2  # in BLEU plus chrF
_MOST_ERROR = 0.25  # rounding moves a prior's mean by a few percent of its deviation


def export_model(
    folder: Path,
    description: Description,
    weights: dict[str, Path],
    shortlist: Shortlist,
    corpus: Path,
    ngrams: Path | None,
    validation: Validation,
) -> dict[str, Any]:
    """`corpus` and `ngrams` are the folders that hold the vocabulary and the n-gram table."""
    networks = {name: load_network(name, description, path) for name, path in weights.items()}
    with written_aside(folder) as aside:
        aside.mkdir()
        for name in VOCABULARY_FILES:
            shutil.copyfile(corpus / name, aside / name)
        if ngrams and instruction_set():
            shutil.copyfile(ngrams / NGRAMS, aside / NGRAMS)
        elif ngrams:
            log.info(
                "model: it gets no n-grams, since tuning them needs the kernels, which were not compiled."
            )
        write_int8_weights(aside, networks)
        for name, network in networks.items():
            halves = {key: tensor.half() for key, tensor in network.state_dict().items()}
            save_tensors(aside / f"{name}.safetensors", halves)

        def engines(shortlist: Shortlist, penalty: float, with_graphs: bool = False) -> list[Engine]:
            """The fastest first."""
            shortlist.save(aside)
            if with_graphs or not instruction_set():
                parts = networks["latent"], networks.get("score"), networks["teacher"]
                write_graphs(aside, *parts, shortlist, description.max_pieces, penalty)
            write_description(aside, replace(description, blank_penalty=penalty))
            model = ModelFolder(aside)
            return [NativeEngine(model), OnnxEngine(model)] if instruction_set() else [OnnxEngine(model)]

        def quality(shortlist: Shortlist, penalty: float) -> float:
            return Tuner(engines(shortlist, penalty)[0], validation).best_path_quality()

        penalties = _BLANK_PENALTIES if description.latent.output == "ctc" else (0.0,)
        qualities = {tried: quality(shortlist, tried) for tried in penalties}
        penalty = max(qualities, key=qualities.__getitem__)
        # A shorter list is faster, so cut it as far as it translates as well.
        cuts = (shortlist.cut(count) for count in _SHORTLIST_CUTS if count < shortlist.per_piece.shape[1])
        least = qualities[penalty] - _TOLERATED_LOSS
        shortlist = next((cut for cut in cuts if quality(cut, penalty) >= least), shortlist)
        exported, some = (
            engines(shortlist, penalty, True),
            validation.sources[:: 1 + len(validation.sources) // 20],
        )
        for engine in exported:
            _check_against(TorchEngine(networks["latent"]), engine, some)
        table = ModelFolder(aside).ngrams() if (aside / NGRAMS).exists() else None
        description, scores = Tuner(exported[0], validation).defaults(
            replace(description, blank_penalty=penalty), table
        )
        write_description(aside, description)
    log.info(
        f"model: validation BLEU in int8: {', '.join(f'{name} {bleu:.2f}' for name, bleu in scores.items())}."
    )
    log.info(
        f"model: by default, its refinement is {description.default_refinement} "
        f"and its beam {description.default_beam}."
    )
    return {"bleu": scores, "shortlist pieces": shortlist.per_piece.shape[1]}


def write_int8_weights(folder: Path, networks: dict[str, Any]) -> None:
    files: dict[str, dict[str, Any]] = {}
    for name in networks.keys() & INT8_FILES.keys():
        tensors = quantised_network({key: one.numpy() for key, one in networks[name].state_dict().items()})
        files.setdefault(INT8_FILES[name], {}).update({f"{name}.{key}": one for key, one in tensors.items()})
    for file, tensors in files.items():
        write_tensors(folder / file, tensors)


def _check_against(exact: Engine, exported: Engine, sentences: list[Pieces]) -> None:
    priors = [(exact.encode([sentence]), exported.encode([sentence])) for sentence in sentences]
    error = fmean(np.mean(np.abs(ours.mean - theirs.mean) / exact.prior_std(ours)) for ours, theirs in priors)
    if not error < _MOST_ERROR:
        raise LatentMTError(
            f"The int8 model differs from PyTorch by {error:.2f} deviations of the prior. "
            "The trained weights are kept. Upgrade latentmt and onnxruntime, and run the command again."
        )
