"""How often a translation keeps a negation that both the source and its reference have. English to German.

python benchmarks/negation.py MODEL TEST...
"""

import re
import sys
from pathlib import Path

from common import print_table

from latentmt import Translator
from latentmt.evaluation.pairs import read_test_set
from latentmt.model.folder import ModelFolder

# Narrower than the text layer's check, which also lets "unmöglich" pass for "not possible".
ENGLISH = re.compile(r"\b(not|cannot|never|no|nothing|nobody|none)\b|n['’]t\b", re.IGNORECASE)
GERMAN = re.compile(r"\b(nicht|nichts|nie|niemals|niemand\w*|kein\w*)\b", re.IGNORECASE)


def row(model: str, test: str) -> list[object]:
    pairs = zip(*read_test_set(test, ModelFolder(model)), strict=True)
    sources = [source for source, reference in pairs if ENGLISH.search(source) and GERMAN.search(reference)]
    kept = sum(bool(GERMAN.search(output)) for output in Translator(model).translate(sources))
    return [Path(*Path(test).parts[-2:]), len(sources), kept, f"{kept / len(sources):.1%}"]


if __name__ == "__main__":
    print_table(["Text", "Negated", "Kept", "Share"], [row(sys.argv[1], test) for test in sys.argv[2:]])
