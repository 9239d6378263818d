"""How often the text layer harms a good translation. The model is one that answers with the reference.

python benchmarks/languages.py [--show N] SOURCE_LANGUAGE=FILE TARGET_LANGUAGE=FILE...

The files are line-aligned, and each later one is paired with the first in both directions. A line counts if
the model is shown one sentence and no made-up stand-in, which a reference would lack.
"""

import argparse
import re
import unicodedata
from collections import Counter
from pathlib import Path

from common import print_table

from latentmt.engines.protocol import Candidate
from latentmt.model.folder import PACKAGED_MODEL
from latentmt.text.characters import Characters
from latentmt.text.lexicon import Lexicon
from latentmt.text.pipeline import TextPipeline
from latentmt.text.restore.checks import Flaw
from latentmt.text.rewording import is_unrelated
from latentmt.text.segment.prepared import written

OUTCOMES = ("Unharmed", "Asked again", "Marks mended", "Doubted", "Altered", "Rejected", "Long")


def wording(text: str) -> str:
    """Its letters, and where its words part. Figures and marks may be written in the source's way."""
    return " ".join(re.findall(r"[^\W\d_]+", unicodedata.normalize("NFKC", text).casefold()))


def outcome(pipeline: TextPipeline, source: str, reference: str) -> tuple[str, str]:
    line = pipeline.prepare(source)
    if not line.segments:
        return "Not shown", ""
    segment = line.segments[0]
    if len(line.segments) > 1 or re.search(r"X\d|\[", str(segment.pieces)):
        return "Skipped", " | ".join(map(str, line.sentences))
    # What stands at the sentence's ends is not the model's to write.
    edges = line.text([(0, type(segment.output(reference))(["\0"]))]).split("\0")
    if edges[0].strip() or written(segment.following).strip():
        return "Skipped", ""
    _, output = segment.choose([Candidate(reference, 0.0)])
    result = line.text([(0, output)])
    if Flaw.NO_TRANSLATION in output.flaws:
        return "Rejected", result
    if is_unrelated(str(segment.pieces), reference, float("-inf")):  # if the model is unsure of it too
        return "Long", result
    if output.missing:
        return "Asked again", f"{segment.pieces} -> {[span.text for span in output.missing]}"
    if Flaw.REPAIRED in output.flaws:
        return "Marks mended", result
    if wording(result).replace(" ", "") != wording(reference).replace(" ", ""):
        return "Altered", result
    return "Doubted" if output.failed else "Unharmed", f"{result} {output.failed}"


def row(source: str, target: str, pairs: list[tuple[str, str]], examples: int) -> list[object]:
    alphabet = Characters({*"".join(one + other for one, other in pairs), *"\"'.-"})
    words = PACKAGED_MODEL / "casing.txt" if source == "en" else None
    pipeline = TextPipeline(alphabet, Lexicon(words, None, source), source, target, 500)
    counts: Counter[str] = Counter()
    for pair in pairs:
        name, result = outcome(pipeline, *pair)
        counts[name] += 1
        if name != "Unharmed" and counts[name] <= examples:
            print(f"{source}-{target} {name}", *pair, result, sep="\n    ")
    total = sum(counts[name] for name in OUTCOMES)
    return [
        f"{source}-{target}",
        counts["Not shown"],
        total,
        *(f"{counts[one] / total:.1%}" for one in OUTCOMES),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", type=int, default=0, help="print so many examples of each outcome")
    parser.add_argument("files", nargs="+", metavar="LANGUAGE=FILE")
    arguments = parser.parse_args()
    (first, own), *others = (
        (language, Path(path).read_text(encoding="utf-8").removesuffix("\n").split("\n"))
        for language, _, path in (one.partition("=") for one in arguments.files)
    )
    rows = []
    for language, lines in others:
        rows.append(row(first, language, list(zip(own, lines, strict=True)), arguments.show))
        rows.append(row(language, first, list(zip(lines, own, strict=True)), arguments.show))
    print_table(["Direction", "Not shown", "Lines", *OUTCOMES], rows)


if __name__ == "__main__":
    main()
