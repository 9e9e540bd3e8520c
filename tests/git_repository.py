"""A real git repository in a temporary folder, untouched by the user's configuration."""

import os
import subprocess

_ENVIRONMENT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]


class Repository:
    def __init__(self, path):
        self.path = path

    @classmethod
    def create(cls, path):
        path.mkdir(parents=True, exist_ok=True)
        repository = cls(path)
        repository.git("init", "--initial-branch=main")
        return repository

    def git(self, *arguments):
        done = subprocess.run(
            ["git", *_IDENTITY, *map(str, arguments)],
            cwd=self.path,
            env=os.environ | _ENVIRONMENT,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)

    def commit(self, subject, files=None):
        """Write `files`, commit everything, and return the commit's name."""
        for name, text in (files or {}).items():
            self.write(name, text)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def clone(self, path, *options):
        self.git("clone", *options, self.path.as_uri(), path)
        return Repository(path)
