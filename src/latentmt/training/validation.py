"""Scores on the validation pairs, while a network trains."""

import math
from collections.abc import Callable
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from sacrebleu import BLEU, CHRF

from latentmt.corpus.vocabulary import SUBWORDS
from latentmt.engines.protocol import Pieces, padded
from latentmt.model.vocabulary_files import ImportedVocabulary, Vocabularies
from latentmt.text.languages import language_name
from latentmt.text.subwords import Subwords
from latentmt.training.records import read_validation

_MAX_SOURCE_PIECES = 30_000  # a run translates them about 50 times
_MAX_IMPORTED_PIECES = 8000  # such a model does twenty times the work for each
_BATCH = 100


class Metrics:
    """sacreBLEU's, against one list of references."""

    def __init__(self, references: list[str], language: str, **bleu_options: Any) -> None:
        unspaced = language_name(language) in ("Chinese", "Japanese")
        options: Any = {"tokenize": "char" if unspaced else "13a"} | bleu_options
        self._references = references
        self.bleu_metric = BLEU(references=[references], force=True, **options)
        self.chrf_metric = CHRF(references=[references])

    def bleu(self, outputs: list[str]) -> float:
        return self.bleu_metric.corpus_score(outputs, None).score

    def chrf(self, outputs: list[str]) -> float:
        return self.chrf_metric.corpus_score(outputs, None).score

    def sentence_chrfs(self, outputs: list[str]) -> list[float]:
        return sentence_chrfs(outputs, self._references)


def sentence_chrfs(outputs: list[str], references: list[str]) -> list[float]:
    pairs = zip(outputs, references, strict=True)
    return [CHRF().sentence_score(output, [reference]).score for output, reference in pairs]


class Validation:
    """The corpus stage's validation pairs as the networks see them, in batches of like length.

    A score is the mean over the corpora, or one with long sentences would outweigh the others.
    """

    def __init__(
        self,
        corpus: Path,
        max_pieces: int,
        target_language: str,
        device: torch.device,
        imported: Vocabularies | None = None,
    ) -> None:
        self.source_vocabulary: Subwords | ImportedVocabulary
        self._target: Subwords | ImportedVocabulary
        self.source_vocabulary, self._target = imported[:2] if imported else [Subwords(corpus / SUBWORDS)] * 2
        before, after = (imported.before, imported.after) if imported else ([], [])
        pairs = [
            (
                [*before, *self.source_vocabulary.encode(pair["source"])[:max_pieces], *after],
                self._target.encode(pair["target"])[:max_pieces],
                pair,
            )
            for pair in read_validation(corpus)
        ]
        most = _MAX_IMPORTED_PIECES if imported else _MAX_SOURCE_PIECES
        pairs = pairs[:: math.ceil(sum(len(pair[0]) for pair in pairs) / most)]
        sources, targets, texts = zip(*sorted(pairs, key=lambda pair: len(pair[0])), strict=True)
        self.sources: list[Pieces] = list(sources)
        self.batches: list[tuple[list[Pieces], list[Pieces]]] = [
            ([*sources[at : at + _BATCH]], [*targets[at : at + _BATCH]])
            for at in range(0, len(pairs), _BATCH)
        ]
        self.padded_sources = [torch.as_tensor(padded(batch), device=device) for batch, _ in self.batches]
        self._references = [pair["target"] for pair in texts]
        corpora = [pair["corpus"] for pair in texts]
        masks = ([own == number for own in corpora] for number in sorted(set(corpora)))
        self._corpora = [
            (mask, Metrics([*compress(self._references, mask)], target_language)) for mask in masks
        ]

    def bleu(self, outputs: list[list[Pieces]]) -> float:
        """`outputs` has a list for each batch."""
        return self._mean(Metrics.bleu, self._texts(outputs))

    def scores(self, outputs: list[list[Pieces]]) -> dict[str, float]:
        texts = self._texts(outputs)
        return {"bleu": self._mean(Metrics.bleu, texts), "chrf": self._mean(Metrics.chrf, texts)}

    def each_score(self, outputs: list[list[Pieces]]) -> list[float]:
        """The BLEU and the chrF of each corpus."""
        texts = self._texts(outputs)
        parts = [([*compress(texts, mask)], metrics) for mask, metrics in self._corpora]
        return [score for own, metrics in parts for score in (metrics.bleu(own), metrics.chrf(own))]

    def sentence_chrfs(self, outputs: list[Pieces]) -> list[float]:
        return sentence_chrfs(self._texts([outputs]), self._references)

    def _mean(self, score: Callable[[Metrics, list[str]], float], texts: list[str]) -> float:
        return fmean(score(metrics, [*compress(texts, mask)]) for mask, metrics in self._corpora)

    def _texts(self, outputs: list[list[Pieces]]) -> list[str]:
        return [self._target.decode(output) for batch in outputs for output in batch]
