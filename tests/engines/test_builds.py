import os
import platform
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from packaging.tags import sys_tags
from packaging.utils import parse_wheel_filename

import hatch_build
from hatch_build import PLATFORMS, SOURCES, ZIG, Compiler, Target, local_target
from latentmt import Translator
from latentmt.engines.native import library

EXERCISE = Path(__file__).parent / "exercise.c"
ARM = Compiler(("aarch64-linux-gnu-gcc",), Target("linux_aarch64", "aarch64-linux-gnu"))
LOCAL = Compiler(("cc",), local_target())


def compiled(folder, compiler, name, *parts):
    flags = *compiler.flags(name), "-Werror", f"-I{hatch_build.ROOT / 'native'}"
    subprocess.run([*compiler.command, *flags, EXERCISE, *parts, "-o", folder / name, "-lm"], check=True)
    return folder / name


def output(*command, **options):
    """None if the processor lacks the instruction set."""
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout.splitlines() if done.returncode == 0 else None


def require(*programs):
    if not all(map(shutil.which, programs)):
        pytest.skip(f"it needs {' and '.join(programs)}")


@pytest.fixture(scope="module")
def plain_output(tmp_path_factory):
    program = compiled(tmp_path_factory.mktemp("plain"), LOCAL, "plain", library.library_path("plain"))
    lines = output(program, "plain")
    assert len(set(lines)) == 27
    return lines


@pytest.mark.parametrize("name", ["armv8", "neon"])
def test_arm_equals_plain_c_bit_for_bit_whatever_cflags_says(plain_output, tmp_path, monkeypatch, name):
    require(*ARM.command, "qemu-aarch64")
    monkeypatch.setenv("CFLAGS", "-march=armv8-a" if name == "neon" else "-mcpu=cortex-a76")
    program = compiled(tmp_path, ARM, name, *SOURCES, "-static")
    assert output("qemu-aarch64", "-cpu", "cortex-a76", program, name) == plain_output
    raspberry_pi_4 = output("qemu-aarch64", "-cpu", "cortex-a72", program, name)
    assert raspberry_pi_4 == (plain_output if name == "armv8" else None)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it emulates this machine's own libraries")
@pytest.mark.parametrize(
    ("processor", "best"), [("qemu64", "plain"), ("Conroe", "ssse3"), ("Haswell", "avx2")]
)
def test_an_old_x86_processor_runs_what_it_has_and_no_more(plain_output, tmp_path, processor, best):
    require("qemu-x86_64")
    emulator = (
        "qemu-x86_64",
        "-cpu",
        processor,
        compiled(tmp_path, LOCAL, "plain", library.library_path(best)),
    )
    assert output(*emulator, best) == plain_output
    names = list(LOCAL.target.instruction_sets)
    assert not any(output(*emulator, name) for name in names[names.index(best) + 1 :])


def test_the_sanitisers_find_nothing(plain_output, tmp_path):
    name, checks = library.instruction_set(), ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    program = compiled(tmp_path, LOCAL, name, *SOURCES, "-O1", *checks)
    assert output(program, name, env={"ASAN_OPTIONS": "detect_leaks=0"}) == plain_output


def test_the_loader_knows_every_instruction_set_that_is_built():
    built = {name for names in hatch_build.INSTRUCTION_SETS.values() for name in names}
    assert {"plain", *built} == set(library.INSTRUCTION_SETS)


def hatchling(code, **variables):
    command = [sys.executable, "-c", f"import sys; from hatchling.build import *; {code}"]
    environment = os.environ | {"CFLAGS": "-O0"} | variables
    return subprocess.run(command, cwd=hatch_build.ROOT, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("compiler", ["cc", "no-such-compiler", "false"])
def test_the_build_asks_for_zig_only_without_a_compiler(compiler):
    asked = hatchling("print(get_requires_for_build_wheel())", CC=compiler).stdout
    assert "[" in asked and ("ziglang" in asked) == (compiler != "cc")


def test_a_wheel_built_with_no_compiler_on_the_path_translates_alike(tmp_path):
    built = hatchling(f"build_wheel({str(tmp_path)!r})", PATH=str(tmp_path), CC="", CFLAGS="-O1")
    assert built.returncode == 0, built.stderr
    (wheel,) = tmp_path.glob("*.whl")
    assert parse_wheel_filename(wheel.name)[3] <= set(sys_tags())
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")
    libraries = {path.stem for path in (site / "latentmt/engines/native/lib").iterdir()}
    assert libraries == set(LOCAL.target.instruction_sets)
    line = "My sister never opens her windows before the sun has gone down."
    for options, flags in [({}, []), ({"refine": "delta"}, ["--refine", "delta"])]:
        command = sys.executable, "-m", "latentmt", "translate", line, *flags
        translated = output(*command, env=os.environ | {"PYTHONPATH": str(site)})
        assert translated == [Translator().translate(line, **options)]


@pytest.mark.parametrize(
    ("code", "variables", "message"),
    [
        ("sys.modules['ziglang'] = None", {"CC": "false"}, "Install GCC or Clang, or: pip install ziglang"),
        ("pass", {"CFLAGS": "-O0 -Dattend=1"}, "kernels did not compile"),
        ("pass", {"LATENTMT_PLATFORM": "amiga"}, "Unset it, or use manylinux"),
    ],
)
def test_there_is_no_wheel_without_kernels(tmp_path, code, variables, message):
    built = hatchling(f"{code}; build_wheel({str(tmp_path)!r})", **variables)
    assert built.returncode and message in built.stderr
    assert not list(tmp_path.iterdir())


def test_the_source_compiles_for_windows_and_exports_its_interface(tmp_path):
    """Linking is left out, since Zig first takes a minute to compile that system's start-up code."""
    flags, exported = Compiler(ZIG, Target("win_amd64", PLATFORMS["win_amd64"])).flags("avx2"), []
    for source in SOURCES:
        command = *ZIG, *flags, "-O1", "-Werror", "-c", source, "-o", tmp_path / "one.o"
        subprocess.run(command, check=True, env=os.environ | {"ZIG_GLOBAL_CACHE_DIR": str(tmp_path)})
        exported += re.findall(rb"-export:(\w+)", (tmp_path / "one.o").read_bytes())
    assert set(map(bytes.decode, exported)) == set(library.FUNCTIONS)
