import json
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from safetensors.torch import load_file

import latentmt
from latentmt import LatentMTError, Translator
from latentmt.engines.torch_networks import load_network
from latentmt.model.folder import FORMAT, ModelFolder

FROZEN = Path(__file__).parents[1] / "engines"


@pytest.fixture
def only_graphs(tmp_path):
    """Format 1 as a wheel held it."""
    return shutil.copytree(
        FROZEN / "format-1", tmp_path / "old", ignore=shutil.ignore_patterns("*.safetensors")
    )


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_every_format_is_frozen_and_exports_as_the_newest(tmp_path, version):
    old = FROZEN / f"format-{version}"
    new = latentmt.export(old, tmp_path / "new")
    assert [json.loads((one / "model.json").read_text())["format"] for one in (old, new)] == [version, FORMAT]
    assert not [path for path in new.iterdir() if path.suffix in (".onnx", ".npz") or path.stem == "graphs"]
    for translator in map(Translator, (old, new)):
        for case in json.loads(old.with_suffix(".json").read_text()):
            assert translator.translate(case["source"], **case["options"]) == case["translation"]


@pytest.mark.parametrize("network", ["teacher", "latent", "score"])
def test_format_1s_graphs_give_every_weight(only_graphs, network):
    found = ModelFolder(only_graphs).int8_weights(network).dequantised()
    halves = load_file(FROZEN / "format-1" / f"{network}.safetensors")
    assert found.keys() == halves.keys()
    for name, half in halves.items():
        expected = half.float().numpy()
        np.testing.assert_allclose(found[name], expected, atol=np.abs(expected).max() / 100, err_msg=name)


def test_format_1s_graphs_open_and_export_in_the_plain_install(only_graphs, tmp_path):
    absent = ["torch", "safetensors", "onnx", "onnxruntime", "google"]
    script = f"import sys; sys.modules.update(dict.fromkeys({absent})); import latentmt.cli as c; c.main()"
    case, new = json.loads((FROZEN / "format-1.json").read_text())[0], tmp_path / "new"
    subprocess.run([sys.executable, "-c", script, "export", "-m", only_graphs, "-o", new], check=True)
    for model in (only_graphs, new):
        command = [sys.executable, "-c", script, "translate", "-m", model, case["source"]]
        assert subprocess.check_output(command, text=True).strip() == case["translation"]


@pytest.mark.parametrize("name", ["encode.onnx", "posterior.onnx", "student.bin", "shortlist.npz"])
@pytest.mark.parametrize("fault", ["missing", "cut short", "cut short, with its checksum"])
def test_a_broken_file_of_format_1_is_refused(only_graphs, name, fault):
    path, table = only_graphs / name, json.loads((only_graphs / "model.json").read_text())
    path.unlink() if fault == "missing" else path.write_bytes(path.read_bytes()[:300])
    if fault.endswith("checksum"):
        table["crc32"][name] = zlib.crc32(path.read_bytes())
        (only_graphs / "model.json").write_text(json.dumps(table))
    with pytest.raises(LatentMTError, match=r"is (missing|damaged)"):
        Translator(only_graphs)


@pytest.mark.parametrize("name", ["teacher", "latent", "score", "energy", "cmlm", "shallow"])
def test_format_1s_pytorch_weights_still_load(name):
    model = ModelFolder(FROZEN / "format-1")
    network = load_network(name, model.description, model.float_weights(name))
    stored = load_file(model.float_weights(name))
    assert network.state_dict().keys() == stored.keys()
    assert all(tensor.half().equal(stored[key]) for key, tensor in network.state_dict().items())


def test_a_model_from_before_provenance_takes_it_from_its_run(tmp_path):
    model = shutil.copytree(FROZEN / "format-2", tmp_path / "model")
    assert ModelFolder(model).provenance() == {}
    for stage, results in [
        ("model", {"bleu": {"score": 31.5}}),
        ("corpus", {"pairs": 7, "corpora": ["mine"]}),
    ]:
        (tmp_path / stage).mkdir(exist_ok=True)
        (tmp_path / stage / "stage.json").write_text(json.dumps({"results": results}))
    assert ModelFolder(model).provenance() == {"corpora": ["mine"], "pairs": 7, "validation": {"bleu": 31.5}}
