import os
import signal
import subprocess
import sys

import psutil
import pytest

from latentmt import cores
from latentmt.translator.spreading import WORTH_A_FORK
from latentmt.workers import Workers
from tests import toy
from tests.mirror import TOY_MODEL

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks"),
    pytest.mark.filterwarnings("ignore:.*use of fork"),
]
LINES = [f"{line} `{at:0200}`" for at, line in enumerate(toy.sources(WORTH_A_FORK // 200, seed=3))]


def test_a_failure_is_raised_here_and_a_dead_worker_loses_no_job():
    workers = Workers(lambda number: (os.getpid(), 1 / number), 1)
    worker, _ = workers.run(1)
    with pytest.raises(ZeroDivisionError):
        workers.run(0)
    assert workers.run(2) == (worker, 0.5) and worker != os.getpid()
    os.kill(worker, signal.SIGKILL)
    assert [workers.run(2), workers.run(4)] == [(os.getpid(), 0.5), (os.getpid(), 0.25)]
    workers.close()
    assert not psutil.pid_exists(worker)


@pytest.mark.parametrize(("quota", "expected"), [("150000 100000", 2), ("max 100000", 8)])
def test_a_containers_quota_bounds_the_cores(monkeypatch, tmp_path, quota, expected):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(cores, "_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8))
    assert cores.usable_cores() == expected


@pytest.mark.parametrize("options", [["--format", "markdown"], ["--json"]], ids=str)
def test_more_cores_change_no_result(command, options):
    marked = (line.replace(" the ", " **the** ", 1) for line in LINES)
    text = "\n\n".join(marked).encode()
    one, three = (command("translate", "-m", TOY_MODEL, "--threads", n, *options, stdin=text) for n in (1, 3))
    assert (three.returncode, three.stdout, three.stderr) == (0, one.stdout, one.stderr)
    assert three.stdout.count(b"`") >= 2 * len(LINES)


@pytest.mark.skipif(cores.usable_cores() == 1, reason="there is one core")
def test_a_file_gets_every_core_and_a_killed_command_leaves_no_worker():
    hide = "import sys; sys.modules['socket'] = None; from latentmt.cli import main; main()"
    line = [sys.executable, "-c", hide, "translate", "-m", TOY_MODEL]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def workers_after(lines):
            print(*lines, sep="\n", file=process.stdin, flush=True)
            assert all(process.stdout.readline().startswith(toy.DIALECTS) for _ in lines)
            return len(psutil.Process(process.pid).children())

        assert workers_after(LINES[:1]) == 0
        assert workers_after(LINES) == min(cores.usable_cores(), 32)
        process.kill()
        assert process.stdout.read() == ""  # which ends only when no worker holds it
