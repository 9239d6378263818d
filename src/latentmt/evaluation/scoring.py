"""Quality, by sacreBLEU."""

from collections.abc import Sequence
from itertools import pairwise

from sacrebleu import BLEU, CHRF
from sacrebleu.significance import PairedTest

from latentmt.errors import require_extra
from latentmt.text.languages import language_name

_TOKENISERS = {"Japanese": "ja-mecab", "Chinese": "zh"}
_RESAMPLES = 1000


class Scorer:
    def __init__(self, references: list[str], target_language: str, paper_bleu: bool = False) -> None:
        tokeniser = _TOKENISERS.get(language_name(target_language), "intl" if paper_bleu else "13a")
        if tokeniser == "ja-mecab":
            require_extra("ja", "Scoring Japanese", "MeCab", "ipadic")
        self._bleu = BLEU(lowercase=paper_bleu, force=True, tokenize=tokeniser, references=[references])
        self._chrf, self._references = CHRF(references=[references]), references
        self.signatures = {"bleu": str(self._bleu.get_signature()), "chrf": str(self._chrf.get_signature())}

    def bleu(self, outputs: list[str]) -> float:
        return self._bleu.corpus_score(outputs, None).score

    def chrf(self, outputs: list[str]) -> float:
        return self._chrf.corpus_score(outputs, None).score

    def sentence_chrfs(self, outputs: list[str]) -> list[float]:
        pairs = zip(outputs, self._references, strict=True)
        return [CHRF().sentence_score(output, [reference]).score for output, reference in pairs]

    def p_value(self, baseline: list[str], outputs: list[str]) -> float:
        """The chance of so large a difference in BLEU between equal systems, by the paired bootstrap."""
        if outputs == baseline:
            return 1.0  # sacreBLEU counts only larger differences, and would call this one significant
        systems: list[tuple[str, Sequence[str]]] = [("baseline", baseline), ("system", outputs)]
        _, scores = PairedTest(systems, {"BLEU": self._bleu}, None, "bs", _RESAMPLES)()
        return scores["BLEU"][1].p_value  # type: ignore[union-attr, return-value]


def repeated_share(outputs: list[str]) -> float:
    """The share of words that equal the word before them."""
    sentences = [output.split() for output in outputs]
    repeats = sum(left == right for words in sentences for left, right in pairwise(words))
    return repeats / max(1, sum(map(len, sentences)))
