"""A student's validation BLEU against the sentences that it has seen, with a line for each run.

python benchmarks/learning.py PLOT.png RUN...
"""

import re
import sys
from pathlib import Path

from matplotlib.figure import Figure

from latentmt.corpus.store import TokenStore
from latentmt.training.records import read_record

_VALIDATED = re.compile(r"\blatent: step ([\d,]+), .*bleu_prior ([\d.]+)")


def main(path: str, *runs: str) -> None:
    figure = Figure((6, 3.6), layout="constrained")
    axes = figure.subplots()
    for run in map(Path, runs):
        results, store = read_record(run / "latent")["results"], TokenStore(run / "corpus" / "pairs")
        seen = results["tokens"] * len(store) / int(store.lengths.sum())
        found = _VALIDATED.findall((run / "train.log").read_text(encoding="utf-8"))
        sentences = [int(step.replace(",", "")) * seen / results["steps"] for step, _ in found]
        label = f"{results['steps']:,} steps, {seen:,.0f} sentences"
        axes.plot(sentences, [float(bleu) for _, bleu in found], "o-", label=label)
        print(f"{run}: {label}")
    axes.set(xlabel="sentences seen", ylabel="validation BLEU of the best path", xlim=(0, None))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    main(*sys.argv[1:])
