from itertools import count

import pytest
from git_repository import Repository
from row_factory import ENCODE, document, edited, row, values

from framegate.ledger import index
from framegate.ledger.baseline import baseline_for
from framegate.ledger.codec import row_from
from framegate.ledger.git import git_state
from framegate.ledger.scenes import environment_of
from framegate.ledger.store import file_row

_minutes = count()


def run(root, scenes=("logo",), edits=None):
    """File a row for the tree as it is, later than every row before it."""
    git, (hour, minute) = git_state(root), divmod(next(_minutes), 60)
    made = document(scenes, sha=git.sha, dirty=git.dirty, time=f"2030-01-01T{hour:02}:{minute:02}Z")
    filed = row_from(edited(made, edits or {}))
    file_row(root, filed)
    return filed


@pytest.fixture
def repo(tmp_path):
    repository = Repository.create(tmp_path / "repo")
    repository.commit("Start", {"scene.py": "1"})
    return repository


def squash_a_branch_with_a_row(repo):
    run(repo.path)
    repo.commit("File a row")
    repo.git("switch", "-c", "feature")
    repo.commit("Raise the CRF", {"encode.sh": "40"})
    accepted = run(repo.path)
    repo.commit("Accept it")
    repo.git("switch", "main")
    repo.commit("Meanwhile", {"scene.py": "2"})
    repo.git("merge", "--squash", "feature")
    repo.commit("Squashed")
    return accepted


def test_the_nearest_ancestor_wins_over_a_newer_row_of_an_older_commit(repo):
    repo.commit("Second")
    nearest = run(repo.path)
    repo.git("switch", "--detach", "HEAD~1")
    run(repo.path)
    repo.git("switch", "main")
    repo.commit("Third")
    baseline = baseline_for(repo.path, ["logo"])
    assert baseline.row == nearest
    assert f"nearest ancestor ({nearest.provenance.git.sha[:7]})" in baseline.description


@pytest.mark.parametrize("committed", [False, True])
def test_a_newer_row_of_an_unmerged_branch_is_not_the_baseline(repo, committed):
    ours = run(repo.path)
    repo.commit("File a row")
    repo.git("switch", "-c", "experiment")
    repo.commit("Experiment", {"scene.py": "2"})
    run(repo.path)
    repo.git("switch", "main")
    if committed:
        repo.commit("Commit the stray row")
    assert baseline_for(repo.path, ["logo"]).row == ours


def test_a_merged_branch_brings_its_row(repo):
    run(repo.path)
    repo.commit("File a row")
    repo.git("switch", "-c", "feature")
    repo.commit("Change", {"scene.py": "2"})
    theirs = run(repo.path)
    repo.commit("File a row")
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "feature", "-m", "Merge")
    assert baseline_for(repo.path, ["logo"]).row == theirs


@pytest.mark.parametrize("clone", [None, ["--single-branch"], ["--depth=1"]])
def test_a_squashed_branchs_row_wins_over_an_older_ancestors_and_says_so(repo, tmp_path, clone):
    accepted = squash_a_branch_with_a_row(repo)
    where = repo.clone(tmp_path / "clone", *clone) if clone else repo
    baseline = baseline_for(where.path, ["logo"])
    assert baseline.row == accepted
    assert "newest clean row" in baseline.description
    assert "history cannot tell" in baseline.description


def test_a_row_filed_after_a_squash_wins_over_the_squashed_one(repo):
    squash_a_branch_with_a_row(repo)
    later = run(repo.path)
    assert baseline_for(repo.path, ["logo"]).row == later


def test_a_dirty_tree_is_compared_with_its_commit_and_never_with_a_dirty_row(repo):
    clean = run(repo.path)
    repo.write("scene.py", "uncommitted")
    run(repo.path)
    assert baseline_for(repo.path, ["logo"]).row == clean


def test_having_only_dirty_rows_is_explained(repo):
    repo.write("scene.py", "uncommitted")
    run(repo.path)
    baseline = baseline_for(repo.path, ["logo"])
    assert baseline.row is None
    assert "only 1 row of uncommitted changes" in baseline.description


def test_without_git_the_newest_row_is_taken(tmp_path):
    assert baseline_for(tmp_path, ["logo"]).row is None
    run(tmp_path)
    newest = run(tmp_path, edits=values(bytes=1))
    baseline = baseline_for(tmp_path, ["logo"])
    assert baseline.row == newest
    assert "no git history" in baseline.description


def test_a_damaged_nearest_row_is_mentioned_and_the_next_is_taken(repo):
    older = run(repo.path)
    sha = repo.commit("Second")
    repo.write(f"ledger/2030-01-01-{sha[:7]}.json", '{"generated_at": "2030-01-02",\n<<<<<<< HEAD')
    baseline = baseline_for(repo.path, ["logo"])
    assert baseline.row == older
    assert f"left out '2030-01-01-{sha[:7]}.json': it is not valid JSON" in baseline.description


def test_a_row_of_some_scenes_is_completed_from_older_rows(repo):
    run(repo.path, ["logo", "intro", "gone"], {f"{ENCODE}/isa": "older"})
    repo.commit("Second")
    run(repo.path, ["logo"], values(bytes=1))
    baseline = baseline_for(repo.path, ["logo", "intro", "new"])
    whole = baseline.row
    isa = {n: environment_of(whole, scene).encode_side["isa"] for n, scene in whole.scenes.items()}
    assert isa == {"logo": "v3", "intro": "older"}
    assert whole.scenes["logo"].metrics["bytes"].value == 1
    assert "intro from ledger/" in baseline.description


def test_a_scene_measured_by_an_older_method_is_not_borrowed_and_is_mentioned(repo):
    run(repo.path, ["logo", "intro"], {"metric_declarations/metrics/flicker/version": 0})
    repo.commit("Second")
    run(repo.path, ["logo"])
    baseline = baseline_for(repo.path, ["logo", "intro"])
    assert list(baseline.row.scenes) == ["logo"]
    assert "intro not compared" in baseline.description


def test_finding_one_row_among_many_reads_one(tmp_path, monkeypatch):
    for year in range(2030, 2060):
        newest = file_row(tmp_path, row(sha=None, time=f"{year}-01-01T00:00:00Z"))
    read, load_row = [], index.load_row
    monkeypatch.setattr(index, "load_row", lambda path: read.append(path) or load_row(path))
    baseline_for(tmp_path, ["logo", "a scene that no row has"])
    assert read == [newest]


def test_many_bad_files_are_counted_rather_than_listed(tmp_path):
    (tmp_path / "ledger").mkdir()
    for number in range(5):
        (tmp_path / f"ledger/{number}.json").write_text("{")
    assert baseline_for(tmp_path, ["logo"]).description.endswith("left out 2 more files")
