"""The processes, devices and precision that a run works with."""

import ctypes
import os
import platform
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar, cast

import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from accelerate.utils import broadcast_object_list

from latentmt.engines.networks import checked_device
from latentmt.errors import LatentMTError

T = TypeVar("T")
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


class Machine:
    def __init__(self, device: str, precision: str) -> None:
        checked_device(device)
        # The other ranks wait while the first prepares the corpus, which can take hours.
        started = int(os.environ.get("WORLD_SIZE", 1))
        backend = None if started == 1 else "gloo" if device == "cpu" else "nccl"
        patience = InitProcessGroupKwargs(backend=backend, timeout=timedelta(days=1))
        self.accelerator = Accelerator(cpu=device == "cpu", kwargs_handlers=[patience])
        self.device: torch.device = torch.device("cpu") if device == "cpu" else self.accelerator.device
        self.rank: int = self.accelerator.process_index
        self.processes: int = self.accelerator.num_processes
        if self.processes != started:
            raise LatentMTError(
                f"Only {self.processes} of {started} processes joined. Start them with torchrun."
            )
        self.is_writer = self.rank == 0
        self.threads = torch.get_num_threads()
        self.bfloat16 = precision == "bfloat16" or (precision == "auto" and _has_bfloat16(device))
        _tune_cpu()

    def __str__(self) -> str:
        precision = "bfloat16" if self.bfloat16 else "float32"
        return f"{self.device.type} in {precision} (processes × threads: {self.processes} × {self.threads})"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16)

    def agreed(self, decide: Callable[[], T]) -> T:
        """Run `decide` in the writing process alone, and give every process its result or its error."""
        result, failure = None, None
        if self.is_writer:
            try:
                result = decide()
            except (LatentMTError, OSError) as error:
                failure = error
        result, failure = broadcast_object_list([result, failure])
        if failure:
            raise failure
        return cast(T, result)


def _has_bfloat16(device: str) -> bool:
    """Emulated bfloat16 is several times slower than float32."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))


def _tune_cpu() -> None:
    torch.set_flush_denormal(True)
    # The matrix library compiles a kernel for each shape, and batches come in thousands of shapes.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16384")
    if platform.libc_ver()[0] == "glibc":
        # Keep freed memory, or each step pays again for the page faults of its large tensors.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
