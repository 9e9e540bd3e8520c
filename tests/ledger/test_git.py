import pytest
from git_repository import Repository

from framegate.errors import FramegateError
from framegate.ledger.git import commits_between, git_state, resolve_revision, subject_of, worktree
from framegate.model.row import GitState


@pytest.fixture
def repo(tmp_path):
    repository = Repository.create(tmp_path / "repo")
    repository.commit("Start", {"engine.py": "1", "video é/scene.py": "first"})
    return repository


@pytest.fixture
def project(repo):
    return repo.path / "video é"


def test_a_clean_tree_gives_its_commit_and_branch(repo, project):
    assert git_state(project) == GitState(repo.git("rev-parse", "HEAD"), "main", False)
    repo.git("switch", "--detach")
    assert git_state(project).branch is None


@pytest.mark.parametrize(
    ("name", "dirty"),
    [
        ("video é/ledger/row.json", False),
        ("video é/.framegate/report.html", False),
        ("video é/scene.py", True),
        ("video é/goldens/new.png", True),
        ("engine.py", True),
        ("ledger/accounts.csv", True),
    ],
)
def test_anything_but_the_projects_rows_and_state_makes_the_tree_dirty(repo, project, name, dirty):
    repo.git("config", "status.showUntrackedFiles", "no")
    repo.write(name, "changed")
    assert git_state(project).dirty is dirty


def test_without_a_repository_a_commit_or_git_nothing_is_known(tmp_path, project, monkeypatch):
    assert git_state(tmp_path) == GitState()
    assert git_state(Repository.create(tmp_path / "empty").path) == GitState()
    monkeypatch.setenv("PATH", str(tmp_path))
    assert git_state(project) == GitState()
    with pytest.raises(FramegateError, match="Is it installed"):
        resolve_revision(project, "HEAD")


def test_tags_and_searches_resolve_to_commits(repo, project):
    first = repo.git("rev-parse", "HEAD")
    repo.git("tag", "--annotate", "v1", "-m", "One")
    repo.commit("Later")
    assert {resolve_revision(project, rev) for rev in ("v1", "HEAD~1", ":/Start")} == {first}


@pytest.mark.parametrize(
    "rev", ["", "nope", "--all", "--git-dir", "^HEAD", "HEAD..HEAD", "HEAD:engine.py", "a\0b"]
)
def test_what_names_no_single_commit_is_refused(project, rev):
    with pytest.raises(FramegateError, match="names no commit"):
        resolve_revision(project, rev)


def test_a_worktree_has_the_old_files_and_leaves_nothing_behind(repo, project):
    repo.commit("Second", {"video é/scene.py": "second"})
    repo.write("video é/scene.py", "staged")
    repo.git("add", "--all")
    with pytest.raises(ZeroDivisionError), worktree(project, "HEAD~1") as old:
        assert (old / "scene.py").read_text() == "first"
        (old / "output.png").write_text("left by a render")
        raise ZeroDivisionError
    assert not old.parent.exists()
    assert len(repo.git("worktree", "list").splitlines()) == 1
    assert repo.git("show", ":video é/scene.py") == (project / "scene.py").read_text() == "staged"


def test_a_worktree_runs_no_hook(repo, project):
    repo.write(".git/hooks/post-checkout", f"#!/bin/sh\ntouch '{repo.path}/hooked'\n")
    (repo.path / ".git/hooks/post-checkout").chmod(0o755)
    with worktree(project, "HEAD"):
        assert not (repo.path / "hooked").exists()


def test_a_worktree_made_inside_a_commit_hook_leaves_the_index_alone(repo, project, monkeypatch):
    repo.commit("Second", {"engine.py": "2"})
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.path / ".git/index"))
    with worktree(project, "HEAD~1"):
        assert repo.git("show", ":engine.py") == "2"


def test_a_commit_from_before_the_project_is_refused(repo):
    repo.commit("Add a project", {"later/scene.py": ""})
    with (
        pytest.raises(FramegateError, match="has no folder later/"),
        worktree(repo.path / "later", "HEAD~1"),
    ):
        pass


def test_commits_between_follow_first_parents_oldest_first(repo, project):
    good = repo.git("rev-parse", "HEAD")
    repo.git("switch", "-c", "side")
    repo.commit("Side")
    repo.git("switch", "main")
    repo.commit("Main")
    repo.git("merge", "--no-ff", "side", "-m", "Merge")
    found = commits_between(project, good, "main")
    assert [subject_of(project, sha) for sha in found] == ["Main", "Merge"]
    with pytest.raises(FramegateError, match="older commit first"):
        commits_between(project, "main", good)


def test_outside_a_repository_a_revision_is_refused_in_gits_words(tmp_path):
    with pytest.raises(FramegateError, match="git says"):
        resolve_revision(tmp_path, "main")
