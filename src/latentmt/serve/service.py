"""What the protocol's requests mean, apart from HTTP."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from io import BytesIO
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

from latentmt.cancellation import checkpoint
from latentmt.documents.content import MAX_DOCUMENT_BYTES, ContentTranslator
from latentmt.documents.format_table import EXTENSIONS, FORMATS, format_of, is_known
from latentmt.documents.rendering import sample_text
from latentmt.errors import LatentMTError
from latentmt.model.pairs import Pair, full_name, serves
from latentmt.serve.detection import Detector
from latentmt.serve.downloads import Download
from latentmt.serve.messages import (
    Detection,
    DetectRequest,
    FileRequest,
    Language,
    Named,
    NamedPair,
    Sentence,
    Settings,
    Translated,
    TranslateRequest,
)
from latentmt.serve.offer import Offer, published
from latentmt.text.languages import same_language
from latentmt.text.segment.prepared import Origin
from latentmt.translator import Translator
from latentmt.translator.results import Tally
from latentmt.translator.routing import weakest
from latentmt.workers import Workers

T = TypeVar("T")
_Job = tuple[Pair | None, str]  # no pair, where the text is in the wanted language already
MAX_CHARACTERS = 200_000
MAX_CHARACTERS_WITH_ALTERNATIVES = 5_000
_CHARACTERS_PER_TEXT = 10  # what even the shortest text costs
_COST_OF_AN_ALTERNATIVE = 8  # in translations
_TYPING_PAUSE_MS = 100
DOUBTFUL_UNDER = 0.5  # unless the server is given a least confidence
_FILE = "The file"  # not its name, which would reach the log with a warning


class _Result(NamedTuple):
    translation: str
    confidence: float = 1.0
    origin: Origin = "model"
    sentences: Sequence[Sentence] = ()  # only where they are asked for


class Service:
    def __init__(self, offer: Offer) -> None:
        self._offer = offer
        self._detector = Detector(sorted(source for source, targets in offer.targets.items() if targets))
        self._workers: Workers[tuple[list[_Job], bool], list[_Result]] | None = None
        self.pair = lru_cache(1024)(offer.pair)

    def fork_workers(self, count: int) -> None:
        """For the named pairs' short requests, which in a thread would vie with HTTP for the interpreter."""
        self._workers = Workers(lambda batch: self._plain(*batch), count)

    def languages(self) -> list[Language]:
        return [
            Language(code=code, name=full_name(code), targets=targets)
            for code, targets in sorted(self._offer.targets.items())
        ]

    def settings(self, needs_key: bool) -> Settings:
        first, second = (Named(code=code, name=full_name(code)) for code in next(iter(self._offer.named)))
        return Settings(
            charLimit=MAX_CHARACTERS,
            frontendTimeout=_TYPING_PAUSE_MS,
            apiKeys=needs_key,
            keyRequired=needs_key,
            suggestions=False,
            filesTranslation=True,
            fileSizeLimit=MAX_DOCUMENT_BYTES,
            supportedFilesFormat=list(EXTENSIONS),
            language=NamedPair(source=first, target=second),
        )

    def cost(self, request: DetectRequest, alternatives: int = 0) -> int:
        """The work that a request makes, in characters translated. Refuses one that is over the limit."""
        texts = request.texts
        characters = sum(map(len, texts))
        limit = MAX_CHARACTERS_WITH_ALTERNATIVES if alternatives else MAX_CHARACTERS
        if characters > limit:
            raise LatentMTError(
                f"q has {characters:,} characters, and the limit here is {limit:,}. Split it."
            )
        return (characters + _CHARACTERS_PER_TEXT * len(texts)) * (1 + _COST_OF_AN_ALTERNATIVE * alternatives)

    def detect(self, request: DetectRequest) -> list[Detection]:
        return self._detector.rank(*request.texts)

    def translate_together(self, requests: list[TranslateRequest]) -> list[Translated]:
        """Short requests for plain text, with a source named and no alternatives."""
        jobs = [
            (self.pair(request.source, request.target), text)
            for request in requests
            for text in request.texts
        ]
        with_sentences = any(request.sentences for request in requests)
        if self._workers and all(pair in self._offer.named for pair, _ in jobs):
            results = iter(self._workers.run((jobs, with_sentences)))
        else:
            results = iter(self._plain(jobs, with_sentences))
        return [_answer(request, [next(results) for _ in request.texts]) for request in requests]

    def translate(self, request: TranslateRequest) -> Translated:
        texts = request.texts
        rankings = self._ranked(texts) if request.source == "auto" else []
        sources = [self._source(ranked, request.target) for ranked in rankings] or [request.source] * len(
            texts
        )
        jobs = [(self.pair(one, request.target), text) for one, text in zip(sources, texts, strict=True)]
        is_html = request.format == "html"
        results = self._by_pair(_html, jobs) if is_html else self._plain(jobs, request.sentences)
        answer = _answer(request, results)
        if count := request.alternatives:
            found = [[] for _ in jobs] if is_html else self._by_pair(partial(_alternatives, count), jobs)
            others = [
                [other for other in own if other != result.translation][:count]
                for own, result in zip(found, results, strict=True)
            ]
            answer.alternatives = request.shaped(others)
        if rankings:
            answer.detectedLanguage = request.shaped([ranked[0] for ranked in rankings])
        return answer

    def translate_file(self, request: FileRequest) -> tuple[Download, Tally]:
        path = PurePosixPath(request.file.filename.replace("\\", "/"))
        if not is_known(path, source_language=""):  # the command's message would tell of --format
            raise LatentMTError(f"The file's name must end in one of {', '.join(EXTENSIONS)}.")
        kind, content, source = format_of(path), request.file.content, request.source
        if source == "auto":
            text = sample_text(content, kind, _FILE, request.target)
            source = self._source(self._detector.rank(text), request.target)
        tally = Tally()
        if pair := self.pair(source, request.target):
            translator = self._offer.translator(pair)
            output, tally = BytesIO(), Tally(_least_confidence(translator))
            ContentTranslator(translator, tally=tally).run(
                BytesIO(content), output, kind, _FILE, keeps_line_ends=True
            )
            content = output.getvalue()
        return Download(f"{path.stem}.{published(request.target)}{path.suffix}", content), tally

    def _plain(self, jobs: list[_Job], with_sentences: bool) -> list[_Result]:
        return self._by_pair(_by_sentence if with_sentences else _whole, jobs)

    def _by_pair(self, work: Callable[[Translator | None, list[str]], list[T]], jobs: list[_Job]) -> list[T]:
        """Each pair gets all its texts together, which is faster, and needs its models only meanwhile."""
        texts: dict[Pair | None, list[str]] = defaultdict(list)
        for pair, text in jobs:
            texts[pair].append(text)
        results = {
            pair: iter(work(self._offer.translator(pair) if pair else None, own))
            for pair, own in texts.items()
        }
        return [next(results[pair]) for pair, _ in jobs]

    def _ranked(self, texts: list[str]) -> list[list[Detection]]:
        rankings = []
        for text in texts:
            checkpoint()
            rankings.append(self._detector.rank(text))
        return rankings

    def _source(self, ranked: list[Detection], target: str) -> str:
        """The likeliest language that leads to the target. Its translator leaves other languages alone."""
        languages = [found.language for found in ranked]
        if same_language(languages[0], published(target)):
            return next((one for one in languages if serves(one, target)), languages[0])
        offered = self._offer.targets
        usable = (one for one in languages if any(serves(own, target) for own in offered.get(one, ())))
        return next(usable, languages[0])


def _least_confidence(translator: Translator) -> float:
    return translator.least_confidence or DOUBTFUL_UNDER


def _whole(translator: Translator | None, texts: list[str]) -> list[_Result]:
    if translator is None:
        return [*map(_Result, texts)]
    return [_Result(*one) for one in translator.translate_rated(texts)]


def _by_sentence(translator: Translator | None, texts: list[str]) -> list[_Result]:
    if translator is None:
        return [*map(_Result, texts)]
    results, least = [], _least_confidence(translator)
    for whole, sources in translator.translate_sourced(texts):
        sentences = [
            Sentence(source=source, doubtful=one.confidence < least, **one._asdict())
            for source, one in zip(sources, whole.sentences, strict=True)
        ]
        results.append(_Result(whole.translation, whole.confidence, whole.origin, sentences))
    return results


def _alternatives(count: int, translator: Translator | None, texts: list[str]) -> list[list[str]]:
    return [translator.alternatives(text, count) if translator else [] for text in texts]


def _html(translator: Translator | None, texts: list[str]) -> list[_Result]:
    return [_page(translator, text) if translator else _Result(text) for text in texts]


def _page(translator: Translator, text: str) -> _Result:
    content_translator = ContentTranslator(translator, encoding="utf-8")
    page = content_translator.document(text.encode(), FORMATS["html"], "The HTML").decode()
    return _Result(page, *(content_translator.verdict or weakest([])))


def _answer(request: TranslateRequest, results: list[_Result]) -> Translated:
    return Translated(
        translatedText=request.shaped([result.translation for result in results]),
        confidence=request.shaped([result.confidence for result in results]),
        origin=request.shaped([result.origin for result in results]),
        sentences=request.shaped([[*result.sentences] for result in results]) if request.sentences else None,
    )
