"""A model's subwords and its lexicon, learnt from a corpus or carried over from an earlier model."""

import logging
import shutil
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from latentmt.corpus.cleaning import CleanPair
from latentmt.files import read_text, write_text, written_aside
from latentmt.text.lexicon import learn_casing
from latentmt.text.normalise import normalise
from latentmt.text.subwords import SLOT_PIECES, Subwords, train_subwords

log = logging.getLogger(__name__)

VOCABULARY_FILES = SUBWORDS, CASING = "subwords.model", "casing.txt"


class VocabularyPlan(NamedTuple):
    subwords: int | Path  # a size to learn, or the folder whose subwords are kept
    lexicon: Path | None = None  # the folder whose lexicon grows


def make_vocabulary(folder: Path, sample: list[CleanPair], plan: VocabularyPlan, threads: int) -> Subwords:
    vocabulary = plan.subwords
    known = read_text(plan.lexicon / CASING).split() if plan.lexicon else []
    write_text(folder / CASING, learn_casing((normalise(pair.raw[0]) for pair in sample), known))
    if isinstance(vocabulary, Path):
        return Subwords(Path(shutil.copyfile(vocabulary / SUBWORDS, folder / SUBWORDS)))
    with written_aside(folder / SUBWORDS) as aside:
        sentences = chain.from_iterable(pair[:2] for pair in sample)
        aside.write_bytes(train_subwords(sentences, vocabulary, threads))
    subwords = Subwords(folder / SUBWORDS)
    characters = sum(len(piece) == 1 for piece in subwords.pieces[SLOT_PIECES.stop :])
    if 2 * characters > vocabulary:
        log.warning(
            f"Single characters take {characters:,} of the {vocabulary:,} subwords, so words are cut small. "
            f"For shorter sentences, start again with --set subwords.size={characters + vocabulary}."
        )
    return subwords
