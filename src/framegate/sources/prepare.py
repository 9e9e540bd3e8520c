"""The `prepare` step, such as bundling, which runs once for all the scenes that share it."""

import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from framegate.errors import FramegateError
from framegate.sources.processes import Killed, Processes
from framegate.sources.resources import SharedResources


def prepared_folder(
    argv: Sequence[str],
    root: Path,
    env: Mapping[str, str],
    timeout: float,
    resources: SharedResources,
) -> str:
    """Return the folder `{prepared}`, after running the step unless another scene has."""
    step = resources.shared(_Step, tuple(argv), root, tuple(sorted(env.items())))
    return step.folder(resources.shared(Processes), timeout)


class _Step:
    def __init__(self, argv: tuple[str, ...], root: Path, env: tuple[tuple[str, str], ...]) -> None:
        self._argv, self._root, self._env = argv, root, dict(env)
        self._lock = threading.Lock()
        self._done, self._failure = False, ""

    def __enter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory(prefix="framegate-", ignore_cleanup_errors=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.cleanup()

    def folder(self, processes: Processes, timeout: float) -> str:
        """A failure is remembered too, or every scene would wait for the same one."""
        with self._lock:
            if not self._done:
                argv = [word.replace("{prepared}", self._folder.name) for word in self._argv]
                try:
                    processes.run(argv, self._root, self._env, timeout)
                except Killed:
                    raise  # the scene gets a second try
                except FramegateError as error:
                    self._failure = f"the `prepare` command failed: {error}"
                self._done = True
        if self._failure:
            raise FramegateError(self._failure)
        return self._folder.name
