import shutil
import subprocess
import sys
from pathlib import Path

from latentmt import Translator
from latentmt.model.folder import PACKAGED_MODEL, ModelFolder
from tests import toy

ROOT = Path(__file__).parents[2]


def assert_holds_each_network_once(folder):
    model = ModelFolder(folder)
    assert {path.name for path in folder.iterdir()} == {"model.json", *model.listed}
    for network in ("teacher", "latent", "score", "energy"):
        assert model.has_int8_weights(network) != model.has_float_weights(network)


def test_the_packaged_model_holds_each_network_once():
    assert_holds_each_network_once(PACKAGED_MODEL)
    assert (ROOT / "models" / "starter-en-de").resolve() == PACKAGED_MODEL.resolve()


def test_a_run_is_shipped_and_a_failure_loses_nothing(ctc_run, tmp_path):
    script = shutil.copytree(ROOT / "scripts", tmp_path / "scripts") / "ship-model"
    place = shutil.copytree(ROOT / "tests/engines/format-4", tmp_path / "src/latentmt/starter")
    failed = subprocess.run([sys.executable, script, tmp_path], capture_output=True, text=True)
    assert failed.returncode and "is not a model" in failed.stderr and (place / "encode.onnx").exists()
    subprocess.run([sys.executable, script, ctc_run], check=True)
    assert_holds_each_network_once(place)
    assert ModelFolder(place).provenance()["licence"] == "CC BY-SA 4.0"
    lines = toy.sources(10, seed=6)
    assert Translator(place).translate(lines) == Translator(ctc_run).translate(lines)
