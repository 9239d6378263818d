import json
import re
import shutil

import numpy as np
import pytest
from matplotlib.image import imread

import latentmt
from latentmt import LatentMTError, Translator
from latentmt.evaluation.inspection import Inspection, marked_changes
from latentmt.evaluation.plane import draw_plane
from latentmt.evaluation.scoring import Scorer, repeated_share
from latentmt.evaluation.table import markdown
from latentmt.evaluation.trust import Trust
from latentmt.model.folder import ModelFolder
from tests import toy


def test_the_command_lists_every_system_on_its_fastest_engine(command, ctc_run, corpus):
    rows = json.loads(
        command("evaluate", "-m", ctc_run, "--test", corpus / "val", "--json", "--limit", 20).stdout
    )
    assert {row["system"]: row["engine"] for row in rows} == {
        **dict.fromkeys(["teacher-beam", "teacher-greedy", "shallow"], "ctranslate2"),
        **dict.fromkeys(["cmlm-1", "cmlm-4", "cmlm", "energy"], "torch"),
        **dict.fromkeys(["prior", "delta", "score", "default", "rescored", "search"], "native"),
        **dict.fromkeys(["teacher-beam@native", "teacher-greedy@native", "shallow@native"], "native"),
        **dict.fromkeys(["no-latent", "no-latent-path", "checked"], "native"),
    }
    sources, references = ((corpus / f"val.{side}").read_text().splitlines()[:20] for side in ("en", "xx"))
    delta, default = (next(row for row in rows if row["system"] == name) for name in ("delta", "default"))
    assert default["bleu"] == Scorer(references, "xx").bleu(Translator(ctc_run).translate(sources))
    assert delta["bleu"] == Scorer(references, "xx").bleu(
        Translator(ctc_run).translate(sources, refine="delta", beam=1)
    )
    assert delta["speedup"] == pytest.approx(rows[0]["latency_ms"] / delta["latency_ms"])
    assert -1 <= default["confidence_correlation"] <= 1 and delta["confidence_correlation"] is None
    assert "case:mixed|eff:no|tok:13a" in delta["bleu_signature"]
    assert re.search(r"\| delta .*×†", markdown(rows))
    assert not re.search(r"\| teacher-greedy +\| .*†", markdown(rows))


def test_the_baseline_without_a_latent_has_the_students_budget_and_ignores_z(ctc_run):
    latent, plain = (
        json.loads((ctc_run / name / "stage.json").read_text()) for name in ("latent", "no_latent")
    )
    assert latent["settings"] == plain["settings"]
    assert latent["results"]["tokens"] == plain["results"]["tokens"]
    lines, baseline = toy.sources(30, seed=5), Translator(ctc_run / "no_latent_model")
    assert baseline.translate(lines, refine="delta") == baseline.translate(lines, refine="none")
    # One dialect throughout is what only the latent, or the search, can settle.
    paths = [
        toy.accuracy(lines, one.translate(lines, refine="delta", beam=1))
        for one in (baseline, Translator(ctc_run))
    ]
    assert paths[0] < paths[1]
    assert toy.accuracy(lines, baseline.translate(lines)) > 0.5


def test_the_report_stands_alone_and_escapes_text(toy_run, tmp_path):
    (tmp_path / "test.tsv").write_text(
        "The cat sees <script>alert(1)</script>.\t<img src=x> & ka\nThe dog sees the cat.\tzo\n"
    )
    report = tmp_path / "report.html"
    rows = latentmt.evaluate(
        tmp_path / "test.tsv", toy_run, systems=["prior", "prior@torch"], report=report, paper_bleu=True
    )
    assert "case:lc|eff:no|tok:intl" in rows[0]["bleu_signature"]
    page = report.read_text()
    assert "&lt;script&gt;" in page and "<script" not in page
    assert re.findall(r"<img[^>]* src=(.{6})", page) == ['"data:'] * 6


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cmlm", "It has: teacher-beam, teacher-greedy, prior"),
        ("?", "It has"),
        ("energy@native", "runs on: torch"),
        ("search-999", "1 to 256"),
    ],
)
def test_a_system_that_is_not_there_is_answered_with_those_that_are(length_run, corpus, name, message):
    with pytest.raises(LatentMTError, match=message):
        latentmt.evaluate(corpus / "val", length_run, systems=[name])


def test_the_scorer_gives_the_official_scores(shared):
    outputs, references = (
        (shared / f"data/scorer-check/{name}.de").read_text().split("\n")[:-1]
        for name in ("hypothesis", "reference")
    )
    scorer = Scorer(references, "de")
    assert (round(scorer.bleu(outputs), 4), round(scorer.chrf(outputs), 4)) == (36.5837, 64.13)


def test_japanese_is_scored_by_words():
    scorer = Scorer(["私は毎朝コーヒーを飲みます。"], "ja")
    assert "ja-mecab" in scorer.signatures["bleu"]
    assert 30 < scorer.bleu(["私は毎晩コーヒーを飲みます。"]) < 100


def test_the_bootstrap_tells_a_real_difference_from_none():
    references = [f"this is sentence number {k} of many" for k in range(30)]
    scorer, worse = Scorer(references, "en"), [text.replace("number", "no") for text in references]
    assert scorer.p_value(references, worse) < 0.01
    assert scorer.p_value(worse, worse) == 1


def test_trust_ranks_lines_by_their_confidence():
    references = ["a b c d e", "f g h i j", "k l m n o", "p q r s t"]
    scorer, outputs = Scorer(references, "en"), ["a b c d e", "f g x", "k l m n o", "z"]
    trust = Trust([0.9, 0.5, 0.9, 0.1], outputs, scorer.sentence_chrfs(outputs))
    assert trust.correlation == pytest.approx(1)
    assert trust.chrf_of_the_rest()[50] == 100 > trust.chrf_of_the_rest()[40]
    bleus = trust.bleu_with(references, scorer)
    assert bleus[0] == scorer.bleu(outputs) < bleus[40] < bleus[50] == pytest.approx(100)
    assert Trust([0.5] * 4, outputs, trust.chrfs).correlation is None


def test_repeats_are_counted_within_sentences():
    assert repeated_share(["a a b", "b"]) == 0.25


def test_changed_words_are_marked():
    assert marked_changes("a b c d", "a x c") == "a *x* c [-d-]"


def test_a_model_as_a_wheel_holds_it_is_inspected_and_evaluated_without_energy(ctc_run, corpus, tmp_path):
    wheel = shutil.copytree(
        ctc_run / "model", tmp_path / "wheel", ignore=shutil.ignore_patterns("*.safetensors")
    )
    inspection = Inspection(ModelFolder(wheel), "The red cat sees the dog.", 1)
    assert re.findall(r"^(\w+) 1 ", inspection.describe(), re.M) == ["delta", "score"]
    draw_plane(inspection, tmp_path / "plane.png")
    rows = latentmt.evaluate(corpus / "val", wheel, limit=10, report=tmp_path / "report.html")
    assert {"energy", "score", "teacher-beam"} & {row["system"] for row in rows} == {"score", "teacher-beam"}


def test_inspect_shows_the_steps_the_kl_and_a_picture(toy_run, tmp_path):
    inspection = Inspection(ModelFolder(toy_run), "The red cat sees the dog.", 2)
    text = inspection.describe()
    assert re.findall(r"^(\w+ \d) +-\d", text, re.M) == [
        f"{m} {k}" for m in ("delta", "energy", "score") for k in (1, 2)
    ]
    assert re.search(r"^▁cat +\d\.\d\d", text, re.M)
    draw_plane(inspection, tmp_path / "plane.png")
    assert np.std(imread(tmp_path / "plane.png")) > 0.05
