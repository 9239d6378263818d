"""A model against a pretrained one on CTranslate2 in int8, with greedy search, text in to text out.

python benchmarks/pretrained.py MODEL PRETRAINED TEST...
"""

import sys
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from common import print_table, processor
from latentmt.training.pretrained import PretrainedTeacher, convert_pretrained

from latentmt import Translator
from latentmt.engines.folder import ModelFolder
from latentmt.evaluation.run import read_test_set
from latentmt.evaluation.scoring import Scorer
from latentmt.evaluation.timing import one_at_a_time

TIMED_SENTENCES = 200  # spread over the set; the scores take all of it


def main(location: str, name: str, *tests: str) -> None:
    ours = Translator(location)
    with TemporaryDirectory() as scratch:
        converted = Path(scratch) / "pretrained"
        convert_pretrained(name, converted, ours.source_language, ours.target_language)
        systems = {location: ours.translate, name: PretrainedTeacher(converted).translate}
    print(f"{processor()}; one thread.\n")
    for test in tests:
        sources, references = read_test_set(test, ModelFolder(location))
        timings = one_at_a_time(list(systems.values()), sources[:: max(1, len(sources) // TIMED_SENTENCES)])
        times = [fmean(timed.milliseconds) for timed in timings]
        scorer, rows = Scorer(references, ours.target_language), []
        for (system, translate), taken in zip(systems.items(), times, strict=True):
            outputs = translate(sources)
            figures = scorer.bleu(outputs), scorer.chrf(outputs), taken, taken / times[0]
            rows.append([system, *(f"{figure:.1f}" for figure in figures)])
        print_table([test, "BLEU", "chrF", "ms a sentence", "Time ÷ ours"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
