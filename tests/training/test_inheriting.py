"""Students that start from a pretrained model's weights."""

import json
import shutil

import pytest

import latentmt
from latentmt import LatentMTError, Translator
from latentmt.model.folder import ModelFolder
from latentmt.model.importers.cache import imported
from latentmt.training import loop
from latentmt.translator import checker
from latentmt.translator.imported_model import ImportedModel
from tests import toy
from tests.model.importers.firefox_models import random_firefox
from tests.model.importers.hub_models import random_opus, random_t5

FAMILIES = {"t5": random_t5, "opus-mt": random_opus, "firefox": random_firefox}
WORDS = [*toy.NOUNS, *toy.ADJECTIVES, *toy.VERBS]
LINES = toy.sources(40, seed=9)
QUICK = {
    "corpus.held_out": 20,
    "latent.batch_tokens": 300,
    "inherit.step": 0.02,
    "latent.learning_rate": 1e-2,
}
QUICK |= {"latent.steps": 400, "score.steps": 5, "energy.steps": 5, "score.batch_tokens": 100}
QUICK |= {"energy.batch_tokens": 100}


def translation(line):
    """In words that the random models' vocabularies have. Adjectives follow their nouns."""
    words = [word for word in line.lower().rstrip(".").split() if word != "the"]
    for at in reversed(range(len(words))):
        if words[at] in toy.ADJECTIVES:
            words[at : at + 2] = words[at + 1], words[at]
    return " ".join(WORDS[WORDS.index(word) - 5] for word in words) + "."


def accuracy(outputs):
    return sum(output.lower() == translation(line) for line, output in zip(LINES, outputs, strict=True)) / 40


def write_pairs(folder):
    path = folder / "pairs.tsv"
    path.write_text("".join(f"{line}\t{translation(line)}\n" for line in toy.sources(600, seed=1)))
    return path


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    return write_pairs(tmp_path_factory.mktemp("inheriting"))


def train(pairs, teacher, out, settings=QUICK, **options):
    return latentmt.train(pairs, out, "en", "de", teacher=teacher, settings=settings, **options)


@pytest.fixture(
    scope="module", params=[pytest.param(one, marks=pytest.mark.xdist_group(one)) for one in FAMILIES]
)
def student(request, pairs, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    FAMILIES[request.param](folder / "teacher")
    model = train(pairs, folder / "teacher", folder / "run")
    shutil.rmtree(folder / "teacher")  # the model stands alone
    return model


def test_it_learns_what_its_random_teacher_cannot_do(student):
    assert accuracy(Translator(student).translate(LINES)) > 0.8
    assert accuracy(Translator(student, use="teacher").translate(LINES)) == 0


def test_every_rule_runs_on_it(student, pairs):
    systems = ["prior", "prior@torch", "delta", "energy", "score", "search-2", "teacher-greedy@torch"]
    rows = latentmt.evaluate(pairs, student, systems=systems, limit=10)
    assert min(row["chrf"] for row in rows[:5]) > 70 and rows[5]["chrf"] > rows[6]["chrf"]


def test_its_teacher_checks_its_drafts_without_encoding_them_again(student, monkeypatch):
    translator, lines = Translator(student, fallback="teacher", cache=0), sorted({*LINES[:12]})
    drafts, own = Translator(student).translate(lines), Translator(student, use="teacher").translate(lines)
    assert translator.translate(lines, tolerance=0) == own
    monkeypatch.setattr(translator.model._student.shared_encoder(), "run", None)
    assert translator.translate(lines, tolerance=1000) == drafts


def test_its_drafts_are_held_to_one_nat_by_default(student, monkeypatch):
    check, tolerances = checker.check, set()

    def recorded(steps, sentences, rows):
        tolerances.update(one.draft.tolerance for one in sentences)
        check(steps, sentences, rows)

    monkeypatch.setattr(checker, "check", recorded)
    Translator(student, fallback="teacher").translate(LINES[:6])
    assert max(tolerances) == 1


def test_the_encoder_is_stored_once(student):
    stored = ModelFolder(student).int8_weights("latent").dequantised()
    assert "decoder.layers.0.attention.out.weight" in stored
    assert not [name for name in stored if name.startswith(("encoder.", "embedding."))]


def test_a_resumed_run_equals_an_unbroken_one_and_needs_no_teacher(pairs, tmp_path, monkeypatch):
    random_t5(teacher := tmp_path / "teacher")
    short, save = QUICK | {"latent.steps": 8}, loop.save_checkpoint

    def save_and_stop(folder, network, optimiser, progress):
        if progress.step == 3:
            save(folder, network, optimiser, progress)
            raise KeyboardInterrupt

    whole = train(pairs, teacher, tmp_path / "whole", short, until="latent")
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patched.setattr(loop, "save_checkpoint", save_and_stop)
        train(pairs, teacher, tmp_path / "broken", short)
    shutil.rmtree(teacher)
    resumed = train(pairs, teacher, tmp_path / "broken", short, until="latent")
    assert (resumed / "weights.safetensors").read_bytes() == (whole / "weights.safetensors").read_bytes()


def test_only_text_without_references_is_translated_and_only_while_there_is_time(
    pairs, tmp_path, monkeypatch
):
    monkeypatch.setattr("latentmt.training.distil.SHARD_SENTENCES", 10)
    random_opus(tmp_path / "teacher")
    (tmp_path / "more.en").write_text("\n".join(toy.sources(35, seed=3)))
    for minutes, translated in ((None, 35), (1e-6, 10)):
        given, out = [pairs, tmp_path / "more.en"], tmp_path / str(translated)
        stage = train(given, tmp_path / "teacher", out, until="distilled", minutes=minutes)
        assert json.loads((stage / "stage.json").read_text())["results"]["sentences"] == translated


def test_a_teacher_whose_piece_0_is_a_word_is_renumbered_and_writes_the_same(pairs, tmp_path):
    random_opus(tmp_path / "teacher", "tc-big")
    kept = ModelFolder(train(pairs, tmp_path / "teacher", tmp_path / "run", until="pretrained") / "model")
    original = ModelFolder(imported(str(tmp_path / "teacher"), "en", "de"))
    word = original.vocabularies.target.pieces[0]
    assert kept.vocabularies.target.pieces[0] == "</s>" != word
    lines = [*LINES[:3], word.replace("▁", "the ")]
    ours, theirs = (ImportedModel(model, 1).search(lines, 2) for model in (kept, original))
    assert [[one[0] for one in own] for own in ours] == [[one[0] for one in own] for own in theirs]


def test_a_run_that_began_from_nothing_goes_on_so(pairs, tmp_path, monkeypatch):
    random_opus(tmp_path / "teacher")
    (tmp_path / "run").mkdir()
    (tmp_path / "run/recipe.json").write_text("{}")
    monkeypatch.setattr("latentmt.training.work.text.convert", lambda *_: {"converted": True})
    stage = train(pairs, tmp_path / "teacher", tmp_path / "run", {}, until="pretrained")
    assert json.loads((stage / "stage.json").read_text())["results"]["converted"]


@pytest.mark.parametrize(
    ("later", "settings", "cause"),
    [(True, {}, "do not divide its width"), (False, {"cmlm.enabled": True}, "needs cmlm.enabled=false")],
)
def test_what_cannot_be_inherited_names_the_other_recipe(pairs, tmp_path, later, settings, cause):
    random_t5(tmp_path / "teacher", later)
    with pytest.raises(LatentMTError, match=f"{cause}.*--recipe small"):
        train(pairs, tmp_path / "teacher", tmp_path / "run", settings)


def test_the_recipe_needs_a_teacher(pairs, tmp_path):
    with pytest.raises(LatentMTError, match="needs a pretrained --teacher"):
        train(pairs, None, tmp_path, recipe="inherit")
