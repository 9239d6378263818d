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
from latentmt.text.passage import Passage
from latentmt.text.prepared import Chosen, PreparedLine, Restored

MAX_THREADS = 1024
_TEXTS_AT_ONCE = 4096  # bounds the memory that prepared lines and candidates take
_Candidates = Iterator[list[Candidate]]  # for one sentence after another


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
    foreign: int = 0  # lines with a sentence in another language, which is left as typed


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
        results = []
        for prepared, found in self._translated(request, [text] if isinstance(text, str) else list(text)):
            for lines in prepared:
                results.append("\n".join([line.text(line.choose(found)) for line in lines]))
        return results[0] if isinstance(text, str) else results

    @overload
    def translate_detailed(self, text: str, **options: Unpack[Options]) -> Translation: ...  # type: ignore[overload-overlap]
    @overload
    def translate_detailed(self, text: Iterable[str], **options: Unpack[Options]) -> list[Translation]: ...
    def translate_detailed(
        self, text: str | Iterable[str], **options: Unpack[Options]
    ) -> Translation | list[Translation]:
        """As `translate`, with a search's alternatives, and counts of repaired slots and foreign lines."""
        request = self._request(options) if options else self._default
        texts = [text] if isinstance(text, str) else list(text)
        sources = iter(texts)
        results = [
            _detailed(next(sources), lines, found, request.backend.candidates)
            for prepared, found in self._translated(request, texts)
            for lines in prepared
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

    def _translated(
        self, request: _Request, texts: list[str]
    ) -> Iterator[tuple[list[list[PreparedLine]], _Candidates]]:
        """The lines of some texts at a time, and the candidates for their sentences."""
        for at in range(0, len(texts), _TEXTS_AT_ONCE):
            prepared = [self._prepared(request, text) for text in texts[at : at + _TEXTS_AT_ONCE]]
            sentences = [sentence for lines in prepared for line in lines for sentence in line.sentences]
            yield prepared, iter(request.backend(sentences))

    def _prepared(self, request: _Request, text: str) -> list[PreparedLine]:
        if not isinstance(text, str):
            raise TypeError(f"Only strings can be translated, not {type(text).__name__}.")
        lines = text.split("\n")
        if len(text) > MAX_LINE_CHARACTERS and max(map(len, lines)) > MAX_LINE_CHARACTERS:
            raise LatentMTError(f"A line is longer than {MAX_LINE_CHARACTERS:,} characters. Split the line.")
        return [self._pipeline.prepare(line, request.glossary, request.numbers) for line in lines]


def translate_passages(
    translator: Translator, passages: Iterable[Passage], **options: Unpack[Options]
) -> list[Restored]:
    """Translate what a document hands down."""
    request = translator._request(options) if options else translator._default
    results, remaining = [], iter(passages)
    while some := list(islice(remaining, _TEXTS_AT_ONCE)):
        lines = [translator._pipeline.prepare(passage, request.glossary, request.numbers) for passage in some]
        found = iter(request.backend([sentence for line in lines for sentence in line.sentences]))
        results += [line.passage(line.choose(found)) for line in lines]
    return results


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


def _detailed(source: str, lines: list[PreparedLine], candidates: _Candidates, most: int) -> Translation:
    found = [list(islice(candidates, len(line.sentences))) for line in lines]
    chosen = list(map(PreparedLine.choose, lines, found))
    texts = list(map(PreparedLine.text, lines, chosen))
    return Translation(
        source,
        "\n".join(texts),
        tuple(islice(_alternatives(lines, found, chosen, texts), most)) if most > 1 and any(found) else (),
        sum([line.slots for line in lines]),
        sum([output.repaired for outputs in chosen for _, output in outputs]),
        sum([line.foreign for line in lines]),
    )


def _alternatives(
    lines: list[PreparedLine], found: list[Found], chosen: list[Chosen], texts: list[str]
) -> Iterator[Alternative]:
    """The translation; then the same with other words in one sentence, at the least cost first."""
    scores, changes, wordings = [], [], set()
    for row, (sentences, outputs) in enumerate(zip(found, chosen, strict=True)):
        for at, (candidates, (rank, output)) in enumerate(zip(sentences, outputs, strict=True)):
            best, *others = candidates[rank:]  # those that rank higher have failed the checks
            scores.append(best.score)
            wordings.add((row, at, output.wording))
            changes += [(best.score - other.score, row, at, other.pieces) for other in others if other.pieces]
    score = sum(scores) / len(scores)
    yield Alternative("\n".join(texts), score)
    for cost, row, at, pieces in sorted(changes):
        output = lines[row].output(at, pieces)
        if (wording := (row, at, output.wording)) not in wordings:
            wordings.add(wording)
            text = lines[row].text([*chosen[row][:at], (0, output), *chosen[row][at + 1 :]])
            yield Alternative("\n".join([*texts[:row], text, *texts[row + 1 :]]), score - cost / len(scores))


def check_hardware(threads: int, device: str) -> None:
    if not 1 <= threads <= MAX_THREADS:
        raise LatentMTError(f"threads must be from 1 to {MAX_THREADS}, not {threads}.")
    if device not in ("cpu", "cuda"):
        raise LatentMTError(f"Unknown device {device!r}. Use cpu or cuda.")
