import gzip
import json
import os
import subprocess
import sys
import threading
from hashlib import sha256

import pytest

from latentmt import LatentMTError, Translator
from latentmt.cli import _run
from latentmt.model.choosing import choose_models
from latentmt.model.folder import PACKAGED_MODEL, ModelFolder
from latentmt.model.pairs import Pair
from latentmt.model.registry import Registry, installing, transfer
from tests.mirror import install_toy

EN_FR = Pair("en", "fr")


def names(source, target):
    return [folder.name for folder in choose_models(Pair.wanted(source, target))]


def test_a_model_is_announced_and_fetched_once(mirror, store, capsys):
    mirror.add("en-fr")
    assert choose_models(EN_FR) == choose_models(EN_FR) == [*store.iterdir()] == [store / "en-fr"]
    assert (mirror.requested.count("/models.json"), mirror.downloaded) == (1, ["en-fr"])
    out, err = capsys.readouterr()
    assert out == "" and "Downloading Firefox's en-fr model: tiny, 0.1 MB, licence MPL 2.0." in err
    model = ModelFolder(store / "en-fr")
    assert (model.description.target_language, model.provenance()["licence"]) == ("fr", "MPL 2.0")


def test_the_command_fetches_two_legs_and_then_needs_no_network_library(mirror, command):
    mirror.add("es-en")
    mirror.add("en-ja", two_vocabularies=True)
    arguments = "translate", "--from", "es", "--to", "ja", "The dog sees {name} at <b>home</b>."
    first = command(*arguments)
    assert first.stderr.count(b"Downloading") == 2 and first.stdout.count(b"\n") == 1
    assert [first.stdout.count(span) for span in (b"{name}", b"<b>", b"</b>")] == [1, 1, 1]
    hide = "import sys; sys.modules.update(dict.fromkeys(['socket', 'ssl', 'http', 'urllib.request']))"
    line = [sys.executable, "-c", f"{hide}; from latentmt.cli import main; main()", *arguments]
    assert subprocess.check_output(line) == first.stdout


def test_only_the_missing_legs_are_fetched_and_a_direct_model_wins(mirror, store):
    for name in ("fr-en", "en-de", "it-en", "it-ja"):
        mirror.add(name)
    mirror.add("en-ja", two_vocabularies=True, shortlist=False)
    assert names("en", "de") == ["starter"] and not mirror.requested
    assert names("fr", "de") == ["fr-en", "starter"]
    assert names("fr", "ja") == ["fr-en", "en-ja"]
    assert names("it", "ja") == ["it-ja"]
    assert mirror.downloaded == ["fr-en", "en-ja", "it-ja"]


def test_with_no_route_nothing_is_fetched_and_opus_mt_is_named(mirror):
    mirror.add("fr-en")
    mirror.add("en-sw", status=None)
    with pytest.raises(LatentMTError, match="-m Helsinki-NLP/opus-mt-fr-sw\n"):
        Translator(source_language="fr", target_language="sw")
    assert mirror.requested == ["/models.json"]


def test_the_best_release_is_taken_and_odd_entries_are_passed_over(mirror):
    for architecture, status in [
        ("base-memory", "Release Android"),
        ("tiny", "Release"),
        ("base", "Nightly"),
    ]:
        mirror.add("en-fr", architecture, status)
    for architecture, score in [("base", 0.81), ("tiny", 0.85)]:
        entry = mirror.add("en-es", architecture, metrics={"comet22": score})
    odd = [
        7,
        {},
        entry | {"targetLanguage": "../x"},
        entry | {"targetLanguage": "it", "architecture": "\x1b"},
    ]
    mirror.index["models"]["odd"] = odd
    found = {str(pair): release.architecture for pair, release in Registry().releases.items()}
    assert found == {"en-fr": "base-memory", "en-es": "tiny"}


def endless(handler):
    handler.answer(gzip.compress(b"")[:10])
    while True:
        handler.wfile.write(b"\0\0\0\xff\xff" * 10_000)  # empty blocks


@pytest.mark.parametrize(
    ("key", "spoil", "message"),
    [
        ("model", lambda packed: packed[:-100], "is cut short"),
        ("vocab", lambda packed: packed[:-4], "is cut short"),
        ("vocab", lambda packed: packed[:-8] + bytes(8), "is damaged"),
        ("model", lambda packed: b"<html>Sign in</html>", "is not gzipped"),
        ("model", lambda packed: packed + packed[:50], "has more after its end"),
        ("model", lambda packed: gzip.compress(gzip.decompress(packed)[::-1]), "not have the hash"),
        ("model", lambda packed: gzip.compress(b"short"), "holds 5 bytes where"),
        ("model", lambda packed: gzip.compress(bytes(1_000_000)), "holds more than"),
        ("lexicalShortlist", lambda packed: gzip.compress(bytes(1_000_001)), "more than 1,000,000 bytes"),
        ("model", lambda packed: endless, "far too large"),
        ("vocab", lambda packed: None, "status 404"),
        ("vocab", lambda packed: gzip.compress(b"words"), "was not installed. vocab.spm"),
        (
            "lexicalShortlist",
            lambda packed: gzip.compress(gzip.decompress(packed)[:99]),
            "not installed. lex",
        ),
    ],
)
def test_a_bad_file_is_refused_and_leaves_nothing(mirror, store, monkeypatch, key, spoil, message):
    monkeypatch.setattr(installing, "MAX_OTHER_BYTES", 1_000_000)
    path = mirror.path(mirror.add("en-fr"), key)
    mirror.files[path] = spoil(mirror.files[path])
    with pytest.raises(LatentMTError, match=message):
        choose_models(EN_FR)
    assert [*store.iterdir()] == []


def test_weights_that_match_their_hash_are_still_checked(mirror, store):
    entry = mirror.add("en-fr")
    content = gzip.decompress(mirror.files[mirror.path(entry)])[:5000]
    mirror.files[mirror.path(entry)] = gzip.compress(content)
    entry["files"]["model"] |= {"uncompressedSize": 5000, "uncompressedHash": sha256(content).hexdigest()}
    with pytest.raises(LatentMTError, match="cannot be imported"):
        choose_models(EN_FR)
    assert [*store.iterdir()] == []


@pytest.mark.parametrize("change", [{"uncompressedHash": None}, {"uncompressedSize": 10**12}])
def test_weights_that_cannot_be_checked_are_not_fetched(mirror, change):
    mirror.add("en-fr")["files"]["model"] |= change
    with pytest.raises(LatentMTError, match="no hash, no size, or a size over"):
        choose_models(EN_FR)
    assert not mirror.downloaded


@pytest.mark.parametrize("content", [b"", b"<html>", b"[]", b'{"models": 1}', b"[" * 100_000])
def test_a_bad_list_is_one_clear_error(mirror, content):
    mirror.files["/models.json"] = content
    with pytest.raises(LatentMTError, match="is not a list of models"):
        Registry()


def test_a_server_cannot_lead_to_files_on_this_machine(mirror, tmp_path):
    mirror.index["baseUrl"] = tmp_path.as_uri()
    with pytest.raises(LatentMTError, match="less safe"):
        Registry()
    with pytest.raises(LatentMTError, match="less safe"):
        transfer.check_leads_to(mirror.url.replace("http", "https"), mirror.url)


def test_a_redirection_is_followed_and_silence_is_given_up(mirror, monkeypatch):
    mirror.files["/moved/models.json"] = lambda handler: handler.answer(b"", 302, Location="/models.json")
    monkeypatch.setenv("LATENTMT_REGISTRY", f"{mirror.url}/moved")
    mirror.files[mirror.path(mirror.add("en-fr"))] = lambda handler: handler.rfile.read()
    registry = Registry()
    monkeypatch.setattr(transfer, "SILENT_SECONDS", 0.05)
    with pytest.raises(LatentMTError, match="timed out"):
        registry.install(EN_FR)


def test_a_folder_is_a_mirror(mirror, tmp_path, monkeypatch):
    mirror.add("en-fr")
    for path, content in mirror.files.items():
        (file := tmp_path / "a disk" / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    (tmp_path / "a disk/models.json").write_text(json.dumps(mirror.index | {"baseUrl": "files"}))
    monkeypatch.setenv("LATENTMT_REGISTRY", str(tmp_path / "a disk"))
    assert names("en", "fr") == ["en-fr"] and not mirror.requested


def test_of_two_downloads_at_once_the_first_stays(mirror, store):
    path, meeting = mirror.path(mirror.add("en-fr")), threading.Barrier(2, timeout=60)
    content = mirror.files[path]
    mirror.files[path] = lambda handler: (meeting.wait(), handler.answer(content))
    line = [sys.executable, "-m", "latentmt", "models", "install", "en-fr"]
    with subprocess.Popen(line) as other:
        (folder,) = choose_models(EN_FR)
        first = folder.stat().st_ino
    assert (other.returncode, [*store.iterdir()], folder.stat().st_ino) == (0, [folder], first)


def test_a_killed_download_leaves_nothing(mirror, store, tmp_path):
    path, halfway = mirror.path(mirror.add("en-fr")), threading.Event()
    half = mirror.files[path][:20_000]
    mirror.files[path] = lambda handler: (handler.answer(half), halfway.set(), handler.rfile.read())
    line = [sys.executable, "-m", "latentmt", "translate", "--to", "fr", "Hi."]
    with subprocess.Popen(line, env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        assert halfway.wait(60)
        process.kill()
    assert [*tmp_path.rglob("*")] == [store]
    # One that is killed in the moment of writing is cleared up after.
    (store / f".model.{process.pid}.0123abcd.partial" / "files").mkdir(parents=True)
    mirror.add("en-es")
    assert choose_models(Pair("en", "es")) == [*store.iterdir()]


@pytest.mark.parametrize("by_keyword", [True, False])
def test_offline_the_registry_is_not_asked(mirror, monkeypatch, by_keyword):
    mirror.add("en-fr")
    monkeypatch.setenv("LATENTMT_OFFLINE", "0" if by_keyword else "1")
    with pytest.raises(LatentMTError, match="With a network, run: latentmt models install en-fr"):
        Translator(target_language="fr", offline=by_keyword)
    with pytest.raises(LatentMTError, match="forbids downloads"):
        _run("models", "list", "--all", *["--offline"] * by_keyword)
    assert not mirror.requested


def test_offline_the_hub_is_not_asked(mirror, tmp_path):
    """In a process of its own, because the hub's client reads its address as it is imported."""
    script = """
import pytest
from latentmt import LatentMTError, Translator
converted = {"model": "a/b", "engine": "ctranslate2"}
for options in [{"model": "a/b"}, converted, {"fallback": "a/b"}, {"memory": "hf:a/b"}]:
    with pytest.raises(LatentMTError, match="LATENTMT_OFFLINE forbids downloads"):
        Translator(offline=True, **options)
"""
    hub = {"HF_ENDPOINT": mirror.url, "HF_HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=os.environ | hub, check=True)
    assert not mirror.requested


def test_models_are_listed_installed_renewed_and_removed(mirror, store, capsys):
    def rows(*arguments):
        capsys.readouterr()
        _run("models", "list", *arguments)
        return [
            (row[0], row[-3], row[-1]) for row in map(str.split, capsys.readouterr().out.splitlines()[1:])
        ]

    for name in ("fr-en", "en-de", "en-zh_hant"):
        mirror.add(name)
    starter = "en-de", "starter", "packaged"
    assert rows() == [starter] and not mirror.requested
    _run("models", "install", "fr-de", "en-de")
    installed = [("en-de", "tiny", "installed"), starter, ("fr-en", "tiny", "installed")]
    assert rows() == installed
    assert rows("--all") == [*installed[:2], ("en-zh_Hant", "tiny", "available"), installed[2]]
    assert choose_models(Pair("en", "de")) == [store / "en-de"]
    assert [Translator(name).model.location for name in ("starter", "fr-en")] == [
        PACKAGED_MODEL,
        store / "fr-en",
    ]
    with pytest.raises(LatentMTError, match="is -m starter"):
        Translator(rescore=True)

    mirror.add("fr-en", "base", seed=1)
    _run("models", "install", "fr-de")
    assert rows()[2] == ("fr-en", "base", "installed")
    (store / "en-de" / "teacher.bin").write_bytes(b"damaged")
    _run("models", "install", "fr-de")
    assert mirror.downloaded == ["fr-en", "en-de", "fr-en", "en-de"]

    with pytest.raises(LatentMTError, match="en-it is not installed"):
        _run("models", "remove", "en-de", "en-it")
    _run("models", "remove", "en-de", "fr-en")
    assert rows() == [starter] and [*store.iterdir()] == []


def test_a_users_own_model_is_neither_replaced_nor_deleted(mirror, store, tmp_path):
    mirror.add("en-fr")
    install_toy(store, "en-fr")
    install_toy(tmp_path, "en-es")
    (store / "en-es").symlink_to(tmp_path / "en-es")
    for action in ("install", "remove"):
        with pytest.raises(LatentMTError, match="is not from the registry"):
            _run("models", action, "en-fr")
    _run("models", "remove", "en-es")
    assert [*store.iterdir()] == [store / "en-fr"] and not mirror.downloaded
    assert ModelFolder(tmp_path / "en-es").description.target_language == "es"


@pytest.mark.skipif(not os.environ.get("LATENTMT_TEST_REAL_REGISTRY"), reason="it downloads from Mozilla")
def test_the_real_english_german_model(store, monkeypatch):
    monkeypatch.delenv("LATENTMT_REGISTRY")
    _run("models", "install", "en-de")
    translator = Translator(offline=True)
    assert translator.model.location == store / "en-de"
    assert translator.translate("Where is the station?") == "Wo ist der Bahnhof?"
    result = translator.translate_detailed("The government has sent <b>3 letters</b> to {name}.")
    assert all(part in result.translation for part in ("Regierung", "<b>3 Briefe</b>", "{name}"))
    assert result.confidence > 0.5
