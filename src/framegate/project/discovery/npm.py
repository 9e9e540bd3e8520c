"""Reading an npm project."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from framegate.errors import FramegateError

NPX = ("npx", "--no-install")  # runs what the project has installed, and never downloads


def depends_on(package: dict[str, Any], name: str) -> bool:
    tables = (package.get(key) for key in ("dependencies", "devDependencies"))
    return any(isinstance(table, dict) and name in table for table in tables)


def plain_scripts(package: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    """Yield the name and words of each script that is one command, with no shell syntax."""
    scripts = package.get("scripts")
    for name, script in scripts.items() if isinstance(scripts, dict) else ():
        if isinstance(script, str) and not re.search(r"[&|;<>$`]", script):
            with suppress(ValueError):
                yield name, shlex.split(script)


def is_installed_for(root: Path, name: str) -> bool:
    """Node also looks in the folders above, where a workspace keeps its packages."""
    return any((folder / "node_modules" / name).is_dir() for folder in (root, *root.parents))


def not_installed(tool: str, command: str) -> FramegateError:
    return FramegateError(
        f"this is a {tool} project, but {tool} is not installed. "
        f"Run `{command}`, then `framegate init` again."
    )
