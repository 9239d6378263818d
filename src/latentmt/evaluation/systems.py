"""The systems that a model holds, each as a `Translator`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from latentmt.decoding.latent_search import MAX_SAMPLES, MAX_STEPS
from latentmt.engines.ctranslate.converted_transformer import ctranslate2_runs_on
from latentmt.engines.ctranslate.pretrained_model import PretrainedModel
from latentmt.engines.native.library import MAX_BEAM
from latentmt.engines.torch_networks import checked_device, open_network
from latentmt.errors import LatentMTError
from latentmt.evaluation.baselines import ctranslate2_backend, on_ctranslate2
from latentmt.model.folder import ModelFolder, is_firefox, is_foreign
from latentmt.training.records import read_record
from latentmt.translator import Translator
from latentmt.translator.autoregressive_backend import AutoregressiveBackends
from latentmt.translator.backend import Backend
from latentmt.translator.imported_model import on_text
from latentmt.translator.torch_backend import torch_backend

Lines = Callable[[list[str]], list[str]]

_MOST_NATS = 100
_NAME = re.compile(r"(?P<family>[a-z-]+?)(?:-(?P<count>\d{1,9}))?(?:@(?P<engine>\w+))?")


@dataclass(frozen=True)
class System:
    name: str
    engine: str
    settings: dict[str, Any]
    translate: Lines
    judging: Translator | None = None  # whose confidence is calibrated


@dataclass(frozen=True)
class _Family:
    network: str
    engines: tuple[str, ...]  # the default first
    count: int = 1  # what the name alone means: a beam, passes, steps or samples
    most: int = 1
    least: int = 1


_AUTOREGRESSIVE, _LATENT = ("ctranslate2", "native", "torch"), ("native", "torch")
_FAMILIES = {
    "pretrained": _Family("pretrained", ("ctranslate2",), 1, MAX_BEAM),
    "teacher-beam": _Family("teacher", _AUTOREGRESSIVE, 3, MAX_BEAM),
    "teacher-greedy": _Family("teacher", _AUTOREGRESSIVE),
    "shallow": _Family("shallow", _AUTOREGRESSIVE, 1, MAX_BEAM),
    "cmlm": _Family("cmlm", ("torch",), 10, MAX_STEPS),
    "prior": _Family("latent", _LATENT),
    "delta": _Family("latent", _LATENT, 1, MAX_STEPS),
    "energy": _Family("energy", ("torch",), 1, MAX_STEPS),
    "score": _Family("score", _LATENT, 1, MAX_STEPS),
    "default": _Family("latent", _LATENT),
    "no-latent": _Family("no_latent", _LATENT),
    "no-latent-path": _Family("no_latent", _LATENT),
    "rescored": _Family("latent", _LATENT, 8, MAX_BEAM),
    "search": _Family("latent", _LATENT, 8, MAX_SAMPLES),
    "checked": _Family("latent", ("native",), 0, _MOST_NATS, 0),
    "fallback": _Family("fallback", ("native", "ctranslate2")),
}


class Systems:
    """Builds systems by name, such as `delta`, `cmlm-4` or `prior@torch`."""

    def __init__(
        self,
        model: ModelFolder,
        threads: int = 1,
        device: str = "cpu",
        original: str | None = None,
        fallback: str | None = None,
    ) -> None:
        """`original` is the hub id or the folder that the model was imported from, for CTranslate2."""
        self._fallback = None if fallback == "teacher" else fallback
        self._place, self._has_ctranslate2 = checked_device(device), ctranslate2_runs_on(device)
        self.model, self._threads, self.device = model, threads, device
        self._pretrained = model.path.parent / "pretrained" / "ctranslate2"
        # What the run was given as its teacher. CTranslate2 runs that, and not our import of it.
        named = read_record(self._pretrained.parent).get("settings", {}).get("--teacher")
        self._original = named if named and is_foreign(named) and not is_firefox(named) else original
        self._no_latent = model.path.parent / "no_latent_model"
        self._translators: dict[str | None, Translator] = {}

    def names(self) -> list[str]:
        """Every system that the model holds."""
        held = [name for name in _FAMILIES if self._engines(name)]
        return [full for name in held for full in (["cmlm-1", "cmlm-4", name] if name == "cmlm" else [name])]

    def build_all(self) -> list[System]:
        """Also the autoregressive ones on our kernels, which tells the method's gain from the engine's."""
        systems = []
        for name in self.names():
            systems.append(self.build(name))
            if systems[-1].engine == "ctranslate2" and "native" in self._engines(name):
                systems.append(replace(self.build(f"{name}@native"), name=f"{name}@native"))
        return systems

    def build(self, name: str) -> System:
        parts = _NAME.fullmatch(name)
        if not parts or parts["family"] not in self.names():
            raise LatentMTError(f"This model holds no system {name!r}. It has: {', '.join(self.names())}.")
        family, engines = _FAMILIES[parts["family"]], self._engines(parts["family"])
        if (engine := parts["engine"] or engines[0]) not in engines:
            raise LatentMTError(
                f"{parts['family']} does not run on {engine} here. It runs on: {', '.join(engines)}."
            )
        if not family.least <= (count := int(parts["count"] or family.count)) <= family.most:
            raise LatentMTError(f"The number in {name} must be from {family.least} to {family.most}.")
        if parts["family"] in ("checked", "fallback"):
            return self._with_fallback(name.partition("@")[0], engine, count if parts["count"] else None)
        judging = self.translator(engine) if parts["family"] == "default" else None
        return System(name.partition("@")[0], engine, *self._system(parts["family"], engine, count), judging)

    def _with_fallback(self, name: str, engine: Any, tolerance: int | None) -> System:
        if name.startswith("fallback"):
            alone = self._opened(self._fallback, engine)
            return System(name, engine, {"model": self._fallback}, alone.translate)
        options: Any = {"fallback": self._fallback or "teacher"}
        options |= {} if tolerance is None else {"tolerance": tolerance}
        checked = self.translator(engine).with_options(options)
        return System(name, engine, options, checked.translate, checked)

    def on_text(self, backend: Backend) -> Lines:
        is_imported = self.model.description.is_imported
        return (
            self.translator().with_backend(on_text(backend, self.model) if is_imported else backend).translate
        )

    def _engines(self, name: str) -> list[str]:
        family, model = _FAMILIES[name], self.model
        if name == "fallback":
            return self._fallback_engines()
        if name == "checked":
            needed = ["default"] if self._fallback else ["default", "teacher-beam"]
            return ["native"] * all("native" in self._engines(one) for one in needed)
        if model.description.is_imported and not model.description.latent:
            usable = {
                "ctranslate2": bool(self._original and self._has_ctranslate2),
                "native": self.device == "cpu",
            }
            return [*filter(usable.get, usable)] if name == "pretrained" else []
        if family.network == "pretrained":
            return list(family.engines) if self._pretrained.is_dir() and self._has_ctranslate2 else []
        if family.network == "no_latent":
            return self._engines("default") if self._no_latent.is_dir() else []
        if not getattr(model.description, family.network):
            return []
        usable = {"native": self.device == "cpu" and model.has_int8_weights(family.network)}
        usable |= {} if self._has_ctranslate2 else {"ctranslate2": False}
        engines = family.engines
        if model.description.is_imported and "ctranslate2" in engines:
            engines = ("native", "torch", *["ctranslate2"] * bool(self._original))
        return [engine for engine in engines if usable.get(engine, model.has_weights(family.network))]

    def _fallback_engines(self) -> list[str]:
        if not self._fallback:
            return []
        if not is_foreign(self._fallback) or is_firefox(self._fallback):
            return ["native"]
        route = self.translator().with_options({"fallback": self._fallback}).request.fallback
        return [*["native"] * bool(route and route.checker), "ctranslate2"]

    def _system(self, family: str, engine: str, count: int) -> tuple[dict[str, Any], Lines]:
        network, model, threads = _FAMILIES[family].network, self.model, self._threads
        if model.description.is_imported and (network == "pretrained" or engine == "ctranslate2"):
            return {"beam": count}, self.translator(engine).with_options({"beam": count}).translate
        if network == "pretrained":
            pretrained = PretrainedModel(self._pretrained, threads=threads, device=self.device)
            return {"model": pretrained.name, "beam": count}, partial(pretrained.translate, beam=count)
        if network == "no_latent":
            baseline = Systems(ModelFolder(self._no_latent), threads, self.device)
            return baseline._system("default" if family == "no-latent" else "prior", engine, count)
        if network in ("teacher", "shallow", "cmlm"):
            if engine == "ctranslate2":
                backend = ctranslate2_backend(on_ctranslate2(model, network, threads, self.device), count)
            elif engine == "native":
                backend = AutoregressiveBackends(model, network, threads).backend(count)
            else:
                backend = torch_backend(open_network(model, network), count, self._place)
            return {"passes" if network == "cmlm" else "beam": count}, self.on_text(backend)
        translator = self.translator(engine)
        if family == "default":
            refine, beam = model.description.default_refinement, translator.request.route.backend.candidates
            return {"refine": refine, "beam": beam}, translator.translate
        options = self._options(family, count)
        return options, translator.with_options(options).translate

    def _options(self, family: str, count: int) -> Any:
        refine = self.model.description.default_refinement
        if family == "rescored":
            return {"refine": refine, "beam": count, "rescore": True}
        if family == "search":
            temperature = self.model.description.temperature(refine)
            return {"refine": refine, "samples": count, "temperature": temperature, "rescore": True}
        return ({"refine": "none"} if family == "prior" else {"refine": family, "steps": count}) | {"beam": 1}

    def translator(self, engine: Any = None) -> Translator:
        if engine not in self._translators:
            location = self._original if engine == "ctranslate2" else self.model.path
            self._translators[engine] = self._opened(location, engine)
        return self._translators[engine]

    def _opened(self, location: str | Path | None, engine: Any) -> Translator:
        source, target = self.model.description.languages
        hardware: Any = {"engine": engine, "threads": self._threads, "device": self.device, "cache": 0}
        return Translator(location, source_language=source, target_language=target, **hardware)
