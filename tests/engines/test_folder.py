import json
import shutil
from pathlib import Path

import pytest
from safetensors.torch import load_file

from latentmt import LatentMTError, Translator
from latentmt.engines.folder import PACKAGED_MODEL, ModelFolder
from latentmt.engines.networks import load_network

ROOT = Path(__file__).parents[2]


@pytest.fixture
def model(ctc_run, tmp_path):
    return shutil.copytree(ctc_run / "model", tmp_path / "moved")


def test_a_model_stands_alone_without_pytorch_weights(model, ctc_run):
    for path in model.glob("*.safetensors"):
        path.unlink()
    line, search = "The cat sees the dog.", {"samples": 4, "rescore": True}
    assert Translator(model).translate(line, **search) == Translator(ctc_run).translate(line, **search)
    with pytest.raises(LatentMTError, match="PyTorch weights"):
        Translator(model).translate(line, refine="energy")


@pytest.mark.parametrize(
    "name", ["subwords.model", "casing.txt", "student.bin", "teacher.bin", "encode.onnx"]
)
@pytest.mark.parametrize("fault", ["damaged", "missing"])
def test_a_broken_file_is_named(model, name, fault):
    data = (model / name).read_bytes()
    (model / name).unlink()
    if fault == "damaged":
        (model / name).write_bytes(data[:-1] + b"?")
    with pytest.raises(LatentMTError, match=f"{name} is {fault}"):
        Translator(model).translate("The cat sees the dog.", samples=2, rescore=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "Upgrade latentmt"),
        ({"format": None}, "damaged"),
        ({"shape": 3}, "damaged"),
        ({"crc32": 0}, "damaged"),
    ],
)
def test_a_newer_or_damaged_description_is_refused(model, change, message):
    path = model / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(LatentMTError, match=message):
        Translator(model)


def test_a_folder_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(LatentMTError, match="is not a model"):
        Translator(tmp_path)


def test_the_packaged_model_is_the_checkouts_without_its_pytorch_weights():
    def files(folder):
        return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".safetensors"}

    assert files(PACKAGED_MODEL) == files(ROOT / "models" / "starter-en-de")


def test_format_1_opens_and_translates_as_it_did():
    translator = Translator(Path(__file__).parent / "format-1")
    for case in json.loads((Path(__file__).parent / "format-1.json").read_text()):
        assert translator.translate(case["source"], **case["options"]) == case["translation"]


@pytest.mark.parametrize("name", ["teacher", "latent", "score", "energy", "cmlm", "shallow"])
def test_format_1s_pytorch_weights_still_load(name):
    model = ModelFolder(Path(__file__).parent / "format-1")
    network = load_network(name, model.description, model.weights(name))
    stored = load_file(model.weights(name))
    assert network.state_dict().keys() == stored.keys()
    assert all(tensor.half().equal(stored[key]) for key, tensor in network.state_dict().items())
