"""Text in, text out."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple, Unpack, overload

from latentmt.backends.backend import Backend, Found
from latentmt.backends.student import EngineName, InferenceOptions, Student
from latentmt.engines.folder import ModelFolder
from latentmt.engines.protocol import Candidate
from latentmt.errors import LatentMTError
from latentmt.files import MAX_LINE_CHARACTERS
from latentmt.text.glossary import Glossary
from latentmt.text.prepared import PreparedLine

MAX_THREADS = 1024
_TEXTS_AT_ONCE = 4096  # bounds the memory that prepared lines and candidates take


class Options(InferenceOptions, total=False):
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
    backend: Backend
    glossary: Glossary | None
    numbers: Literal["keep", "local"]


class Translator:
    """Translates with a model or run folder, by default the packaged one.

    It can be shared between threads, used after a fork, and pickled for another process.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        threads: int = 1,
        device: str = "cpu",
        engine: EngineName | None = None,
    ) -> None:
        check_hardware(threads, device)
        folder = ModelFolder(model)
        self.source_language = folder.description.source_language
        self.target_language = folder.description.target_language
        self._arguments = folder.path, folder.fingerprint, threads, device, engine
        self._pipeline = folder.pipeline()
        self._student = Student(folder, engine, threads, device)
        self._default = self._request({})

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, self._arguments

    def __copy__(self) -> "Translator":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    @overload
    def translate(self, text: str, **options: Unpack[Options]) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, text: Iterable[str], **options: Unpack[Options]) -> list[str]: ...
    def translate(self, text: str | Iterable[str], **options: Unpack[Options]) -> str | list[str]:
        """Translate a string, or each of several. A string's lines stay its lines."""
        request = self._request(options) if options else self._default
        texts = [text] if isinstance(text, str) else list(text)
        results = [
            _restored(lines, [candidates[0] for candidates in found])[0]
            for lines, found in self._translated(request, texts)
        ]
        return results[0] if isinstance(text, str) else results

    @overload
    def translate_detailed(self, text: str, **options: Unpack[Options]) -> Translation: ...  # type: ignore[overload-overlap]
    @overload
    def translate_detailed(self, text: Iterable[str], **options: Unpack[Options]) -> list[Translation]: ...
    def translate_detailed(
        self, text: str | Iterable[str], **options: Unpack[Options]
    ) -> Translation | list[Translation]:
        """As `translate`, with the alternatives of a search and the count of repaired slots."""
        request = self._request(options) if options else self._default
        texts = [text] if isinstance(text, str) else list(text)
        results = [
            _detailed(source, lines, found, request.backend.candidates)
            for source, (lines, found) in zip(texts, self._translated(request, texts), strict=True)
        ]
        return results[0] if isinstance(text, str) else results

    def _request(self, options: Options) -> _Request:
        for name in options.keys() - Options.__annotations__.keys():
            raise TypeError(f"Unknown option {name!r}. The options are {', '.join(Options.__annotations__)}.")
        glossary = options.get("glossary")
        if isinstance(glossary, str | Path):
            glossary = Glossary.read(Path(glossary), self.source_language, self.target_language)
        elif isinstance(glossary, Mapping):
            glossary = Glossary(glossary)
        return _Request(self._student.backend(options), glossary, options.get("numbers", "keep"))

    def _translated(self, request: _Request, texts: list[str]) -> Iterator[tuple[list[PreparedLine], Found]]:
        """Each text's lines, and the candidates for their sentences."""
        for at in range(0, len(texts), _TEXTS_AT_ONCE):
            prepared = [self._prepared(request, text) for text in texts[at : at + _TEXTS_AT_ONCE]]
            sentences = [sentence for lines in prepared for line in lines for sentence in line.sentences]
            found = iter(request.backend(sentences))
            for lines in prepared:
                yield lines, list(islice(found, sum([len(line.sentences) for line in lines])))

    def _prepared(self, request: _Request, text: str) -> list[PreparedLine]:
        if not isinstance(text, str):
            raise TypeError(f"Only strings can be translated, not {type(text).__name__}.")
        lines = text.split("\n")
        if len(text) > MAX_LINE_CHARACTERS and max(map(len, lines)) > MAX_LINE_CHARACTERS:
            raise LatentMTError(f"A line is longer than {MAX_LINE_CHARACTERS:,} characters. Split the line.")
        return [self._pipeline.prepare(line, request.glossary, request.numbers) for line in lines]


def with_backend(translator: Translator, backend: Backend) -> Translator:
    """A translator that, given no options, puts the same text handling around another backend."""
    other = copy.copy(translator)
    other._default = _Request(backend, None, "keep")
    return other


@lru_cache(maxsize=4)  # a pool of processes sends the translator along with every task
def _reopened(
    path: Path, fingerprint: int, threads: int, device: str, engine: EngineName | None
) -> Translator:
    return Translator(path, threads=threads, device=device, engine=engine)


def _restored(lines: list[PreparedLine], chosen: list[Candidate]) -> tuple[str, int]:
    outputs = iter(chosen)
    texts, repairs = zip(
        *[line.restore([next(outputs).pieces for _ in line.sentences]) for line in lines], strict=True
    )
    return "\n".join(texts), sum(repairs)


def _detailed(source: str, lines: list[PreparedLine], found: Found, most: int) -> Translation:
    translation, repaired = _restored(lines, [candidates[0] for candidates in found])
    scores: dict[str, float] = {}
    if found and most > 1:
        for chosen in _best_combinations(found, most):
            scores.setdefault(_restored(lines, chosen)[0], sum(one.score for one in chosen) / len(chosen))
    alternatives = tuple(map(Alternative, scores, scores.values()))
    return Translation(source, translation, alternatives, sum(line.slots for line in lines), repaired)


def check_hardware(threads: int, device: str) -> None:
    if not 1 <= threads <= MAX_THREADS:
        raise LatentMTError(f"threads must be from 1 to {MAX_THREADS}, not {threads}.")
    if device not in ("cpu", "cuda"):
        raise LatentMTError(f"Unknown device {device!r}. Use cpu or cuda.")


def _best_combinations(found: Found, count: int) -> list[list[Candidate]]:
    """Each sentence's best candidate; then the same with one sentence changed, at the least cost first."""
    best = [candidates[0] for candidates in found]
    changes = [(at, other) for at, candidates in enumerate(found) for other in candidates[1:] if other.pieces]
    changes.sort(key=lambda change: best[change[0]].score - change[1].score)
    return [best, *([*best[:at], other, *best[at + 1 :]] for at, other in changes[: count - 1])]
