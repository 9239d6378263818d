"""What every wheel must do on its own platform. These tests need only the plain install and pytest."""

import json
import shutil
from pathlib import Path

import pytest

from latentmt import Translator
from latentmt.engines.native.library import usable_instruction_sets

FROZEN = Path(__file__).parent / "engines"
LINES = ["Where is the station?", "My sister never opens her windows before the sun has gone down."]


@pytest.mark.parametrize("name", usable_instruction_sets()[1:])
@pytest.mark.parametrize("options", [{}, {"refine": "delta", "rescore": True}, {"use": "teacher"}], ids=str)
def test_each_instruction_set_translates_as_plain_c_does(monkeypatch, name, options):
    found = []
    for cap in (name, "plain"):
        monkeypatch.setenv("LATENTMT_ISA", cap)
        found.append(
            [(one.translation, one.confidence) for one in Translator().translate_detailed(LINES, **options)]
        )
    assert found[0] == found[1]


def test_the_processor_gets_more_than_plain_c():
    assert len(usable_instruction_sets()) > 1


@pytest.mark.parametrize("has_halves", [True, False])
@pytest.mark.parametrize("version", [1, 2, 3, 4, 5])
def test_a_released_format_translates_as_it_did_and_stays_as_it_is(tmp_path, version, has_halves):
    lost = None if has_halves else shutil.ignore_patterns("*.safetensors")
    folder = shutil.copytree(FROZEN / f"format-{version}", tmp_path / "model", ignore=lost)
    before, translator = {path: path.read_bytes() for path in folder.iterdir()}, Translator(folder)
    for case in json.loads((FROZEN / f"format-{version}.json").read_text()):
        if case["options"].get("refine") != "energy":  # that needs PyTorch
            assert translator.translate(case["source"], **case["options"]) == case["translation"]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
