"""Compiles the kernels, once for each instruction set. `python hatch_build.py` does so in the checkout.

`CC` names the compiler, and `CFLAGS` adds to its flags. `LATENTMT_PLATFORM` names a wheel's platform tag to
build for, on any system, with the compiler in the `ziglang` package.
"""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

ROOT = Path(__file__).parent
SOURCES = sorted((ROOT / "native").glob("*.c"))
LIBRARIES = ROOT / "src" / "latentmt" / "engines" / "native" / "lib"
ZIG_REQUIREMENT = "ziglang>=0.17"
# The wheels that are published: each one's tag, and Zig's name for the oldest system that the tag promises.
PLATFORMS = {
    "manylinux_2_17_x86_64": "x86_64-linux-gnu.2.17",
    "manylinux_2_17_aarch64": "aarch64-linux-gnu.2.17",
    "macosx_11_0_x86_64": "x86_64-macos.11.0",
    "macosx_11_0_arm64": "aarch64-macos.11.0",
    "win_amd64": "x86_64-windows-gnu",
}
# The kernels say where a product and a sum are fused, so that every instruction set rounds alike.
FLAGS = ["-std=gnu11", "-fno-fast-math", "-ffp-contract=off", "-fno-math-errno", "-Wall", "-Wextra"]


class InstructionSet(NamedTuple):
    header: str  # in native/isa
    features: tuple[str, ...] = ()  # beyond what every processor of its family has


_AVX2 = "avx2", "fma"
_AVX512 = *_AVX2, "avx512f", "avx512bw", "avx512dq", "avx512vl"
INSTRUCTION_SETS = {
    "x86_64": {
        "ssse3": InstructionSet("ssse3.h", ("ssse3",)),
        "avx2": InstructionSet("avx2.h", _AVX2),
        "avxvnni": InstructionSet("avx2.h", (*_AVX2, "avxvnni")),
        "avx512": InstructionSet("avx512.h", _AVX512),
        "avx512vnni": InstructionSet("avx512.h", (*_AVX512, "avx512vnni")),
    },
    "aarch64": {"armv8": InstructionSet("neon.h"), "neon": InstructionSet("neon.h", ("dotprod",))},
}


class Target(NamedTuple):
    tag: str  # a wheel's
    triple: str  # Zig's

    @property
    def family(self) -> str:
        return self.triple.partition("-")[0]

    @property
    def is_windows(self) -> bool:
        return "windows" in self.triple

    @property
    def instruction_sets(self) -> dict[str, InstructionSet]:
        return {"plain": InstructionSet("plain.h")} | INSTRUCTION_SETS.get(self.family, {})


class Compiler(NamedTuple):
    command: tuple[str, ...]
    target: Target

    def flags(self, name: str) -> list[str]:
        """For one instruction set. They follow the user's, and so overrule those."""
        header, features = self.target.instruction_sets[name]
        # Each library is for one kind of processor, whichever kind the user's other programs are built for.
        users = [one for one in _words("CFLAGS") if not one.startswith(("-march=", "-mcpu="))]
        if self.command == ZIG:
            cpu = ["-target", self.target.triple, f"-mcpu={'+'.join(['baseline', *features])}", "-s"]
        elif self.target.family == "aarch64":
            cpu = [f"-march={'+'.join(['armv8.2-a', *features]) if features else 'armv8-a'}"]
        else:
            cpu = [f"-m{feature}" for feature in features]
        sharing = [] if self.target.is_windows else ["-fPIC", "-fvisibility=hidden"]
        return ["-O3", *users, *FLAGS, *sharing, *cpu, f'-DISA_HEADER="isa/{header}"']

    def library(self, name: str, sources: list[Path], scratch: Path) -> Path:
        library = scratch / f"{name}{'.dll' if self.target.is_windows else '.so'}"
        objects = [scratch / f"{name}-{source.stem}.o" for source in sources]
        for source, compiled in zip(sources, objects, strict=True):
            self._run([*self.flags(name), "-c", source, "-o", compiled], scratch)
        # Zig compiles its start-up code anew for each processor that it links for, which takes long.
        self._run([*self.flags("plain"), *objects, "-o", library, "-shared", "-lm"], scratch)
        return library

    def _run(self, arguments: list[str | Path], scratch: Path) -> None:
        # Zig would leave its cache in the user's home, which a build may not have.
        caches = dict.fromkeys(["ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"], str(scratch / "cache"))
        command, environment = [*self.command, *arguments], caches | dict(os.environ)
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        if done.returncode:
            raise BuildError(f"latentmt's kernels did not compile.\n{done.stderr}")


class BuildError(Exception):
    """There is no install without the kernels."""


ZIG = sys.executable, "-m", "ziglang", "cc"


def _words(variable: str) -> tuple[str, ...]:
    return tuple(shlex.split(os.environ.get(variable, "")))


def chosen_target() -> Target:
    if not (tag := os.environ.get("LATENTMT_PLATFORM")):
        return local_target()
    if tag not in PLATFORMS:
        raise BuildError(f"LATENTMT_PLATFORM cannot be {tag!r}. Unset it, or use {', '.join(PLATFORMS)}.")
    return Target(tag, PLATFORMS[tag])


def local_target() -> Target:
    """The tag is one that pip accepts here, and promises nothing of other Linux systems."""
    tag = next(tag for tag in platform_tags() if not tag.startswith(("manylinux", "musllinux")))
    endings = {"x86_64": "x86_64", "amd64": "x86_64", "aarch64": "aarch64", "arm64": "aarch64"}
    family = next((family for ending, family in endings.items() if tag.endswith(ending)), "native")
    linux = "linux-gnu.2.17" if platform.libc_ver()[0] == "glibc" else "linux-musl"
    systems = {"linux": linux, "macosx": "macos.11.0", "win": "windows-gnu"}
    return Target(tag, f"{family}-{systems.get(tag.partition('_')[0], 'native')}")


def installed_compiler(target: Target) -> Compiler | None:
    """GCC or Clang, if it builds a small file for every instruction set. An old one lacks the newest."""
    if target != local_target():
        return None
    # GCC for Windows does not align the stack for AVX, so a compiler is used there only if `CC` names it.
    usual = [] if target.is_windows else [("cc",), ("gcc",), ("clang",)]
    for command in [_words("CC")] if _words("CC") else usual:
        with TemporaryDirectory() as scratch:
            try:
                for name in target.instruction_sets:
                    Compiler(command, target).library(name, [ROOT / "native" / "processor.c"], Path(scratch))
            except (OSError, BuildError):
                continue
        return Compiler(command, target)
    return None


def compile_libraries(target: Target, folder: Path) -> None:
    compiler = installed_compiler(target) or Compiler(ZIG, target)
    if compiler.command == ZIG and not find_spec("ziglang"):
        raise BuildError("latentmt's kernels need a compiler. Install GCC or Clang, or: pip install ziglang")
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        names = target.instruction_sets
        libraries = list(pool.map(lambda name: compiler.library(name, SOURCES, Path(scratch)), names))
        folder.mkdir(exist_ok=True)
        for library in libraries:
            (folder / library.name).unlink(missing_ok=True)  # a running process may have it mapped
            shutil.copy(library, folder)


class KernelsHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [] if installed_compiler(chosen_target()) else [ZIG_REQUIREMENT]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch, target = TemporaryDirectory(), chosen_target()
        if version == "editable":
            compile_libraries(target, LIBRARIES)
            return
        compile_libraries(target, Path(self._scratch.name))
        # They do not link to Python, so one wheel serves all its versions.
        build_data.update(pure_python=False, tag=f"py3-none-{target.tag}")
        build_data["force_include"][self._scratch.name] = LIBRARIES.relative_to(ROOT / "src").as_posix()

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


if __name__ == "__main__":
    try:
        compile_libraries(local_target(), LIBRARIES)
    except BuildError as error:
        sys.exit(str(error))
