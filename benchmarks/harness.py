"""Timing whole processes, and the figures that benchmarks report."""

import os
import subprocess
import sys
from dataclasses import dataclass

FRAMEGATE = [sys.executable, "-m", "framegate"]
# A child inherits its parent's peak memory, so a small process stands between.
_TIMER = """
import os, sys, time
started = time.perf_counter()
to_stderr = [(os.POSIX_SPAWN_DUP2, 2, 1)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=to_stderr)
_, ending, usage = os.wait4(child, 0)
print(os.waitstatus_to_exitcode(ending), time.perf_counter() - started, usage.ru_maxrss)
"""


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        too_high = self.at_most is not None and self.value > self.at_most
        return not (too_low or too_high)


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


def cost_of(command, *, cwd=None, env=None, status=0, repeat=3, before=None) -> Cost:
    """Run a process `repeat` times; return its median time and its largest peak memory.

    It must exit with `status`, or with one of them if that is a tuple.
    """
    costs, statuses = [], status if isinstance(status, tuple) else (status,)
    for _ in range(repeat):
        if before:
            before()
        timed = [sys.executable, "-S", "-c", _TIMER, *map(str, command)]
        done = subprocess.run(timed, cwd=cwd, env=os.environ | (env or {}), capture_output=True)
        ending, seconds, kilobytes = map(float, done.stdout.split())
        if ending not in statuses:
            said = done.stderr[-2000:].decode(errors="replace")
            raise RuntimeError(f"{command} exited with {ending:g}:\n{said}")
        costs.append(Cost(seconds, kilobytes / 1024))
    seconds = sorted(cost.seconds for cost in costs)[repeat // 2]
    return Cost(seconds, max(cost.peak_mb for cost in costs))
