"""A pretrained model behind our text layer, which hands it sentences as text."""

from functools import partial
from pathlib import Path

from latentmt.decoding.confidence import autoregressive_confidence
from latentmt.engines.ctranslate.conversion_cache import converted
from latentmt.engines.ctranslate.pretrained_model import DESCRIPTION, PretrainedModel
from latentmt.engines.protocol import Candidate, Found
from latentmt.errors import LatentMTError
from latentmt.files import read_json
from latentmt.model.folder import PACKAGED_MODEL
from latentmt.model.prompts import Abilities
from latentmt.text.characters import Characters
from latentmt.text.languages import base_code
from latentmt.text.lexicon import Lexicon
from latentmt.text.pipeline import TextPipeline
from latentmt.text.rewording import as_if_asked, is_unrelated, rewordings
from latentmt.text.stand_ins import with_stand_ins, with_symbols
from latentmt.translator.backend import Backend
from latentmt.translator.route import ModelOptions, Route, autoregressive_beam

_MAX_CHARACTERS = 500  # in a sentence; these models lose parts of longer ones
_BATCH_CHARACTERS = 4000


class Pretrained:
    def __init__(self, name: str, source: str | None, target: str | None, threads: int, device: str) -> None:
        folder = converted(name, source, target)
        abilities = Abilities(**read_json(folder / DESCRIPTION)["abilities"] | {"name": name})
        self.languages = abilities.languages(source, target)
        self.location: str | Path = Path(name).absolute() if Path(name).is_dir() else name
        self.fingerprint: object = folder.name
        self._model = PretrainedModel(
            folder, abilities.prompt(*self.languages), threads=threads, device=device
        )
        self._characters, self._name = Characters(self._model.alphabet), name
        # The packaged model's word list tells English from other languages, and capitals from names.
        words = PACKAGED_MODEL / "casing.txt" if base_code(self.languages[0]) == "en" else None
        lexicon = Lexicon(words, None, self.languages[0])
        self._pipeline = TextPipeline(self._characters, lexicon, *self.languages, _MAX_CHARACTERS)

    def route(self, options: ModelOptions) -> Route:
        if options.get("use") == "teacher":
            raise LatentMTError(
                f"{self._name} is a pretrained model, and has no teacher. Leave that option out."
            )
        beam = autoregressive_beam(options, self._name, 1)
        backend = Backend(partial(self._translate, beam), _BATCH_CHARACTERS, 1, beam, f"{self._name} {beam}")
        again = Backend(partial(self._translate_reworded, beam), _BATCH_CHARACTERS)
        return Route(self._pipeline, backend, autoregressive_confidence, lambda *_: again)

    def wider(self, options: ModelOptions, candidates: int) -> ModelOptions:
        return {"beam": candidates}

    def _translate(self, beam: int, batch: list[str]) -> Found:
        sentences = list(map(self._characters.decode, batch))
        found = self._model.search(list(map(with_stand_ins, sentences)), beam)
        return [
            [_candidate(sentence, *one) for one in own]
            for sentence, own in zip(sentences, found, strict=True)
        ]

    def _translate_reworded(self, beam: int, batch: list[str]) -> Found:
        found = []
        for sentence in map(self._characters.decode, batch):
            asked = rewordings(shown := with_stand_ins(sentence))
            candidates = [
                _candidate(sentence, as_if_asked(text, reworded, shown), score)
                for reworded, own in zip(asked, self._model.search(asked, beam), strict=True)
                for text, score in own
            ]
            found.append(sorted(candidates, key=lambda candidate: -candidate.score))
        return found


def _candidate(sentence: str, text: str, score: float) -> Candidate:
    """Empty if it is unrelated, so that it fails the text layer's checks."""
    kept = "" if is_unrelated(sentence, text, score) else with_symbols(text, sentence)
    return Candidate(kept, score)
