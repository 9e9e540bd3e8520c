"""`bisect`: the first commit that changed a scene's picture or sound, or worsened a metric."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from framegate.changes.sequence import changed_frames
from framegate.errors import FramegateError
from framegate.golden.record import BlessedSound
from framegate.golden.sound import opened
from framegate.ledger.git import commits_between, resolve_revision, subject_of
from framegate.model.results import BisectResult
from framegate.model.row import Value
from framegate.model.spec import SceneSpec
from framegate.model.wording import by_scene, named_frames, nearest, shown
from framegate.panel import METRICS
from framegate.pipeline.context import Progress, RunContext, ignore_progress
from framegate.pipeline.digests import Digests
from framegate.pipeline.hearing import Hearing, KeptSound
from framegate.pipeline.render import capture_of
from framegate.pipeline.scene import judge
from framegate.project.location import Place, find_project_file
from framegate.project.revision import project_at
from framegate.runner.dispatch import RunOptions, for_each_scene
lazy from framegate.sound.comparing import differences_between


class _Sample(NamedTuple):
    """What one scene was at one commit."""

    digests: list[str]  # of each frame, or with a metric only of the clip
    rate: str = ""
    value: Value | None = None
    sound: KeptSound = KeptSound()
    visual: bool = False


Samples = dict[str, _Sample]


def bisect(
    good: str,
    bad: str,
    scene: str | None = None,
    *,
    metric: str | None = None,
    root: Place = None,
    jobs: int | None = None,
    progress: Progress = ignore_progress,
) -> BisectResult:
    """Search the first-parent commits after `good`, up to `bad`, in temporary worktrees."""
    if metric is not None and metric not in METRICS:
        raise FramegateError(f'"{metric}" is not a metric. {nearest(metric, METRICS)}')
    file = find_project_file(root)
    folder = file.parent
    commits = [resolve_revision(folder, good), *commits_between(folder, good, bad)]
    search = _Search(file, scene, metric, RunOptions(jobs, None, False, progress))
    first, last = search.sample(commits[0]), search.sample(commits[-1])
    if not any(first[name].value is not None or not metric for name in first.keys() & last.keys()):
        raise FramegateError(
            f"no scene {f'has a value of {metric}' if metric else 'exists'} in both commits."
        )
    steps = search.steps(commits)
    # Where the picture changed too, a worse number says little about the encoder; look further.
    candidates = []
    for before, commit, skipped in steps:
        found = search.differences(before, commit)
        candidates.append((commit, found, skipped))
        if not search.masks_moved(before, commit, found):
            candidates = candidates[-1:]
            break
    if not candidates:
        return BisectResult(None, rendered=len(search.samples))
    commit, found, skipped = candidates[0]
    return BisectResult(commit, subject_of(folder, commit), found, skipped, len(search.samples))


class _Search:
    def __init__(
        self, file: Path, scene: str | None, metric: str | None, options: RunOptions
    ) -> None:
        self._file, self._scene, self._metric, self._options = file, scene, metric, options
        self.samples: dict[str, Samples] = {}

    def sample(self, commit: str) -> Samples:
        if commit not in self.samples:
            with project_at(self._file, commit) as project:
                specs = project.select(self._scene or ())
                work = partial(_sampled, metric=self._metric)
                samples, errors = for_each_scene(work, specs, self._options)
            if errors:
                raise FramegateError(f"cannot render commit {commit[:7]}:\n{by_scene(errors)}")
            self.samples[commit] = samples
        return self.samples[commit]

    def steps(self, commits: list[str]) -> Iterator[tuple[str, str, list[str]]]:
        """Yield, oldest first, neighbours that differ, with the broken commits between them."""
        before, after = commits[0], commits[-1]
        found = self.differences(before, after)
        if not found and not self.masks_moved(before, after, self.samples[before]):
            return
        inner = range(1, len(commits) - 1)
        for middle in sorted(inner, key=lambda index: abs(2 * index - len(commits))):
            if self._renders(commits[middle]):
                yield from self.steps(commits[: middle + 1])
                yield from self.steps(commits[middle:])
                return
        if found:
            yield before, after, commits[1:-1]

    def differences(self, before: str, after: str) -> dict[str, str]:
        old, new = self.samples[before], self.samples[after]
        found = {name: self._difference(old[name], new[name]) for name in old if name in new}
        return {name: words for name, words in found.items() if words}

    def masks_moved(self, before: str, after: str, scenes: Samples | dict[str, str]) -> bool:
        if not self._metric or METRICS[self._metric].declaration.reference in (None, "none"):
            return False
        old, new = self.samples[before], self.samples[after]
        return any(old[name].digests != new[name].digests for name in scenes if name in new)

    def _renders(self, commit: str) -> bool:
        try:
            return bool(self.sample(commit))
        except FramegateError:
            return False

    def _difference(self, old: _Sample, new: _Sample) -> str | None:
        if not self._metric:
            if changed := changed_frames(old.digests, new.digests):
                caveat = " (bisect compares exactly, so this may be only noise)" * new.visual
                return f"{named_frames(changed)} changed{caveat}"
            if old.rate != new.rate:
                return f"the rate went from {old.rate} to {new.rate} fps"
            return _sound_change(old.sound, new.sound)
        if old.value is None or old.value == new.value:
            return None
        better = METRICS[self._metric].declaration.optimum.expect
        if new.value is not None and better == (
            "minimize" if new.value < old.value else "maximize"
        ):
            return None
        also = ", and the picture changed" if old.digests != new.digests else ""
        now = "not being measured" if new.value is None else shown(new.value)
        return f"{self._metric} went from {shown(old.value)} to {now}{also}"


def _sound_change(old: KeptSound, new: KeptSound) -> str | None:
    before, after = old.part or BlessedSound(), new.part or BlessedSound()
    if before.tracks == after.tracks:
        return None
    with opened(old.content, before) as first, opened(new.content, after) as second:
        return " ".join(each.text for each in differences_between(first, second)) or None


def _sampled(spec: SceneSpec, context: RunContext, *, metric: str | None) -> _Sample:
    with context.open(spec) as clip:
        if not metric:
            capture = capture_of(spec, clip, Digests(spec.scene).add_all(clip).gate)
            sound, visual = Hearing(spec, capture, False).to_bless(), spec.scene.match == "visual"
            return _Sample(capture.digests, str(capture.rate), sound=sound, visual=visual)
        block = judge(spec, clip, context).block
    cell = block.cells.get(metric)
    return _Sample(
        [block.provenance.source_pixels_sha256 or ""], value=cell.value if cell else None
    )
