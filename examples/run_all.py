"""Try the examples with the real programs, as a new user would.

An example without a framegate.toml gets one from `framegate init`. Each is blessed and checked.
Then it is damaged, by the edits below or by its own levers, and the check must notice.

Each runs in a temporary copy. Python packages go into an environment of their own in the
user's cache, and npm packages into the copy. HyperFrames needs ffmpeg on PATH.
"""

import argparse
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

EXAMPLES = Path(__file__).parent
NAMES = sorted(each.name for each in EXAMPLES.iterdir() if each.is_dir() and each.name[0].isalpha())


class Edit(NamedTuple):
    """A change to an example, and the kind of difference that the check must report for it."""

    file: str
    old: str
    new: str
    kind: str


EDITS = {
    "hyperframes": [
        Edit("index.html", "left: 200px", "left: 204px", "moved"),
        Edit("index.html", 'data-volume="0.8"', 'data-volume="0.5"', "sound_gain"),
    ],
    "manim": [
        Edit("morph.py", "Circle(3.4, color=RED_D", "Circle(3.4, color=BLUE_D", "recoloured"),
        Edit("morph.py", "gain=-2", "gain=-6", "sound_gain"),
    ],
    "moviepy": [Edit("slide.py", "24, 1, 0.4", "24, 1, 0.25", "sound_gain")],
    "mp4": [
        Edit("export.py", "BADGE_LEFT = 200", "BADGE_LEFT = 204", "moved"),
        Edit("export.py", "VOLUME = 0.4", "VOLUME = 0.25", "sound_gain"),
    ],
    "remotion": [
        Edit("src/Root.jsx", "left: 40, top: 30", "left: 44, top: 30", "moved"),
        Edit("src/Root.jsx", "<Sequence from={6}>", "<Sequence from={8}>", "sound_offset"),
    ],
}


class Missed(Exception):
    """framegate did not answer as it should."""


def prepare(name: str, folder: Path) -> dict[str, str]:
    """Copy an example to `folder` and install what it needs; return the environment to run in."""
    leftovers = shutil.ignore_patterns("node_modules", "goldens", "ledger", ".*")
    shutil.copytree(EXAMPLES / name, folder, ignore=leftovers, dirs_exist_ok=True)
    if (folder / "package.json").exists():
        flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
        subprocess.run([shutil.which("npm") or "npm", "install", *flags], cwd=folder, check=True)
    if not (folder / "requirements.txt").exists():
        return dict(os.environ)
    programs = python_environment(folder / "requirements.txt")
    return os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}


def python_environment(requirements: Path) -> Path:
    """Return the folder of programs of an environment that has these requirements."""
    key = hashlib.sha256(sys.version.encode() + requirements.read_bytes()).hexdigest()[:12]
    home = user_cache_path("framegate") / "examples" / key
    programs = Path(sysconfig.get_path("scripts", "venv", {"base": home}))
    if not (complete := home / "complete").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        install = ["install", "--quiet", "--disable-pip-version-check", "-r", requirements]
        subprocess.run([programs / "pip", *install], check=True)
        complete.touch()
    return programs


def examine(name: str, folder: Path, env: dict[str, str]) -> None:
    """Raise unless the example passes as it is, and all that damages it is caught."""

    def framegate(*arguments: str, status: int = 0) -> None:
        print("\n$", shlex.join(["framegate", *arguments]), flush=True)
        command = [sys.executable, "-m", "framegate", *arguments]
        if (ended := subprocess.call(command, cwd=folder, env=env)) != status:
            raise Missed(f"framegate {arguments[0]} exited with {ended}, not {status}")

    def export() -> None:
        """The MP4 example's videos come from a program that framegate knows nothing about."""
        if (folder / "export.py").exists():
            subprocess.run([sys.executable, "export.py"], cwd=folder, check=True)

    export()
    if not (project := folder / "framegate.toml").exists():
        framegate("init")
    framegate("bless", "--reason", "first look")
    framegate("check")
    for edit in EDITS.get(name, []):
        print(f"\nIn {edit.file}, {edit.old} becomes {edit.new}")
        original = (folder / edit.file).read_text("utf-8")
        (folder / edit.file).write_text(original.replace(edit.old, edit.new), "utf-8")
        export()
        framegate("check", status=1)
        reported = (folder / ".framegate" / "last-run.json").read_text("utf-8")
        if edit.kind not in re.findall(r'"kind": *"(\w+)"', reported):
            raise Missed(f"the check failed, but did not report {edit.kind}")
        (folder / edit.file).write_text(original, "utf-8")
    if levers := tomllib.loads(project.read_text("utf-8")).get("levers"):
        framegate("exam", *levers)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(NAMES)}")
    names = parser.parse_args().names or NAMES
    if unknown := sorted(set(names) - set(NAMES)):
        parser.error(f"no example is called {unknown[0]}; choose from: {', '.join(NAMES)}")
    failures = {}
    for name in names:
        print(f"\n== {name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            try:
                examine(name, Path(folder), prepare(name, Path(folder)))
            except (Missed, subprocess.CalledProcessError, OSError) as error:
                failures[name] = f"failed: {error}"
    print("", *(f"{name}: {failures.get(name, 'passed')}" for name in names), sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
