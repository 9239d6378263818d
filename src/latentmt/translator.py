"""Text in, text out."""

import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple, TypedDict, TypeVar, Unpack, overload

from latentmt.engines.folder import ModelFolder
from latentmt.engines.onnx import OnnxEngine
from latentmt.engines.protocol import Engine
from latentmt.errors import LatentMTError, require_extra
from latentmt.files import MAX_LINE_CHARACTERS
from latentmt.inference.refinement import Refinement
from latentmt.inference.search import Candidate, Inference, infer
from latentmt.text.glossary import Glossary
from latentmt.text.prepared import PreparedLine

T = TypeVar("T")
MAX_THREADS = 1024
_TEXTS_PER_TASK = 8


class Options(TypedDict, total=False):
    refine: Refinement | None  # None: the model's default
    steps: int
    samples: int
    temperature: float | None
    rescore: bool
    seed: int
    glossary: Glossary | Mapping[str, str] | str | Path | None
    numbers: Literal["keep", "local"]


class Alternative(NamedTuple):
    translation: str
    score: float  # the mean log-probability of a piece


@dataclass(frozen=True)
class Translation:
    source: str
    translation: str
    alternatives: tuple[Alternative, ...]  # what a latent search found, best first; empty without one
    slots: int  # protected spans and glossary terms that the model had to place
    repaired: int  # those of them that it dropped, repeated or misplaced


@dataclass(frozen=True)
class _Request:
    engine: Engine
    inference: Inference
    glossary: Glossary | None
    numbers: Literal["keep", "local"]


class Translator:
    """Translates with a model or run folder, by default the packaged one. Safe to share between threads."""

    def __init__(self, model: str | Path | None = None, *, threads: int = 1, device: str = "cpu") -> None:
        check_hardware(threads, device)
        self._model, self._device = ModelFolder(model), device
        self.source_language = self._model.description.source_language
        self.target_language = self._model.description.target_language
        self._pipeline = self._model.pipeline()
        self._pool = ThreadPoolExecutor(threads) if threads > 1 else None
        self._loading = threading.Lock()
        self._torch: Engine | None = None
        self._engine = OnnxEngine(self._model) if device == "cpu" else self._torch_engine("--device cuda")
        self._default = self._request({})

    @overload
    def translate(self, text: str, **options: Unpack[Options]) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, text: Iterable[str], **options: Unpack[Options]) -> list[str]: ...
    def translate(self, text: str | Iterable[str], **options: Unpack[Options]) -> str | list[str]:
        """Translate a string, or each of several. A string's lines stay its lines."""
        request = self._request(options) if options else self._default
        if isinstance(text, str):
            return self._plain(request, text)
        return self._each(partial(self._plain, request), list(text))

    @overload
    def translate_detailed(self, text: str, **options: Unpack[Options]) -> Translation: ...  # type: ignore[overload-overlap]
    @overload
    def translate_detailed(self, text: Iterable[str], **options: Unpack[Options]) -> list[Translation]: ...
    def translate_detailed(
        self, text: str | Iterable[str], **options: Unpack[Options]
    ) -> Translation | list[Translation]:
        """As `translate`, with the alternatives of a search and the count of repaired slots."""
        detailed = partial(self._detailed, self._request(options))
        return detailed(text) if isinstance(text, str) else self._each(detailed, list(text))

    def _request(self, options: Options) -> _Request:
        description = self._model.description
        for name in options.keys() - Options.__annotations__.keys():
            raise TypeError(f"Unknown option {name!r}. The options are {', '.join(Options.__annotations__)}.")
        refine = options.get("refine") or description.default_refinement
        temperature = options.get("temperature")
        inference = Inference(
            refine,
            options.get("steps", 1),
            options.get("samples", 1),
            description.temperature(refine) if temperature is None else temperature,
            options.get("rescore", False),
            options.get("seed", 0),
        )
        if inference.refine not in description.refinements:
            raise LatentMTError(
                f"This model was not trained for {inference.refine} inference. "
                f"It has: {', '.join(description.refinements)}."
            )
        engine = self._torch_engine("Energy inference") if inference.refine == "energy" else self._engine
        glossary = options.get("glossary")
        if isinstance(glossary, str | Path):
            glossary = Glossary.read(Path(glossary), self.source_language, self.target_language)
        elif isinstance(glossary, Mapping):
            glossary = Glossary(glossary)
        return _Request(engine, inference, glossary, options.get("numbers", "keep"))

    def _torch_engine(self, purpose: str) -> Engine:
        with self._loading:
            if self._torch is None:
                require_extra("train", purpose, "torch", "safetensors")
                from latentmt.engines.pytorch import load_engine

                self._torch = load_engine(self._model, self._device)
            return self._torch

    def _each(self, translate: Callable[[str], T], texts: list[str]) -> list[T]:
        if self._pool is None or len(texts) < 2:
            return list(map(translate, texts))
        tasks = (texts[at : at + _TEXTS_PER_TASK] for at in range(0, len(texts), _TEXTS_PER_TASK))
        return [
            result for done in self._pool.map(lambda task: [*map(translate, task)], tasks) for result in done
        ]

    def _prepared(self, request: _Request, text: str) -> list[PreparedLine]:
        if not isinstance(text, str):
            raise TypeError(f"Only strings can be translated, not {type(text).__name__}.")
        lines = text.split("\n")
        if len(text) > MAX_LINE_CHARACTERS and max(map(len, lines)) > MAX_LINE_CHARACTERS:
            raise LatentMTError(f"A line is longer than {MAX_LINE_CHARACTERS:,} characters. Split the line.")
        return [self._pipeline.prepare(line, request.glossary, request.numbers) for line in lines]

    def _plain(self, request: _Request, text: str) -> str:
        engine, inference = request.engine, request.inference
        return "\n".join(
            [
                line.restore([infer(engine, sentence, inference)[0].pieces for sentence in line.sentences])[0]
                for line in self._prepared(request, text)
            ]
        )

    def _detailed(self, request: _Request, text: str) -> Translation:
        lines = self._prepared(request, text)
        found = [
            infer(request.engine, sentence, request.inference)
            for line in lines
            for sentence in line.sentences
        ]

        def restored(chosen: list[Candidate]) -> tuple[str, int]:
            outputs = (candidate.pieces for candidate in chosen)
            texts, repairs = zip(
                *(line.restore([next(outputs) for _ in line.sentences]) for line in lines), strict=True
            )
            return "\n".join(texts), sum(repairs)

        translation, repaired = restored([candidates[0] for candidates in found])
        scores: dict[str, float] = {}
        if found and request.inference.samples > 1:
            for chosen in _best_combinations(found, request.inference.samples):
                scores.setdefault(restored(chosen)[0], fmean(candidate.score for candidate in chosen))
        alternatives = tuple(map(Alternative, scores, scores.values()))
        return Translation(text, translation, alternatives, sum(line.slots for line in lines), repaired)


def check_hardware(threads: int, device: str) -> None:
    if not 1 <= threads <= MAX_THREADS:
        raise LatentMTError(f"threads must be from 1 to {MAX_THREADS}, not {threads}.")
    if device not in ("cpu", "cuda"):
        raise LatentMTError(f"Unknown device {device!r}. Use cpu or cuda.")


def _best_combinations(found: list[list[Candidate]], count: int) -> list[list[Candidate]]:
    """Each sentence's best candidate; then the same with one sentence changed, at the least cost first."""
    best = [candidates[0] for candidates in found]
    changes = [(at, other) for at, candidates in enumerate(found) for other in candidates[1:] if other.pieces]
    changes.sort(key=lambda change: best[change[0]].score - change[1].score)
    return [best, *([*best[:at], other, *best[at + 1 :]] for at, other in changes[: count - 1])]
