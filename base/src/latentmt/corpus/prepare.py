"""From raw pairs to a vocabulary, a token store and a validation set, in two streamed passes."""

import logging
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from latentmt.corpus.cleaning import CleanPair, Corpus, clean_pairs
from latentmt.corpus.phrases import PHRASE_WORDS, StockPhrases
from latentmt.corpus.store import Pair, write_store
from latentmt.corpus.synthetic_slots import SlotMaker
from latentmt.corpus.variation import as_read, as_typed, with_stops
from latentmt.corpus.vocabulary import CASING, VocabularyPlan, make_vocabulary
from latentmt.errors import LatentMTError
from latentmt.files import write_json
from latentmt.schema import Count, Natural, Positive, Share, Size
from latentmt.text.lexicon import Lexicon, learn_casing
from latentmt.text.protect.word_reader import WordReader
from latentmt.text.subwords import UNKNOWN, Subwords
from latentmt.text.symbols import SYMBOL

log = logging.getLogger(__name__)

_SAMPLE_PAIRS = 250_000  # what the vocabulary and the lexicons learn from


@dataclass(frozen=True)
class CorpusSettings:
    max_pieces: Size
    max_ratio: Positive
    slot_share: Share
    single_words: Natural
    held_out: Count
    typed_share: Share
    balance: Share
    phrase_copies: Natural


def prepare_corpus(
    folder: Path,
    training: list[Corpus],
    validation: list[Corpus] | None,
    language: str,
    settings: CorpusSettings,
    vocabulary: VocabularyPlan,
    threads: int,
) -> dict[str, object]:
    """Fill `folder`. The store holds the corpora in order, and "stored" has how many pairs each became."""
    rng = random.Random(0)
    dropped: Counter[str] = Counter()
    cleaned = folder / "cleaned.tsv"
    sample, sizes = _save_and_sample(clean_pairs(training, settings.max_ratio, dropped, rng), cleaned, rng)
    if not sample:
        raise LatentMTError(f"The training data has no usable pairs ({_reasons(dropped)}). Check --train.")
    holding_out = validation is None
    if validation is None:
        validation = [[pair.raw for pair in sample[: min(settings.held_out, len(sample) // 10)]]]
    marked_validation = list(clean_pairs(validation, float("inf"), Counter(), rng))
    if not marked_validation:
        raise LatentMTError("There are no validation pairs. Give some with --val, or more to --train.")
    validation_keys = {_source_key(pair.source) for pair in marked_validation}
    if holding_out:
        sample = [pair for pair in sample if _source_key(pair.source) not in validation_keys]
    subwords = make_vocabulary(folder, sample, vocabulary, threads)
    reader = WordReader(subwords, Lexicon(folder / CASING, subwords, language), language)
    examples = _Examples(sample, subwords, settings, rng)
    del sample
    counts: Counter[str] = Counter()
    stored = [0] * len(training)
    overlap: set[str] = set()
    phrases = StockPhrases()

    def shown(source: str, target: str) -> tuple[str, str]:
        return stopped(as_read(source, target, reader, rng))

    def stopped(pair: tuple[str, str]) -> tuple[str, str]:
        return with_stops(*pair) if all(pair) and reader.writes_stops and not settings.typed_share else pair

    def encoded() -> Iterator[Pair]:
        with cleaned.open(encoding="utf-8", newline="\n") as lines:
            for line in lines:
                corpus, source, target = line[:-1].split("\t")
                if (key := _source_key(source)) in validation_keys:
                    if holding_out:
                        dropped["held out for validation"] += 1
                        continue
                    overlap.add(key)
                pair = shown(source, target)
                if fault := examples.fault(pair):
                    dropped[fault] += 1
                    continue
                counts["pairs"] += 1
                if settings.phrase_copies:
                    phrases.add(*pair)
                weight = (max(sizes.values()) / sizes[int(corpus)]) ** settings.balance
                for _ in range(int(weight + rng.random())):
                    variants = examples.of(pair)
                    stored[int(corpus)] += len(variants)
                    yield from variants
        for phrase in phrases.pairs(settings.phrase_copies, rng):
            yield from examples.of_phrase(stopped(phrase))
        yield from examples.single_words()

    write_store(folder / "pairs", encoded())
    cleaned.unlink()
    if not counts:
        raise LatentMTError(f"No training pair is left ({_reasons(dropped)}). Raise corpus.max_pieces.")
    write_json(
        folder / "validation.json",
        [CleanPair(*shown(*pair[:2]), *pair[2:])._asdict() for pair in marked_validation],
    )
    log.info(f"Kept {counts['pairs']:,} pairs and dropped {dropped.total():,} ({_reasons(dropped)}).")
    if overlap:
        log.warning(
            f"The training text holds {len(overlap):,} of the validation sources, which flatters scores."
        )
    return {
        **counts,
        "stored": stored,
        "dropped": dict(dropped),
        "validation sources in training": len(overlap),
    }


class _Examples:
    """What the networks learn from for each pair: itself and its variants, as pieces."""

    def __init__(
        self, sample: list[CleanPair], subwords: Subwords, settings: CorpusSettings, rng: random.Random
    ) -> None:
        self._encode, self._settings, self._rng = subwords.encode, settings, rng
        self._slots = SlotMaker([pair[:2] for pair in sample])
        self._target_forms = set(learn_casing(pair.target for pair in sample).split())
        self._lone_words: set[str] = set()

    def fault(self, pair: tuple[str, str]) -> str | None:
        source, target = map(self._encode, pair)
        if not source or not target:
            return "an empty side"
        if max(len(source), len(target)) > self._settings.max_pieces:
            return "too long"
        return "a character too rare for the vocabulary" if UNKNOWN in target else None

    def of(self, pair: tuple[str, str]) -> list[Pair]:
        rng, settings, variants = self._rng, self._settings, [pair]
        if settings.typed_share and (typed := as_typed(*pair, self._target_forms, rng)) != pair:
            if pair[0].count(" ") < PHRASE_WORDS:  # it costs little, so it is shown in both ways
                variants.append(typed)
            elif rng.random() < settings.typed_share:
                variants = [typed]
        if rng.random() < settings.slot_share and (slotted := self._slots.vary(*variants[-1], rng)):
            variants.append(slotted)
        return self._noted(pair, variants)

    def of_phrase(self, pair: tuple[str, str]) -> list[Pair]:
        is_typed = self._settings.typed_share
        return self._noted(pair, [as_typed(*pair, self._target_forms, self._rng) if is_typed else pair])

    def single_words(self) -> list[Pair]:
        """Corpora hold sentences, and users also bring labels and menu entries."""
        return self._encoded(
            (word[0].upper() + word[1:], other[0].upper() + other[1:])
            if self._rng.random() < 0.5
            else (word, other)
            for word, other in self._slots.word_pairs[: self._settings.single_words]
            if word.casefold() not in self._lone_words
        )

    def _noted(self, pair: tuple[str, str], variants: list[tuple[str, str]]) -> list[Pair]:
        if pair[0].isalpha():
            self._lone_words.add(pair[0].casefold())
        return self._encoded(variants)

    def _encoded(self, pairs: Iterable[tuple[str, str]]) -> list[Pair]:
        return [(self._encode(pair[0]), self._encode(pair[1])) for pair in pairs if not self.fault(pair)]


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


def _reasons(dropped: Counter[str]) -> str:
    return ", ".join(f"{reason}: {count:,}" for reason, count in dropped.most_common()) or "none dropped"
