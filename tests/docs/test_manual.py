"""The examples in the README and the manual, run as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import git

import framegate
from framegate.cli import app
from framegate.model.settings import LeverTable, Scene
from framegate.panel import METRICS
from framegate.project.project import load_project
from framegate.stage.project import write_demo

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
IDENTITY = {
    f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
}


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def run_lines(block, folder):
    env = (
        os.environ
        | IDENTITY
        | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    )
    for line in block.splitlines():
        done = subprocess.run(line, shell=True, cwd=folder, env=env, capture_output=True, text=True)
        expected = re.search(r"# exits with (\d)", line)
        assert done.returncode == int(expected[1] if expected else 0), (
            line,
            done.stdout,
            done.stderr,
        )


@pytest.fixture(scope="module")
def blessed_demo(tmp_path_factory):
    root = tmp_path_factory.mktemp("manual") / "demo"
    write_demo(root, "svg")
    framegate.bless(root=root, reason="first look")
    framegate.run("sprite", root=root)
    framegate.run(root=root)
    return root


@pytest.fixture
def demo(blessed_demo, tmp_path):
    return shutil.copytree(blessed_demo, tmp_path / "demo")


def test_getting_started_works_from_top_to_bottom(tmp_path):
    page = "docs/getting-started.md"
    git(tmp_path, "init")
    (tmp_path / "ball.py").write_text(*blocks(page, "python"))
    (tmp_path / "framegate.toml").write_text(*blocks(page, "toml"))
    run_lines("".join(blocks(page, "sh")), tmp_path)


@pytest.mark.parametrize("page", ["commands", "goldens", "levers", "comparing"])
def test_a_pages_python_runs_in_the_demo(demo, page):
    examples = blocks(f"docs/{page}.md", "python")
    assert examples
    for example in examples:
        (demo / "test_example.py").write_text(example)
        as_test = "pytest test_example.py --framegate-bless first\npytest test_example.py"
        run_lines(as_test if "def test_" in example else "python test_example.py", demo)


@pytest.mark.parametrize("page", ["levers", "ci"])
def test_a_pages_commands_run_in_the_demo(demo, page):
    run_lines(*blocks(f"docs/{page}.md", "sh"), demo)


def test_the_commands_of_comparing_run_in_the_demo(demo):
    run_lines("git init -b main\ngit add . && git commit -m start", demo)
    for name, row in zip(("old", "new"), framegate.compare.latest_rows(root=demo), strict=True):
        shutil.copy(row, demo / f"{name}.json")
    run_lines("git add . && git commit -m rows\n" + blocks("docs/comparing.md", "sh")[0], demo)


def test_the_manuals_levers_are_caught_in_the_demo(demo):
    with (demo / "framegate.toml").open("a") as file:
        file.write(*blocks("docs/levers.md", "toml"))
    assert framegate.exam(["jagged", "slow_blink"], root=demo).outcome == "pass"


def test_every_project_file_in_the_manual_loads(tmp_path):
    examples = [block for page in PAGES for block in blocks(page, "toml") if "[scenes." in block]
    assert len(examples) >= 4
    for example in examples:
        (tmp_path / "framegate.toml").write_text(example)
        assert load_project(tmp_path).specs


def test_every_command_key_and_metric_is_in_the_manual():
    documented = {
        "docs/commands.md": app.commands,
        "docs/project-file.md": Scene.__struct_fields__,
        "docs/levers.md": [*LeverTable.__struct_fields__, *framegate.mutations.LEVERS],
        "docs/metrics.md": METRICS,
    }
    assert [
        name
        for page, names in documented.items()
        for name in names
        if f"`{name}" not in text_of(page)
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(linked), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-").strip("`") for heading in headings]
