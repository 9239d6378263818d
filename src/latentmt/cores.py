"""How many cores this process may keep busy."""

import math
import os
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path

_QUOTA = Path("/sys/fs/cgroup/cpu.max")  # a container's share of a machine whose every core it sees

is_worker = ContextVar("is_worker", default=False)  # such a process has one core, and starts no threads


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # there is no such file, or it says "max"
        allowed, period = map(int, _QUOTA.read_bytes().split())
        return min(cores, math.ceil(allowed / period))
    return cores
