"""Writing files so that a kill or a full disk leaves the old content or the new, whole."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

lazy from filelock import FileLock

from framegate.errors import FramegateError

STATE_FOLDER = ".framegate"


@contextmanager
def drafted(path: Path, content: bytes, *, durable: bool = True) -> Iterator[Path]:
    """Yield a hidden, complete file beside `path`, for the caller to rename or link into place."""
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(content)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            yield draft
        finally:
            draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes, *, durable: bool = True) -> None:
    """Replace `path`. What can be made again need not be `durable` against a power cut."""
    with writing(path):
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # a rename would replace a pipe, or a device like /dev/null
            return
        target = path.resolve()
        with drafted(target, content, durable=durable) as draft:
            draft.replace(target)


@contextmanager
def locked(root: Path, what: str) -> Iterator[None]:
    """Let one thread of one process at a time change `what`. That thread may enter again."""
    path = state_folder(root) / f"{what}.lock"
    with ExitStack() as stack:
        with writing(path):
            stack.enter_context(FileLock(path, is_singleton=True))
        yield


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FramegateError(f"cannot write {path}: {error.strerror}.") from error


def state_folder(root: Path) -> Path:
    """Return the project's `.framegate` folder, which exists and ignores itself in git."""
    ignore = root / STATE_FOLDER / ".gitignore"
    with writing(ignore):
        if not ignore.exists():
            write_atomically(ignore, b"*\n", durable=False)
    return ignore.parent


def discard(*paths: Path | None) -> None:
    """Remove the results of an earlier run, which must not pass for those of one that fails."""
    for path in filter(None, paths):
        with suppress(OSError):  # where nothing can be removed, nothing new can be written either
            if path.is_file() and not path.is_symlink():
                path.unlink()


@contextmanager
def as_a_file(name: str, content: bytes) -> Iterator[Path]:
    """Put bytes in a temporary file, for a reader that takes only paths."""
    with tempfile.TemporaryDirectory(prefix="framegate-", ignore_cleanup_errors=True) as folder:
        with writing(path := Path(folder, name)):
            path.write_bytes(content)
        yield path
