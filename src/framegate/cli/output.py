"""Printing results on standard output, and errors and progress on standard error."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NoReturn

import msgspec
from click.exceptions import Exit
lazy from rich import progress as bars
lazy from rich.console import Console, RenderableType
lazy from rich.text import Text

from framegate.model.outcome import Outcome
from framegate.model.wording import by_scene
from framegate.report.text import printable
lazy from framegate.pipeline.context import Progress

_LOG_WIDTH = 140  # a log has no width of its own
_SECONDS_BEFORE_BARS, _SECONDS_BETWEEN_LINES = 0.5, 10

type View = Callable[[], Iterable[RenderableType]]


def finish(outcome: Outcome, as_json: bool, document: object, view: View) -> NoReturn:
    if as_json:
        print_json(document)
    else:
        show(view())
    raise Exit(outcome.exit_status)


def print_json(document: object) -> None:
    encoded = (
        document
        if isinstance(document, bytes)
        else msgspec.json.encode(document, enc_hook=os.fspath)
    )
    print_bytes(msgspec.json.format(encoded) + b"\n")


def print_bytes(content: bytes) -> None:
    with suppress(BrokenPipeError):  # the verdict stands if the reader has left
        sys.stdout.buffer.write(content)
        sys.stdout.flush()


def width() -> int:
    return os.get_terminal_size().columns or _LOG_WIDTH if sys.stdout.isatty() else _LOG_WIDTH


def show(parts: Iterable[RenderableType]) -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    console = Console(width=width(), highlight=False, markup=False, emoji=False)
    with suppress(SystemExit):  # how rich says that the reader has left
        for part in parts:
            # A wrapped command cannot be copied.
            console.print(part, soft_wrap=isinstance(part, Text))


def tell(words: str) -> None:
    print(printable(words), file=sys.stderr)


def tell_errors(errors: dict[str, str]) -> None:
    if errors:
        tell(f"error: {by_scene(errors)}")


def complain(problem: str) -> None:
    tell(f"error: {problem}")
    if "--json" in sys.argv:
        with suppress(OSError):  # standard output may be what failed
            print_json({"outcome": Outcome.ERROR, "error": printable(problem)})


@contextmanager
def progress() -> Iterator[Progress]:
    """Show bars at a terminal, and in a log a line now and then. Short work shows nothing."""
    with ExitStack() as stack:
        lock, due = threading.Lock(), time.monotonic()
        bars = _Bars(stack) if sys.stderr.isatty() else None
        due += _SECONDS_BEFORE_BARS if bars else _SECONDS_BETWEEN_LINES

        def update(label: str, done: int, total: int | None) -> None:
            nonlocal due
            if time.monotonic() < due:
                return
            with lock:
                if bars:
                    bars.update(label or "scenes", done, total)
                elif done:
                    due = time.monotonic() + _SECONDS_BETWEEN_LINES
                    share = f"{done:,} of {total:,}" if total else f"{done:,}"
                    tell(f"{label}: {share} frames done" if label else f"{share} scenes done")

        yield update


class _Bars:
    def __init__(self, stack: ExitStack) -> None:
        label = bars.TextColumn("{task.description}", markup=False)
        columns = label, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn()
        display = bars.Progress(*columns, console=Console(stderr=True), transient=True)
        self._display = stack.enter_context(display)
        self._tasks: dict[str, bars.TaskID] = {}

    def update(self, label: str, done: int, total: int | None) -> None:
        if done != total and label not in self._tasks:
            self._tasks[label] = self._display.add_task(printable(label), total=total)
        if done != total:
            self._display.update(self._tasks[label], completed=done)
        elif label in self._tasks:
            self._display.remove_task(self._tasks.pop(label))
