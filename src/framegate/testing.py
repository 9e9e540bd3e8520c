"""What the pytest plugin does once it is used."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from framegate.cache import trim_caches
from framegate.commands.bless import may_have_goldens
from framegate.commands.check import judged, removed_scenes
from framegate.commands.run import row_of
from framegate.compare.advice import mending_command
from framegate.errors import FramegateError
from framegate.files import STATE_FOLDER, discard, state_folder
from framegate.golden.bless import bless_scene, commit, require_reason
from framegate.golden.capture import Capture
from framegate.golden.gate import Gate
from framegate.golden.review import reviewed_changes
from framegate.golden.store import folder_name
from framegate.ledger.git import git_state
from framegate.model.notation import Box
from framegate.model.outcome import Outcome
from framegate.model.playback import Playback
from framegate.model.results import ChangedPicture, CheckResult, DiffResult, RunResult
from framegate.model.row import GitState, GoldenReport
from framegate.model.spec import SceneSpec
from framegate.model.verdict import golden_problems
from framegate.model.vocabulary import Match
from framegate.model.wording import PLACEHOLDER_REASON, listed
from framegate.pipeline.bless import blessing_for
from framegate.pipeline.context import RunContext
from framegate.pipeline.scene import run_scene
from framegate.project.location import options_to_find
from framegate.project.project import load_project
from framegate.report.page.document import write_page
from framegate.report.terminal import problem_lines
from framegate.report.terminal_check import check_text
from framegate.sources.resources import SharedResources

_BLESSED = "blessed_this_run: nothing was compared. Run again without --framegate-bless"


class ProjectTests(pytest.File):
    """Each scene of a project as a test: `check` for that scene alone."""

    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.project = load_project(self.path)
        except FramegateError as error:
            raise self.CollectError(str(error)) from error
        for spec in self.project.select():
            yield SceneTest.from_parent(self, name=spec.name, spec=spec, tests=self)
        for problem in removed_scenes(self.project):
            command = mending_command([problem], options_to_find(self.path))
            words = f"{listed(problem.scenes)}: {problem.detail}. If that is meant, run: {command}"
            yield _Removed.from_parent(self, name="(removed scenes)", words=words)

    def setup(self) -> None:
        self.context = RunContext(SharedResources(), use_cache=True)

    def teardown(self) -> None:
        self.context.resources.close()
        trim_caches(self.project.root)

    @cached_property
    def git(self) -> GitState:
        return git_state(self.project.root)


class _Removed(pytest.Item):
    def __init__(self, *, words: str, **node: Any) -> None:
        super().__init__(**node)
        self._words = words

    def runtest(self) -> None:
        pytest.fail(self._words, pytrace=False)


class SceneTest(pytest.Item):
    def __init__(self, *, spec: SceneSpec, tests: ProjectTests, **node: Any) -> None:
        super().__init__(**node)
        self._spec, self._tests = spec, tests

    def runtest(self) -> None:
        reason = self.config.getoption("framegate_bless")
        with _failing_on_errors():
            if reason is None or not may_have_goldens(self._spec):
                self._check()
            else:
                self._bless(require_reason(reason))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"scene {self.name}"

    def _check(self) -> None:
        tests, name, root = self._tests, self._spec.name, self._spec.root
        discard(_page_path(root, name))
        scene = run_scene(self._spec, tests.context)
        row = row_of({name: scene.block}, tests.project.levers, tests.git)
        options = options_to_find(tests.project.file)
        result = judged(RunResult(row, {name: scene.assets}, root, project_options=options))
        if [problem.kind for problem in result.problems if problem.outcome is not Outcome.PASS] == [
            "nothing_compared"
        ]:
            pytest.skip(
                "the scene pins no frames and has no video or limit, so nothing was compared"
            )
        if result.outcome is not Outcome.PASS:
            pytest.fail("\n".join([check_text(result), *_page(root, name, result)]), pytrace=False)

    def _bless(self, reason: str) -> None:
        tests = self._tests
        blessing = blessing_for(
            self._spec, tests.context, reason=reason, git=tests.git, last_run={}
        )
        commit(filter(None, [blessing]), self._spec.root)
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
        match: Match = "exact",
    ) -> None:
        """`frames` are arrays or PIL images. `name` tells apart several clips of one test."""
        __tracebackhide__ = True
        test, reason = self._request.node, self._request.config.getoption("framegate_bless")
        # Not the node's id, to which xdist's `loadgroup` adds the name of a group.
        names = [node.name for node in test.listchain() if isinstance(node, pytest.Class)]
        scene = ".".join([*names, test.name.replace("::", "."), *([name] if name else [])])
        if scene in self._names:
            pytest.fail("this test checks two clips. Give each its own `name`.", pytrace=False)
        self._names.add(scene)
        root = test.path.with_name(f"{test.path.stem}_frames")
        discard(_page_path(root, scene))
        with _failing_on_errors():
            capture = Capture.of(scene, frames, fps=fps, ignore=ignore, match=match)
            if reason is not None:
                bless_scene(
                    capture, times=pin, reason=reason, git=git_state(test.path.parent), root=root
                )
                self._blessed = True
                return
            gate = Gate.after(capture, pin, root)
            report, pictures, playback = reviewed_changes(gate, gate.report(), rereads=True)
        if report.outcome is not Outcome.PASS:
            problems = golden_problems(report, float(capture.rate))
            lines = [f"{scene}:", *(line.plain for line in problem_lines(problems))]
            advice = (
                f'If these frames are right, run: pytest --framegate-bless "{PLACEHOLDER_REASON}"'
            )
            if report.changed_frames:
                lines += _page(root, scene, _as_diff(gate, report, pictures, playback))
            pytest.fail("\n".join([*lines, advice]), pytrace=False)

    def skip_if_blessed(self) -> None:
        if self._blessed:
            pytest.skip(_BLESSED)


def _as_diff(
    gate: Gate, report: GoldenReport, pictures: list[ChangedPicture], playback: Playback | None
) -> DiffResult:
    lengths = len(gate.reference.record.digests) if gate.reference else 0, len(gate.capture.digests)
    changes = report.changed_frames, report.changes, report.detail, pictures, report.differences
    return DiffResult(("goldens", gate.capture.scene), lengths, False, *changes, playback)


def _page(root: Path, scene: str, result: CheckResult | DiffResult) -> list[str]:
    """Each test has a page of its own, since tests may run side by side."""
    with suppress(FramegateError):
        state_folder(root)
        write_page(path := _page_path(root, scene), result)
        return [f"Report: {path}"]
    return []


def _page_path(root: Path, scene: str) -> Path:
    return root / STATE_FOLDER / "reports" / f"{folder_name(scene)}.html"


@contextmanager
def _failing_on_errors() -> Iterator[None]:
    try:
        yield
    except FramegateError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
