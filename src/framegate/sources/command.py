"""The `command` step: any program, run in the project's folder without a shell."""

import hashlib
import json
import re
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from framegate.errors import FramegateError
from framegate.files import locked
from framegate.media.locations import files_at
from framegate.model.notation import DEFAULT_RATE
from framegate.model.spec import SceneSpec
from framegate.model.wording import counted
from framegate.sources.prepare import prepared_folder
from framegate.sources.processes import Processes
from framegate.sources.programs import installed_chromium
from framegate.sources.resources import SharedResources

Stamps = dict[Path, object]

_LOCATIONS = ("frames", "video", "page")
_TOOLCHAIN_TIMEOUT = 120


def writes_in_project(spec: SceneSpec) -> bool:
    """Tell whether the command's output lies anywhere but in `{out}`."""
    locations = filter(None, (getattr(spec.scene, key) for key in _LOCATIONS))
    return bool(spec.scene.command) and not all("{out}" in location for location in locations)


@contextmanager
def commanded(spec: SceneSpec, resources: SharedResources) -> Iterator[tuple[SceneSpec, Stamps]]:
    """Run the commands. Yield the spec with `{out}` filled in, and the files from before."""
    with ExitStack() as stack:
        out = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="framegate-", ignore_cleanup_errors=True)
        )
        if writes_in_project(spec):  # such commands take turns, or they could overwrite each other
            with suppress(FramegateError):  # a read-only project has nothing to overwrite
                stack.enter_context(locked(spec.root, "render"))
        written = {key: getattr(spec.scene, key) for key in (*_LOCATIONS, "sound", "root")}
        locations = {key: _filled(text, spec, out=out) for key, text in written.items() if text}
        outputs = (locations[key] for key in _output_keys(spec) if key in locations)
        before = {file: _stamp(file) for output in outputs for file in files_at(output, spec.root)}
        env, folders = _environment(spec), {"out": out}
        if prepare := [_filled(word, spec) for word in spec.scene.prepare]:
            timeout = spec.scene.timeout
            folders["prepared"] = prepared_folder(prepare, spec.root, env, timeout, resources)
        env |= {"FRAMEGATE_KNOBS": json.dumps(spec.scene.knobs)}
        deadline = time.monotonic() + spec.scene.timeout
        for argv in _commands(spec):
            filled = [_filled(word, spec, **folders) for word in argv]
            resources.shared(Processes).run(filled, spec.root, env, deadline - time.monotonic())
        try:
            yield replace(spec, scene=structs.replace(spec.scene, **locations)), before
        except FramegateError as error:  # the folder is about to go, so its name would only mislead
            raise type(error)(str(error).replace(out, "{out}")) from error


def _output_keys(spec: SceneSpec) -> tuple[str, ...]:
    """A `sound` may be an input, such as a narration. A stale one cannot hide a video's change."""
    is_delivered = writes_in_project(spec) and not spec.scene.video
    return ("frames", "video", "sound") if is_delivered else ("frames", "video")


def require_written(files: Iterable[Path], before: Stamps) -> None:
    """A command can fail and still exit with 0, and an earlier render would then be judged."""
    stale = [file for file in files if file in before and before[file] == _stamp(file)]
    if stale:
        more = f" and {counted(len(stale) - 1, 'other file')}" if stale[1:] else ""
        raise FramegateError(
            f"the command succeeded but did not write {stale[0]}{more}, which an earlier render "
            "left there. Make it write all its output every time, best into {out}, and fail "
            "when it cannot."
        )


def _stamp(file: Path) -> object:
    """Copying can keep a file's modification time, but not the time of its last change."""
    with suppress(OSError):
        status = file.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


def toolchain_build(spec: SceneSpec, resources: SharedResources) -> str | None:
    """Name the renderer's build: empty without a `toolchain`, None if that fails or is silent."""
    if not spec.scene.toolchain:
        return ""
    argv = tuple(_filled(word, spec) for word in spec.scene.toolchain)
    return resources.shared(_probe, resources, argv, spec.root, tuple(_environment(spec).items()))


def label_of(text: str) -> str:
    """Make part of a file name: a version as it is, and other text as its version and a digest."""
    text = " ".join(text.split())
    if re.fullmatch(r"[0-9a-z][0-9a-z.+_-]{0,31}", text):
        return text
    version = re.search(r"[0-9]{1,8}(\.[0-9]{1,8}){1,3}", text)
    digest = hashlib.sha256(text.encode()).hexdigest()[:8]
    return f"{version[0]}-{digest}" if version else f"-{digest}"


@contextmanager
def _probe(
    resources: SharedResources, argv: tuple[str, ...], root: Path, env: tuple[tuple[str, str], ...]
) -> Iterator[str | None]:
    printed = ""
    with suppress(FramegateError):
        printed = resources.shared(Processes).run(argv, root, dict(env), _TOOLCHAIN_TIMEOUT)
    yield label_of(printed) if printed else None


def _commands(spec: SceneSpec) -> list[list[str]]:
    command = spec.scene.command
    words = [word for word in command if isinstance(word, str)]
    commands = [words] if words else [list(argv) for argv in command]
    commands[-1] += spec.args
    return commands


def _environment(spec: SceneSpec) -> dict[str, str]:
    return {name: _filled(value, spec) for name, value in spec.scene.env.items()}


def _filled(text: str, spec: SceneSpec, **more: str) -> str:
    knobs = {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in spec.scene.knobs.items()
    }
    timing = {"fps": spec.declared_rate or DEFAULT_RATE, "duration": spec.scene.duration}
    values = knobs | {name: str(value) for name, value in timing.items() if value}
    values |= {"scene": spec.name} | more
    return with_placeholders(text, values, spec.scene.chromium)


def with_placeholders(text: str, values: Mapping[str, str], chromium: str | None = None) -> str:
    """Fill in `values` and the programs of this machine. Other braces belong to the command."""
    values = {**values, "python": sys.executable}
    if "{chromium}" in text:
        values.setdefault("chromium", installed_chromium(chromium))
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), text)
