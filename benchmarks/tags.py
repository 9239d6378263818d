"""How often a pair of tags lands on exactly the right words.

python benchmarks/tags.py MODEL TEST...

A short quotation that a source and its reference both have stands for the tags, and the reference for the
translation, so the figure is the placement's alone.
"""

import re
import sys
from pathlib import Path

from common import print_table

from latentmt.evaluation.pairs import read_test_set
from latentmt.model.folder import ModelFolder
from latentmt.text.restore.projection import Projector, best_run

QUOTE, WORD = re.compile('["“”„«»]'), re.compile(r"[\w'-]+")
MOST_WORDS = 6


def quoted(sentence: str) -> tuple[list[str], range] | None:
    """Its words and those in its one quotation, if that is short and not all of it."""
    parts = list(map(WORD.findall, QUOTE.split(sentence)))
    if len(parts) != 3 or not 0 < len(parts[1]) <= MOST_WORDS or not (parts[0] or parts[2]):
        return None
    before, inside, after = parts
    return before + inside + after, range(len(before), len(before) + len(inside))


def row(model: ModelFolder, test: str) -> list[object]:
    projector, exact = Projector(model.subwords(), model.translations), []
    for source, reference in zip(*(map(quoted, side) for side in read_test_set(test, model)), strict=True):
        if source and reference:
            links = projector.links(source[0], reference[0])
            exact.append(best_run(links, source[1], [True] * len(links)) == reference[1])
    return [Path(*Path(test).parts[-2:]), len(exact), sum(exact), f"{sum(exact) / len(exact):.0%}"]


if __name__ == "__main__":
    rows = [row(ModelFolder(sys.argv[1]), test) for test in sys.argv[2:]]
    print_table(["Text", "Quotations", "Exact", "Share"], rows)
