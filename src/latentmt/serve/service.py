"""What the protocol's requests mean, apart from HTTP."""

from latentmt.documents.html import translate_html
from latentmt.errors import LatentMTError
from latentmt.serve.detection import Detector
from latentmt.serve.messages import Detection, Language, Translated, TranslateRequest
from latentmt.text.languages import closest_labels, language_name, same_language
from latentmt.translator import Translator

MAX_CHARACTERS = 200_000
MAX_CHARACTERS_WITH_ALTERNATIVES = 5_000
_CHARACTERS_PER_TEXT = 10  # what even the shortest text costs


class Service:
    def __init__(self, translators: list[Translator]) -> None:
        self._pairs: dict[str, dict[str, Translator]] = {}
        for translator in translators:
            source, target = translator.source_language.lower(), translator.target_language.lower()
            if self._pairs.setdefault(source, {}).setdefault(target, translator) is not translator:
                raise LatentMTError(f"Two models translate {source} to {target}. Give one for each pair.")
        self.detector = Detector(list(self._pairs))

    def languages(self) -> list[Language]:
        codes = sorted({*self._pairs, *(target for targets in self._pairs.values() for target in targets)})
        return [
            Language(code=code, name=language_name(code), targets=sorted(self._pairs.get(code, ())))
            for code in codes
        ]

    def cost(self, request: TranslateRequest) -> int:
        """The work that a request makes, in characters translated. Refuses one that is over the limit."""
        characters = sum(map(len, request.texts))
        limit = MAX_CHARACTERS_WITH_ALTERNATIVES if request.alternatives else MAX_CHARACTERS
        if characters > limit:
            raise LatentMTError(
                f"q has {characters:,} characters, and the limit here is {limit:,}. Split it."
            )
        return (characters + _CHARACTERS_PER_TEXT * len(request.texts)) * (1 + _samples(request))

    def translate(self, request: TranslateRequest) -> Translated:
        detections = [
            self._detect(text, request.target) for text in request.texts if request.source == "auto"
        ]
        sources = [found.language for found in detections] or [request.source] * len(request.texts)
        translators = {source: self._translator(source, request.target) for source in set(sources)}
        results = [
            _translate(translators[source], text, request)
            for source, text in zip(sources, request.texts, strict=True)
        ]
        answer = Translated(translatedText=request.shaped([best for best, _ in results]))
        if request.alternatives:
            answer.alternatives = request.shaped([others for _, others in results])
        if detections:
            answer.detectedLanguage = request.shaped(detections)
        return answer

    def _detect(self, text: str, target: str) -> Detection:
        ranked = self.detector.rank(text)
        usable = (one for one in ranked if closest_labels([one.language, *self._pairs[one.language]], target))
        return next(usable, ranked[0])

    def _translator(self, source: str, target: str) -> Translator | None:
        """None where the text is in the wanted language already."""
        for loaded in closest_labels(self._pairs, source):
            for match in closest_labels(self._pairs[loaded], target):
                return self._pairs[loaded][match]
            if same_language(loaded, target):
                return None
        pairs = ", ".join(
            f"{source} to {target}" for source, targets in self._pairs.items() for target in targets
        )
        raise LatentMTError(f"{source} to {target} is not supported. This server translates {pairs}.")


def _samples(request: TranslateRequest) -> int:
    """Several for each alternative, since many samples decode to the same text."""
    return 4 * (request.alternatives + 1) if request.alternatives and request.format == "text" else 0


def _translate(translator: Translator | None, text: str, request: TranslateRequest) -> tuple[str, list[str]]:
    if translator is None:
        return text, []
    if request.format == "html":
        return translate_html(text, translator.translate, translator.target_language), []
    best = translator.translate(text)
    if not request.alternatives:
        return best, []
    found = translator.translate_detailed(text, samples=_samples(request), rescore=True).alternatives
    return best, [other for other, _ in found if other != best][: request.alternatives]
