"""Compiling kernels, keeping their machine code, and running it in later processes."""

import os
import subprocess
import sys

import numpy as np
import pytest
from support import edit, write_project

from framegate.pixels.jit import kernel

DILATING = """
import sys
import numpy as np
from framegate.pixels.masks import dilated
print(dilated(np.eye(3, dtype="u1")).sum(), "numba" in sys.modules)
"""
RUNNING = "import sys, framegate; framegate.run(cache=False); print('numba' in sys.modules)"
SHARED_STEP = "from framegate.pixels.jit import step\nBIAS = 0\n@step\ndef more(x): return x + 1"
ITS_KERNEL = """
from framegate.pixels.jit import kernel
from shared import BIAS, more
@kernel
def total(x): return more(x) + BIAS
print(total(1))
"""


def printed(script, cwd=None, **env):
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, cwd=cwd, env=os.environ | env, text=True).strip()


@kernel
def weighted(values, weights):
    total = 0.0
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            total += values[row, column] * weights[0] + column * weights[1]
            total *= 0.5
    return total


@kernel
def fill(values):
    if not values.size:
        raise ValueError("nothing to fill")
    values[0] = 1


def test_each_kind_of_argument_gets_its_own_machine_code():
    grid = np.arange(12).reshape(3, 4)
    for values, weights in [
        (grid, (2, 3)),
        (grid, (0.5, 0.25)),
        (grid.astype("u1"), (2, 3)),
        (grid.T, (2, 3)),
        (grid[:, ::2], (2, 3)),
    ]:
        assert weighted(values, weights) == weighted.function(values, weights)


def test_a_kernel_cannot_write_to_a_read_only_array():
    fill(values := np.zeros(1))
    values[0], values.flags.writeable = 0, False
    with pytest.raises(Exception, match="readonly"):
        fill(values)
    assert values[0] == 0


def test_an_error_in_a_kernel_is_raised():
    with pytest.raises(ValueError, match="nothing to fill"):
        fill(np.zeros(0))


def test_kernels_work_with_a_damaged_cache_and_with_none(tmp_path):
    def run(folder=tmp_path):
        return printed(DILATING, NUMBA_CACHE_DIR=str(folder))

    assert [run(), run()] == ["9 True", "9 False"]
    [kept] = tmp_path.iterdir()
    kept.write_bytes(kept.read_bytes()[:-40])
    assert [run(), run()] == ["9 True", "9 False"]
    assert run(kept / "no folder") == "9 True"


def test_code_for_another_processor_is_not_taken(tmp_path):
    for processor in ({}, {"NUMBA_CPU_NAME": "generic"}):
        assert printed(DILATING, NUMBA_CACHE_DIR=str(tmp_path), **processor) == "9 True"
    pretending = "from llvmlite import binding; binding.get_host_cpu_name = lambda: 'generic'\n"
    assert printed(pretending + DILATING, NUMBA_CACHE_DIR=str(tmp_path)) == "9 True"


def test_a_second_start_does_not_load_numba(blessed):
    assert [printed(RUNNING, blessed) for _ in range(2)][1] == "False"


def test_a_kernel_follows_a_step_and_a_constant_of_another_file(tmp_path):
    write_project(tmp_path, shared=SHARED_STEP, own=ITS_KERNEL)

    def total():
        return int(subprocess.check_output([sys.executable, "-B", "own.py"], cwd=tmp_path))

    assert total() == 2
    edit(tmp_path / "shared.py", "x + 1", "x + 2")
    assert total() == 3
    (tmp_path / "shared.py").write_text(SHARED_STEP.replace("BIAS = 0", "from bias import BIAS"))
    for bias in (10, 20):
        (tmp_path / "bias.py").write_text(f"BIAS = {bias}")
        assert total() == 2 + bias
