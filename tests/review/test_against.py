"""`check --against REV` asks what this change did."""

import os
import shutil
from pathlib import Path

import pytest
from browser_support import need_chromium
from git_repository import Repository
from support import COMMAND, SCENE, SLIDE, edit, write_project

import framegate

GREENER = "(20, 160, 70)", "(20, 200, 70)"
LIBRARY = SLIDE.replace("scene.py:draw", "artwork:draw")


@pytest.fixture
def repo(tmp_path):
    repository = Repository.create(tmp_path / "repo")
    repository.write(".gitignore", "__pycache__\nnode_modules\n")
    write_project(repository.path)
    return repository


def against(repo, root=""):
    result = framegate.check(root=repo.path / root, against="HEAD")
    return result.outcome, " | ".join(
        line for each in result.problems for line in (each.detail, *each.lines)
    )


def blessed(repo):
    framegate.bless(root=repo.path, reason="first look")
    repo.commit("Bless")
    shutil.rmtree(repo.path / ".framegate")
    return repo


def test_it_needs_no_goldens_and_shows_the_revisions_exact_frames(repo):
    repo.commit("Start")
    assert against(repo) == ("pass", "")
    edit(repo.path / "scene.py", *GREENER)
    result = framegate.check(root=repo.path, against="HEAD")
    [difference] = result.run.row.scenes["slide"].provenance.golden.differences
    assert (result.outcome, difference.kind, difference.new_colour) == (
        "fail",
        "recoloured",
        "#14c846",
    )
    assert result.run.assets["slide"].changed[0].before


def test_a_machine_that_draws_differently_passes_and_is_told_not_to_bless(repo, monkeypatch):
    blessed(repo)
    monkeypatch.setenv("FAULT", "pixel3")
    result = framegate.check(root=repo.path, against="HEAD")
    assert (result.outcome, result.proposal) == ("pass", None)
    assert "this machine draws differently" in result.problems[0].detail
    edit(repo.path / "scene.py", *GREENER)
    assert against(repo)[0] == "fail"


def test_goldens_that_were_blessed_since_do_not_pass_for_the_old_picture(repo):
    blessed(repo)
    edit(repo.path / "scene.py", *GREENER)
    framegate.bless(root=repo.path, reason="a greener ball")
    outcome, said = against(repo)
    assert outcome == "pass" and "a greener ball" in said and "#14c846" in said
    assert framegate.check(root=repo.path, against="HEAD").run.assets["slide"].playback
    edit(repo.path / "scene.py", *GREENER[::-1])
    assert against(repo)[0] == "fail"


def test_an_unchanged_scene_is_rendered_once(repo, tmp_path):
    edit(
        repo.path / "scene.py",
        "import os",
        f"import os\nopen({str(tmp_path / 'renders')!r}, 'a').write('x')",
    )
    blessed(repo)
    (tmp_path / "renders").unlink()
    assert (against(repo)[0], (tmp_path / "renders").read_text()) == ("pass", "x")


def test_other_dependencies_leave_it_to_the_goldens(repo):
    repo.commit("Start", {"requirements.txt": "painter==1"})
    repo.write("requirements.txt", "painter==2")
    outcome, said = against(repo)
    assert outcome == "inconclusive" and "requirements.txt differs" in said


def test_a_revision_that_does_not_render_leaves_it_to_the_goldens(repo):
    repo.commit("Broken", {"scene.py": "import nowhere"})
    repo.write("scene.py", SCENE)
    outcome, said = against(repo)
    assert outcome == "inconclusive" and "could not be rendered" in said


def test_the_video_is_held_to_the_revisions_but_small_losses_do_not_add_up(repo):
    repo.commit("Start", {"framegate.toml": COMMAND})
    edit(repo.path / "render.py", '"23"', '"35"')
    outcome, said = against(repo)
    assert outcome == "fail" and "crf 23 → 35" in said
    edit(repo.path / "render.py", '"35"', '"23"')
    blessed(repo)
    edit(repo.path / "render.py", '"23"', '"23.1"')
    repo.commit("A little coarser")
    edit(repo.path / "render.py", '"23.1"', '"26"')
    assert against(repo)[0] == "fail"


FINDER = """
import importlib.util, sys
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "artwork":
            return importlib.util.spec_from_file_location(name, {!r})
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("how", ["PYTHONPATH", "editable", "copied"])
def test_code_that_is_installed_from_the_tree_is_switched(repo, tmp_path, monkeypatch, how):
    source, site = repo.path / "src", tmp_path / "site-packages"
    repo.commit("Start", {"src/artwork/__init__.py": SCENE, "framegate.toml": LIBRARY})
    (site / "artwork-1.dist-info").mkdir(parents=True)
    paths = [source if how == "PYTHONPATH" else site, *filter(None, [os.environ.get("PYTHONPATH")])]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, paths)))
    if how == "editable":
        monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        (site / "sitecustomize.py").write_text(FINDER.format(str(source / "artwork/__init__.py")))
    if how == "copied":
        origin = f'{{"dir_info": {{}}, "url": "{repo.path.as_uri()}"}}'
        (site / "artwork-1.dist-info/direct_url.json").write_text(origin)
        (site / "artwork-1.dist-info/RECORD").write_text("artwork/__init__.py,,\n")
    outcomes = []
    for change in (("import os", "import os  # harmless"), GREENER):
        edit(source / "artwork/__init__.py", *change)
        if how == "editable":  # as if both edits came in one second, so that bytecode seems fresh
            os.utime(source / "artwork/__init__.py", (10**9, 10**9))
        if how == "copied":
            shutil.rmtree(site / "artwork", ignore_errors=True)  # with its bytecode, as pip does
            shutil.copytree(source / "artwork", site / "artwork")
        outcomes.append(against(repo)[0])
    assert outcomes == ["pass", "fail"]


def test_an_npm_workspace_is_switched_and_other_packages_are_linked(repo):
    draw = (
        "import runpy\nopen('../node_modules/lib/index.js')\n"
        "draw = runpy.run_path('../node_modules/@own/art/scene.py')['draw']"
    )
    repo.commit(
        "Start",
        {"packages/art/scene.py": SCENE, "video/scene.py": draw, "video/framegate.toml": SLIDE},
    )
    repo.write("node_modules/lib/index.js", "")
    (repo.path / "node_modules/@own").mkdir()
    (repo.path / "node_modules/@own/art").symlink_to(Path("../../packages/art"))
    assert against(repo, "video")[0] == "pass"
    edit(repo.path / "packages/art/scene.py", *GREENER)
    assert against(repo, "video")[0] == "fail"


@pytest.mark.parametrize("installed", ["site/node_modules", "node_modules"])
def test_a_page_finds_its_packages_at_the_revision_too(repo, installed):
    need_chromium()
    page = '<body><script src="node_modules/@lib/paint/a.js"></script><script>paint("red")</script>'
    scene = '[scenes.card]\npage = "site/index.html"\nsize = [64, 48]\nfps = 10\nduration = 0.2\n'
    scene += 'accept = ["clip_blank", "clip_frozen"]'
    repo.commit("Start", {"site/index.html": page, "framegate.toml": scene})
    repo.write(f"{installed}/@lib/paint/a.js", "paint = (c) => (document.body.bgColor = c);")
    if installed == "node_modules":
        (repo.path / "site/node_modules").symlink_to(Path("../node_modules"))
        repo.git("add", "--force", "site/node_modules")
        repo.commit("Link the packages")
    assert against(repo)[0] == "pass"
    edit(repo.path / "site/index.html", "red", "blue")
    assert against(repo)[0] == "fail"


def test_a_submodule_is_there_as_it_was(repo, tmp_path):
    art = Repository.create(tmp_path / "art")
    art.commit("Start", {"scene.py": SCENE})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", art.path.as_uri(), "art")
    repo.commit("Start", {"framegate.toml": SLIDE.replace("scene.py", "art/scene.py")})
    assert against(repo)[0] == "pass"
    edit(repo.path / "art/scene.py", *GREENER)
    (inner := Repository(repo.path / "art")).commit("Greener")
    assert against(repo)[0] == "fail"
    assert len(inner.git("worktree", "list").splitlines()) == 1
