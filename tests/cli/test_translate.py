import inspect
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from subprocess import PIPE

import pytest

from latentmt import Translator, __version__, api, cli

TEXT = "Where is the station?\n\n  I like this café.\n"
ANSWER = Translator().translate("Where is the station?")


def without(modules, *arguments):
    """Run the command as if the modules were not installed."""
    hide = f"import sys; sys.modules.update(dict.fromkeys({modules})); from latentmt.cli import main; main()"
    return subprocess.run([sys.executable, "-c", hide, *arguments], capture_output=True, text=True)


def in_shell(arguments, folder):
    line = f"{shlex.quote(sys.executable)} -m latentmt translate {arguments}"
    return subprocess.run(line, shell=True, cwd=folder, capture_output=True, text=True, timeout=60)


def started(*arguments):
    line = [sys.executable, "-m", "latentmt", "translate", *arguments]
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(line, stdin=PIPE, stdout=PIPE, stderr=PIPE, preexec_fn=heed)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (TEXT.encode("utf-8-sig"), []),
        (TEXT.replace("\n", "\r\n").encode("utf-16"), []),
        (TEXT.replace("\n", "\r").encode(), []),
        (TEXT.rstrip().encode(), ["--threads", 2]),
        (TEXT.encode("cp1252"), ["--encoding", "cp1252"]),
    ],
)
def test_how_text_was_saved_changes_nothing(command, data, options):
    result = command("translate", *options, stdin=data)
    assert (result.stdout.decode(), result.stderr) == (Translator().translate(TEXT), b"")


def test_json_has_an_object_for_each_line(command, tmp_path):
    (tmp_path / "terms.csv").write_text("German;English\r\nKarre;car\r\n", encoding="utf-8-sig")
    options = "--json", "--samples", 4, "--glossary", tmp_path / "terms.csv", "--numbers", "local"
    first, second = map(
        json.loads, command("translate", "My car costs 1,500.25 euros.", "", *options).stdout.splitlines()
    )
    assert "Karre" in first["translation"] and "1.500,25" in first["translation"]
    assert (first["slots"], first["alternatives"][0]["translation"]) == (1, first["translation"])
    assert second == {
        "source": "",
        "translation": "",
        "alternatives": [],
        "slots": 0,
        "repaired": 0,
        "foreign": 0,
        "untranslated": 0,
        "confidence": 1,
        "origin": "model",
        "sentences": [],
    }


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_line_is_answered_at_once_and_ctrl_c_ends_quietly(threads):
    with started("--threads", threads) as process:
        for _ in range(2):
            process.stdin.write(b"Where is the station?\nAnd")
            process.stdin.flush()
            assert process.stdout.readline().endswith(b"?\n")
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (130, b"")


def test_a_closed_pipe_ends_quietly():
    with started() as process:
        process.stdout.close()
        process.stdin.write(b"Hello.\n" * 100)
        process.stdin.close()
        assert process.stderr.read() == b""


def test_output_is_whole_or_absent_and_never_the_input(command, tmp_path):
    source, target = tmp_path / "in.txt", tmp_path / "out.txt"
    source.write_bytes(b"Hello.\n\0\n")
    target.write_text("earlier")
    assert b"line 2: this is binary" in command("translate", "-i", source, "-o", target).stderr
    assert b"is the input too" in command("translate", "-i", source, "-o", source).stderr
    assert {path.read_bytes() for path in tmp_path.iterdir()} == {b"Hello.\n\0\n", b"earlier"}


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ([], b"Hi.\ncaf\xe9\n", "line 2: the text is not UTF-8"),
        ([], b"Hi.\n" + b"a" * 2_100_000, "line 2: longer than"),
        (["-i", "absent.txt"], b"", "absent.txt: No such file"),
        (["-o", "absent/out.txt"], b"", "Cannot write"),
        (["-m", "."], b"", "is not a model"),
        (["--refine", "beam"], b"", "invalid choice: 'beam'"),
        (["--samples", "-1"], b"", "from 1 to 256"),
        (["-m", "a", "-m", "b"], b"", "--model is given more than once"),
        (["--gloss", "a"], b"", "unrecognized arguments: --gloss"),
    ],
    ids=range(9),
)
def test_a_mistake_gets_two_lines_at_most(command, tmp_path, arguments, stdin, message):
    result = command("translate", *arguments, stdin=stdin, cwd=tmp_path)
    assert result.returncode in (1, 2)
    assert message in result.stderr.decode() and len(result.stderr.splitlines()) <= 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-o a < a", "a is the input too"),
        ("-i a >> a", "The output is the input too"),
        ("Hello >&-", "Standard output is closed"),
    ],
)
def test_the_shell_cannot_make_it_lose_a_file(tmp_path, line, message):
    (tmp_path / "a").write_text("Hello.\n")
    result = in_shell(line, tmp_path)
    assert message in result.stderr and (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert (tmp_path / "a").read_text() == "Hello.\n"


def test_standard_input_takes_a_format_and_a_log_is_added_to(tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    (tmp_path / "a").write_text('{"Where": "Where is the station?"}')
    assert in_shell("--format json -o /dev/stdout < a >> log", tmp_path).stderr == ""
    assert (tmp_path / "log").read_text() == f'earlier\n{{"Where": "{ANSWER}"}}'


def test_lines_in_another_language_are_counted(command):
    french = "Je voudrais réserver une chambre pour deux personnes, s'il vous plaît.\n"
    result = command("translate", stdin=f"{french}Where is the station?\n{french}".encode())
    assert result.stdout.decode() == f"{french}{ANSWER}\n{french}"
    assert result.stderr == b"2 lines were in another language, and left untranslated.\n"


@pytest.mark.parametrize("options", [[], ["--json"], ["--format", "markdown"]])
def test_sentences_that_come_back_untranslated_are_counted(command, options):
    result = command("translate", *options, stdin=b"Okonkwo\n\nWhere is the station?\n\nOkonkwo\n")
    assert result.stderr.endswith(b"2 sentences were left untranslated. --review FILE lists each place.\n")


def test_several_files_show_progress_on_a_terminal(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("Where is the station?")
    screen, terminal = os.openpty()
    line = [sys.executable, "-m", "latentmt", "translate", "-i", "a.txt", "-i", "b.txt", "-o", "out"]
    with subprocess.Popen(line, cwd=tmp_path, stderr=terminal), os.fdopen(screen, "rb", buffering=0) as shown:
        os.close(terminal)
        seen = b""
        with suppress(OSError):  # how a terminal ends
            while chunk := shown.read(4096):
                seen += chunk
    assert b"100%" in seen
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == [ANSWER] * 2


def test_options_and_text_come_in_any_order(command):
    result = command("translate", "1", "--beam", 1, "2", "--", "--json", "-o")
    assert result.stdout == b"1\n2\n--json\n-o\n"


def test_the_version_names_the_engine(command):
    pattern = rf"latentmt {re.escape(__version__)}, engine native \(\w+\)\n"
    assert re.fullmatch(pattern, command("--version").stdout.decode())


@pytest.mark.parametrize("name", ["translate", "train", "evaluate", "inspect", "serve"])
def test_each_command_is_listed_and_has_help(name, capsys):
    for arguments, expected in (((), f"  {name} "), ((name, "-h"), f"usage: latentmt {name}")):
        with pytest.raises(SystemExit, match="0"):
            cli._run(*arguments)
        assert expected in capsys.readouterr().out


def test_plain_text_imports_no_parser():
    unwanted = ["yaml", "markdown_it", "rich", "babel", "pyexpat", "latentmt.documents.rendering"]
    assert without(unwanted, "translate", "Where is the station?").stdout == f"{ANSWER}\n"


def test_the_plain_install_translates_and_names_the_extras():
    extras = ["torch", "safetensors", "ctranslate2", "fastapi", "lxml", "yaml", "markdown_it"]
    assert without(
        extras, "translate", "Where is the station?", "--samples", "4", "--rescore"
    ).stdout == Translator().translate("Where is the station?\n", samples=4, rescore=True)
    assert 'pip install ".[train]"' in without(extras, "translate", "Hi.", "--refine", "energy").stderr
    assert 'pip install ".[train]"' in without(extras, "evaluate", "--test", "x").stderr
    assert 'pip install ".[serve]"' in without(extras, "serve").stderr


def test_cuda_translates_or_is_a_clear_error(command):
    import torch

    model = Path(__file__).parents[2] / "models" / "starter-en-de"
    result = command("translate", "Where is the station?", "--device", "cuda", "-m", model)
    if torch.cuda.is_available():
        assert result.stdout == f"{ANSWER}\n".encode()
    else:
        assert b"no CUDA device. Use --device cpu" in result.stderr


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "train --train a --train b --from en --to de --out c --set teacher.steps=5",
            {
                "train": ["a", "b"],
                "target_language": "de",
                "recipe": None,
                "settings": {"teacher.steps": 5},
            },
        ),
        (
            "evaluate --test a --systems prior,score --json",
            {"test": "a", "systems": ["prior", "score"], "threads": 1},
        ),
    ],
)
def test_the_other_commands_pass_their_options_on(monkeypatch, line, expected):
    name, given = line.split()[0], {}
    signature = inspect.signature(getattr(api, name))

    def record(**arguments):
        given.update(signature.bind(**arguments).arguments)
        raise SystemExit

    monkeypatch.setattr(api, name, record)
    with pytest.raises(SystemExit):
        cli._run(*line.split())
    assert {key: given[key] for key in expected} == expected


def test_a_check_fails_until_an_update_has_run(tmp_path):
    (tmp_path / "en.json").write_text('{"a": "Good morning."}')
    line = '-i en.json -o "{lang}.json" --to de --update'
    check = in_shell(f"{line} --check", tmp_path)
    assert (check.returncode, check.stdout) == (1, "de.json, a: missing\n")
    assert [in_shell(one, tmp_path).returncode for one in (line, f"{line} --check")] == [0, 0]
