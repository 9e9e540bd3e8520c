"""A GitHub Actions workflow that installs what a project's scenes need, and checks them."""

import json
import re
import shlex
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from framegate import __version__
from framegate.media.formats import read_bytes
from framegate.model.settings import Scene
from framegate.sources.tree import repository_top, visible_files

_NPM_INSTALLS = {
    "pnpm-lock.yaml": "npx --yes pnpm install --frozen-lockfile",
    "yarn.lock": "corepack enable && yarn install --frozen-lockfile",
    "bun.lock": "npx --yes bun install --frozen-lockfile",
    "bun.lockb": "npx --yes bun install --frozen-lockfile",
    "package-lock.json": "npm ci",
}
_SYSTEM_PACKAGES = {"manim": "libcairo2-dev libpango1.0-dev", "hyperframes": "ffmpeg"}
_TEX_PACKAGES = "texlive texlive-latex-extra texlive-fonts-extra texlive-science dvisvgm"
_SOURCE_VARIABLE = "FRAMEGATE_SOURCE"
_OPENING = """\
name: Video
on: pull_request
permissions:
  contents: read
jobs:
  framegate:
    runs-on: ubuntu-24.04 # a fixed image keeps its fonts
    defaults:
      run:
        working-directory: {folder}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the pull request's merge commit, and its base
          lfs: true
      - uses: actions/setup-python@v6
        with:
          python-version: "{python}"
"""
_NODE = """\
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          package-manager-cache: false
"""
_CLOSING = """\
      - uses: actions/cache@v4
        with:
          path: {cache}
          key: {key}-${{{{ github.sha }}}}
          restore-keys: {key}-
      - run: framegate check --against HEAD^ --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{{{ !cancelled() }}}} # a passing report shows what the pull request blessed
        with:
          name: framegate
          path: |
            {state}/report.html
            {state}/proposal.zip
          include-hidden-files: true
"""


class Workflow(NamedTuple):
    path: Path
    text: str
    notes: list[str]


def github_workflow(root: Path, scenes: Sequence[Scene]) -> Workflow:
    top = repository_top(root)
    folder = root.relative_to(top)
    name = "-".join(re.findall(r"\w+", f"framegate {folder}"))
    words = " ".join(_words(scenes))
    pages, source = any(scene.page for scene in scenes), _framegate_source()
    needs_node = bool(re.search(r"\b(node|npx|npm|hyperframes)\b", words))
    needs_node |= pages and (root / "package.json").exists()
    commands = [
        *_system_install(root, words.lower()),
        *(_npm_install(root, top) if needs_node else ()),
        *_python_install(
            root, scenes, words, "framegate[browser]" if pages else "framegate", source
        ),
        *(["framegate setup"] if pages else []),
    ]
    state = (folder / ".framegate").as_posix()
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    text = _OPENING.format(folder=json.dumps(folder.as_posix()), python=python)
    text += _NODE * needs_node
    for command in commands:
        text += "      - run: |\n" + textwrap.indent(command, " " * 10) + "\n"
        if _SOURCE_VARIABLE in command:
            text += (
                f"        env:\n          {_SOURCE_VARIABLE}: ${{{{ vars.{_SOURCE_VARIABLE} }}}}\n"
            )
    text += _CLOSING.format(cache=json.dumps(f"{state}/cache"), key=name, state=state)
    unknown = (
        "This framegate was installed from a folder, which GitHub cannot reach. Set the "
        f"repository variable {_SOURCE_VARIABLE} to an address such as git+https://HOST/PATH@COMMIT."
    )
    return Workflow(
        top / ".github" / "workflows" / f"{name}.yml", text, [] if source else [unknown]
    )


def _words(scenes: Sequence[Scene]) -> Iterator[str]:
    for scene in scenes:
        for part in (*scene.prepare, *scene.command, *scene.toolchain, *scene.env):
            yield from [part] if isinstance(part, str) else part


def _system_install(root: Path, words: str) -> Iterator[str]:
    packages = [needed for tool, needed in _SYSTEM_PACKAGES.items() if tool in words]
    scripts = (root / name for name in visible_files(root) if name.endswith(".py"))
    uses_tex = re.compile(rb"\b(\w*Tex|\w*Matrix|DecimalNumber|Integer|Title|add_coordinates)\(")
    if "manim" in words and any(uses_tex.search(read_bytes(file)) for file in scripts):
        packages.append(_TEX_PACKAGES)
    if packages:
        yield f"sudo apt-get update\nsudo apt-get install --yes {' '.join(packages)}"


def _npm_install(root: Path, top: Path) -> Iterator[str]:
    """A workspace has its lock file, and is installed, in a folder above."""
    for depth, folder in enumerate((root, *root.parents)[: len(root.relative_to(top).parts) + 1]):
        for lock, command in _NPM_INSTALLS.items():
            if (folder / lock).exists():
                yield f"cd {'../' * depth}\n{command}" if depth else command
                return
    if (root / "package.json").exists():
        yield "npm install"


def _python_install(
    root: Path, scenes: Sequence[Scene], words: str, package: str, source: str | None
) -> Iterator[str]:
    venv = "venv" if re.search(r"(^| )venv/", words) else ".venv"
    pip, lines = f"{venv}/bin/pip", [f"python -m venv {venv}"]
    if any(scene.python for scene in scenes) or re.search(r"python|manim", words):
        if (root / "uv.lock").exists():
            pip, lines = "uv pip", ["pipx install uv", "uv sync --frozen"]
        elif (root / "requirements.txt").exists():
            lines.append(f"{pip} install -r requirements.txt")
        elif (root / "pyproject.toml").exists():
            lines.append(f"{pip} install --editable .")
        elif "manim" in words:
            lines.append(f"{pip} install manim # pin the version that you blessed with")
    unknown = f'"{package} @ ${{{_SOURCE_VARIABLE}:?Set this repository variable}}"'
    if "[browser]" in package:  # Playwright's version decides Chromium's
        with suppress(metadata.PackageNotFoundError):
            lines.append(f"{pip} install playwright=={metadata.version('playwright')}")
    lines.append(f"{pip} install {shlex.quote(package + source) if source else unknown}")
    yield "\n".join([*lines, f'echo "$PWD/{venv}/bin" >> "$GITHUB_PATH"'])


def _framegate_source() -> str | None:
    """Return what follows the name in a requirement for this very framegate, if CI can reach it."""
    recorded = metadata.distribution("framegate").read_text("direct_url.json")
    if not recorded:
        return f"=={__version__}"
    origin = json.loads(recorded)
    if origin["url"].startswith("file:"):
        return None
    vcs = origin.get("vcs_info")
    return f" @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else f" @ {origin['url']}"
