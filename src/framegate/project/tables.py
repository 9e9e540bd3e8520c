"""Reading `framegate.toml` into its models, with errors that name the key."""

import re
import tomllib
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec

from framegate.errors import FramegateError
from framegate.model.notation import MAX_PROJECT_BYTES
from framegate.model.settings import LeverTable, Limit, Patch, ProjectFile, Scene, Table
from framegate.model.wording import nearest, one_line

SOURCE_KEYS = ("frames", "python", "page", "shots")
_RENDERER_KEYS = ("command", "prepare", "knobs", "env", "supersample", "ready", "seek")
_PATH_KEYS = ("frames", "video", "sound", "python", "page", "root", "file")
# The parser's time and memory grow with the square of a dotted key's depth.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]{0,200}+"|'[^'\n]{0,200}+')[ \t]*+){32}""")


def read_project_file(path: Path) -> ProjectFile:
    """Return the project, with `defaults` already worked into each scene."""
    try:
        document = _parsed(path)
        _require_known_keys(document, ProjectFile, "the top level")
        defaults = _table(document.get("defaults", {}), "[defaults]")
        _scene(defaults, "[defaults]")
        scenes = {
            name: _scene(_inherited(defaults, own, f'scene "{name}"'), f'scene "{name}"')
            for name, own in _table(document.get("scenes", {}), "[scenes]").items()
        }
        levers = {
            name: _lever(_table(table, f'lever "{name}"'), f'lever "{name}"')
            for name, table in _table(document.get("levers", {}), "[levers]").items()
        }
    except FramegateError as error:
        raise FramegateError(f"{path.name}: {error}") from error
    return ProjectFile(scenes, None, levers)


def _parsed(path: Path) -> dict[str, Any]:
    too_deep = FramegateError("it is nested deeper than the parser's limit.")
    try:
        with path.open("rb") as file:
            content = file.read(MAX_PROJECT_BYTES + 1)
        if len(content) > MAX_PROJECT_BYTES:
            raise FramegateError(f"it is larger than the limit of {MAX_PROJECT_BYTES >> 20} MB.")
        text = content.decode("utf-8-sig")
        if _DEEP_KEY.search(text):
            raise too_deep
        return tomllib.loads(text)
    except OSError as error:
        raise FramegateError(f"it cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise FramegateError("it is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        hint = (
            " Write paths with / rather than \\."
            if re.search(r"Unescaped|hex value", str(error))
            else ""
        )
        raise FramegateError(f"it is not valid TOML: {error}.{hint}") from error


def _table(value: object, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise FramegateError(f"{where} must be a table of keys.")
    return value


def _inherited(defaults: dict[str, Any], own: object, where: str) -> dict[str, Any]:
    """Tables merge key by key. A scene that names its own source takes none from the defaults."""
    own = _table(own, where)
    for key in own.keys() & _RENDERER_KEYS if "shots" in own else ():
        raise FramegateError(f"{where}: `{key}` has no effect beside `shots`. Set it on the shots.")
    replaced: tuple[str, ...] = SOURCE_KEYS if own.keys() & SOURCE_KEYS else ()
    if own.keys() & {"python", "shots"}:
        replaced = (*replaced, "command", "prepare")
    merged = {key: value for key, value in defaults.items() if key not in replaced}
    for key, value in own.items():
        both = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merged[key] | value if both else value
    return merged


def _scene(table: dict[str, Any], where: str) -> Scene:
    for metric, limit in _table(table.get("limits", {}), f"{where}: limits").items():
        _converted(limit, Limit, f"{where}: the limit on {metric}")
    for key in ("command", "prepare", "toolchain"):
        if isinstance(table.get(key), str):
            raise FramegateError(
                f'{where}: {key} runs no shell. Write it as a list: ["node", "a.js"]'
            )
    return _converted(table, Scene, where)


def _lever(table: dict[str, Any], where: str) -> LeverTable:
    if "patch" in table:
        table = table | {
            "patch": msgspec.to_builtins(_converted(table["patch"], Patch, f"{where}: patch"))
        }
    return _converted(table, LeverTable, where)


def _converted[Model: Table](value: object, model: type[Model], where: str) -> Model:
    table = dict(_table(value, where))
    _require_known_keys(table, model, where)
    for key, given in table.items():
        _require_known_words(given, model.__annotations__[key], f"{where}: {key}")
    for key in table.keys() & _PATH_KEYS:
        table[key] = _portable(table[key])
    if isinstance(table.get("inputs"), list):
        table["inputs"] = list(map(_portable, table["inputs"]))
    try:
        return msgspec.convert(table, model)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        problem = re.sub(r" \| null", "", problem)
        raise FramegateError(
            f"{where}: {place.rstrip('`') or 'it'} is wrong. {problem}."
        ) from error


def _portable(path: object) -> object:
    return path.strip().replace("\\", "/") if isinstance(path, str) else path


def _require_known_words(given: object, kind: object, where: str) -> None:
    """msgspec refuses another word too, but does not say which it would take."""
    choices = _words_of(kind)
    values = list(given.values()) if isinstance(given, dict) else given
    for word in values if isinstance(values, list) else [values]:
        if choices and isinstance(word, str) and word not in choices:
            raise FramegateError(f'{where} cannot be "{one_line(word)}". {nearest(word, choices)}')


def _words_of(kind: object) -> list[str]:
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [word for part in get_args(kind) for word in _words_of(part)]


def _require_known_keys(table: dict[str, Any], model: type[Table], where: str) -> None:
    for key in table:
        if key not in model.__struct_fields__:
            raise FramegateError(
                f'{where}: unknown key "{key}". {nearest(key, model.__struct_fields__)}'
            )
