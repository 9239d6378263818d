"""From raw pairs to a vocabulary, a token store and a validation set, in two streamed passes."""

import logging
import random
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from latentmt.corpus.cleaning import CleanPair, clean_pairs
from latentmt.corpus.store import Pair, write_store
from latentmt.corpus.synthetic_slots import SlotMaker
from latentmt.errors import LatentMTError
from latentmt.files import write_json, write_text, written_aside
from latentmt.text.lexicon import learn_casing
from latentmt.text.normalise import normalise
from latentmt.text.subwords import SLOT_PIECES, UNKNOWN, Subwords, train_subwords
from latentmt.text.symbols import SYMBOL

log = logging.getLogger(__name__)

VOCABULARY_FILES = ("subwords.model", "casing.txt")
_SAMPLE_PAIRS = 250_000  # what the vocabulary and the lexicons learn from


@dataclass(frozen=True)
class CorpusSettings:
    max_pieces: int
    max_ratio: float
    slot_share: float
    single_words: int
    held_out: int


def prepare_corpus(
    folder: Path,
    training: Iterable[tuple[str, str]],
    validation: list[tuple[str, str]] | None,
    settings: CorpusSettings,
    vocabulary: int | Path,
    threads: int,
) -> dict[str, object]:
    """Fill `folder`. `vocabulary` is a size to learn, or a model folder whose vocabulary is kept."""
    rng = random.Random(0)
    dropped: Counter[str] = Counter()
    cleaned = folder / "cleaned.tsv"
    sample = _save_and_sample(clean_pairs(training, settings.max_ratio, dropped, rng), cleaned, rng)
    if not sample:
        raise LatentMTError(f"The training data has no usable pairs ({_reasons(dropped)}). Check --train.")
    holding_out = validation is None
    if validation is None:
        validation = [pair.raw for pair in sample[: min(settings.held_out, len(sample) // 10)]]
    marked_validation = list(clean_pairs(validation, float("inf"), Counter(), rng))
    if not marked_validation:
        raise LatentMTError("There are no validation pairs. Give some with --val, or more to --train.")
    validation_keys = {_source_key(pair.source) for pair in marked_validation}
    if holding_out:
        sample = [pair for pair in sample if _source_key(pair.source) not in validation_keys]
    encode = _make_vocabulary(folder, sample, vocabulary, threads).encode
    slot_maker = SlotMaker([pair[:2] for pair in sample])
    del sample
    counts: Counter[str] = Counter()
    overlap: set[str] = set()

    def encoded() -> Iterator[Pair]:
        with cleaned.open(encoding="utf-8", newline="\n") as lines:
            for line in lines:
                source, target = line[:-1].split("\t")
                if (key := _source_key(source)) in validation_keys:
                    if holding_out:
                        dropped["held out for validation"] += 1
                        continue
                    overlap.add(key)
                pieces = encode(source), encode(target)
                if max(map(len, pieces)) > settings.max_pieces:
                    dropped["too long"] += 1
                elif UNKNOWN in pieces[1]:
                    dropped["a character too rare for the vocabulary"] += 1
                else:
                    counts["pairs"] += 1
                    yield pieces
                    if rng.random() < settings.slot_share and (
                        varied := slot_maker.vary(source, target, rng)
                    ):
                        counts["with synthetic slots"] += 1
                        yield encode(varied[0]), encode(varied[1])
        # Corpora hold sentences, and users also bring labels and menu entries.
        for word, translation in slot_maker.word_pairs[: settings.single_words]:
            if rng.random() < 0.5:
                word, translation = (text[0].upper() + text[1:] for text in (word, translation))
            pieces = encode(word), encode(translation)
            if max(map(len, pieces)) <= settings.max_pieces and UNKNOWN not in pieces[1]:
                yield pieces

    write_store(folder / "pairs", encoded())
    cleaned.unlink()
    if not counts:
        raise LatentMTError(f"No training pair is left ({_reasons(dropped)}). Raise corpus.max_pieces.")
    write_json(folder / "validation.json", [pair._asdict() for pair in marked_validation])
    log.info(f"Kept {counts['pairs']:,} pairs and dropped {dropped.total():,} ({_reasons(dropped)}).")
    if overlap:
        log.warning(
            f"The training text holds {len(overlap):,} of the validation sources, which flatters scores."
        )
    return {**counts, "dropped": dict(dropped), "validation sources in training": len(overlap)}


def _save_and_sample(pairs: Iterable[CleanPair], path: Path, rng: random.Random) -> list[CleanPair]:
    """Write all the pairs, and return a uniform sample of them in random order."""
    sample: list[CleanPair] = []
    with path.open("w", encoding="utf-8", newline="\n") as lines:
        for number, pair in enumerate(pairs):
            lines.write(f"{pair.source}\t{pair.target}\n")
            if number < _SAMPLE_PAIRS:
                sample.append(pair)
            elif (place := rng.randrange(number + 1)) < _SAMPLE_PAIRS:
                sample[place] = pair
    rng.shuffle(sample)
    return sample


def _make_vocabulary(folder: Path, sample: list[CleanPair], vocabulary: int | Path, threads: int) -> Subwords:
    if isinstance(vocabulary, Path):
        for name in VOCABULARY_FILES:
            shutil.copyfile(vocabulary / name, folder / name)
        return Subwords(folder / "subwords.model")
    with written_aside(folder / "subwords.model") as aside:
        sentences = chain.from_iterable(pair[:2] for pair in sample)
        aside.write_bytes(train_subwords(sentences, vocabulary, threads))
    write_text(folder / "casing.txt", learn_casing(normalise(pair.raw[0]) for pair in sample))
    subwords = Subwords(folder / "subwords.model")
    characters = sum(len(piece) == 1 for piece in subwords.pieces[SLOT_PIECES.stop :])
    if 2 * characters > vocabulary:
        log.warning(
            f"Single characters take {characters:,} of the {vocabulary:,} subwords, so words are cut small. "
            f"For shorter sentences, start again with --set subwords.size={characters + vocabulary}."
        )
    return subwords


def _source_key(marked: str) -> str:
    """Equal for sources that differ only in letter case or in their slots."""
    return SYMBOL.sub("#", marked).casefold()


def _reasons(dropped: Counter[str]) -> str:
    return ", ".join(f"{reason}: {count:,}" for reason, count in dropped.most_common()) or "none dropped"
