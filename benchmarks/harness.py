"""Timing whole processes, and the figures that benchmarks report."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

FRAMEGATE = [sys.executable, "-m", "framegate"]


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
    """Run a process `repeat` times; return its median time and its largest peak memory."""
    costs = []
    for _ in range(repeat):
        if before:
            before()
        with tempfile.TemporaryFile() as output:
            started = time.perf_counter()
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=cwd,
                env=os.environ | (env or {}),
                stdout=output,
                stderr=output,
            )
            _, ending, usage = os.wait4(process.pid, 0)
            costs.append(Cost(time.perf_counter() - started, usage.ru_maxrss / 1024))
            process.returncode = os.waitstatus_to_exitcode(ending)
            if process.returncode != status:
                output.seek(0)
                said = output.read()[-2000:].decode(errors="replace")
                raise RuntimeError(f"{command} exited with {process.returncode}:\n{said}")
    seconds = sorted(cost.seconds for cost in costs)[repeat // 2]
    return Cost(seconds, max(cost.peak_mb for cost in costs))
