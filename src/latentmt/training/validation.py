"""Scores on the validation pairs, while a network trains."""

import math
from functools import cached_property
from pathlib import Path

import torch
from sacrebleu import BLEU, CHRF

from latentmt.engines.protocol import Pieces, padded
from latentmt.files import read_json
from latentmt.text.languages import language_name
from latentmt.text.subwords import Subwords

_MAX_SOURCE_PIECES = 30_000  # a run translates them about 50 times
_BATCH = 100


class Validation:
    """The corpus stage's validation pairs as the networks see them, in batches of like length."""

    def __init__(self, corpus: Path, max_pieces: int, target_language: str, device: torch.device) -> None:
        self.subwords = subwords = Subwords(corpus / "subwords.model")
        pairs = [
            (subwords.encode(pair["source"])[:max_pieces], subwords.encode(pair["target"])[:max_pieces], pair)
            for pair in read_json(corpus / "validation.json")
        ]
        pairs = pairs[:: math.ceil(sum(len(pair[0]) for pair in pairs) / _MAX_SOURCE_PIECES)]
        sources, targets, texts = zip(*sorted(pairs, key=lambda pair: len(pair[0])), strict=True)
        self.sources: list[Pieces] = list(sources)
        self.batches: list[tuple[list[Pieces], list[Pieces]]] = [
            ([*sources[at : at + _BATCH]], [*targets[at : at + _BATCH]])
            for at in range(0, len(pairs), _BATCH)
        ]
        self.padded_sources = [torch.as_tensor(padded(batch), device=device) for batch, _ in self.batches]
        unspaced = language_name(target_language) in ("Chinese", "Japanese")
        self._references = [[pair["target"] for pair in texts]]
        self._bleu = BLEU(references=self._references, force=True, tokenize="char" if unspaced else "13a")

    @cached_property
    def _chrf(self) -> CHRF:
        return CHRF(references=self._references)

    def bleu(self, outputs: list[list[Pieces]]) -> float:
        """`outputs` has a list for each batch."""
        return self._bleu.corpus_score(self._texts(outputs), None).score

    def chrf(self, outputs: list[list[Pieces]]) -> float:
        return self._chrf.corpus_score(self._texts(outputs), None).score

    def sentence_chrfs(self, outputs: list[Pieces]) -> list[float]:
        pairs = zip(self._texts([outputs]), self._references[0], strict=True)
        return [CHRF().sentence_score(text, [reference]).score for text, reference in pairs]

    def _texts(self, outputs: list[list[Pieces]]) -> list[str]:
        return [self.subwords.decode(output) for batch in outputs for output in batch]
