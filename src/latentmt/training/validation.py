"""BLEU on the validation pairs, while a network trains."""

import math
from pathlib import Path

import torch
from sacrebleu import BLEU
from torch import Tensor

from latentmt.engines.protocol import Pieces, padded
from latentmt.files import read_json
from latentmt.text.languages import language_name
from latentmt.text.subwords import Subwords

_MAX_SOURCE_PIECES = 30_000  # a run translates them about 50 times
_BATCH = 100


class Validation:
    """The corpus stage's validation pairs as the networks see them, in batches of like length."""

    def __init__(self, corpus: Path, max_pieces: int, target_language: str, device: torch.device) -> None:
        self._subwords = subwords = Subwords(corpus / "subwords.model")
        pairs = [
            (subwords.encode(pair["source"])[:max_pieces], subwords.encode(pair["target"])[:max_pieces], pair)
            for pair in read_json(corpus / "validation.json")
        ]
        pairs = pairs[:: math.ceil(sum(len(pair[0]) for pair in pairs) / _MAX_SOURCE_PIECES)]
        sources, targets, texts = zip(*sorted(pairs, key=lambda pair: len(pair[0])), strict=True)
        self.sources: list[Pieces] = list(sources)
        self.batches: list[tuple[Tensor, list[Pieces]]] = [
            (
                torch.as_tensor(padded([*sources[at : at + _BATCH]]), device=device),
                [*targets[at : at + _BATCH]],
            )
            for at in range(0, len(pairs), _BATCH)
        ]
        unspaced = language_name(target_language) in ("Chinese", "Japanese")
        self._scorer = BLEU(
            references=[[pair["target"] for pair in texts]],
            force=True,
            tokenize="char" if unspaced else "13a",
        )

    def bleu(self, outputs: list[list[Pieces]]) -> float:
        """`outputs` has a list for each batch."""
        texts = [self._subwords.decode(output) for batch in outputs for output in batch]
        return self._scorer.corpus_score(texts, None).score
