"""What the protocol's requests mean, apart from HTTP."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO
from pathlib import PurePosixPath
from typing import NamedTuple

from latentmt.cancellation import checkpoint
from latentmt.documents.content import MAX_DOCUMENT_BYTES, ContentTranslator
from latentmt.documents.format_table import EXTENSIONS, FORMATS, format_of, is_known
from latentmt.documents.rendering import sample_text
from latentmt.errors import LatentMTError
from latentmt.serve.detection import Detector
from latentmt.serve.downloads import Download
from latentmt.serve.messages import (
    Detection,
    DetectRequest,
    FileRequest,
    Language,
    Named,
    Pair,
    Sentence,
    Settings,
    Translated,
    TranslateRequest,
)
from latentmt.text.languages import closest_labels, language_name, same_language
from latentmt.translator import Translator
from latentmt.translator.results import Tally, Translation
from latentmt.translator.routing import weakest

MAX_CHARACTERS = 200_000
MAX_CHARACTERS_WITH_ALTERNATIVES = 5_000
_CHARACTERS_PER_TEXT = 10  # what even the shortest text costs
_COST_OF_AN_ALTERNATIVE = 8  # in translations
_TYPING_PAUSE_MS = 100
DOUBTFUL_UNDER = 0.5  # unless the server is given a least confidence
_FILE = "The file"  # not its name, which would reach the log with a warning


class _Result(NamedTuple):
    whole: Translation
    sources: Sequence[str] = ()  # of its sentences
    least_confidence: float = 0.0


class Service:
    def __init__(self, translators: list[Translator]) -> None:
        self._pairs: dict[str, dict[str, Translator]] = {}
        for translator in translators:
            source, target = translator.source_language.lower(), translator.target_language.lower()
            if self._pairs.setdefault(source, {}).setdefault(target, translator) is not translator:
                raise LatentMTError(f"Two models translate {source} to {target}. Give one for each pair.")
        self._detector = Detector(list(self._pairs))
        self.translator = lru_cache(self._translator)

    def languages(self) -> list[Language]:
        codes = sorted({*self._pairs, *(target for targets in self._pairs.values() for target in targets)})
        return [
            Language(code=code, name=language_name(code), targets=sorted(self._pairs.get(code, ())))
            for code in codes
        ]

    def settings(self, needs_key: bool) -> Settings:
        source, targets = next(iter(self._pairs.items()))
        first, second = (Named(code=code, name=language_name(code)) for code in (source, next(iter(targets))))
        return Settings(
            charLimit=MAX_CHARACTERS,
            frontendTimeout=_TYPING_PAUSE_MS,
            apiKeys=needs_key,
            keyRequired=needs_key,
            suggestions=False,
            filesTranslation=True,
            fileSizeLimit=MAX_DOCUMENT_BYTES,
            supportedFilesFormat=list(EXTENSIONS),
            language=Pair(source=first, target=second),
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
            (self.translator(request.source, request.target), text)
            for request in requests
            for text in request.texts
        ]
        results = iter(_plain(jobs))
        return [_answer(request, [next(results) for _ in request.texts]) for request in requests]

    def translate(self, request: TranslateRequest) -> Translated:
        texts = request.texts
        rankings = self._ranked(texts) if request.source == "auto" else []
        sources = [self._source(ranked, request.target) for ranked in rankings] or [request.source] * len(
            texts
        )
        jobs = [
            (self.translator(one, request.target), text) for one, text in zip(sources, texts, strict=True)
        ]
        results = [_html(*job) for job in jobs] if request.format == "html" else _plain(jobs)
        answer = _answer(request, results)
        if count := request.alternatives:
            others = []
            for (translator, text), (best, *_) in zip(jobs, results, strict=True):
                found = (
                    translator.alternatives(text, count) if translator and request.format == "text" else []
                )
                others.append([other for other in found if other != best.translation][:count])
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
        if translator := self.translator(source, request.target):
            output, tally = BytesIO(), Tally(_least_confidence(translator))
            ContentTranslator(translator, tally=tally).run(
                BytesIO(content), output, kind, _FILE, keeps_line_ends=True
            )
            content = output.getvalue()
        return Download(f"{path.stem}.{request.target}{path.suffix}", content), tally

    def _ranked(self, texts: list[str]) -> list[list[Detection]]:
        rankings = []
        for text in texts:
            checkpoint()
            rankings.append(self._detector.rank(text))
        return rankings

    def _source(self, ranked: list[Detection], target: str) -> str:
        """The likeliest language that leads to the target. Its translator leaves other languages alone."""
        languages = [found.language for found in ranked]
        if same_language(languages[0], target):
            return languages[0]
        usable = (one for one in languages if closest_labels(self._pairs.get(one, ()), target))
        return next(usable, languages[0])

    def _translator(self, source: str, target: str) -> Translator | None:
        """None where the text is in the wanted language already."""
        for loaded in closest_labels(self._pairs, source):
            for match in closest_labels(self._pairs[loaded], target):
                return self._pairs[loaded][match]
        if same_language(source, target) and closest_labels([one.code for one in self.languages()], target):
            return None
        pairs = ", ".join(
            f"{source} to {target}" for source, targets in self._pairs.items() for target in targets
        )
        raise LatentMTError(f"{source} to {target} is not supported. This server translates {pairs}.")


def _least_confidence(translator: Translator) -> float:
    return translator.least_confidence or DOUBTFUL_UNDER


def _plain(jobs: list[tuple[Translator | None, str]]) -> list[_Result]:
    """Each translator gets all its texts together, which is faster than one by one."""
    texts: dict[Translator | None, list[str]] = defaultdict(list)
    for translator, text in jobs:
        texts[translator].append(text)
    results = {one: iter(_translated(one, own) if one else map(_kept, own)) for one, own in texts.items()}
    return [next(results[translator]) for translator, _ in jobs]


def _translated(translator: Translator, texts: list[str]) -> list[_Result]:
    return [_Result(*one, _least_confidence(translator)) for one in translator.translate_sourced(texts)]


def _html(translator: Translator | None, text: str) -> _Result:
    if translator is None:
        return _kept(text)
    content_translator = ContentTranslator(translator, encoding="utf-8")
    page = content_translator.document(text.encode(), FORMATS["html"], "The HTML").decode()
    return _Result(
        Translation(
            text, page, (), 0, 0, content_translator.foreign, *(content_translator.verdict or weakest([]))
        )
    )


def _kept(text: str) -> _Result:
    return _Result(Translation(text, text, (), 0, 0))


def _answer(request: TranslateRequest, results: list[_Result]) -> Translated:
    return Translated(
        translatedText=request.shaped([result.whole.translation for result in results]),
        confidence=request.shaped([result.whole.confidence for result in results]),
        origin=request.shaped([result.whole.origin for result in results]),
        sentences=request.shaped([*map(_sentences, results)]) if request.sentences else None,
    )


def _sentences(result: _Result) -> list[Sentence]:
    return [
        Sentence(source=source, doubtful=one.confidence < result.least_confidence, **one._asdict())
        for source, one in zip(result.sources, result.whole.sentences, strict=True)
    ]
