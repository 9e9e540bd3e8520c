"""What framegate asks of git. `root` is the project's folder, anywhere inside the repository."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from framegate.errors import FramegateError
from framegate.files import STATE_FOLDER
from framegate.model.row import GitState

LEDGER_FOLDER = "ledger"

_OPTIONS = ("--no-optional-locks", "-c", f"core.hooksPath={os.devnull}")
# A git hook exports these. They would point a temporary checkout at the user's own index.
_HOOK_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"}
_WHOLE_TREE_BUT_ROWS = (":/", f":(exclude){LEDGER_FOLDER}", f":(exclude){STATE_FOLDER}")


class GitError(FramegateError):
    """git is not installed, or it refused."""


def git_state(root: Path) -> GitState:
    """Describe the commit. Outside a repository, or before its first commit, all is unknown."""
    sha = _git_or_nothing(root, "rev-parse", "--verify", "HEAD")
    if not sha:
        return GitState()
    # The whole repository counts: the code under test may lie outside the project's folder.
    changes = _git(
        root, "status", "--porcelain", "--untracked-files=normal", "--", *_WHOLE_TREE_BUT_ROWS
    )
    branch = _git_or_nothing(root, "branch", "--show-current")
    return GitState(sha=sha, branch=branch or None, dirty=bool(changes))


def resolve_revision(root: Path, rev: str) -> str:
    """Return the full name of the commit that `rev` names."""
    try:
        _git(root, "rev-parse", "--git-dir")
    except GitError as error:
        raise GitError(f'cannot look up the revision "{rev}": {error}') from error
    # Two steps, since a suffix would become part of the pattern in a revision such as ":/fix".
    named = _git_or_nothing(root, "rev-parse", "--verify", "--end-of-options", rev)
    sha = named.isalnum() and _git_or_nothing(root, "rev-parse", "--verify", f"{named}^{{commit}}")
    if not sha:
        raise GitError(
            f'"{rev}" names no commit in this repository. Check its spelling; '
            "in a shallow clone, run `git fetch --unshallow` first."
        )
    return sha


@contextmanager
def worktree(root: Path, sha: str) -> Iterator[Path]:
    """Check a commit out into a temporary folder, and yield the project's folder inside it."""
    commit = resolve_revision(root, sha)
    prefix = _git(root, "rev-parse", "--show-prefix")
    with tempfile.TemporaryDirectory(prefix="framegate-", ignore_cleanup_errors=True) as folder:
        checkout = Path(folder).resolve() / "checkout"
        try:
            _git(root, "worktree", "add", "--quiet", "--detach", str(checkout), commit)
            if not (checkout / prefix).is_dir():
                raise GitError(f"commit {commit[:7]} has no folder {prefix}. Name a later commit.")
            yield checkout / prefix
        finally:
            _git_or_nothing(root, "worktree", "remove", "--force", str(checkout))


def commits_between(root: Path, good: str, bad: str) -> list[str]:
    """Return the first-parent commits after `good`, oldest first. The last is `bad`."""
    first, last = resolve_revision(root, good), resolve_revision(root, bad)
    if first == last or _git_or_nothing(root, "merge-base", first, last) != first:
        raise GitError(f'"{good}" is not an ancestor of "{bad}". Give the older commit first.')
    return _git(root, "rev-list", "--first-parent", "--reverse", f"{first}..{last}", "--").split()


def subject_of(root: Path, sha: str) -> str:
    commit = resolve_revision(root, sha)
    return _git(root, "log", "-1", "--no-show-signature", "--format=%s", commit, "--")


def project_files(root: Path) -> list[str]:
    """Return the files under `root` that git tracks or would track; none outside a repository."""
    names = _git_or_nothing(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return names.split("\0")[:-1]


def ancestors(root: Path) -> list[str]:
    """Return HEAD and its ancestors, nearest first: no commit comes before one of its children."""
    return _git_or_nothing(root, "rev-list", "--date-order", "HEAD", "--").split()


def commits_adding_rows(root: Path) -> dict[str, str]:
    """Map the name of each committed file in the ledger to the commit that brought it."""
    log = _git_or_nothing(
        root, "-c", "core.quotePath=false", "log", "--no-show-signature", "--reverse", "--root",
        "--no-renames", "--diff-filter=A", "--name-only", "--format=%x00%H", "HEAD",
        "--", LEDGER_FOLDER,
    )  # fmt: skip
    commits = (commit.split("\n") for commit in log.split("\0")[1:])
    return {Path(path).name: sha for sha, *paths in commits for path in paths if path}


def is_unmerged(root: Path, sha: str) -> bool:
    """Tell whether a commit's branch changed a file that HEAD's has not touched since they parted.

    Such work did not arrive by a squash or a rebase. A commit that git no longer has may have.
    """

    def changed(commits: str) -> set[str]:
        names = _git_or_nothing(
            root, "diff", "--name-only", "--no-renames", "--no-relative", "-z",
            "--end-of-options", commits, "--", *_WHOLE_TREE_BUT_ROWS,
        )  # fmt: skip
        return set(names.split("\0")) - {""}

    return bool(changed(f"HEAD...{sha}") - changed(f"{sha}...HEAD"))


def _git(root: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(
            ["git", *_OPTIONS, *arguments],
            cwd=root,
            env={key: value for key, value in os.environ.items() if key not in _HOOK_VARIABLES},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except (OSError, ValueError) as error:
        raise GitError(f"cannot run git in {root} ({error}). Is it installed?") from error
    if done.returncode:
        raise GitError(f"git says: {done.stderr.strip()}")
    return done.stdout.removesuffix("\n")


def _git_or_nothing(root: Path, *arguments: str) -> str:
    try:
        return _git(root, *arguments)
    except GitError:
        return ""
