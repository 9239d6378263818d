"""The systems that a model holds, each as a function from lines to lines."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from latentmt.engines.ctranslate import Autoregressive, convert_transformer, write_vocabulary_map
from latentmt.engines.folder import ModelFolder
from latentmt.engines.networks import checked_device, load_network
from latentmt.engines.protocol import Pieces, padded
from latentmt.engines.pytorch import TorchEngine, load_engine
from latentmt.engines.shortlist import SHORTLIST, Shortlist
from latentmt.errors import LatentMTError
from latentmt.inference.search import MAX_SAMPLES, MAX_STEPS, Inference, infer
from latentmt.training.pretrained import PretrainedTeacher
from latentmt.translator import Translator

Lines = Callable[[list[str]], list[str]]
Sentences = Callable[[list[Pieces]], list[Pieces]]

BATCH_SIZE = 32
_NAME = re.compile(r"(?P<family>[a-z-]+?)(?:-(?P<count>\d{1,9}))?(?:@(?P<engine>\w+))?")
_MAX_BEAM = 64


@dataclass(frozen=True)
class System:
    name: str
    engine: str
    settings: dict[str, Any]
    translate: Lines


@dataclass(frozen=True)
class _Family:
    network: str
    engines: tuple[str, ...]  # the fastest first
    count: int = 1  # what the name alone means: a beam, passes, steps or samples
    most: int = 1


_AUTOREGRESSIVE, _LATENT = ("ctranslate2", "torch"), ("onnx", "torch")
_FAMILIES = {
    "pretrained": _Family("pretrained", ("ctranslate2",), 1, _MAX_BEAM),
    "teacher-beam": _Family("teacher", _AUTOREGRESSIVE, 3, _MAX_BEAM),
    "teacher-greedy": _Family("teacher", _AUTOREGRESSIVE),
    "shallow": _Family("shallow", _AUTOREGRESSIVE, 1, _MAX_BEAM),
    "cmlm": _Family("cmlm", ("torch",), 10, MAX_STEPS),
    "prior": _Family("latent", _LATENT),
    "delta": _Family("latent", _LATENT, 1, MAX_STEPS),
    "energy": _Family("energy", ("torch",), 1, MAX_STEPS),
    "score": _Family("score", _LATENT, 1, MAX_STEPS),
    "search": _Family("latent", _LATENT, 8, MAX_SAMPLES),
}


class Systems:
    """Builds systems by name, such as `delta`, `cmlm-4` or `prior@torch`."""

    def __init__(self, model: ModelFolder, threads: int = 1, device: str = "cpu") -> None:
        self.model, self.threads, self.device = model, threads, checked_device(device)
        self._pipeline = model.pipeline()
        self._pretrained = model.path.parent / "pretrained" / "ctranslate2"

    def names(self) -> list[str]:
        """Every system that the model holds."""
        held = [name for name, family in _FAMILIES.items() if self._engines(family)]
        return [full for name in held for full in (["cmlm-1", "cmlm-4", name] if name == "cmlm" else [name])]

    def build(self, name: str) -> System:
        parts = _NAME.fullmatch(name)
        if not parts or parts["family"] not in self.names():
            raise LatentMTError(f"This model holds no system {name!r}. It has: {', '.join(self.names())}.")
        family = _FAMILIES[parts["family"]]
        engines, count = self._engines(family), int(parts["count"] or family.count)
        if (engine := parts["engine"] or engines[0]) not in engines:
            raise LatentMTError(
                f"{parts['family']} does not run on {engine} here. It runs on: {', '.join(engines)}."
            )
        if not 1 <= count <= family.most:
            raise LatentMTError(f"The number in {name} must be from 1 to {family.most}.")
        return System(name.partition("@")[0], engine, *self._system(parts["family"], engine, count))

    def _engines(self, family: _Family) -> list[str]:
        if family.network == "pretrained":
            return list(family.engines) if self._pretrained.is_dir() else []
        if not getattr(self.model.description, family.network):
            return []
        usable = {"onnx": self.device.type == "cpu"}
        return [name for name in family.engines if usable.get(name, self.model.has_weights(family.network))]

    def _system(self, family: str, engine: str, count: int) -> tuple[dict[str, Any], Lines]:
        network = _FAMILIES[family].network
        if network == "pretrained":
            teacher = PretrainedTeacher(self._pretrained, threads=self.threads, device=self.device.type)
            return {"model": teacher.name, "beam": count}, partial(teacher.translate, beam=count)
        if engine == "ctranslate2":
            search = partial(self.autoregressive(network).search, beam=count, batch_size=BATCH_SIZE)
            return {"beam": count}, self.on_text(search)
        if network == "cmlm":
            return {"passes": count}, self._batched(
                partial(self._network(network).mask_predict, passes=count)
            )
        if network in ("teacher", "shallow"):
            return {"beam": count}, self._batched(partial(self._network(network).search, beam=count))
        settings = self._latent_settings(family, count)
        inference = Inference(**settings)
        if engine == "onnx":
            translator, options = self._translator, asdict(inference)
            return settings, lambda lines: translator.translate(lines, **options)
        exact = self.torch_engine
        return settings, self.on_text(lambda batch: [infer(exact, one, inference)[0].pieces for one in batch])

    def _latent_settings(self, family: str, count: int) -> dict[str, Any]:
        if family != "search":
            return {"refine": "none"} if family == "prior" else {"refine": family, "steps": count}
        description = self.model.description
        refine = description.default_refinement
        temperature = description.temperature(refine)
        return {"refine": refine, "samples": count, "temperature": temperature, "rescore": True}

    def on_text(self, translate: Sentences) -> Lines:
        """Give a function over pieces the same text handling that `Translator` has."""

        def on_lines(lines: list[str]) -> list[str]:
            prepared = [self._pipeline.prepare(line) for line in lines]
            outputs = iter(translate([sentence for line in prepared for sentence in line.sentences]))
            return [line.restore([next(outputs) for _ in line.sentences])[0] for line in prepared]

        return on_lines

    def _batched(self, translate: Callable[[torch.Tensor], list[Pieces]]) -> Lines:
        def in_batches(sentences: list[Pieces]) -> list[Pieces]:
            order = sorted(range(len(sentences)), key=lambda index: len(sentences[index]))
            outputs: dict[int, Pieces] = {}
            for at in range(0, len(order), BATCH_SIZE):
                chosen = order[at : at + BATCH_SIZE]
                batch = torch.as_tensor(padded([sentences[index] for index in chosen]), device=self.device)
                with torch.autocast("cuda", torch.float16) if batch.is_cuda else torch.no_grad():
                    outputs.update(zip(chosen, translate(batch), strict=True))
            return [outputs[index] for index in range(len(sentences))]

        return self.on_text(in_batches)

    def convert(self, network: str, folder: Path) -> None:
        """Write the teacher or the shallow baseline as a CTranslate2 model, with the student's shortlist."""
        vocabulary = self.model.subwords().pieces
        convert_transformer(self._network(network), vocabulary, folder)
        write_vocabulary_map(Shortlist.load(self.model.file(SHORTLIST)), vocabulary, folder)

    def autoregressive(self, network: str) -> Autoregressive:
        with TemporaryDirectory() as scratch:
            self.convert(network, folder := Path(scratch) / network)
            return Autoregressive(folder, self.model.subwords().pieces, self.threads, self.device.type)

    def _network(self, name: str) -> Any:
        return load_network(name, self.model.description, self.model.weights(name)).to(self.device)

    @cached_property
    def _translator(self) -> Translator:
        return Translator(self.model.path, threads=self.threads)

    @cached_property
    def torch_engine(self) -> TorchEngine:
        return load_engine(self.model, self.device.type)
