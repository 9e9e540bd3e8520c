"""Writing the scenes that `init` found as a project file."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from importlib import resources

from framegate.model.wording import one_line
from framegate.project.discovery.search import Draft, Keys

_HEADER = """\
# The scenes that framegate checks. It runs the commands in this file, as make would.
#   framegate bless --reason "first look"    accept how they look and sound today
#   framegate check                          fail if that has changed
"""
_SHAREABLE = ("prepare", "command", "toolchain", "frames", "match", "root", "ready", "seek", "env")
_EXPLANATIONS = {
    "prepare": "Runs once for all scenes, and writes into the temporary folder {prepared}.",
    "command": "Runs for each scene, whose name is {scene}. {out} is an empty temporary folder.",
    "toolchain": "Prints the renderer's version, so that a report can tell when that changed.",
    "match": "Passes the noise of video compression and anti-aliasing, and fails anything else.",
    "accept": "A picture that never moves is meant here.",
    "allow_hosts": "The page loads files from these hosts. A copy in the project would be safer.",
}


def project_text(drafts: Sequence[Draft], left_out: Mapping[str, str]) -> str:
    if not drafts:
        return _HEADER + (resources.files(__package__) / "starter.toml").read_text("utf-8")
    defaults, unexplained = _shared(drafts), dict(_EXPLANATIONS)
    lines = ["", "[defaults]", *_assignments(defaults, unexplained)] if defaults else []
    for draft in drafts:
        own = {key: value for key, value in draft.keys.items() if defaults.get(key) != value}
        lines += ["", f"[scenes.{_key(draft.name)}]  {_comment(draft.description)}"]
        lines += _assignments(own, unexplained)
    if left_out:
        lines += ["", "# These were left out, and are not checked:"]
        lines += [_comment(f"  {what}: {why}") for what, why in left_out.items()]
    return _HEADER + "\n".join(lines) + "\n"


def _shared(drafts: Sequence[Draft]) -> Keys:
    """A key that every scene has takes its commonest value as the default, if several share it."""
    shared = {}
    for key in _SHAREABLE:
        values = [draft.keys[key] for draft in drafts if key in draft.keys]
        if len(values) == len(drafts):
            commonest, count = Counter(map(_value, values)).most_common(1)[0]
            # Tables merge with the default, so a scene could not be rid of another's entries.
            if count > 1 and (count == len(values) or not isinstance(values[0], dict)):
                shared[key] = next(value for value in values if _value(value) == commonest)
    return shared


def _assignments(keys: Keys, unexplained: dict[str, str]) -> Iterator[str]:
    for key, value in keys.items():
        if words := unexplained.pop(key, None):
            yield f"# {words}"
        yield f"{key} = {_value(value)}"


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_value(value[key])}" for key in value) + " }"
    if isinstance(value, Fraction):
        value = int(value) if value.denominator == 1 else str(value)
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _comment(text: str) -> str:
    return "# " + one_line(re.sub(r"\s*\n[\s|]*", " ", text))
