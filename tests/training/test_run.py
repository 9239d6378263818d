import json
import math
import resource
import shutil
import subprocess
import sys
import time

import filelock
import pytest

from latentmt import LatentMTError, Translator
from latentmt.training import loop, objectives
from latentmt.training.optimiser import Optimiser
from latentmt.training.recipe import load_recipe
from latentmt.training.run import _former_defaults
from tests import toy

QUICK = {
    "teacher.steps": 12,
    "latent.steps": 12,
    "score.steps": 3,
    "energy.enabled": False,
    "teacher.dropout": 0.1,
}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != "stage.json"}


def results(run, stage):
    return json.loads((run / stage / "stage.json").read_text())["results"]


def train_arguments(corpus, out, settings=QUICK):
    changes = [f"--set={key}={json.dumps(value)}" for key, value in (toy.SETTINGS | settings).items()]
    data = "--train", corpus / "train", "--val", corpus / "val", "--from", "en", "--to", "xx"
    return ["train", *map(str, data), "--out", str(out), "--recipe", "tiny", *changes]


@pytest.fixture(scope="module")
def unbroken(train_toy, tmp_path_factory):
    return train_toy(tmp_path_factory.mktemp("unbroken"), QUICK)


@pytest.fixture
def finished(unbroken, tmp_path):
    return shutil.copytree(unbroken.parent, tmp_path / "run")


def test_a_run_interrupted_in_every_stage_equals_an_unbroken_one(train_toy, unbroken, tmp_path, monkeypatch):
    step, calls = Optimiser.step, []

    def interrupted(*arguments):
        calls.append(None)
        if len(calls) in (5, 20, 28):
            raise KeyboardInterrupt
        step(*arguments)

    monkeypatch.setattr(Optimiser, "step", interrupted)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            train_toy(tmp_path, QUICK)
    assert files(train_toy(tmp_path, QUICK)) == files(unbroken)
    assert len(calls) == 12 + 12 + 3 + 3  # only the interrupted steps were taken twice


def test_a_killed_command_goes_on(corpus, command, unbroken, tmp_path):
    arguments = train_arguments(corpus, tmp_path)
    with subprocess.Popen(
        [sys.executable, "-m", "latentmt", *arguments], stderr=subprocess.DEVNULL
    ) as process:
        while not (tmp_path / "latent").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    again = command(*arguments)
    assert (again.returncode, again.stdout) == (0, b"")
    assert b"teacher: finished already" in again.stderr
    assert files(tmp_path / "model") == files(unbroken)


def test_a_stage_can_be_added_to_a_finished_run(train_toy, finished):
    before = files(finished / "latent")
    model = train_toy(finished, QUICK | {"cmlm.enabled": True, "cmlm.steps": 2})
    assert (model / "cmlm.safetensors").is_file()
    assert files(finished / "latent") == before


def test_ngrams_can_be_added_to_a_finished_run(train_toy, finished, unbroken):
    assert not (train_toy(finished, QUICK | {"ngrams.enabled": False}) / "ngrams.bin").exists()
    shutil.rmtree(finished / "ngrams")
    assert files(train_toy(finished, QUICK)) == files(unbroken)


def test_a_stage_that_an_earlier_release_began_keeps_that_releases_steps(tmp_path):
    (tmp_path / "shallow").mkdir()
    assert _former_defaults(tmp_path) == {}
    (tmp_path / "shallow/stage.json").write_text(json.dumps({"settings": {"shallow.steps": 2000}}))
    assert load_recipe("small", _former_defaults(tmp_path)).shallow.steps == 2000


def test_a_change_that_would_overwrite_work_is_refused(train_toy, corpus, finished, unbroken):
    with pytest.raises(LatentMTError, match=r"latent\.steps=12, not 13"):
        train_toy(finished, QUICK | {"latent.steps": 13})
    with pytest.raises(LatentMTError, match="a different --train"):
        train_toy(finished, QUICK, data=[corpus / "train", corpus / "val"])
    assert files(finished / "model") == files(unbroken)


def test_minutes_become_recorded_step_counts(train_toy, tmp_path):
    train_toy(tmp_path, QUICK | {"teacher.steps": 10**6, "latent.steps": 10**6}, minutes=0.03)
    assert all(0 < results(tmp_path, stage)["steps"] < 10**5 for stage in ("teacher", "latent", "score"))


def test_a_reused_teacher_brings_its_translations(ctc_run, length_run):
    assert results(length_run, "distilled")["reused"]
    assert (length_run / "model/teacher.bin").read_bytes() == (ctc_run / "model/teacher.bin").read_bytes()


def test_fine_tuning_keeps_the_vocabulary_and_learns_the_new_text(train_toy, ctc_run, tmp_path):
    lines = toy.sources(200, seed=3)

    def wanted(line):
        return toy.translation(line, "zo").replace("zo", "ka", 1)  # a mixture that the model never saw

    (tmp_path / "new.tsv").write_text("".join(f"{line}\t{wanted(line)}\n" for line in lines))
    settings = QUICK | {"teacher.steps": 30, "latent.steps": 60, "cmlm.enabled": False}
    model = train_toy(tmp_path / "run", settings, data=tmp_path / "new.tsv", val=None, init=ctc_run)
    assert (model / "subwords.model").read_bytes() == (ctc_run / "model/subwords.model").read_bytes()
    unseen = toy.sources(50, seed=4)
    before, after = (
        sum(Translator(one).translate(line) == wanted(line) for line in unseen) for one in (ctc_run, model)
    )
    assert after >= 40 > before


def test_a_loss_that_stops_being_finite_keeps_the_last_checkpoint(train_toy, unbroken, tmp_path, monkeypatch):
    forward = objectives.NextPiece.forward

    def diverging(self, source, target, progress):
        return objectives.Loss(
            forward(self, source, target, progress).total * (math.nan if progress > 0.5 else 1)
        )

    with monkeypatch.context() as patched:
        patched.setattr(objectives.NextPiece, "forward", diverging)
        patched.setattr(loop, "CHECKPOINT_SECONDS", 0)
        with pytest.raises(LatentMTError, match="stopped being finite at step 8"):
            train_toy(tmp_path, QUICK)
    assert files(train_toy(tmp_path, QUICK)) == files(unbroken)
    assert "resuming at step 7" in (tmp_path / "train.log").read_text()


def test_a_full_disk_is_one_message_and_loses_nothing(corpus, command, train_toy, unbroken, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    failed = command(*train_arguments(corpus, tmp_path), preexec_fn=limit_file_size)
    assert failed.returncode == 1
    assert b"Free some space" in failed.stderr.splitlines()[-1]
    assert b"Traceback" not in failed.stderr
    assert files(train_toy(tmp_path, QUICK)) == files(unbroken)


def test_a_folder_in_use_or_of_other_files_is_refused(train_toy, tmp_path):
    with filelock.FileLock(tmp_path / ".lock"), pytest.raises(LatentMTError, match="Another train"):
        train_toy(tmp_path)
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(LatentMTError, match="holds other files"):
        train_toy(tmp_path)


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        (b"a\nb\nc\n", b"a\nb\n", r"3 lines.* 2"),
        (b"", b"", "no text"),
        (b"The cat.\n", b"Ka tac.\n", "too small"),
        (b"The cat.\ncaf\xe9\n", b"a\nb\n", "line 2.*--encoding"),
        (b"The cat.\n", None, r"bad\.xx"),
    ],
)
def test_a_bad_corpus_is_refused(train_toy, tmp_path, source, target, message):
    for name, data in (("bad.en", source), ("bad.xx", target)):
        if data is not None:
            (tmp_path / name).write_bytes(data)
    with pytest.raises(LatentMTError, match=message):
        train_toy(tmp_path / "run", data=tmp_path / "bad")
