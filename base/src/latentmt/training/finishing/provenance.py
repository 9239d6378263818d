"""`provenance.json`: what a model was made from, kept with it for its card."""

from pathlib import Path

from latentmt.model.folder import ModelFolder
from latentmt.training.records import Table, read_record


def run_provenance(run: Path, pretrained: str | None, start: ModelFolder | None) -> Table:
    corpus = read_record(run / "corpus").get("results", {})
    facts = {
        "corpora": corpus.get("corpora"),
        "pairs": corpus.get("pairs"),
        "translated_by": Path(pretrained).name if pretrained and Path(pretrained).is_dir() else pretrained,
    }
    return {key: fact for key, fact in facts.items() if fact} | (
        {"started_from": start.provenance()} if start else {}
    )
