"""A frozen model that Marian trained, with Marian's own outputs."""

import os
import pickle
from pathlib import Path
from statistics import fmean

import pytest

import latentmt
from latentmt import LatentMTError, Translator
from latentmt.model.folder import ModelFolder
from latentmt.model.importers.cache import imported
from latentmt.translator.imported_model import ImportedModel

FILES = Path(__file__).with_name("marian-trained")


@pytest.fixture
def model():
    return ImportedModel(ModelFolder(imported(str(FILES), "en", "de")), threads=1)


def test_it_translates_and_scores_as_marian_does(model):
    rows = [line.split("\t") for line in (FILES / "outputs.tsv").read_text("utf-8").splitlines()]
    found, encode = (
        model.search([source for source, *_ in rows], beam=1),
        model.folder.vocabularies.target.encode,
    )
    distances = [
        abs(ours.score * (len(encode(text)) + 1) - float(score))
        for (ours,), (_, text, score) in zip(found, rows, strict=True)
        if ours.text == text
    ]
    assert len(distances) >= 26  # of 30: rounding decides where this weak model is torn
    assert fmean(distances) < 0.15


def test_an_overlong_sentence_is_not_cut(model):
    found = model.search(["Tom " * 600, "My father is old."], beam=2)
    assert [own[0].text for own in found] == ["", "Mein Vater ist alt."]


def test_it_gets_the_text_layer_and_can_be_pickled_and_handed_on(tmp_path):
    translator = Translator(FILES, source_language="en", target_language="de")
    text, expected = (
        "<p>He was very happy. Why are you here?</p>",
        "<p>Er war sehr glücklich. Warum bist du hier?</p>",
    )
    assert translator.translate(text) == pickle.loads(pickle.dumps(translator)).translate(text) == expected
    assert "Mutti" in translator.translate("Where is your mother?", glossary={"mother": "Mutti"}, beam=3)
    archive = latentmt.export(imported(str(FILES), "en", "de"), tmp_path / "model.zip")
    assert Translator(archive).translate(text) == expected
    with pytest.raises(LatentMTError, match="only on the native engine"):
        Translator(FILES, engine="ctranslate2")


def test_the_command_needs_no_extra_for_it(command):
    script = "-m", FILES, "--from", "en", "--to", "de", "My father is old."
    result = command("translate", *script, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.stdout.decode().strip() == "Mein Vater ist alt."
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.decode().splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"torch", "transformers", "ctranslate2", "tokenizers", "huggingface_hub", "yaml"}
