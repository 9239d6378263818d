"""The last stage: write the model folder, choose its defaults, and check its engines against PyTorch."""

import logging
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from latentmt.corpus.vocabulary import VOCABULARY_FILES
from latentmt.engines.description import Description
from latentmt.engines.folder import DESCRIPTION, INT8_FILES, PROVENANCE, ModelFolder, write_description
from latentmt.engines.native.library import instruction_set
from latentmt.engines.native.student import NativeEngine
from latentmt.engines.networks import load_network
from latentmt.engines.ngrams import NGRAMS
from latentmt.engines.onnx import OnnxEngine
from latentmt.engines.protocol import Engine, Pieces
from latentmt.engines.pytorch import TorchEngine
from latentmt.engines.shortlist import Shortlist
from latentmt.engines.weights import quantised_network, write_tensors
from latentmt.engines.words import Words
from latentmt.errors import LatentMTError
from latentmt.files import write_json
from latentmt.training.checkpoints import save_tensors
from latentmt.training.export.defaults import Tuner
from latentmt.training.export.graphs import write_graphs
from latentmt.training.records import Table
from latentmt.training.validation import Validation

log = logging.getLogger(__name__)

_BLANK_PENALTIES = (0.0, 0.5, 1.0, 1.5, 2.0)
_SHORTLIST_CUTS, _TOLERATED_LOSS = (12, 20), 0.2  # in BLEU plus chrF
_DEFAULTS = (
    "blank_penalty",
    "default_refinement",
    "default_beam",
    "search",
    "confidence",
    "unrefined_temperature",
    "refined_temperature",
)
_MOST_ERROR = 0.25  # rounding moves a prior's mean by a few percent of its deviation


@dataclass(frozen=True)
class Parts:
    description: Description
    weights: dict[str, Path]
    shortlist: Shortlist
    corpus: Path  # the folder that holds the vocabulary
    ngrams: Path | None  # and that of the n-gram table
    words: Words
    provenance: Table


def write_model(
    folder: Path, parts: Parts, validation: Validation, start: Description | None, threads: int
) -> Table:
    """A fine-tuned model keeps the defaults of its `start`, which more and broader text chose."""
    networks = {name: load_network(name, parts.description, path) for name, path in parts.weights.items()}
    folder.mkdir()
    for name in VOCABULARY_FILES:
        shutil.copyfile(parts.corpus / name, folder / name)
    has_ngrams = bool(parts.ngrams and instruction_set())
    if parts.ngrams and has_ngrams:
        shutil.copyfile(parts.ngrams / NGRAMS, folder / NGRAMS)
        parts.words.save(folder)
    elif parts.ngrams:
        log.info("model: it gets no n-grams, since tuning them needs the kernels, which were not compiled.")
    for name, network in networks.items():
        halves = {key: tensor.half() for key, tensor in network.state_dict().items()}
        save_tensors(folder / f"{name}.safetensors", halves)
    description, shortlist = parts.description, parts.shortlist
    if start and (
        has_ngrams != bool(start.search) or start.default_refinement not in description.refinements
    ):
        start = None
    if start:
        description = replace(description, **{key: getattr(start, key) for key in _DEFAULTS})
    else:
        description, shortlist = _fitted_output_layer(folder, networks, parts, validation, threads)
    write_for_engines(folder, networks, shortlist, description)
    engines, some = _engines(folder, description), validation.sources[:: 1 + len(validation.sources) // 20]
    for engine in engines:
        _check_against(TorchEngine(networks["latent"]), engine, some)
    tables = (ModelFolder(folder).ngrams(), parts.words) if has_ngrams else None
    tuner = Tuner(engines[0], validation, threads, tables)
    bleus: dict[str, float] = {}
    if not start:
        description, bleus = tuner.defaults(description)
    scores = tuner.default_scores(description)
    bleus["default"] = scores["bleu"]
    write_json(
        folder / PROVENANCE, parts.provenance | {"validation": {"pairs": len(validation.sources)} | scores}
    )
    write_description(folder, description)
    log.info(
        f"model: validation BLEU in int8: {', '.join(f'{name} {bleu:.2f}' for name, bleu in bleus.items())}."
    )
    log.info(
        f"model: by default, its refinement is {description.default_refinement} "
        f"and its beam {description.default_beam}."
    )
    return {"bleu": bleus, "shortlist pieces": shortlist.per_piece.shape[1]}


def _fitted_output_layer(
    folder: Path, networks: dict[str, Any], parts: Parts, validation: Validation, threads: int
) -> tuple[Description, Shortlist]:
    """The best blank penalty, and the shortest shortlist that translates as well, which is faster."""
    write_int8_weights(folder, networks)

    def quality(shortlist: Shortlist, penalty: float) -> float:
        description = replace(parts.description, blank_penalty=penalty)
        shortlist.save(folder)
        if not instruction_set():
            write_for_engines(folder, networks, shortlist, description)
        return Tuner(_engines(folder, description)[0], validation, threads).best_path_quality()

    whole, penalties = (
        parts.shortlist,
        _BLANK_PENALTIES if parts.description.latent.output == "ctc" else (0.0,),
    )
    qualities = {tried: quality(whole, tried) for tried in penalties}
    penalty = max(qualities, key=qualities.__getitem__)
    cuts = (whole.cut(count) for count in _SHORTLIST_CUTS if count < whole.per_piece.shape[1])
    shortlist = next(
        (cut for cut in cuts if quality(cut, penalty) >= qualities[penalty] - _TOLERATED_LOSS), whole
    )
    return replace(parts.description, blank_penalty=penalty), shortlist


def _engines(folder: Path, description: Description) -> list[Engine]:
    """The fastest first."""
    write_description(folder, description)
    model = ModelFolder(folder)
    return [NativeEngine(model), OnnxEngine(model)] if instruction_set() else [OnnxEngine(model)]


def copy_model(model: ModelFolder, folder: Path) -> None:
    """In place of whatever the folder holds."""
    for path in folder.iterdir():
        path.unlink()
    for name in [*model.listed, DESCRIPTION]:
        if (model.path / name).is_file():
            shutil.copyfile(model.path / name, folder / name)


def write_for_engines(
    folder: Path, networks: dict[str, Any], shortlist: Shortlist, description: Description
) -> None:
    write_int8_weights(folder, networks)
    shortlist.save(folder)
    parts = networks["latent"], networks.get("score"), networks["teacher"]
    write_graphs(folder, *parts, shortlist, description.max_pieces, description.blank_penalty)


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
