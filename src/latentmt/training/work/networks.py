"""The stages that train a network, and the one in which the teacher translates the sources."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from latentmt.engines.ctranslate.converted_transformer import ConvertedTransformer, ctranslate2_runs_on
from latentmt.engines.native.encoder import NativeEncoder
from latentmt.engines.protocol import Pieces
from latentmt.engines.torch_networks import build_network
from latentmt.errors import LatentMTError
from latentmt.training.adapting import Adapting, piece_ownership
from latentmt.training.budget import Allowance
from latentmt.training.context import Run
from latentmt.training.distil import Search, distil
from latentmt.training.loop import Trainer
from latentmt.training.objectives import (
    EvidenceLowerBound,
    ImitateDelta,
    MaskedPieces,
    NextPiece,
    Objective,
    WithoutLatent,
)
from latentmt.training.records import Table, read_record
from latentmt.training.work.text import copied
from latentmt.translator.torch_backend import torch_backend

log = logging.getLogger(__name__)

_ADAPTED_WARMUP = 10
_LEAST_STEPS_A_PASS = 100


def section_of(stage: str) -> str:
    """Of the recipe; it also names the stage's kind of network."""
    return "latent" if stage == "no_latent" else stage


def train(run: Run, name: str, folder: Path, allowance: Allowance) -> Table:
    machine, recipe = run.machine, run.recipe
    store = run.references() if name == "teacher" else run.lessons()
    settings = _schedule(run, getattr(recipe, section_of(name)), int(store.lengths.sum()) // 2)
    is_adapted = run.adapted and run.origin and name in run.origin.networks
    adapting = Adapting(recipe.adapt, piece_ownership(store, run.subwords().pieces)) if is_adapted else None
    torch.manual_seed(recipe.seed)
    objective = _objective(run, name, settings)
    trainer = Trainer(objective, store, settings, machine, recipe.seed, folder, adapting, recipe.inherit.step)
    progress = trainer.run(run.validation_pairs(), allowance)
    if name == "teacher" and ctranslate2_runs_on("cpu"):
        machine.agreed(partial(_converted_teacher, run))
    return {
        "seconds": round(progress.seconds, 1),
        "steps": progress.steps,
        "tokens": progress.tokens,
        "cores": machine.threads * machine.processes,
        "best": progress.best,
    }


def _schedule(run: Run, settings: Any, tokens: int) -> Any:
    """The recipe's, as fine-tuning and a GPU change it. `tokens` are on one side of the stage's text."""
    if run.adapted:
        adapt, warmup = run.recipe.adapt, min(settings.warmup, _ADAPTED_WARMUP)
        settings = replace(
            settings, learning_rate=adapt.rate * settings.learning_rate, warmup=warmup, accumulate=1
        )
        if hasattr(settings, "dropout"):
            settings = replace(settings, dropout=max(settings.dropout, adapt.dropout))
    if run.machine.is_gpu and run.recipe.gpu_batch_scale > 1:
        step = settings.batch_tokens * settings.accumulate
        most = tokens // (_LEAST_STEPS_A_PASS * run.machine.processes)
        size = max(step, min(step * run.recipe.gpu_batch_scale, most))
        settings = replace(settings, batch_tokens=size, accumulate=1)
    return settings


def _objective(run: Run, name: str, settings: Any) -> Objective:
    description, kind = run.description(fitted=name != "teacher"), section_of(name)
    network = build_network(kind, description, getattr(settings, "dropout", 0.0), run.imported)
    is_continued = run.origin is not None and name in run.origin.networks
    if run.origin and is_continued:
        learnt = None if name == "teacher" else run.finished("teacher").embedding.table
        run.origin.load(name, network, run.subwords().pieces, learnt)
    elif kind in ("latent", "cmlm", "shallow") and not run.inherits:
        network.start_from(run.finished("teacher"))
    if kind == "latent":
        _encode_on_kernels(run, network)
        if (upsampling := description.require_student().upsampling) != settings.upsampling:
            log.info(f"{name}: upsampling is raised to {upsampling}, so that 98% of the targets fit CTC.")
        settings = replace(settings, upsampling=upsampling)
        if name == "no_latent":
            return WithoutLatent(network, settings)
        return EvidenceLowerBound(network, settings, is_continued)
    if name in ("score", "energy"):
        if run.inherits:  # it gets few steps, and so starts from making no move
            torch.nn.init.zeros_(network.head.weight)
        _encode_on_kernels(run, student := run.finished("latent").to(run.machine.device))
        return ImitateDelta(network, student, settings)
    return MaskedPieces(network, settings) if name == "cmlm" else NextPiece(network, settings)


def _encode_on_kernels(run: Run, student: Any) -> None:
    """A frozen encoder needs no gradient. In int8 it is faster, and gives the states that users will get."""
    if run.inherits and not run.machine.is_gpu:
        encoder = NativeEncoder(run.teacher_model)
        student.outside_encoder = lambda sentences: torch.from_numpy(
            np.concatenate(encoder.states(sentences))
        )


def distil_sources(run: Run, folder: Path, allowance: Allowance) -> Table:
    machine, settings = run.machine, run.recipe.distil
    if results := machine.agreed(lambda: copied(run, folder)):
        return results
    (search, engine), store = _teacher_search(run), run.references()
    count = len(store)
    if settings.kept_corpora:
        stored = read_record(run.folder / "corpus")["results"]["stored"]
        if settings.kept_corpora >= len(stored):
            raise LatentMTError("distil.kept_corpora leaves no corpus to distil. Lower it.")
        count = sum(stored[: -settings.kept_corpora])
    log.info(f"distilled: translating the sources with beam {settings.beam}, on {engine}.")
    return {"sentences": distil(store, count, search, settings.references, folder, machine, allowance)}


def _teacher_search(run: Run) -> tuple[Search, str]:
    machine, beam, device = run.machine, run.recipe.distil.beam, run.machine.device
    if machine.agreed(lambda: ctranslate2_runs_on(device.type)):
        converted, vocabulary = machine.agreed(partial(_converted_teacher, run)), run.subwords().pieces
        teacher = ConvertedTransformer(converted, vocabulary, machine.threads, device.type, device.index or 0)
        return partial(teacher.search, beam=beam, batch_size=512 if machine.is_gpu else 32), "CTranslate2"
    backend = torch_backend(run.finished("teacher"), beam, device)

    def search(sources: list[Pieces]) -> list[Pieces]:
        return [list(found[0].pieces) for found in backend(sources)]

    return search, "PyTorch"


def _converted_teacher(run: Run) -> Path:
    """The teacher may have been trained where there was no CTranslate2."""
    from latentmt.engines.ctranslate.transformer_conversion import convert_transformer

    if not (folder := run.folder / "teacher" / "ctranslate2").is_dir():
        convert_transformer(run.finished("teacher"), run.subwords().pieces, folder)
    return folder
