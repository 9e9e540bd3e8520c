"""A Dask cluster as an executor. Every worker must hold the caller's copy of the project."""

import hashlib
import logging
import os
import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from framegate import __version__
from framegate.cache import trim_caches
from framegate.errors import FramegateError
from framegate.ledger.git import LEDGER_FOLDER, project_files
from framegate.model.wording import listed
from framegate.pipeline.contract import file_sha256
from framegate.sources.tree import LEFTOVER_FOLDERS, visible_files

Manifest = dict[str, str]

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_admitted_runs: set[str] = set()  # on a worker


class _Copy(NamedTuple):
    """The caller's project during one run."""

    run: str
    root: Path
    digest: str
    hash_seed: str


@contextmanager
def cluster_executor(address: str, root: Path) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise FramegateError(
            "a cluster needs Dask. Install it with: pip install 'dask[distributed]'"
        ) from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its errors are raised as well
    connect: Any = Client
    try:
        client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FramegateError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        run, manifest = secrets.token_hex(8), manifest_of(root)
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except Exception as error:
            raise FramegateError(
                f"no worker joined {address}. Start one with `dask worker`."
            ) from error
        for worker, refusal in client.run(_admit, run, root, manifest, on_error="return").items():
            if refusal:
                raise FramegateError(f"the worker {worker} is refused: {refusal}")
        copy = _Copy(run, root, _digest(manifest), os.environ.get("PYTHONHASHSEED", "random"))
        yield _Workers(client.get_executor(pure=False), copy)


def manifest_of(root: Path) -> Manifest:
    """Digest what git tracks or would track, or without git everything that is not hidden."""
    names = project_files(root) or visible_files(root)
    files = {name: root / name for name in names if Path(name).parts[0] != LEDGER_FOLDER}
    digests = {
        name: file_sha256(file)
        for name, file in files.items()
        if file.is_file()
        and file.suffix != ".log"
        and LEFTOVER_FOLDERS.isdisjoint(Path(name).parts)
    }
    return digests | {"the version of framegate": __version__}


class _Workers(Executor):
    """Checks a worker that joins late too, and makes the cluster's failure that scene's error."""

    def __init__(self, executor: Executor, copy: _Copy) -> None:
        self._executor, self._copy = executor, copy

    def submit(self, task: Callable[..., Any], /, *args: Any, **_: Any) -> Future[Any]:
        outcome: Future[Any] = Future()

        def settle(remote: Future[Any]) -> None:
            error = "it was cancelled" if remote.cancelled() else remote.exception()
            failure = FramegateError(f"the cluster could not run it: {error}")
            outcome.set_result(failure if error else remote.result())

        self._executor.submit(_verified_then, self._copy, task, args).add_done_callback(settle)
        return outcome


def _verified_then(copy: _Copy, task: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    if copy.run not in _admitted_runs and _digest(manifest_of(copy.root)) != copy.digest:
        raise FramegateError("a worker that joined later has a different copy of the project.")
    _admitted_runs.add(copy.run)
    # Dask fixes the seed on its workers. Renderers would inherit it, and a render that follows the
    # order of a set would then seem to repeat.
    os.environ["PYTHONHASHSEED"] = copy.hash_seed
    return task(*args)


def _digest(manifest: Manifest) -> str:
    return hashlib.sha256(repr(sorted(manifest.items())).encode()).hexdigest()


def _admit(run: str, root: Path, expected: Manifest) -> None:
    if not root.is_dir():
        raise FramegateError(f"it has no folder {root}. Workers need the project at the same path.")
    if differing := sorted({name for name, _ in manifest_of(root).items() ^ expected.items()}):
        raise FramegateError(
            f"its copy of the project differs in {listed(differing)}. Bring it up to date."
        )
    _admitted_runs.add(run)
    trim_caches(root)
