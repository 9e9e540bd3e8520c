"""What framegate asks of git. `root` is the project's folder, anywhere inside the repository."""

import os
import subprocess
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from framegate.errors import FramegateError
from framegate.files import STATE_FOLDER
from framegate.model.row import GitState

LEDGER_FOLDER = "ledger"

_OPTIONS = ("--no-optional-locks", "-c", f"core.hooksPath={os.devnull}")
# A git hook exports these. They would point a temporary checkout at the user's own index.
_HOOK_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"}
_SUBMODULE = "160000 commit "  # as `ls-tree` begins its line
_NO_REPOSITORY = "fatal: not a git repository (or any"
_WHOLE_TREE_BUT_ROWS = (":/", f":(exclude){LEDGER_FOLDER}", f":(exclude){STATE_FOLDER}")


class GitError(FramegateError):
    """git is not installed, or it refused."""

    def __init__(self, message: str, said: str = "") -> None:
        super().__init__(message)
        self.said = said


class NoSuchFolder(GitError):
    """A commit is from before the project."""


class Commit(NamedTuple):
    place: int  # greater than that of any ancestor
    time: int  # when it was committed, but never earlier than a commit placed before it
    subject: str


def git_state(root: Path) -> GitState:
    """Describe the commit. Outside a repository, or before its first commit, all is unknown."""
    try:
        sha = _git(root, "rev-parse", "--verify", "--quiet", "HEAD")
    except GitError as error:
        if error.said and not error.said.startswith(_NO_REPOSITORY):
            raise  # a checkout that git refuses may hold anything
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
    with ExitStack() as stack:
        folder = tempfile.TemporaryDirectory(prefix="framegate-", ignore_cleanup_errors=True)
        checkout = Path(stack.enter_context(folder)).resolve() / "checkout"
        _check_out(top_of(root), commit, checkout, stack)
        if not (checkout / prefix).is_dir():
            raise NoSuchFolder(f"commit {commit[:7]} has no folder {prefix}. Name a later commit.")
        yield checkout / prefix


def _check_out(top: Path, commit: str, checkout: Path, stack: ExitStack) -> None:
    """Submodules come from those of the working tree, so that nothing is fetched."""
    stack.callback(_git_or_nothing, top, "worktree", "remove", "--force", "--force", str(checkout))
    _git(top, "worktree", "add", "--quiet", "--detach", str(checkout), commit)
    for entry in _git(top, "ls-tree", "-r", "-z", commit).split("\0"):
        if entry.startswith(_SUBMODULE):
            sha, _, name = entry.removeprefix(_SUBMODULE).partition("\t")
            if (top / name / ".git").exists():
                try:
                    _check_out(top / name, sha, checkout / name, stack)
                except GitError as error:
                    raise GitError(
                        f"cannot check out the submodule {name}; fetch it whole. {error}"
                    ) from error


def top_of(root: Path) -> Path:
    return Path(_git(root, "rev-parse", "--show-toplevel")).resolve()


def files_changed_since(root: Path, commit: str) -> list[str]:
    """Return the files of the whole repository in which the working tree differs from a commit."""
    top = top_of(root)
    tracked = _git(top, "diff", "--name-only", "--no-renames", "-z", commit, "--")
    untracked = _git(top, "ls-files", "-z", "--others", "--exclude-standard")
    return (tracked + untracked).split("\0")[:-1]


def untracked_in(top: Path) -> list[Path]:
    """Return what git does not track, ignored or not. A wholly untracked folder is one entry."""
    names = _git(top, "ls-files", "-z", "--others", "--directory").split("\0")[:-1]
    return [top / name for name in names]


def commits_between(root: Path, good: str, bad: str) -> list[str]:
    """Return the first-parent commits after `good`, oldest first. The last is `bad`."""
    first, last = resolve_revision(root, good), resolve_revision(root, bad)
    if first == last or _git_or_nothing(root, "merge-base", first, last) != first:
        raise GitError(f'"{good}" is not an ancestor of "{bad}". Give the older commit first.')
    return _git(root, "rev-list", "--first-parent", "--reverse", f"{first}..{last}", "--").split()


def subject_of(root: Path, sha: str) -> str:
    commit = resolve_revision(root, sha)
    return _git(root, "log", "-1", "--no-show-signature", "--format=%s", commit, "--")


def find_commits(root: Path, short_names: Collection[str]) -> dict[str, Commit]:
    """Look up commits by their first seven digits. Those that git lacks here are left out."""
    log = _git_or_nothing(
        root,
        *("log", "--topo-order", "--reverse", "--no-show-signature", "--format=%H %ct %s", "-z"),
        *("--ignore-missing", "--stdin", "--"),
        given="".join(f"{name}^{{commit}}\n" for name in short_names),
    )
    found, latest = {}, 0
    for place, entry in enumerate(log.split("\0")[:-1]):
        sha, time, subject = entry.split(" ", 2)
        latest = max(latest, int(time or 0))
        if sha[:7] in short_names:
            found[sha[:7]] = Commit(place, latest, subject)
    return found


def project_files(root: Path) -> list[str]:
    """Return the files under `root` that git tracks or would track; none outside a repository."""
    names = _git_or_nothing(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return names.split("\0")[:-1]


def _git(root: Path, *arguments: str, given: str = "") -> str:
    try:
        done = subprocess.run(
            ["git", *_OPTIONS, *arguments],
            cwd=root,
            env={key: value for key, value in os.environ.items() if key not in _HOOK_VARIABLES}
            | {"LC_ALL": "C"},
            input=given,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except (OSError, ValueError) as error:
        raise GitError(f"cannot run git in {root} ({error}). Is it installed?") from error
    if done.returncode:
        raise GitError(f"git says: {done.stderr.strip()}", done.stderr.strip())
    return done.stdout.removesuffix("\n")


def _git_or_nothing(root: Path, *arguments: str, given: str = "") -> str:
    try:
        return _git(root, *arguments, given=given)
    except GitError:
        return ""
