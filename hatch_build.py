"""Compiles the kernels, once for each instruction set. `python hatch_build.py` does so in the checkout."""

import os
import platform
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parent
SOURCES = sorted((ROOT / "native").glob("*.c"))
LIBRARIES = ROOT / "src" / "latentmt" / "engines" / "native" / "lib"
# The kernels say where a product and a sum are fused, so that every instruction set rounds alike.
FLAGS = [
    "-std=gnu11",
    "-O3",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fvisibility=hidden",
    "-Wall",
    "-Wextra",
]
_AVX2 = ["-mavx2", "-mfma"]
_AVX512 = [*_AVX2, "-mavx512bw", "-mavx512dq", "-mavx512vl"]
PLAIN = {"plain": ["-DLATENTMT_PLAIN"]}
X86 = {
    "avx2": _AVX2,
    "avxvnni": [*_AVX2, "-mavxvnni"],
    "avx512": _AVX512,
    "avx512vnni": [*_AVX512, "-mavx512vnni"],
}
ARM = {"neon": ["-march=armv8.2-a+dotprod"]}
_BY_MACHINE = {"x86_64": X86, "amd64": X86, "aarch64": ARM, "arm64": ARM}
INSTRUCTION_SETS = PLAIN | _BY_MACHINE.get(platform.machine().lower(), {})


def compile_library(name: str, folder: Path) -> str:
    """Returns why it failed, or nothing. `CC` names the compiler, and `CFLAGS` adds to its flags."""
    compiler, extra = shlex.split(os.environ.get("CC", "cc")), shlex.split(os.environ.get("CFLAGS", ""))
    library = folder / f"{name}.so"
    library.unlink(missing_ok=True)  # a running process may have it mapped
    flags = [*FLAGS, *INSTRUCTION_SETS[name], *extra, "-fPIC", "-shared"]
    try:
        done = subprocess.run(
            [*compiler, *flags, *SOURCES, "-o", library, "-lm"], capture_output=True, text=True
        )
    except OSError as error:
        return f"{name}: {error}"
    return f"{name}: {done.stderr}" if done.returncode else ""


def compile_libraries(folder: Path = LIBRARIES) -> list[str]:
    """Returns the failures. An old compiler may lack only the newest instruction sets."""
    folder.mkdir(exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [
            fault for fault in pool.map(lambda name: compile_library(name, folder), INSTRUCTION_SETS) if fault
        ]


class KernelsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        folder = LIBRARIES if version == "editable" else Path(self._scratch.name)
        for fault in compile_libraries(folder):
            self.app.display_warning(f"latentmt goes without the kernels for {fault}")
        if version != "editable" and any(folder.iterdir()):
            # They do not link to Python, so one wheel serves all its versions.
            system = sysconfig.get_platform().replace("-", "_").replace(".", "_")
            build_data.update(pure_python=False, tag=f"py3-none-{system}")
            build_data["force_include"][str(folder)] = LIBRARIES.relative_to(ROOT / "src").as_posix()

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


if __name__ == "__main__":
    sys.exit("\n".join(compile_libraries()) or 0)
