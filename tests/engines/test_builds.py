import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import hatch_build
from latentmt.engines.native import library

EXERCISE = Path(__file__).parent / "exercise.c"


def compiled(program, compiler, *parts):
    flags = *hatch_build.FLAGS, "-Werror", f"-I{hatch_build.ROOT / 'native'}"
    subprocess.run([compiler, *flags, EXERCISE, *parts, "-o", program, "-lm"], check=True)
    return program


@pytest.fixture(scope="module")
def plain_output(tmp_path_factory):
    program = compiled(tmp_path_factory.mktemp("plain") / "exercise", "cc", library.FOLDER / "plain.so")
    lines = subprocess.check_output([program, "plain"], text=True).splitlines()
    assert len(set(lines)) == 18
    return lines


def test_neon_equals_plain_c_bit_for_bit(plain_output, tmp_path):
    if not all(map(shutil.which, ["aarch64-linux-gnu-gcc", "qemu-aarch64"])):
        pytest.skip("there is no compiler or no emulator for Arm")
    parts = *hatch_build.SOURCES, *hatch_build.ARM["neon"], "-static"
    program = compiled(tmp_path / "exercise", "aarch64-linux-gnu-gcc", *parts)
    assert subprocess.check_output(["qemu-aarch64", program, "neon"], text=True).splitlines() == plain_output
    assert subprocess.run(["qemu-aarch64", "-cpu", "cortex-a72", program, "neon"]).returncode == 1


def test_the_sanitisers_find_nothing(plain_output, tmp_path):
    name, checks = (
        library.instruction_set(),
        ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
    )
    program = compiled(
        tmp_path / "exercise", "cc", *hatch_build.SOURCES, *hatch_build.INSTRUCTION_SETS[name], *checks
    )
    output = subprocess.check_output([program, name], text=True, env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert output.splitlines() == plain_output


@pytest.mark.parametrize("has_compiler", [True, False])
def test_a_wheel_carries_the_kernels_that_could_be_compiled(tmp_path, has_compiler):
    environment = os.environ | ({"CFLAGS": "-O0"} if has_compiler else {"CC": "no-such-compiler"})
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=hatch_build.ROOT, env=environment, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    expected = [f"latentmt/engines/native/lib/{name}.so" for name in hatch_build.INSTRUCTION_SETS]
    assert {name for name in names if name.endswith((".so", ".safetensors"))} == set(expected * has_compiler)
    assert "latentmt/starter/student.bin" in names
    assert wheel.name.endswith("-py3-none-any.whl") != has_compiler
