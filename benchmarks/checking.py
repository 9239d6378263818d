"""A model, its fallback, and the first checked by the second, text in to text out, on one thread.

python benchmarks/checking.py FALLBACK TEST... [-m MODEL] [--alone LINES] [--plot PLOT.png]

Scores and a file's speed are for a whole test set, and one sentence's for its first LINES after a shuffle.
With --plot it draws quality against time on those, for a range of tolerances, and prints no tables.
"""

import argparse
import time
from pathlib import Path
from statistics import fmean

from common import print_table, processor, test_set
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from latentmt.evaluation.scoring import Scorer
from latentmt.evaluation.systems import System, Systems
from latentmt.evaluation.timing import one_at_a_time
from latentmt.evaluation.trust import Trust
from latentmt.model.folder import ModelFolder

TOLERANCES = (0, 1, 2, 4, 8)
HEADINGS = ["BLEU", "chrF", "Lines changed", "Rank correlation", "Worst fifth found", "A file, lines/s"]


def whole_file(system: System, sources: list[str], scorer: Scorer) -> list[str]:
    started = time.perf_counter()
    if system.judging:
        results = system.judging.translate_judged(sources)
        outputs = [one.translation for one in results]
    else:
        outputs = system.translate(sources)
    rate, judged = len(sources) / (time.perf_counter() - started), [""] * 3
    if system.judging:
        trust = Trust([one.confidence for one in results], outputs, scorer.sentence_chrfs(outputs))
        changed = fmean(one.origin == "fallback" for one in results)
        judged = [f"{changed:.0%}", f"{trust.correlation:.2f}", f"{trust.worst_fifth_found:.0%}"]
    return [f"{scorer.bleu(outputs):.1f}", f"{scorer.chrf(outputs):.1f}", *judged, f"{rate:,.0f}"]


def print_rows(systems: Systems, test: str, alone: int) -> None:
    sources, references = test_set(test, systems.model)
    scorer = Scorer(references, systems.model.description.target_language)
    built = [*map(systems.build, ("default", "checked", "fallback", "fallback@ctranslate2"))]
    timings = one_at_a_time([one.translate for one in built], sources[:alone])
    means, rows = [fmean(timed.milliseconds) for timed in timings], []
    for system, mean in zip(built, means, strict=True):
        whole = whole_file(system, sources, scorer) if system.engine == "native" else [""] * len(HEADINGS)
        rows.append([f"{system.name}, {system.engine}", *whole, f"{mean:.2f}", f"{mean / means[1]:.2f}"])
    print_table([test, *HEADINGS, "One sentence, ms", "÷ checked"], rows)


def draw(axes: Axes, systems: Systems, test: str, alone: int) -> None:
    sources, references = (side[:alone] for side in test_set(test, systems.model))
    scorer = Scorer(references, systems.model.description.target_language)
    marked = {"default": "the draft", "fallback": "the fallback alone", "checked": "checked, by default"}
    names = [*(f"checked-{nats}" for nats in TOLERANCES), *marked]
    timings = one_at_a_time([systems.build(name).translate for name in names], sources)
    points = [(fmean(timed.milliseconds), scorer.chrf(timed.outputs)) for timed in timings]
    fixed, others = points[: len(TOLERANCES)], points[len(TOLERANCES) :]
    axes.plot(*zip(*fixed, strict=True), ".-", color="grey", label="checked, with a tolerance in nats")
    for nats, point in zip(TOLERANCES, fixed, strict=True):
        axes.annotate(str(nats), point, (4, 4), textcoords="offset points")
    for label, marker, point in zip(marked.values(), "s^o", others, strict=True):
        axes.plot(*point, marker, label=label)
    axes.set(title="/".join(Path(test).parts[-2:]), xlabel="ms a sentence", ylabel="chrF", xlim=(0, None))
    axes.grid(alpha=0.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("fallback")
    parser.add_argument("tests", nargs="+")
    parser.add_argument("-m", "--model", default="starter")
    parser.add_argument("--alone", type=int, default=100, metavar="LINES")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    systems = Systems(ModelFolder(arguments.model), fallback=arguments.fallback)
    print(title := f"{arguments.fallback} checks {arguments.model}. {processor()}; one thread.\n")
    if not arguments.plot:
        for test in arguments.tests:
            print_rows(systems, test, arguments.alone)
        return
    figure = Figure((4 * len(arguments.tests), 3.8), layout="constrained")
    figure.suptitle(title.strip(), fontsize=10)
    (plots,) = figure.subplots(1, len(arguments.tests), squeeze=False)
    for axes, test in zip(plots, arguments.tests, strict=True):
        draw(axes, systems, test, arguments.alone)
    plots[-1].legend(fontsize="small")
    figure.savefig(arguments.plot, dpi=100)


if __name__ == "__main__":
    main()
