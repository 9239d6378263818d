import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

os.environ["OMP_NUM_THREADS"] = "1"  # the tests' networks are too small to gain from more

# The registry is an empty list on the disk, and no model is installed, so that no test can reach the real
# one or the user's models. Commands and pools inherit these settings.
_EMPTY = TemporaryDirectory(prefix="latentmt-tests-")
os.environ["LATENTMT_REGISTRY"] = str(Path(_EMPTY.name, "models.json"))
os.environ["LATENTMT_MODELS"] = str(Path(_EMPTY.name, "models"))
os.environ["XDG_CACHE_HOME"] = str(Path(_EMPTY.name, "cache"))  # where imported models are kept
os.environ.pop("LATENTMT_OFFLINE", None)
Path(_EMPTY.name, "models.json").write_text('{"models": {}}')

import latentmt  # noqa: E402
from tests import toy  # noqa: E402


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    toy.write_corpus(folder / "train", 600, seed=1)
    toy.write_corpus(folder / "val", 40, seed=2)
    return folder


@pytest.fixture(scope="session")
def train_toy(corpus):
    def train(out, settings=None, data=None, **options):
        options = {"val": corpus / "val", "recipe": "tiny"} | options
        settings = toy.SETTINGS | (settings or {})
        return latentmt.train(data or corpus / "train", out, "en", "xx", settings=settings, **options)

    return train


@pytest.fixture(scope="session")
def ctc_run(tmp_path_factory, train_toy):
    """A run with every stage. Tests must not change it."""
    settings = {
        "cmlm.enabled": True,
        "shallow.enabled": True,
        "no_latent.enabled": True,
        "score.steps": 150,
        "energy.steps": 150,
    }
    return train_toy(tmp_path_factory.mktemp("ctc"), settings).parent


@pytest.fixture(scope="session")
def length_run(tmp_path_factory, train_toy, ctc_run):
    settings = {"latent.output": "length", "score.steps": 150, "energy.steps": 150}
    return train_toy(tmp_path_factory.mktemp("length"), settings, teacher=ctc_run).parent


@pytest.fixture(scope="session", params=["ctc_run", "length_run"])
def toy_run(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def command():
    def run(*arguments, stdin=b"", **options):
        line = [sys.executable, "-m", "latentmt", *map(str, arguments)]
        return subprocess.run(line, input=stdin, capture_output=True, timeout=300, **options)

    return run


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Where this test's models are installed."""
    monkeypatch.setenv("LATENTMT_MODELS", str(tmp_path / "store"))
    return tmp_path / "store"


@pytest.fixture
def mirror(store, monkeypatch):
    from tests.mirror import running_mirror

    with running_mirror() as running:
        monkeypatch.setenv("LATENTMT_REGISTRY", f"{running.url}/models.json")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield running


@pytest.fixture(scope="session")
def shared():
    """Real data that lies beside the checkout, and is no part of it."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("there is no ../shared")
    return folder


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under xdist, one worker takes all the tests that share a trained run, and a file stays together."""
    for item in items:
        is_trained = {"ctc_run", "length_run", "toy_run"}.intersection(item.fixturenames)
        item.add_marker(pytest.mark.xdist_group("trained" if is_trained else item.path.name))


def pytest_make_parametrize_id(val, argname):
    """An archive's bytes hold the time, and xdist's workers must name each test alike."""
    return argname if isinstance(val, bytes) else None
