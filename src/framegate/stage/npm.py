"""Single files of npm packages, kept in the user's cache."""

import shutil
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from framegate.errors import FramegateError
from framegate.files import write_atomically

GET_NPM = "install Node.js, which brings npm"
_SECONDS = 300


@dataclass(frozen=True)
class NpmFile:
    package: str
    version: str
    member: str

    @property
    def release(self) -> str:
        return f"{self.package}@{self.version}"

    @property
    def path(self) -> Path:
        return user_cache_path("framegate") / "npm" / self.release / self.member

    def fetch(self) -> Path:
        """Return the cached file, after downloading it if it is not there."""
        if not self.path.exists():
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with FileLock(f"{self.path}.lock"):  # scenes that start together download once
                    if not self.path.exists():
                        write_atomically(self.path, self._download())
            except OSError as error:
                raise FramegateError(
                    f"cannot keep {self.release} in {self.path.parent}: {error.strerror}. "
                    "Set XDG_CACHE_HOME to a folder that can be written."
                ) from error
        return self.path

    def _download(self) -> bytes:
        """`npm pack` checks the registry's digest, installs nothing else and runs no script."""
        npm = shutil.which("npm")
        if npm is None:
            raise FramegateError(f"{self.release} comes from npm, which is missing: {GET_NPM}.")
        with tempfile.TemporaryDirectory() as folder:
            command = [npm, "pack", "--ignore-scripts", "--loglevel=error", self.release]
            try:
                subprocess.run(
                    command, cwd=folder, capture_output=True, check=True, timeout=_SECONDS
                )
            except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
                said = (error.stderr or b"it gave no answer").decode(errors="replace").strip()
                raise FramegateError(f"npm could not fetch {self.release}:\n{said}") from error
            with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
                member = archive.extractfile(f"package/{self.member}")
                assert member is not None
                return member.read()
