"""Choosing the pairs to train on and to validate with, in two streamed passes, and counting the others."""

import logging
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from latentmt.corpus.cleaning import CleanPair, Corpus, Marking, clean_pairs
from latentmt.errors import LatentMTError
from latentmt.text.symbols import SYMBOL

log = logging.getLogger(__name__)

_SAMPLE_PAIRS = 250_000  # what the vocabulary and the lexicons learn from


class Selection:
    """Cleans the corpora into a file in `folder`. With no `validation`, it holds some pairs out."""

    def __init__(
        self,
        folder: Path,
        training: list[Corpus],
        validation: list[Corpus] | None,
        max_ratio: float,
        held_out: int,
        marked: Marking,
        rng: random.Random,
    ) -> None:
        self.dropped: Counter[str] = Counter()
        self._cleaned, self._holds_out = folder / "cleaned.tsv", validation is None
        self._overlap: set[str] = set()
        pairs = clean_pairs(training, max_ratio, self.dropped, marked)
        self.sample, self.sizes = _save_and_sample(pairs, self._cleaned, rng)
        if not self.sample:
            raise LatentMTError(f"The training data has no usable pairs ({self._reasons}). Check --train.")
        if validation is None:
            validation = [[pair.raw for pair in self.sample[: min(held_out, len(self.sample) // 10)]]]
        self.validation = list(clean_pairs(validation, float("inf"), Counter(), marked))
        if not self.validation:
            raise LatentMTError("There are no validation pairs. Give some with --val, or more to --train.")
        self._validation_keys = {_source_key(pair.source) for pair in self.validation}
        if self._holds_out:
            self.sample = [one for one in self.sample if _source_key(one.source) not in self._validation_keys]

    def training_pairs(self) -> Iterator[tuple[int, str, str]]:
        """Each one's corpus, source and target. They can be read once."""
        with self._cleaned.open(encoding="utf-8", newline="\n") as lines:
            for line in lines:
                corpus, source, target = line[:-1].split("\t")
                if (key := _source_key(source)) in self._validation_keys:
                    if self._holds_out:
                        self.dropped["held out for validation"] += 1
                        continue
                    self._overlap.add(key)
                yield int(corpus), source, target
        self._cleaned.unlink()

    def report(self, kept: int, stored: list[int]) -> dict[str, object]:
        """Log what became of the pairs. `stored` has how many examples each corpus gave."""
        if not kept:
            raise LatentMTError(f"No training pair is left ({self._reasons}). Raise corpus.max_pieces.")
        log.info(f"Kept {kept:,} pairs and dropped {self.dropped.total():,} ({self._reasons}).")
        if overlap := len(self._overlap):
            log.warning(
                f"The training text holds {overlap:,} of the validation sources, which flatters scores."
            )
        return {
            "pairs": kept,
            "stored": stored,
            "dropped": dict(self.dropped),
            "validation sources in training": overlap,
        }

    @property
    def _reasons(self) -> str:
        counts = self.dropped.most_common()
        return ", ".join(f"{reason}: {count:,}" for reason, count in counts) or "none dropped"


def fault(source: Sequence[int], target: Sequence[int], max_pieces: int, unknown: int) -> str | None:
    """Why a pair of pieces cannot be learnt, if it cannot."""
    if not source or not target:
        return "an empty side"
    if max(len(source), len(target)) > max_pieces:
        return "too long"
    return "a character too rare for the vocabulary" if unknown in target else None


def _save_and_sample(
    pairs: Iterable[CleanPair], path: Path, rng: random.Random
) -> tuple[list[CleanPair], Counter[int]]:
    """Write all the pairs. Returns a uniform sample of them in random order, and each corpus's size."""
    sample: list[CleanPair] = []
    sizes: Counter[int] = Counter()
    with path.open("w", encoding="utf-8", newline="\n") as lines:
        for number, pair in enumerate(pairs):
            lines.write(f"{pair.corpus}\t{pair.source}\t{pair.target}\n")
            sizes[pair.corpus] += len(pair.source)
            if number < _SAMPLE_PAIRS:
                sample.append(pair)
            elif (place := rng.randrange(number + 1)) < _SAMPLE_PAIRS:
                sample[place] = pair
    rng.shuffle(sample)
    return sample, sizes


def _source_key(marked: str) -> str:
    """Equal for sources that differ only in letter case or in their slots."""
    return SYMBOL.sub("#", marked).casefold()
