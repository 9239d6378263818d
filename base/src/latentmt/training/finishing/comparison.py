"""A fine-tuned model against the one that it started from, each as a user would run it."""

from importlib.resources import files
from pathlib import Path

from latentmt.corpus.readers import read_pairs
from latentmt.model.folder import ModelFolder
from latentmt.text.languages import base_code
from latentmt.text.normalise import one_line
from latentmt.training.records import Table, read_record, read_validation
from latentmt.training.validation import Metrics
from latentmt.translator import Translator

_MOST_PAIRS = 1000  # in a row of the table
_KEPT_SHARE = 0.88  # of the BLEU on general text; the default settings keep more

Pairs = list[tuple[str, str]]


def compared(start: ModelFolder, tuned: Path, corpus: Path) -> Table:
    """A row for each validation corpus and for general text, and whether the former gained in all."""
    names = read_record(corpus)["results"]["validation corpora"] or ["held out from yours"]
    texts = [(name, _validation(corpus, number)) for number, name in enumerate(names)]
    translators = Translator(start.path), Translator(tuned)
    own = [_row(name, pairs, translators) for name, pairs in texts if pairs]
    gain = sum(row["pairs"] * (sum(row["after"]) - sum(row["before"])) for row in own)
    general = _general_text(start)
    return {"own": own, "general": general and _row("general", general, translators), "gained": gain > 0}


def report(comparison: Table) -> tuple[str, str | None]:
    """The table, and a warning if there is cause."""
    general = comparison["general"]
    rows = [*comparison["own"], *([general] if general else [])]
    width = max(len(row["text"]) for row in rows)
    lines = [f"{'Text':{width}}  Pairs  BLEU before, after  chrF before, after"]
    for row in rows:
        scores = (
            f"{before:12.1f} {after:6.1f}" for before, after in zip(row["before"], row["after"], strict=True)
        )
        lines.append(f"{row['text']:{width}} {row['pairs']:6,} {' '.join(scores)}")
    warning = None
    if not comparison["gained"]:
        warning = (
            "Fine-tuning did not help, so the model is left as it was. Give it more text or more minutes."
        )
    elif not general:
        lines.append("To see what the model forgot, give general text with another --val.")
    elif general["after"][0] < _KEPT_SHARE * general["before"][0]:
        warning = (
            "The model forgot much. Lower adapt.blend and adapt.piece_blend, or add general text to --train."
        )
    return "\n".join(lines), warning


def _row(text: str, pairs: Pairs, translators: tuple[Translator, Translator]) -> Table:
    kept = pairs[:: -(-len(pairs) // _MOST_PAIRS)]
    sources, references = ([*map(one_line, side)] for side in zip(*kept, strict=True))
    metrics = Metrics(references, translators[0].target_language)
    outputs = [translator.translate(sources) for translator in translators]
    before, after = ([metrics.bleu(own), metrics.chrf(own)] for own in outputs)
    return {"text": text, "pairs": len(kept), "before": before, "after": after}


def _validation(corpus: Path, number: int | None = None) -> Pairs:
    return [tuple(pair["raw"]) for pair in read_validation(corpus) if number in (None, pair["corpus"])]


def _general_text(start: ModelFolder) -> Pairs | None:
    """The validation text of the model's own run, or else the package's sentences in its languages."""
    if read_record(start.path) and (start.path.parent / "corpus" / "validation.json").is_file():
        return _validation(start.path.parent / "corpus")
    languages = start.description.source_language, start.description.target_language
    if {*map(base_code, languages)} != {"en", "de"}:
        return None
    return list(read_pairs(str(files("latentmt.training") / "general.tsv"), *languages))
