"""A student and the pretrained teacher that it started from, behind the teacher's text layer."""

from functools import partial

from latentmt.decoding.confidence import Confidence
from latentmt.engines.protocol import Candidate
from latentmt.lazy import lazy
from latentmt.model.folder import ModelFolder
from latentmt.text.characters import Characters
from latentmt.text.subwords import ModelText
from latentmt.translator.imported_model import on_text
from latentmt.translator.pretrained import Pretrained, open_imported, pipeline_of_strings
from latentmt.translator.route import Location, ModelOptions, Route, uses_teacher
from latentmt.translator.student_backend import EngineName, StudentBackends


class InheritedModel:
    """The text layer deals in strings, and the student in the numbers of the teacher's pieces."""

    def __init__(self, folder: ModelFolder, engine: EngineName | None, threads: int, device: str) -> None:
        self._folder, self._hardware = folder, (engine, threads, device)
        self.languages = folder.description.languages
        self.location: Location = folder.location
        self.fingerprint: object = folder.fingerprint
        self._student = StudentBackends(folder, *self._hardware)
        source, target = folder.vocabularies[:2]
        self._pipeline = pipeline_of_strings(Characters(source.alphabet, target.alphabet), self.languages)

    def route(self, options: ModelOptions) -> Route:
        if uses_teacher(options):
            return self._teacher.route(options | {"use": None})
        rule = self._student.inference(options)
        confidence = self._student.confidence(rule, self._folder.vocabularies.source)
        backend = on_text(self._student.backend(rule), self._folder)
        return Route(self._pipeline, backend, partial(self._judged, confidence))

    def wider(self, options: ModelOptions, candidates: int) -> ModelOptions:
        if uses_teacher(options):
            return {"beam": candidates}
        return {"use": "student", **self._student.wider(candidates)}

    def _judged(
        self, confidence: Confidence, sentence: ModelText, found: list[Candidate], rank: int, faults: int
    ) -> float:
        vocabularies = self._folder.vocabularies
        numbered = [Candidate(vocabularies.target.encode("".join(one.pieces)), one.score) for one in found]
        return confidence(vocabularies.encoder_input("".join(sentence)), numbered, rank, faults)

    @lazy
    def _teacher(self) -> Pretrained:
        return open_imported(
            self._folder, self._folder.location, *self._hardware, self._student.shared_encoder()
        )
