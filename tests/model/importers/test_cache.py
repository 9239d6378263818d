import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import huggingface_hub
import pytest

from latentmt import LatentMTError
from latentmt.model.folder import ModelFolder
from latentmt.model.importers.cache import imported
from latentmt.model.importers.faults import BeyondKernels
from latentmt.offline import offline_if
from tests.model.importers.firefox_models import random_firefox
from tests.model.importers.hub_models import random_opus, random_t5


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    for name in ("XDG_CACHE_HOME", "HOME"):
        monkeypatch.setenv(name, str(tmp_path / "cache"))
    monkeypatch.delenv("LATENTMT_OFFLINE", raising=False)
    return tmp_path / "cache"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Its repository `owner/t5` is the folder `hub`. It lists what it is asked for."""
    random_t5(tmp_path / "hub")
    asked = []

    def model_info(_, timeout):
        asked.append("the list")
        return SimpleNamespace(
            siblings=[SimpleNamespace(rfilename=one.name) for one in tmp_path.glob("hub/*")]
        )

    def download(_, name):
        asked.append(name)
        return tmp_path / "hub" / name

    monkeypatch.setattr(huggingface_hub, "model_info", model_info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return asked


def test_a_hub_model_is_fetched_and_stored_once_for_all_its_pairs(hub):
    with pytest.raises(LatentMTError, match="but not de to en"):
        imported("owner/t5", "de", "en")
    assert "model.safetensors" not in hub
    german = imported("owner/t5", None, "de")
    hub.clear()
    french = imported("owner/t5", "en", "fr")
    assert imported("owner/t5", "en", "de") == german
    assert hub == []
    assert (german / "teacher.bin").samefile(french / "teacher.bin")
    prompts = [ModelFolder(folder).description.design.prompt for folder in (german, french)]
    assert prompts == ["translate English to German: ", "translate English to French: "]


def test_offline_nothing_is_asked_of_the_hub(hub):
    with offline_if(True), pytest.raises(LatentMTError, match="forbids downloads"):
        imported("owner/t5", "en", "de")
    assert hub == []


def test_a_model_beyond_the_kernels_is_remembered(hub, tmp_path):
    (tmp_path / "hub/config.json").write_text('{"model_type": "m2m_100"}')
    for _ in range(2):
        with pytest.raises(BeyondKernels, match="NLLB"):
            imported("owner/t5", "en", "de")
    assert hub == ["the list", "config.json"]


def test_a_gated_model_says_to_log_in(hub, monkeypatch):
    def refuse(*_):
        raise type("GatedRepoError", (OSError,), {})("401")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(LatentMTError, match="hf auth login"):
        imported("owner/t5", "en", "de")


def test_damage_is_not_passed_on_to_another_pair(hub):
    with (imported("owner/t5", "en", "de") / "teacher.bin").open("ab") as weights:
        weights.write(b"0")
    with pytest.raises(LatentMTError, match=r"teacher\.bin is damaged"):
        imported("owner/t5", "en", "fr")


def test_several_may_import_at_once_and_a_changed_folder_is_imported_again(tmp_path, cache):
    random_firefox(tmp_path / "files")
    with ThreadPoolExecutor(4) as pool:
        (folder,) = {*pool.map(lambda _: imported(str(tmp_path / "files"), None, None), range(4))}
    assert ModelFolder(folder).description.languages == ("en", "de")
    assert list(cache.rglob("model.json")) == [folder / "model.json"]
    random_firefox(tmp_path / "files", seed=1)
    assert imported(str(tmp_path / "files"), None, None) != folder


def test_importing_loads_no_large_library(tmp_path):
    random_opus(tmp_path / "opus")
    script = (
        "import sys; from latentmt.model.importers.cache import imported;"
        "imported(sys.argv[1], None, None); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path / "opus"], text=True).split()
    assert not {"torch", "transformers", "ctranslate2", "safetensors", "huggingface_hub", "yaml"} & {*loaded}
