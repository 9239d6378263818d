"""`provenance.json`: what a model was made from, kept with it for its card."""

from pathlib import Path

from latentmt.files import read_json
from latentmt.model.folder import PROVENANCE, ModelFolder
from latentmt.training.records import Table, read_record


def run_provenance(run: Path, pretrained: str | None, start: ModelFolder | None) -> Table:
    corpus = read_record(run / "corpus").get("results", {})
    facts = {
        "corpora": corpus.get("corpora"),
        "pairs": corpus.get("pairs"),
        "translated_by": Path(pretrained).name if pretrained and Path(pretrained).is_dir() else pretrained,
    }
    return {key: fact for key, fact in facts.items() if fact} | (
        {"started_from": model_provenance(start)} if start else {}
    )


def model_provenance(model: ModelFolder) -> Table:
    """Before format 3, only a model that still lies in its run has any."""
    if PROVENANCE in model.listed:
        return read_json(model.file(PROVENANCE))
    run, facts = model.path.parent, {}
    if results := read_record(model.path).get("results"):
        pretrained = read_record(run / "pretrained").get("settings", {}).get("--teacher")
        facts = run_provenance(run, pretrained, None)
        if bleus := results.get("bleu"):
            facts["validation"] = {"bleu": bleus.get("default", bleus[model.description.default_refinement])}
    return facts
