"""Which language a text is in."""

import threading
from typing import Any

from latentmt.serve.messages import Detection
from latentmt.text.languages import same_language

_ENOUGH_CHARACTERS = 2000
_LEAST_SHARE = 50  # of those, for each of several texts
# A few words say little, and a server is mostly sent the languages that it translates.
_LOADED_ODDS = 10
_NO_LANGUAGE = "zxx"


class Detector:
    def __init__(self, languages: list[str]) -> None:
        self._languages = languages
        self._lock = threading.Lock()
        self._identifier: Any = None
        self._labels: dict[str, str] = {}  # the identifier's name for each loaded language

    def rank(self, *texts: str) -> list[Detection]:
        """The loaded languages and the likeliest of all, best first, each with its probability among all."""
        share = max(_ENOUGH_CHARACTERS // len(texts), _LEAST_SHARE)
        sample = "\n".join(text[:share] for text in texts)[:_ENOUGH_CHARACTERS]
        with self._lock:  # the library is not documented as safe for threads
            self._identifier = self._identifier or self._load()
            odds = dict(self._identifier.rank(sample))
        for label in set(self._labels.values()):
            odds[label] *= _LOADED_ODDS
        total = sum(odds.values())
        odds.pop(_NO_LANGUAGE, None)
        listed = {language: odds.get(self._labels.get(language), 0) for language in self._languages}
        if (likeliest := max(odds, key=odds.__getitem__)) not in self._labels.values():
            listed[likeliest] = odds[likeliest]
        return [
            Detection(confidence=round(100 * listed[language] / total, 1), language=language)
            for language in sorted(listed, key=listed.__getitem__, reverse=True)
        ]

    def _load(self) -> Any:
        """On first use, because it takes a second and more memory than the models do."""
        from py3langid.langid import MODEL_FILE, LanguageIdentifier

        identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
        self._labels = {
            language: label
            for label in identifier.nb_classes
            for language in self._languages
            if same_language(label, language)
        }
        return identifier
