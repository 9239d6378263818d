import json
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest
from safetensors.torch import load_file

from latentmt import LatentMTError, Translator
from latentmt.engines.folder import PACKAGED_MODEL, ModelFolder
from latentmt.engines.networks import load_network
from latentmt.engines.weights import read_tensors, write_tensors
from tests import toy

FROZEN = Path(__file__).parent


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(FROZEN / "format-2", tmp_path / "moved")


def test_a_model_stands_alone_without_float_weights(ctc_run, tmp_path):
    model = shutil.copytree(ctc_run / "model", tmp_path / "moved")
    for path in model.glob("*.safetensors"):
        path.unlink()
    line, search = "The cat sees the dog.", {"samples": 4, "rescore": True}
    assert Translator(model).translate(line, **search) == Translator(ctc_run).translate(line, **search)
    lines = toy.sources(10, seed=6)
    assert toy.accuracy(lines, Translator(model, engine="torch").translate(lines, **search)) > 0.5
    with pytest.raises(LatentMTError, match="PyTorch weights"):
        Translator(model).translate(line, refine="energy")


@pytest.mark.parametrize(
    ("name", "engine"),
    [
        *((name, "native") for name in ("subwords.model", "casing.txt", "shortlist.bin", "ngrams.bin")),
        *((name, engine) for name in ("student.bin", "teacher.bin") for engine in ("native", "onnx")),
        *((name, "onnx") for name in ("encode.onnx", "graphs.bin", "shortlist.bin")),
    ],
)
@pytest.mark.parametrize("fault", ["damaged", "missing"])
def test_a_broken_file_is_named(model, name, engine, fault):
    data = (model / name).read_bytes()
    (model / name).unlink()
    if fault == "damaged":
        (model / name).write_bytes(data[:-1] + b"?")
    with pytest.raises(LatentMTError, match=f"{name} is {fault}"):
        Translator(model, engine=engine).translate("The cat sees the dog.", beam=2, rescore=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 5}, "Upgrade latentmt"),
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


def resealed(model, **changes):
    """As someone who means harm would leave it: with checksums that fit."""
    table = json.loads((model / "model.json").read_text())
    table["crc32"] = {name: zlib.crc32((model / name).read_bytes()) for name in table["crc32"]}
    for key, value in changes.items():
        table[key] = table[key] | value if isinstance(value, dict) else value
    (model / "model.json").write_text(json.dumps(table))
    return model


def assert_refused(model):
    with pytest.raises(LatentMTError, match="is damaged"):
        Translator(model).translate("The cat sees the dog.", refine="delta", beam=4, rescore=True)


@pytest.mark.parametrize(
    "changes",
    [
        *({"shape": {"heads": heads}} for heads in (0, -2, 5, 48, 2**62)),
        *({"shape": {"width": width}} for width in (0, 96, 2**40)),
        *({"latent": {"upsampling": rate}} for rate in (0, -1.5, 1e3, 1e300, float("nan"))),
        *({"latent": {"decoder_layers": depth}} for depth in (0, 2, 60_000)),
        *({"pieces": pieces} for pieces in (3, 189, 191, 2**16 + 190)),
        *({"max_pieces": most} for most in (0, 600)),
        {"shape": {"feed_forward": 97}},
        {"latent": {"latent_size": 9}},
        {"latent": {"output": "length"}},
        {"teacher": {"encoder_layers": 2}},
        {"blank_penalty": float("inf")},
        {"search": {"bonus": float("nan")}},
    ],
    ids=str,
)
def test_a_description_that_does_not_fit_the_weights_is_refused(model, changes):
    assert_refused(resealed(model, **changes))


@pytest.mark.parametrize(
    ("file", "name", "change"),
    [
        ("student.bin", "latent.embedding.table", lambda values: values[:-1]),
        ("student.bin", "latent.embedding.table", lambda values: values.astype(np.float32)),
        ("student.bin", "latent.embedding.table.scales", lambda values: values * np.nan),
        ("student.bin", "latent.decoder.layers.0.feed_forward.up.weight", lambda values: values | 127),
        ("student.bin", "latent.target_reader.norm.bias", lambda values: values[:0]),
        ("teacher.bin", "teacher.decoder.layers.0.cross_attention.key_value.weight", np.transpose),
        ("shortlist.bin", "per_piece", lambda values: values + 60_000),
        ("shortlist.bin", "per_piece", lambda values: values[1:]),
        ("shortlist.bin", "common", lambda values: values[:0]),
        ("ngrams.bin", "table", lambda values: values | 1),
        ("ngrams.bin", "homes", lambda values: values * 2),
    ],
)
def test_a_tensor_that_the_kernels_cannot_trust_is_refused(model, file, name, change):
    tensors = dict(read_tensors((model / file).read_bytes(), model / file))
    write_tensors(model / file, tensors | {name: change(tensors[name])})
    assert_refused(resealed(model))


@pytest.mark.parametrize("file", ["student.bin", "shortlist.bin", "ngrams.bin", "subwords.model"])
@pytest.mark.parametrize("kept", [0, 7, 40, -9])
def test_a_file_that_is_cut_short_is_refused(model, file, kept):
    (model / file).write_bytes((model / file).read_bytes()[:kept])
    assert_refused(resealed(model))


def test_a_word_list_that_is_not_utf8_is_named(model):
    (model / "casing.txt").write_bytes("café\n".encode("cp1252"))
    with pytest.raises(LatentMTError, match=r"casing.txt is damaged \(it is not UTF-8"):
        Translator(resealed(model)).translate("The cat sees the dog.")


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("factor", [0, 1e38])
def test_weights_that_overflow_or_vanish_still_give_a_line(model, factor):
    path = model / "student.bin"
    tensors = read_tensors(path.read_bytes(), path)
    scaled = {name: one * np.float32(factor) for name, one in tensors.items() if name.endswith(".scales")}
    write_tensors(path, tensors | scaled)
    for beam in (1, 8):
        assert Translator(resealed(model)).translate("The cat sees the dog.", refine="delta", beam=beam)


def test_the_checkout_links_to_the_one_packaged_model():
    assert (FROZEN.parents[1] / "models" / "starter-en-de").resolve() == PACKAGED_MODEL.resolve()


@pytest.mark.parametrize("engine", ["native", "onnx"])
@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3", "format-4"])
def test_a_released_format_opens_and_translates_as_it_did(name, engine):
    translator = Translator(FROZEN / name, engine=engine)
    for case in json.loads((FROZEN / f"{name}.json").read_text()):
        assert translator.translate(case["source"], **case["options"]) == case["translation"]


def test_format_1_without_float_weights_runs_on_its_graphs(tmp_path):
    model = shutil.copytree(
        FROZEN / "format-1", tmp_path / "old", ignore=shutil.ignore_patterns("*.safetensors")
    )
    case = json.loads((FROZEN / "format-1.json").read_text())[0]
    assert Translator(model).translate(case["source"]) == case["translation"]
    with pytest.raises(LatentMTError, match="PyTorch weights"):
        Translator(model, engine="native")


@pytest.mark.parametrize("name", ["teacher", "latent", "score", "energy", "cmlm", "shallow"])
def test_format_1s_pytorch_weights_still_load(name):
    model = ModelFolder(FROZEN / "format-1")
    network = load_network(name, model.description, model.float_weights(name))
    stored = load_file(model.float_weights(name))
    assert network.state_dict().keys() == stored.keys()
    assert all(tensor.half().equal(stored[key]) for key, tensor in network.state_dict().items())
