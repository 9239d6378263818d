"""A model, a pretrained one, and the first with the second as its fallback, with no cache.

python benchmarks/pretrained.py MODEL PRETRAINED TEST...
"""

import sys
import time
from statistics import fmean

from common import print_table, processor, test_set

from latentmt import Translator
from latentmt.evaluation.scoring import Scorer
from latentmt.evaluation.timing import one_at_a_time
from latentmt.model.folder import ModelFolder

TIMED_ALONE = 100


def main(location: str, name: str, *mixtures: str) -> None:
    ours = Translator(location, cache=0)
    languages = {"source_language": ours.source_language, "target_language": ours.target_language}
    systems = {
        name: Translator(name, cache=0, **languages),
        "With the fallback": Translator(location, cache=0, fallback=name),
        "Alone": ours,
    }
    print(f"{processor()}; one thread.\n")
    for mixture in mixtures:
        sources, references = test_set(mixture, ModelFolder(location))
        scorer, rows, times = Scorer(references, ours.target_language), [], []
        alone = one_at_a_time([one.translate for one in systems.values()], sources[:TIMED_ALONE])
        for (system, translator), timed in zip(systems.items(), alone, strict=True):
            started = time.perf_counter()
            results = translator.translate_detailed(sources)
            times.append(time.perf_counter() - started)
            outputs, sent = (
                [one.translation for one in results],
                fmean(one.origin == "fallback" for one in results),
            )
            scores = (f"{score(outputs):.1f}" for score in (scorer.bleu, scorer.chrf))
            rows.append(
                [
                    system,
                    *scores,
                    f"{sent:.0%}",
                    f"{len(sources) / times[-1]:.0f}",
                    f"{times[-1] / times[0]:.1%}",
                    f"{fmean(timed.milliseconds):.2f}",
                ]
            )
        print_table(
            [mixture, "BLEU", "chrF", "Lines sent on", "Lines/s", f"Time ÷ {name}'s", "One line, ms"], rows
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
