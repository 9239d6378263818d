"""Whatever a file holds, importing ends in a whole model or in a clear error."""

import gzip
import json
import pickle
import random
import shutil
import struct
from collections import OrderedDict

import numpy as np
import pytest
import torch

from latentmt import LatentMTError
from latentmt.model.folder import ModelFolder
from latentmt.model.importers import firefox_files
from latentmt.model.importers.faults import BeyondKernels, parsing
from latentmt.model.importers.firefox import import_firefox
from latentmt.model.importers.marian import import_marian
from latentmt.model.importers.original import Original
from latentmt.model.importers.pickled import read_pickled
from latentmt.model.importers.t5 import import_t5
from tests.model.importers.firefox_models import random_firefox, shortlist_bytes, subwords
from tests.model.importers.hub_models import random_opus, random_t5

WEIGHTS, VOCABULARY, SHORTLIST = "model.ende.intgemm.alphas.bin", "vocab.ende.spm", "lex.50.50.ende.s2t.bin"
IMPORTERS = {
    "firefox": lambda files, out: import_firefox(files, out, "en", "de"),
    "t5": lambda files, out: import_t5(Original(str(files)), out, "en", "de"),
    "opus": lambda files, out: import_marian(Original(str(files)), out, "en", "de"),
}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    random_firefox(folder / "firefox")
    random_t5(folder / "t5")
    state = random_opus(folder / "opus").state_dict()
    (folder / "opus/model.safetensors").unlink()
    torch.save(state, folder / "opus/pytorch_model.bin", _use_new_zipfile_serialization=False)
    return folder


def refusal(family, files, tmp_path):
    with pytest.raises(LatentMTError) as raised:
        IMPORTERS[family](files, tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["files"]
    return raised.value


def read(path):
    with parsing(path):
        return read_pickled(np.fromfile(path, np.uint8), path)


@pytest.mark.parametrize("is_zipped", [False, True])
def test_pickled_tensors_are_read_as_pytorch_wrote_them(tmp_path, is_zipped):
    whole = torch.randn(6, 8)
    state = torch.nn.Linear(2, 1).state_dict()
    state |= {"turned": whole.T, "part": whole[2:4, 1::2], "half": whole.half()}
    state["parameter"] = torch.nn.Parameter(whole)
    torch.save(state, tmp_path / "weights", _use_new_zipfile_serialization=is_zipped)
    found = read(tmp_path / "weights")
    assert found.keys() == state.keys()
    assert all(np.array_equal(found[name], tensor.detach().numpy()) for name, tensor in state.items())


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_pickle_runs_nothing(tmp_path, is_zipped):
    class Call:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"weight": Call()}, tmp_path / "weights", _use_new_zipfile_serialization=is_zipped)
    with pytest.raises(LatentMTError, match="something other than tensors"):
        read(tmp_path / "weights")
    assert not (tmp_path / "ran").exists()


def test_a_tensor_stays_within_its_storage(tmp_path):
    path = tmp_path / "weights"
    torch.save(OrderedDict(weight=torch.zeros(4).expand(4, 4)), path)
    with pytest.raises(LatentMTError, match="damaged"):
        read(path)
    torch.save({"weight": torch.zeros(200)[100:]}, path, _use_new_zipfile_serialization=False)
    path.write_bytes(path.read_bytes().replace(pickle.BINPERSID + b"Kd", pickle.BINPERSID + b"Ke"))
    with pytest.raises(LatentMTError, match="damaged"):
        read(path)


@pytest.mark.parametrize(
    ("family", "name"),
    [
        *(("firefox", name) for name in (WEIGHTS, VOCABULARY, SHORTLIST)),
        *(("t5", name) for name in ("model.safetensors", "spiece.model", "config.json")),
        *(("opus", name) for name in ("pytorch_model.bin", "vocab.json", "target.spm")),
    ],
)
def test_a_cut_file_is_refused_and_a_changed_one_never_gives_a_traceback(originals, tmp_path, family, name):
    files = shutil.copytree(originals / family, tmp_path / "files")
    whole, draw = (files / name).read_bytes(), random.Random(0)
    for size in (0, 7, 45, len(whole) - 9):
        (files / name).write_bytes(whole[:size])
        assert "files" in str(refusal(family, files, tmp_path))
    for _ in range(12):
        changed = bytearray(whole)
        changed[draw.randrange(min(len(whole), 3000))] = draw.choice([0, 0x39, 0x7F, 0xFF])
        (files / name).write_bytes(changed)
        try:
            IMPORTERS[family](files, tmp_path / "out")
        except LatentMTError:
            continue
        assert ModelFolder(tmp_path / "out").vocabularies.encoder_input("a cat")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (VOCABULARY, lambda: subwords(400, 1, byte_fallback=True), "vocabulary of another model"),
        (SHORTLIST, lambda: shortlist_bytes([[60_000]], 5), "a piece that the vocabulary lacks"),
        (WEIGHTS, lambda: struct.pack("<2Q", 1, 1 << 60), "cut short, damaged"),
        (WEIGHTS, lambda: gzip.compress(bytes(2 << 20)), "holds over 1 MiB"),
        ("model.enfr.bin", bytes, "Give each model its folder"),
    ],
)
def test_firefoxs_files_must_fit_each_other(originals, tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(firefox_files, "MOST_BYTES", 1 << 20)
    files = shutil.copytree(originals / "firefox", tmp_path / "files")
    (files / name).write_bytes(content())
    assert message in str(refusal("firefox", files, tmp_path))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"transformer-preprocess": "n"}, "its transformer-preprocess is 'n'"),
        ({"dec-cell": "gru"}, "its dec-cell is 'gru'"),
        ({"dec-depth": 3}, "lacks decoder_l3_rnn_Wf"),
        ({"transformer-heads": 5}, "sizes do not fit"),
        ({"transformer-heads": 0}, "shape.heads"),
    ],
)
def test_settings_of_marians_that_would_be_run_wrongly_are_refused(tmp_path, settings, message):
    random_firefox(tmp_path / "files", settings=settings)
    assert message in str(refusal("firefox", tmp_path / "files", tmp_path))


@pytest.mark.parametrize(
    ("family", "changes", "is_sound"),
    [
        ("t5", {"vocab_size": 250_112}, True),
        ("t5", {"feed_forward_proj": "gated-silu"}, True),
        ("opus", {"decoder_attention_heads": 4}, True),
        ("t5", {"d_model": 64}, False),
        ("t5", {"eos_token_id": 5000}, False),
        ("t5", {"layer_norm_epsilon": "small"}, False),
        ("t5", {"task_specific_params": {"translation_en_to_de": {"prefix": "a " * 900}}}, False),
        ("opus", {"encoder_layers": 60_000}, False),
    ],
)
def test_only_a_sound_model_is_left_to_ctranslate2(originals, tmp_path, family, changes, is_sound):
    files = shutil.copytree(originals / family, tmp_path / "files")
    (files / "config.json").write_text(json.dumps(json.loads((files / "config.json").read_text()) | changes))
    assert isinstance(refusal(family, files, tmp_path), BeyondKernels) == is_sound


def test_a_folder_of_other_files_is_not_replaced(originals, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(LatentMTError, match="something other than a model"):
        import_firefox(originals / "firefox", tmp_path, "en", "de")
    assert (tmp_path / "notes.txt").read_text() == "mine"
