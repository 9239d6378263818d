"""Text in, text out."""

import copy
import math
import pickle
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Unpack, overload

from latentmt.corpus.glossary import Glossary
from latentmt.errors import LatentMTError
from latentmt.model.folder import PACKAGED_MODEL
from latentmt.model.pairs import is_code
from latentmt.model.store import PACKAGED_PAIR
from latentmt.offline import offline_if
from latentmt.text.passage import Passage
from latentmt.text.segment.prepared import Origin
from latentmt.translator import results
from latentmt.translator.backend import Backend
from latentmt.translator.cache import Cache
from latentmt.translator.inputs import by_text, checked_texts, passage_groups
from latentmt.translator.opening import open_model
from latentmt.translator.results import Restored, Translation
from latentmt.translator.route import Location, Model, ModelOptions, Route
from latentmt.translator.routing import Request, finish, translated
from latentmt.translator.student_backend import EngineName

if TYPE_CHECKING:
    from latentmt.text.segment.recall import Memory

MAX_THREADS = 1024
CACHED_SENTENCES = 2048
FALLBACK_CONFIDENCE = 0.5  # for a fallback that cannot check a draft

_ALONE = {"fallback": None, "tolerance": None}  # a check has no runners-up


class Options(ModelOptions, total=False):
    glossary: Glossary | Mapping[str, str] | str | Path | None
    numbers: Literal["keep", "local"]
    memory: "str | Path | Sequence[str | Path] | Memory | None"
    fallback: str | Path | None  # a model, or "teacher"
    min_confidence: float | None
    tolerance: float | None  # in nats


class Translator:
    """Translates with a model folder, a run folder or a pretrained model.

    With no `model`, it takes the installed one for its languages, else the packaged one, else it fetches one,
    unless it is `offline`. Two languages with no model of their own go through English.

    `options` hold for every call that does not give them itself. A translator can be shared between threads,
    used after a fork, and pickled for another process.
    """

    # How many may share a file. Only the command raises it, since a program may not bear being forked.
    processes = 1

    def __init__(
        self,
        model: Location | Model | None = None,
        *,
        threads: int = 1,
        device: str = "cpu",
        engine: EngineName | None = None,
        source_language: str | None = None,
        target_language: str | None = None,
        cache: int = CACHED_SENTENCES,
        offline: bool = False,
        **options: Unpack[Options],
    ) -> None:
        check_hardware(threads, device)
        if cache < 0:
            raise LatentMTError(f"cache must be 0 or more, not {cache}.")
        is_chosen = model is None
        if model is None or isinstance(model, str | PathLike | tuple):
            with offline_if(offline):
                model = open_model(model, (source_language, target_language), engine, threads, device)
        self._model, self.offline = model, offline
        self.source_language, self.target_language = model.languages
        self._displaces_packaged = (
            is_chosen and model.languages == PACKAGED_PAIR and model.location != PACKAGED_MODEL
        )
        if target_language and is_code(target_language) and not target_language.isalpha():
            self.target_language = target_language  # pt-BR names the output, though the model knows only pt
        self._settings: dict[str, Any] = {
            "threads": threads,
            "device": device,
            "engine": engine,
            "cache": cache,
            "offline": offline,
        }
        self._cache = Cache(cache) if cache else None
        self._fallbacks: dict[str | Path, Model] = {}
        self._memories: dict[tuple[str, ...], Memory] = {}
        self._options = self._settled(options)
        self.request = self._request({})  # what a call with no options follows

    def __reduce__(self) -> tuple[Any, ...]:
        languages = {"source_language": self.source_language, "target_language": self.target_language}
        return _unpickled, (
            self._model.location,
            self._model.fingerprint,
            pickle.dumps(self._settings | languages | {**self._options}),
        )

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
        request = self._request(options) if options else self.request
        texts = checked_texts(text)
        outputs = ["\n".join(lines) for lines in by_text(translated, request, texts)]
        return outputs[0] if isinstance(text, str) else outputs

    @overload
    def translate_detailed(self, text: str, **options: Unpack[Options]) -> Translation: ...  # type: ignore[overload-overlap]
    @overload
    def translate_detailed(self, text: Iterable[str], **options: Unpack[Options]) -> list[Translation]: ...
    def translate_detailed(
        self, text: str | Iterable[str], **options: Unpack[Options]
    ) -> Translation | list[Translation]:
        """As `translate`, with the confidence, the origin, a search's alternatives, and counts of repairs."""
        request = self._request(options) if options else self.request
        found = _translations(request, checked_texts(text), request.route.backend.candidates)
        return found[0] if isinstance(text, str) else found

    # From here on, the methods serve the rest of the package. They are not public, and may change.

    def translate_passages(self, passages: Iterable[Passage]) -> list[Restored]:
        """Translate what a document hands down."""
        groups = passage_groups(passages)
        return [results.restored(one) for some in groups for one in finish(self.request, some)]

    def translate_judged(self, texts: list[str]) -> list[Translation]:
        """As `translate_detailed`, without the work of writing out alternatives."""
        return _translations(self.request, texts, 0)

    def translate_rated(self, texts: list[str]) -> list[tuple[str, float, Origin]]:
        return [results.rated(lines) for lines in by_text(finish, self.request, texts)]

    def translate_sourced(self, texts: list[str]) -> list[tuple[Translation, list[str]]]:
        """As `translate_judged`, with the source of each sentence."""
        pairs = zip(texts, by_text(finish, self.request, texts), strict=True)
        return [(results.translation(text, lines, 0), results.sources(lines)) for text, lines in pairs]

    def alternatives(self, text: str, count: int) -> list[str]:
        """Best first. It looks at several candidates for each, since many read the same."""
        wider: Any = self._model.wider(self._options, 4 * (count + 1))
        return [other for other, _ in self.translate_detailed(text, **wider | _ALONE).alternatives]

    @property
    def model(self) -> Model:
        """Another translator can be given it, and loads nothing again."""
        return self._model

    @property
    def least_confidence(self) -> float:
        """What a translation must reach, or be doubtful. With a fallback, none is."""
        return 0.0 if self.request.fallback else self.request.min_confidence

    def with_backend(self, backend: Backend) -> "Translator":
        """A translator that, given no options, puts the same text handling around another backend."""
        other = copy.copy(self)
        other.request = replace(self.request, route=self.request.route._replace(backend=backend, retry=None))
        return other

    def with_options(self, options: Options) -> "Translator":
        """A translator with other defaults, which shares what this one has loaded."""
        other, options = copy.copy(self), self._settled(options)
        other.request, other._options = self._request(options), self._options | options
        return other

    def _request(self, given: Options) -> Request:
        options: Options = {**self._options, **self._settled(given)}
        for name in options.keys() - Options.__annotations__.keys():
            raise TypeError(f"Unknown option {name!r}. The options are {', '.join(Options.__annotations__)}.")
        least, fallback = options.get("min_confidence"), options.get("fallback")
        if least is not None and not 0 <= least <= 1:
            raise LatentMTError(f"min_confidence must be from 0 to 1, not {least}.")
        second, tolerance = (
            self._cached(self._fallback(fallback)) if fallback else None,
            options.get("tolerance"),
        )
        if tolerance is not None:
            _check_tolerance(tolerance, fallback, second)
        if least is None:
            least = 0.0 if not second else math.inf if second.checker else FALLBACK_CONFIDENCE
        glossary: Any = options.get("glossary")
        return Request(
            self._cached(self._route(options)),
            glossary,
            options.get("numbers", "local"),
            self._memory(options.get("memory") or []),
            second,
            least,
            tolerance,
        )

    def _settled(self, given: Options) -> Options:
        """The options in a form that means the same after a change of folder, and in another process."""
        options, glossary, fallback = given.copy(), given.get("glossary"), given.get("fallback")
        if isinstance(glossary, str | PathLike):
            options["glossary"] = Glossary.read(Path(glossary), *self._model.languages)
        elif isinstance(glossary, Mapping):
            options["glossary"] = Glossary(glossary)
        elif glossary is not None and not isinstance(glossary, Glossary):
            raise TypeError(
                f"glossary cannot be a {type(glossary).__name__}. Pass a dictionary such as "
                "{'card': 'Karte'}, the path of one file, or a Glossary."
            )
        if names := memory_names(given.get("memory")):
            from latentmt.translator.memory_files import absolute_name

            options["memory"] = [*map(absolute_name, names)]
        if fallback and fallback != "teacher" and Path(fallback).exists():
            options["fallback"] = Path(fallback).absolute()
        return options

    def _route(self, options: ModelOptions) -> Route:
        try:
            return self._model.route(options)
        except LatentMTError as error:
            if not self._displaces_packaged:
                raise
            raise LatentMTError(
                f"{error} The packaged model, which has more options, is -m starter."
            ) from None

    def _cached(self, route: Route) -> Route:
        return route._replace(backend=replace(route.backend, cache=self._cache))

    def _fallback(self, location: str | Path) -> Route:
        if location == "teacher":
            if (route := self._route({"use": "teacher", "beam": 1})).checker:
                route.checker.expect_drafts()
            return route
        if location not in self._fallbacks:
            hardware = self._settings["threads"], self._settings["device"]
            with offline_if(self.offline):
                self._fallbacks[location] = open_model(location, self._model.languages, None, *hardware)
        return self._fallbacks[location].route(_checking_options(self._fallbacks[location]))

    def _memory(self, given: "str | Path | Sequence[str | Path] | Memory") -> "Memory | None":
        if not isinstance(given, str | PathLike | Sequence):
            return given
        if (names := memory_names(given)) and names not in self._memories:
            from latentmt.translator.memory_files import read_memory

            with offline_if(self.offline):
                self._memories[names] = read_memory(names, *self._model.languages)
        return self._memories.get(names)


def memory_names(given: object) -> tuple[str, ...]:
    files = [given] if isinstance(given, str | PathLike) else given
    if files is None or hasattr(files, "recall"):  # a Memory, whose module need not be loaded to say so
        return ()
    if not isinstance(files, Sequence) or not all(isinstance(file, str | PathLike) for file in files):
        raise TypeError(
            "memory takes the path of a file of translations, or a list of such paths. Write the pairs to a "
            "CSV, TMX or JSONL file and pass that, or pass a dictionary of terms as glossary."
        )
    return tuple(map(str, files))


def _checking_options(model: Model) -> ModelOptions:
    """Its search is greedy, as a check is. A student cannot check, and translates as it does alone."""
    return {"beam": 1} if model.route({}).checker else {}


def _check_tolerance(tolerance: float, name: str | Path | None, fallback: Route | None) -> None:
    if not 0 <= tolerance < math.inf:
        raise LatentMTError(f"tolerance must be 0 or more nats, such as 3, not {tolerance}.")
    if fallback is None:
        raise LatentMTError("A tolerance is for a fallback. Name one, such as teacher, or leave it out.")
    if fallback.checker is None:
        raise LatentMTError(
            f"{name} cannot check a draft, and translates whole sentences. Leave out the tolerance."
        )


def check_hardware(threads: int, device: str) -> None:
    if not 1 <= threads <= MAX_THREADS:
        raise LatentMTError(f"threads must be from 1 to {MAX_THREADS}, not {threads}.")
    if device not in ("cpu", "cuda"):
        raise LatentMTError(f"Unknown device {device!r}. Use cpu or cuda.")


class _Unopened(Translator):
    """Raises when it is used. A pool's worker that fails as it unpickles dies, and its task never ends."""

    def __init__(self, error: Exception) -> None:
        self._error = error

    def __getattr__(self, name: str) -> NoReturn:
        raise self._error


def _unpickled(location: Location, fingerprint: object, keywords: bytes) -> Translator:
    try:
        return _reopened(location, fingerprint, keywords)
    except Exception as error:
        return _Unopened(error)


@lru_cache(maxsize=4)  # a pool of processes sends the translator along with every task
def _reopened(location: Location, fingerprint: object, keywords: bytes) -> Translator:
    return Translator(location, **pickle.loads(keywords))


def _translations(request: Request, texts: list[str], most_alternatives: int) -> list[Translation]:
    pairs = zip(texts, by_text(finish, request, texts), strict=True)
    return [results.translation(text, lines, most_alternatives) for text, lines in pairs]
