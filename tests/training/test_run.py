import json
import math
import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import filelock
import pytest
import sacrebleu

import latentmt
from latentmt import LatentMTError, Translator
from latentmt.training import loop, objectives
from latentmt.training.migration import former_defaults
from latentmt.training.optimiser import Optimiser
from latentmt.training.recipe import load_recipe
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
    assert former_defaults(tmp_path) == {}
    (tmp_path / "shallow/stage.json").write_text(json.dumps({"settings": {"shallow.steps": 2000}}))
    assert load_recipe("small", former_defaults(tmp_path)).shallow.steps == 2000


def test_fine_tuning_that_an_earlier_release_began_keeps_that_releases_blend(tmp_path):
    earlier = {"enabled": True, "piece_blend": 1.35, "ngram_weight": 0.3}
    (tmp_path / "recipe.json").write_text(json.dumps({"adapt": earlier}))
    assert earlier.items() <= vars(load_recipe("small", former_defaults(tmp_path)).adapt).items()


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


def test_a_run_that_the_first_release_left_unfinished_resumes(train_toy, tmp_path):
    run = shutil.copytree(Path(__file__).parent / "run-format-1", tmp_path / "run")
    teacher = files(run / "distilled/pairs"), (run / "teacher/weights.safetensors").read_bytes()
    model = train_toy(run, json.loads((Path(__file__).parent / "run-format-1.json").read_text()))
    assert "latent: resuming at step 150" in (run / "train.log").read_text()
    assert (files(run / "distilled/pairs"), (run / "teacher/weights.safetensors").read_bytes()) == teacher
    lines = toy.sources(30, seed=5)
    outputs = [output.replace("zo", "ka") for output in Translator(model).translate(lines)]
    # It is too small to keep to one dialect, or to get most sentences whole.
    assert sacrebleu.corpus_chrf(outputs, [[toy.translation(line, "ka") for line in lines]]).score > 65


def test_a_prepared_run_goes_on_without_its_text_or_the_libraries_that_read_it(corpus, train_toy, tmp_path):
    assert train_toy(tmp_path, QUICK, until="corpus") == tmp_path / "corpus"
    assert not (tmp_path / "teacher").exists()
    absent = "import sys; sys.modules.update(dict.fromkeys(['ctranslate2', 'sentencex', 'webencodings']))"
    command = "train", *train_arguments(corpus, tmp_path)[5:]
    subprocess.run(
        [sys.executable, "-c", f"{absent}; import latentmt.cli as c; c.main()", *command], check=True
    )
    assert "with beam 1, on PyTorch" in (tmp_path / "train.log").read_text()
    assert Translator(tmp_path).target_language == "xx"


def test_a_run_leaves_its_callers_arithmetic_as_it_was(train_toy, tmp_path):
    train_toy(tmp_path, QUICK, until="corpus")
    assert sys.float_info.min / 2 > 0


def test_a_missing_corpus_or_stage_is_named(train_toy, tmp_path):
    with pytest.raises(LatentMTError, match="Give the text with --train"):
        latentmt.train([], tmp_path, "en", "xx")
    with pytest.raises(LatentMTError, match="It has: corpus, teacher, distilled, latent"):
        train_toy(tmp_path, until="student")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_what_is_renamed_is_on_the_disk_and_not_mapped(train_toy, finished, monkeypatch):
    flushed, renamed, fsync, replace = set(), [], os.fsync, Path.replace

    def checked(aside, path):
        if path.name in ("model", "weights.safetensors", "checkpoint.safetensors", "stage.json"):
            assert {file.stat().st_ino for file in [aside, *aside.rglob("*")] if file.is_file()} <= flushed
            assert str(aside) not in Path("/proc/self/maps").read_text()
            renamed.append(path.name)
        return replace(aside, path)

    monkeypatch.setattr(os, "fsync", lambda number: (flushed.add(os.fstat(number).st_ino), fsync(number)))
    monkeypatch.setattr(Path, "replace", checked)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    shutil.rmtree(finished / "score")
    train_toy(finished, QUICK)
    assert len(set(renamed)) == 4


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
