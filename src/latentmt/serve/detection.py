"""Which of the loaded languages a text is in."""

import threading
from typing import Any

from latentmt.errors import LatentMTError
from latentmt.serve.messages import Detection
from latentmt.text.languages import same_language

_ENOUGH_CHARACTERS = 2000


class Detector:
    def __init__(self, languages: list[str]) -> None:
        self._languages = languages
        self._lock = threading.Lock()
        self._identifier: Any = None

    def rank(self, text: str) -> list[Detection]:
        """The languages, likeliest first."""
        if len(self._languages) == 1:
            return [Detection(confidence=100, language=self._languages[0])]
        with self._lock:  # the library is not documented as safe for threads
            self._identifier = self._identifier or self._load()
            ranked = self._identifier.rank(text[:_ENOUGH_CHARACTERS])
        return [
            Detection(confidence=round(100 * float(probability), 1), language=language)
            for known, probability in ranked
            for language in self._languages
            if same_language(known, language)
        ]

    def _load(self) -> Any:
        """On first use, because it takes a second and more memory than the models do."""
        from py3langid.langid import MODEL_FILE, LanguageIdentifier

        identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
        known = {
            code for code in identifier.nb_classes if any(same_language(code, own) for own in self._languages)
        }
        if not known:
            raise LatentMTError(f"None of {', '.join(self._languages)} can be detected. Name the source.")
        identifier.set_languages(sorted(known))
        return identifier
