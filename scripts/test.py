"""Install framegate into .venv, get a browser where possible, and run the tests.

Arguments go to pytest. Only the standard library is used: this runs before anything is installed.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def python(*arguments: str) -> int:
    return subprocess.call([PYTHON, *arguments], cwd=ROOT)


def main() -> int:
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    if status := python("-m", "pip", "install", "--quiet", "--editable", ".[dev]"):
        return status
    python("-m", "compileall", "-q", "src")  # the tests start hundreds of processes
    if python("-m", "framegate", "setup"):
        print("The tests that need what is missing will be skipped.", flush=True)
    return python("-m", "pytest", "--numprocesses=auto", "--dist=loadfile", *sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
