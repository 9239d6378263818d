import json
import pickle
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import latentmt
from latentmt import LatentMTError, Translator
from latentmt.exporting.card import model_card
from latentmt.model import archive
from latentmt.model.folder import ModelFolder
from tests import toy

FROZEN = Path(__file__).parents[1] / "engines"
LINES = toy.sources(10, seed=6)


@pytest.mark.parametrize("name", ["model", "sub/Model.ZIP"])
def test_an_exported_run_translates_alike_and_has_a_card(ctc_run, tmp_path, name):
    output = latentmt.export(ctc_run, tmp_path / name, licence="CC0 <b>|\n# x")
    for options in ({}, {"rescore": True}, {"use": "teacher"}):
        assert Translator(output).translate(LINES, **options) == Translator(ctc_run).translate(
            LINES, **options
        )
    folder = ModelFolder(output).path
    assert not [*folder.glob("[!e]*.safetensors"), *folder.glob("stage.json"), *folder.glob("shallow.*")]
    card, bleu = (folder / "README.md").read_text(), json.loads((ctc_run / "model/stage.json").read_text())
    for fact in ("English (en)", " pairs: train.", f"BLEU {bleu['results']['bleu']['default']:.1f}"):
        assert fact in card
    assert r"| Licence | CC0 \<b\>\| \# x |" in card
    assert str(ctc_run.parent) not in card


def test_the_command_needs_no_pytorch_and_a_zip_opens_anywhere(tmp_path, monkeypatch):
    script = "import sys; sys.modules['torch'] = None; import latentmt.cli as c; c.main()"
    monkeypatch.chdir(tmp_path)
    subprocess.run([sys.executable, "-c", script, "export", "-m", "starter", "-o", "a.zip"], check=True)
    translator = pickle.loads(pickle.dumps(Translator("a.zip")))
    assert translator.translate("Where is the station?") == Translator().translate("Where is the station?")
    assert "CC BY-SA 4.0" in zipfile.ZipFile("a.zip").read("README.md").decode()


def test_a_model_that_lacks_a_part_leaves_nothing(tmp_path):
    model = shutil.copytree(
        FROZEN / "format-2", tmp_path / "old", ignore=shutil.ignore_patterns("ngrams.bin")
    )
    with pytest.raises(LatentMTError, match=r"ngrams\.bin is missing"):
        latentmt.export(model, tmp_path / "new")
    assert [*tmp_path.iterdir()] == [model]


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "thesis.zip").write_text("mine")
    for output in (tmp_path, tmp_path / "thesis.zip"):
        with pytest.raises(LatentMTError, match="exists already"):
            latentmt.export(FROZEN / "format-2", output)
    assert (tmp_path / "thesis.zip").read_text() == "mine"


def test_a_zipped_folder_opens_and_writes_nothing_else(tmp_path):
    path = Path(shutil.make_archive(tmp_path / "mine", "zip", FROZEN, "format-2"))
    with zipfile.ZipFile(path, "a") as zipped:
        zipped.writestr(f"format-2/../../{tmp_path.name}/escaped", "x")
    assert Translator(path).translate(LINES) == Translator(FROZEN / "format-2").translate(LINES)
    assert {file.name for file in ModelFolder(path).path.iterdir()} == {
        file.name for file in (FROZEN / "format-2").iterdir()
    }
    assert [*tmp_path.iterdir()] == [path]


def test_a_bad_zip_is_named(tmp_path, monkeypatch):
    whole = latentmt.export(FROZEN / "format-2", tmp_path / "whole.zip")
    (tmp_path / "cut.zip").write_bytes(whole.read_bytes()[:-99])
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    for name, message in [
        ("cut", "cannot be unpacked"),
        ("empty", "holds 0 models"),
        ("whole", "holds over"),
    ]:
        with pytest.raises(LatentMTError, match=message):
            Translator(tmp_path / f"{name}.zip")


def test_a_card_credits_text_once_however_often_a_model_trained_on_it():
    first = {"corpora": ["old"], "pairs": 5}
    again = {"corpora": ["new"], "pairs": 7}
    provenance = again | {"started_from": again | {"started_from": first}}
    card = model_card(ModelFolder().description, provenance)
    assert (card.count("7 pairs: new"), card.count("5 pairs: old")) == (1, 1)
