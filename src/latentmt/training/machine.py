"""The processes, devices and precision that a run works with."""

import atexit
import ctypes
import gc
import os
import platform
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from importlib import import_module
from typing import Any, TypeVar, cast

import numpy as np
import torch
from torch import Tensor, distributed, nn

from latentmt.engines.torch_networks import checked_device
from latentmt.errors import LatentMTError

T = TypeVar("T")
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


class Machine:
    def __init__(self, device: str, precision: str) -> None:
        self.device = checked_device(device)
        self.rank, self.processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
        if self.is_gpu:
            self.device = _own_gpu()
        if self.processes > 1 and not distributed.is_initialized():
            _join(self.is_gpu)
        self.is_writer = self.rank == 0
        self.threads = torch.get_num_threads()
        self.bfloat16 = precision == "bfloat16" or (precision == "auto" and has_bfloat16(device))
        _tune_cpu()

    def __str__(self) -> str:
        place = torch.cuda.get_device_name(self.device) if self.is_gpu else "cpu"
        precision = "bfloat16" if self.bfloat16 else "float32"
        return f"{place} in {precision} (processes × threads: {self.processes} × {self.threads})"

    @property
    def is_gpu(self) -> bool:
        return self.device.type == "cuda"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16)

    def sent(self, values: np.ndarray) -> Tensor:
        """To the device, without waiting for it."""
        tensor = torch.from_numpy(values)
        return (tensor.pin_memory() if self.is_gpu else tensor).to(self.device, non_blocking=True)

    def in_parallel(self, module: nn.Module) -> Any:
        """The module, with its gradients averaged over the processes."""
        if self.processes == 1:
            return module
        devices = [self.device] if self.is_gpu else None
        # No buffer ever changes, and a frozen encoder is too large to send at each step.
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # 2.11 lacks its successor
            return nn.parallel.DistributedDataParallel(module, devices, broadcast_buffers=False)

    def wait_for_all(self) -> None:
        if self.processes > 1:
            distributed.barrier()

    def agreed(self, decide: Callable[[], T]) -> T:
        """Run `decide` in the writing process alone, and give every process its result or its error."""
        outcome: list[Any] = [None, None]
        if self.is_writer:
            try:
                outcome[0] = decide()
            except (LatentMTError, OSError) as error:
                outcome[1] = error
        if self.processes > 1:
            distributed.broadcast_object_list(outcome)
        if outcome[1]:
            raise outcome[1]
        return cast(T, outcome[0])


@contextmanager
def denormals_flushed() -> Iterator[None]:
    """They are slow, and training makes many. The caller's own arithmetic may need them afterwards."""
    were_flushed = sys.float_info.min / 2 == 0
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(were_flushed)


def _own_gpu() -> torch.device:
    index, count = int(os.environ.get("LOCAL_RANK", torch.cuda.current_device())), torch.cuda.device_count()
    if index >= count:
        raise LatentMTError(f"This machine has {count} GPUs. Lower torchrun's --nproc-per-node to that.")
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


def _join(is_gpu: bool) -> None:
    # PyTorch imports this when it needs it, and its default arguments would then hold the group for ever.
    import_module("torch.distributed.nn")
    try:
        # The other ranks wait while the first prepares the corpus, which can take hours.
        distributed.init_process_group("nccl" if is_gpu else "gloo", timeout=timedelta(days=1))
    except ValueError as error:
        raise LatentMTError(f"The processes cannot meet ({error}). Start them with torchrun.") from None
    atexit.register(_leave)


def _leave() -> None:
    """The group's threads end when nothing holds it. One that outlives Python can abort the process."""
    gc.collect()
    distributed.destroy_process_group()


def has_bfloat16(device: str) -> bool:
    """Emulated bfloat16 is several times slower than float32."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))


def _tune_cpu() -> None:
    # The matrix library compiles a kernel for each shape, and batches come in thousands of shapes.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16384")
    if platform.libc_ver()[0] == "glibc":
        # Keep freed memory, or each step pays again for the page faults of its large tensors.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
