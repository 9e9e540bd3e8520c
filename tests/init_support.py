"""Projects that have no project file yet."""

import json
import tomllib


def write_files(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        (root / name).write_text(text, "utf-8")
    return root


def written_scenes(root):
    """Each scene's keys, with the defaults worked in."""
    document = tomllib.loads((root / "framegate.toml").read_text("utf-8"))
    return {name: document.get("defaults", {}) | keys for name, keys in document["scenes"].items()}
