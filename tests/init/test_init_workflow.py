import json
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from init_support import write_files
from support import SLIDE, cli, git

import framegate
from framegate.project import workflow

COMMAND = '[scenes.a]\nframes = "{out}"\ncommand = %s'
PROJECTS = [
    (
        {"framegate.toml": COMMAND % '["npx", "remotion"]', "../pnpm-lock.yaml": ""},
        ["setup-node", "cd ../\n", "pnpm install"],
        ["apt-get", "[browser]"],
    ),
    (
        {"framegate.toml": COMMAND % '["manim"]', "a.py": "MathTex('x')", "uv.lock": ""},
        ["libpango1.0-dev", "texlive", "uv sync"],
        ["setup-node"],
    ),
    (
        {"framegate.toml": SLIDE, "requirements.txt": ""},
        ["-r requirements.txt"],
        ["apt-get", "setup-node"],
    ),
    (
        {"framegate.toml": '[scenes.a]\npage = "a.html"\nduration = 1'},
        ["framegate[browser]", "playwright==", "framegate setup"],
        ["apt-get"],
    ),
]


@pytest.mark.parametrize(("files", "wanted", "unwanted"), PROJECTS)
def test_the_workflow_installs_what_the_scenes_need(tmp_path, files, wanted, unwanted):
    git(tmp_path, "init")
    (path,) = framegate.init(write_files(tmp_path / "my video", files), ci="github").written
    assert path == tmp_path / ".github/workflows/framegate-my-video.yml"
    text = path.read_text()
    assert [words for words in wanted + unwanted if words in text] == wanted
    assert 'working-directory: "my video"' in text
    if shutil.which("actionlint"):
        linted = subprocess.run(["actionlint", path], capture_output=True, text=True)
        assert linted.returncode == 0, linted.stdout


def test_a_workflow_is_never_overwritten(tmp_path):
    write_files(tmp_path, {".github/workflows/framegate.yml": "mine"})
    ended = [cli("init", "--ci", "github", cwd=tmp_path) for _ in range(2)]
    told = [(each.status, "exists already" in each.out + each.err) for each in ended]
    assert told == [(0, True), (2, True)]
    assert (tmp_path / ".github/workflows/framegate.yml").read_text() == "mine"


@pytest.mark.parametrize(
    ("origin", "requirement"),
    [
        (None, f"framegate=={framegate.__version__}"),
        ({"url": "file:///clone"}, "framegate @ ${FRAMEGATE_SOURCE:?"),
        (
            {"url": "https://example.invalid/f", "vcs_info": {"vcs": "git", "commit_id": "1f"}},
            "'framegate @ git+https://example.invalid/f@1f'",
        ),
    ],
)
def test_the_workflow_installs_the_framegate_that_wrote_it(
    project, monkeypatch, origin, requirement
):
    installed = SimpleNamespace(read_text=lambda _: origin and json.dumps(origin))
    monkeypatch.setattr(workflow.metadata, "distribution", lambda _: installed)
    result = framegate.init(project, ci="github")
    assert requirement in result.written[0].read_text()
    assert bool(result.notes) == ("SOURCE" in requirement)
