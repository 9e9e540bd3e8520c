"""The processor time and memory that a container allows, which may be far less than the machine's.

Linux states both in control groups, of version 1 or 2. A limit on any ancestor counts too.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

lazy import psutil

_MEMBERSHIP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The limit, the use, and the entry of memory.stat for cached files that give way to programs.
_MEMORY_FILES = (
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)
_CPU_FILES = (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us"))


@cache
def core_limits() -> list[int]:
    """Return each quota of processor time, in whole cores."""
    limits = []
    for group in _groups("cpu"):
        for files in _CPU_FILES:
            with suppress(OSError, ValueError):  # no limit is "max", -1 or no file
                quota, period = map(int, " ".join((group / f).read_text() for f in files).split())
                if quota > 0:
                    limits.append(math.ceil(quota / period))
    return limits


def free_bytes() -> int:
    """Return how much more memory this process and its children can take."""
    return max(min([psutil.virtual_memory().available, *_room_under_limits()]), 0)


def _room_under_limits() -> Iterator[int]:
    for group in _groups("memory"):
        for limit, use, cached in _MEMORY_FILES:
            with suppress(OSError, ValueError):
                room = int((group / limit).read_text()) - int((group / use).read_text())
                counts = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
                yield room + int(counts.get(cached, 0))


def _groups(controller: str) -> Iterator[Path]:
    """Yield this process's group and those above it. A container may see its own as the top."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                top, own = _GROUPS / (controllers and controller), Path(name.lstrip("/"))
                yield from (top / each for each in (own, *own.parents))
