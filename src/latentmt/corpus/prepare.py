"""From raw pairs to a vocabulary, a token store and a validation set."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from latentmt.corpus.cleaning import CleanPair, Corpus
from latentmt.corpus.phrases import PHRASE_WORDS, StockPhrases
from latentmt.corpus.selection import Selection, fault
from latentmt.corpus.store import Pair, write_store
from latentmt.corpus.synthetic_slots import SlotMaker
from latentmt.corpus.variation import as_read, as_typed, with_stops
from latentmt.corpus.vocabulary import CASING, VocabularyPlan, make_vocabulary
from latentmt.files import write_json
from latentmt.schema import Count, Natural, Positive, Share, Size
from latentmt.text.lexicon import Lexicon, learn_casing
from latentmt.text.protect.slots import mark_pair
from latentmt.text.protect.word_reader import WordReader
from latentmt.text.subwords import UNKNOWN, Subwords, Vocabulary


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
    marked = partial(mark_pair, rng=rng)
    chosen = Selection(folder, training, validation, settings.max_ratio, settings.held_out, marked, rng)
    sample, sizes = chosen.sample, chosen.sizes
    subwords = make_vocabulary(folder, sample, vocabulary, threads)
    reader = WordReader(subwords, Lexicon(folder / CASING, subwords, language), language)
    examples = _Examples(sample, subwords, settings, rng)
    sample.clear()
    counts: Counter[str] = Counter()
    stored = [0] * len(training)
    phrases = StockPhrases()

    def shown(source: str, target: str) -> tuple[str, str]:
        return stopped(as_read(source, target, reader, rng))

    def stopped(pair: tuple[str, str]) -> tuple[str, str]:
        return with_stops(*pair) if all(pair) and reader.writes_stops and not settings.typed_share else pair

    def encoded() -> Iterator[Pair]:
        for corpus, source, target in chosen.training_pairs():
            pair = shown(source, target)
            if reason := examples.fault(pair):
                chosen.dropped[reason] += 1
                continue
            counts["pairs"] += 1
            if settings.phrase_copies:
                phrases.add(*pair)
            weight = (max(sizes.values()) / sizes[corpus]) ** settings.balance
            for _ in range(int(weight + rng.random())):
                variants = examples.of(pair)
                stored[corpus] += len(variants)
                yield from variants
        for phrase in phrases.pairs(settings.phrase_copies, rng):
            yield from examples.of_phrase(stopped(phrase))
        yield from examples.single_words()

    write_store(folder / "pairs", encoded())
    results = chosen.report(counts["pairs"], stored)
    write_json(
        folder / "validation.json",
        [CleanPair(*shown(*pair[:2]), *pair[2:])._asdict() for pair in chosen.validation],
    )
    return results


def prepare_for_vocabularies(
    folder: Path,
    training: list[Corpus],
    validation: list[Corpus] | None,
    settings: CorpusSettings,
    source_vocabulary: Vocabulary,
    target_vocabulary: Vocabulary,
) -> dict[str, object]:
    """As `prepare_corpus`, for an imported model. That has no slots, so its text stays as it is."""

    def spaced(source: str, target: str) -> tuple[str, str]:
        return " ".join(source.split()), " ".join(target.split())

    rng, stored = random.Random(0), [0] * len(training)
    chosen = Selection(folder, training, validation, settings.max_ratio, settings.held_out, spaced, rng)

    def encoded() -> Iterator[Pair]:
        for corpus, source, target in chosen.training_pairs():
            pair = source_vocabulary.encode(source), target_vocabulary.encode(target)
            if reason := fault(*pair, settings.max_pieces, target_vocabulary.unknown):
                chosen.dropped[reason] += 1
            else:
                stored[corpus] += 1
                yield pair

    write_store(folder / "pairs", encoded())
    write_json(folder / "validation.json", [pair._asdict() for pair in chosen.validation])
    return chosen.report(sum(stored), stored)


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
        return fault(source, target, self._settings.max_pieces, UNKNOWN)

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
