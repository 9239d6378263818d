import json
import random
from string import ascii_lowercase

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import latentmt
from latentmt import Translator
from latentmt.corpus.kneser_ney import estimate_ngrams
from latentmt.corpus.store import TokenStore, write_store
from latentmt.exporting.ngram_table import _log_probabilities, hash_table, with_ngrams
from latentmt.exporting.shortlisting import widened
from latentmt.model.folder import ModelFolder
from latentmt.model.shortlist import Shortlist
from latentmt.training import loop
from latentmt.training.respelling import respelt
from tests import toy

SHORT = {"teacher.steps": 30, "latent.steps": 60, "score.steps": 3, "energy.enabled": False}
LINES = toy.sources(200, seed=3)


def mixed(line):
    return toy.translation(line, "zo").replace("zo", "ka", 1)  # which the model never saw


def tuned(train_toy, start, folder, translate, settings=SHORT):
    (folder / "new.tsv").write_text("".join(f"{line}\t{translate(line)}\n" for line in LINES))
    return train_toy(folder / "run", settings, data=folder / "new.tsv", val=None, init=start)


def test_the_new_text_is_learnt_and_the_run_ends_with_before_and_after(train_toy, ctc_run, tmp_path):
    # The student moves far, so the score network needs the steps to follow it.
    settings = SHORT | {"adapt.blend": 1, "adapt.piece_blend": 1.35, "adapt.ngram_weight": 0.3}
    settings |= {"adapt.rate": 1, "score.steps": 60}
    model = tuned(train_toy, ctc_run, tmp_path, mixed, settings)
    assert (model / "subwords.model").read_bytes() == (ctc_run / "model/subwords.model").read_bytes()
    earlier, grown = (ModelFolder(one).words().cells for one in (ctc_run, model))
    earlier = np.resize(earlier, len(grown))
    assert earlier.any()
    assert not (earlier & ~grown).any()  # though the new text lacks some of those words
    unseen = toy.sources(50, seed=4)
    before, after = (
        sum(map(str.__eq__, Translator(one).translate(unseen), map(mixed, unseen)))
        for one in (ctc_run, model)
    )
    assert after >= 40 > before
    log = (tmp_path / "run/train.log").read_text()
    assert "latent: step 0," in log
    heading, own, general = log[log.index("Text ") :].splitlines()[:3]
    assert "chrF before, after" in heading
    assert float(own.split()[-1]) > float(own.split()[-2])
    assert general.startswith("general") and float(general.split()[-1]) < float(general.split()[-2])
    assert "The model forgot much" in log


@pytest.mark.parametrize(("adapts", "pieces"), [(False, 150), (True, 190)])
def test_another_size_brings_new_subwords_unless_the_run_is_fine_tuning(
    train_toy, ctc_run, tmp_path, adapts, pieces
):
    settings = SHORT | {"subwords.size": 150, "adapt.enabled": adapts, "latent.steps": 100}
    model = train_toy(tmp_path, settings, init=ctc_run)
    assert len(ModelFolder(model).subwords()) == pieces
    assert toy.accuracy(LINES, Translator(model).translate(LINES, refine="delta")) > 0.7


def test_a_new_piece_starts_as_the_mean_of_those_that_spelt_it():
    pieces, table = ["<pad>", "<unk>", "▁a", "b", "bc", "c"], torch.eye(6)
    expected = [table[4], (table[2] + table[4]) / 2, (table[5] + table[1]) / 2]
    assert respelt(table, pieces, ["bc", "▁abc", "cé"]).equal(torch.stack(expected))


def test_a_new_piece_is_taken_from_a_table_that_has_learnt_it_in_another_space():
    truth = torch.randn(26, 4, generator=torch.Generator().manual_seed(0))
    learnt = 3 * truth @ torch.linalg.qr(truth[:4]).Q + 1
    letters = [*ascii_lowercase]
    torch.testing.assert_close(respelt(truth[:20], letters[:20], letters, learnt), truth)


def test_a_model_that_got_no_better_is_left_as_it_was(train_toy, ctc_run, tmp_path):
    itself = dict(zip(LINES, Translator(ctc_run).translate(LINES), strict=True))
    settings = SHORT | {"teacher.steps": 5, "latent.steps": 5, "adapt.rate": 100}
    model = tuned(train_toy, ctc_run, tmp_path, itself.get, settings)
    assert json.loads((tmp_path / "run/latent/stage.json").read_text())["results"]["best"]["step"] == 0
    for name in ("model.json", "student.bin"):
        assert (model / name).read_bytes() == (ctc_run / "model" / name).read_bytes()
    assert "left as it was" in (tmp_path / "run/train.log").read_text()


def test_the_kept_weights_are_the_blend(train_toy, ctc_run, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop, "_VALIDATE_AT", (1.0,))
    (tmp_path / "new.tsv").write_text("".join(f"{line}\t{mixed(line)}\n" for line in LINES))
    options = {"data": tmp_path / "new.tsv", "val": None, "init": ctc_run, "until": "teacher"}
    stage = train_toy(tmp_path / "run", SHORT | {"adapt.blend": 0.75}, **options)
    first, last = (
        load_file(ctc_run / "model/teacher.safetensors"),
        load_file(stage / "checkpoint.safetensors"),
    )
    kept, layer, table = load_file(stage / "weights.safetensors"), "encoder.norm.bias", "embedding.table"
    assert not first[layer].float().allclose(last[f"network/{layer}"], atol=1e-3)
    assert kept[layer].allclose(first[layer].float().lerp(last[f"network/{layer}"], 0.75))
    is_used = TokenStore(tmp_path / "run/corpus/pairs").piece_counts(len(kept[table])) > 0
    assert (kept[table] != first[table]).any(dim=1).tolist() == is_used.tolist()


def test_starter_is_tuned(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    places = ["kitchen|Küche", "school|Schule", "city|Stadt", "church|Kirche", "street|Straße", "box|Kiste"]
    rows = [
        f"The dog {verb} in the {place}.\tDer Köter {ours} in der {own}.\n"
        for verb, ours in [("is", "ist"), ("sleeps", "schläft"), ("plays", "spielt"), ("waits", "wartet")]
        for place, own in (one.split("|") for one in places)
    ]
    (tmp_path / "mine.tsv").write_text("".join(rows), encoding="utf-8")
    settings = {"teacher.steps": 0, "latent.steps": 30, "score.steps": 0, "energy.steps": 0, "adapt.rate": 2}
    model = latentmt.train("mine.tsv", "run", "en", "de", init="starter", settings=settings)
    translate = Translator(model).translate
    assert "Köter" in translate("The dog waits in the garden.")
    assert translate("Where is the station?") == "Wo ist der Bahnhof?"
    assert "\ngeneral " in (tmp_path / "run/train.log").read_text()


def test_new_ngrams_are_added_to_the_earlier_probabilities(tmp_path):
    def levels(name, pieces, count):
        rng = random.Random(0)
        write_store(tmp_path / name, [([50], rng.choices(pieces, k=8)) for _ in range(count)])
        return estimate_ngrams(TokenStore(tmp_path / name), 100, 10**6)

    old, new = levels("old", range(40, 70), 1000), levels("new", range(65, 80), 20)
    earlier = hash_table(old)
    merged = with_ngrams(earlier, new, 0.25)
    for length, (known, added) in enumerate(zip(old, new, strict=True), 1):
        before, after = (_log_probabilities(one, added.keys, length) for one in (earlier, merged))
        np.testing.assert_allclose(after, np.log(np.exp(before) + 0.25 * added.probabilities), atol=0.05)
        kept = ~np.isin(known.keys, added.keys)
        errors = _log_probabilities(merged, known.keys[kept], length) - np.log(known.probabilities[kept])
        assert np.count_nonzero(np.abs(errors) > 0.05) <= len(errors) // 500  # fingerprints can collide
    full = with_ngrams(earlier, levels("large", range(60, 100), 3000), 0.25)
    assert np.count_nonzero(full.table) < 0.9 * len(full.table) and not full.table[-1]


@pytest.mark.parametrize("piece", [0, 1])
def test_a_shortlist_keeps_its_pieces_and_gains_the_new(piece):
    earlier = Shortlist(np.array([4, 9]), np.array([[0, 20, 21], [1, 22, 23]]))
    new = Shortlist(np.array([4, 8]), np.array([[0, 21, 8, 30], [1, 31, 22, 1]]))
    wide = widened(earlier, new)
    assert wide.common.tolist() == [4, 9, 8]
    assert wide.per_piece[piece, :4].tolist() == [*earlier.per_piece[piece], 30 + piece]
