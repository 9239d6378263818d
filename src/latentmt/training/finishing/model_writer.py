"""The last stage: write the model folder, choose its defaults, and check the kernels against PyTorch."""

import logging
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from latentmt.corpus.vocabulary import VOCABULARY_FILES
from latentmt.decoding.previewing import add_previews
from latentmt.engines.native.student import NativeEngine
from latentmt.engines.protocol import Engine, Pieces
from latentmt.engines.pytorch import TorchEngine
from latentmt.engines.torch_networks import load_network
from latentmt.errors import LatentMTError
from latentmt.files import write_json
from latentmt.model.description import Description
from latentmt.model.file_names import INT8_FILES, PROVENANCE, half_precision_file
from latentmt.model.folder import ModelFolder, write_description
from latentmt.model.ngrams import NGRAMS
from latentmt.model.shortlist import Shortlist
from latentmt.model.weights import quantised_network, write_tensors
from latentmt.model.words import Words
from latentmt.training.checkpoints import save_tensors
from latentmt.training.finishing.defaults import Tuner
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
    shortlist: Shortlist | None  # an imported teacher may do without
    base: Path | ModelFolder  # the folder that holds the vocabulary, or the imported teacher
    ngrams: Path | None  # and that of the n-gram table
    words: Words
    provenance: Table


def write_model(
    folder: Path, parts: Parts, validation: Validation, start: Description | None, threads: int
) -> Table:
    """A fine-tuned model keeps the defaults of its `start`, which more and broader text chose."""
    teacher = parts.base if isinstance(parts.base, ModelFolder) else None
    networks = {
        name: load_network(name, parts.description, path, teacher) for name, path in parts.weights.items()
    }
    folder.mkdir()
    if isinstance(parts.base, ModelFolder):
        copy_model(parts.base, folder)
    else:
        for name in VOCABULARY_FILES:
            shutil.copyfile(parts.base / name, folder / name)
    if parts.ngrams:
        shutil.copyfile(parts.ngrams / NGRAMS, folder / NGRAMS)
        parts.words.save(folder)
    for name, network in networks.items():
        halves = {key: tensor.half() for key, tensor in network.state_dict().items()}
        save_tensors(folder / half_precision_file(name), halves)
    write_int8_weights(folder, networks)
    description, shortlist = parts.description, parts.shortlist
    if teacher:
        write_description(folder, description)
        add_previews(folder)
    if start and (
        bool(parts.ngrams) != bool(start.search) or start.default_refinement not in description.refinements
    ):
        start = None
    if start:
        description = replace(description, **{key: getattr(start, key) for key in _DEFAULTS})
    else:
        description, shortlist = _fitted_output_layer(folder, parts, validation, threads)
    engine = _engine(folder, description, shortlist)
    some = validation.sources[:: 1 + len(validation.sources) // 20]
    _check_against(TorchEngine(networks["latent"]), engine, some)
    tables = (ModelFolder(folder).ngrams(), parts.words) if parts.ngrams else None
    tuner = Tuner(engine, validation, threads, tables, description.target_vocabulary.special.boundary)
    bleus: dict[str, float] = {}
    if not start:
        description, bleus = tuner.defaults(description)
    scores = tuner.default_scores(description)
    bleus["default"] = scores["bleu"]
    provenance = (teacher.provenance() if teacher else {}) | parts.provenance
    write_json(folder / PROVENANCE, provenance | {"validation": {"pairs": len(validation.sources)} | scores})
    write_description(folder, description)
    log.info(
        f"model: validation BLEU in int8: {', '.join(f'{name} {bleu:.2f}' for name, bleu in bleus.items())}."
    )
    log.info(
        f"model: by default, its refinement is {description.default_refinement} "
        f"and its beam {description.default_beam}."
    )
    return {"bleu": bleus} | ({"shortlist pieces": shortlist.per_piece.shape[1]} if shortlist else {})


def _fitted_output_layer(
    folder: Path, parts: Parts, validation: Validation, threads: int
) -> tuple[Description, Shortlist | None]:
    """The best blank penalty, and the shortest shortlist that translates as well, which is faster."""

    def quality(shortlist: Shortlist | None, penalty: float) -> float:
        description = replace(parts.description, blank_penalty=penalty)
        return Tuner(_engine(folder, description, shortlist), validation, threads).best_path_quality()

    whole, penalties = (
        parts.shortlist,
        _BLANK_PENALTIES if parts.description.require_student().output == "ctc" else (0.0,),
    )
    qualities = {tried: quality(whole, tried) for tried in penalties}
    is_own = not parts.description.is_imported  # a teacher keeps its whole list
    penalty = max(qualities, key=qualities.__getitem__)
    cuts = (
        whole.cut(count) for count in _SHORTLIST_CUTS if is_own and whole and count < whole.per_piece.shape[1]
    )
    shortlist = next(
        (cut for cut in cuts if quality(cut, penalty) >= qualities[penalty] - _TOLERATED_LOSS), whole
    )
    return replace(parts.description, blank_penalty=penalty), shortlist


def _engine(folder: Path, description: Description, shortlist: Shortlist | None) -> Engine:
    if shortlist:
        shortlist.save(folder)
    write_description(folder, description)
    return NativeEngine(ModelFolder(folder))


def copy_model(model: ModelFolder, folder: Path) -> None:
    """In place of whatever the folder holds."""
    for path in folder.iterdir():
        path.unlink()
    for name in model.listed:
        (folder / name).write_bytes(model.read(name))
    write_description(folder, model.description)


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
            "The trained weights are kept. Upgrade latentmt, and run the command again."
        )
