"""What the pytest plugin does once it is used."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from framegate.compare import format_comparison
from framegate.compare.check import explained
from framegate.errors import FramegateError
from framegate.files import state_folder
from framegate.golden.bless import bless_scene, commit, require_reason
from framegate.golden.capture import Capture
from framegate.golden.gate import compare_scene, goldens_of
from framegate.golden.store import folder_name
from framegate.instrument.blessing import blessing_for
from framegate.instrument.cache import trim_caches
from framegate.instrument.pictures import changed_pictures
from framegate.instrument.scene import run_scene
from framegate.instrument.workbench import Workbench
from framegate.ledger.baseline import Baseline, baseline_for
from framegate.ledger.git import git_state
from framegate.model.notation import Box
from framegate.model.outcome import Outcome
from framegate.model.results import CheckResult, DiffResult, RunResult
from framegate.model.row import GitState, GoldenReport
from framegate.model.take import Take
from framegate.project.blessing import means_to_pin_nothing
from framegate.project.checking import judged
from framegate.project.project import load_project
from framegate.project.rows import row_of
from framegate.report.page import write_page
from framegate.report.terminal_panel import golden_remarks
from framegate.sources.rendering import Studio

_BLESSED = "blessed_this_run: run again without --framegate-bless to compare"


class ProjectTests(pytest.File):
    """Each scene of a project as a test: `check` for that scene alone."""

    def collect(self) -> Iterator["SceneTest"]:
        try:
            self.project = load_project(self.path)
        except FramegateError as error:
            raise self.CollectError(str(error)) from error
        for take in self.project.select():
            yield SceneTest.from_parent(self, name=take.name, take=take, tests=self)

    def setup(self) -> None:
        self.bench = Workbench(Studio(), use_cache=True)

    def teardown(self) -> None:
        self.bench.studio.close()
        trim_caches(self.project.root)

    @cached_property
    def git(self) -> GitState:
        return git_state(self.project.root)

    @cached_property
    def baseline(self) -> Baseline:
        return baseline_for(self.project.root, [take.name for take in self.project.select()])


class SceneTest(pytest.Item):
    def __init__(self, *, take: Take, tests: ProjectTests, **node: Any) -> None:
        super().__init__(**node)
        self._take, self._tests = take, tests

    def runtest(self) -> None:
        reason = self.config.getoption("framegate_bless")
        with _failing_on_errors():
            if reason is None or means_to_pin_nothing(self._take):
                self._check()
            else:
                self._bless(require_reason(reason))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"scene {self.name}"

    def _check(self) -> None:
        tests, name = self._tests, self._take.name
        scene = run_scene(self._take, tests.bench)
        row = row_of({name: scene.block}, tests.project.levers, tests.git)
        run = RunResult(row, {name: scene.exhibits}, self._take.root)
        result = judged(run, tests.baseline, partial=True)
        # A ledger is optional here: the gate by itself is evidence enough for a test.
        compared = tests.baseline.row is not None and name in tests.baseline.row.scenes
        if (result.outcome if compared else run.outcome) is not Outcome.PASS:
            lines = [format_comparison(explained(result)), *_page(run.root, name, result)]
            pytest.fail("\n".join(lines), pytrace=False)

    def _bless(self, reason: str) -> None:
        tests = self._tests
        blessing = blessing_for(self._take, tests.bench, reason=reason, git=tests.git, last_run={})
        commit([blessing], self._take.root)
        pytest.skip(_BLESSED)


class FrameGate:
    """Gates frames against the goldens under `<test file's name>_frames/`."""

    def __init__(self, request: pytest.FixtureRequest) -> None:
        self._request = request
        self._names: set[str] = set()
        self._blessed = False

    def __call__(
        self,
        frames: Iterable[object],
        name: str | None = None,
        *,
        fps: float | str | Fraction = 24,
        pin: Sequence[float] | None = None,
        ignore: Iterable[Box] = (),
    ) -> None:
        """`frames` are arrays or PIL images. `name` tells apart several clips of one test."""
        __tracebackhide__ = True
        test, reason = self._request.node, self._request.config.getoption("framegate_bless")
        scene = ".".join([*test.nodeid.split("::")[1:], *([name] if name else [])])
        if scene in self._names:
            pytest.fail("this test gates two clips. Give each its own `name`.", pytrace=False)
        self._names.add(scene)
        root = test.path.with_name(f"{test.path.stem}_frames")
        with _failing_on_errors():
            capture = Capture.of(scene, frames, fps=fps, ignore=ignore)
            if reason is not None:
                bless_scene(
                    capture, times=pin, reason=reason, git=git_state(test.path.parent), root=root
                )
                self._blessed = True
                return
            report = compare_scene(capture, times=pin, root=root)
        if report.outcome is not Outcome.PASS:
            lines = [f"{scene}:", *(remark.plain for remark in golden_remarks(report))]
            advice = 'If these frames are right, run: pytest --framegate-bless "why they changed"'
            if report.changed_frames:
                lines += _page(root, scene, _as_diff(capture, report, root))
            pytest.fail("\n".join([*lines, advice]), pytrace=False)

    def skip_if_blessed(self) -> None:
        if self._blessed:
            pytest.skip(_BLESSED)


def _as_diff(capture: Capture, report: GoldenReport, root: Path) -> DiffResult:
    record = goldens_of(capture, root).record()
    lengths = len(record.frame_sha256) if record else 0, len(capture.digests)
    pictures = changed_pictures(capture, report, root)
    names = "goldens", capture.scene
    return DiffResult(
        names, lengths, False, report.changed_frames, report.changes, report.detail, pictures
    )


def _page(root: Path, scene: str, result: CheckResult | DiffResult) -> list[str]:
    """Each test has a page of its own, since tests may run side by side."""
    with suppress(FramegateError):
        path = state_folder(root) / "reports" / f"{folder_name(scene)}.html"
        write_page(path, result)
        return [f"Report: {path}"]
    return []


@contextmanager
def _failing_on_errors() -> Iterator[None]:
    try:
        yield
    except FramegateError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
