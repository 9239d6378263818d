"""Quality, by sacreBLEU."""

from collections.abc import Sequence
from itertools import pairwise

from sacrebleu.significance import PairedTest

from latentmt.errors import require_extra
from latentmt.text.languages import language_name
from latentmt.training.validation import Metrics

_TOKENISERS = {"Japanese": "ja-mecab", "Chinese": "zh"}
_RESAMPLES = 1000


class Scorer(Metrics):
    """With the tokenisers that published scores use."""

    def __init__(self, references: list[str], target_language: str, paper_bleu: bool = False) -> None:
        tokeniser = _TOKENISERS.get(language_name(target_language), "intl" if paper_bleu else "13a")
        if tokeniser == "ja-mecab":
            require_extra("ja", "Scoring Japanese", "MeCab", "ipadic")
        super().__init__(references, target_language, lowercase=paper_bleu, tokenize=tokeniser)
        metrics = {"bleu": self.bleu_metric, "chrf": self.chrf_metric}
        self.signatures = {name: str(metric.get_signature()) for name, metric in metrics.items()}

    def p_value(self, baseline: list[str], outputs: list[str]) -> float:
        """The chance of so large a difference in BLEU between equal systems, by the paired bootstrap."""
        if outputs == baseline:
            return 1.0  # sacreBLEU counts only larger differences, and would call this one significant
        systems: list[tuple[str, Sequence[str]]] = [("baseline", baseline), ("system", outputs)]
        _, scores = PairedTest(systems, {"BLEU": self.bleu_metric}, None, "bs", _RESAMPLES)()
        return scores["BLEU"][1].p_value  # type: ignore[union-attr, return-value]


def repeated_share(outputs: list[str]) -> float:
    """The share of words that equal the word before them."""
    sentences = [output.split() for output in outputs]
    repeats = sum(left == right for words in sentences for left, right in pairwise(words))
    return repeats / max(1, sum(map(len, sentences)))
