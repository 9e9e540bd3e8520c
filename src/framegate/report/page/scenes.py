"""What the page says about one scene."""

import math
from itertools import groupby
from pathlib import PurePath

from framegate.model.comparison import SceneComparison
from framegate.model.difference import Difference
from framegate.model.outcome import Outcome
from framegate.model.results import DiffResult, ReportAssets
from framegate.model.row import Declaration, GoldenReport, OffPaletteColour, SceneBlock
from framegate.model.sound import Span
from framegate.model.verdict import Problem, outcome_of
from framegate.model.wording import capitalised, counted
from framegate.report.page.plots import plot_of, track_of
from framegate.report.page.readings import reading_of
from framegate.report.page.sounds import add_sounds
from framegate.report.page.view import Details, Remark, SceneView, Tone

_MOST_DIFFERENCES = 50
_TONES: dict[Outcome, Tone] = {
    Outcome.PASS: "note",
    Outcome.INCONCLUSIVE: "inconclusive",
    Outcome.FAIL: "fail",
    Outcome.ERROR: "error",
}


def remark_of(problem: Problem, more: str = "") -> Remark:
    sentence = capitalised(problem.detail)
    named = problem.kind in ("golden_mismatch", "blessed_again")  # its lines are differences
    lines = map(capitalised, problem.lines) if named else problem.lines
    if not problem.title:
        return Remark(_TONES[problem.outcome], sentence, more)
    return Remark(_TONES[problem.outcome], problem.title, "\n".join([sentence, *lines]))


def scene_view(name: str, problems: list[Problem]) -> SceneView:
    remarks = []
    for (tone, title), alike in groupby(
        map(remark_of, problems), lambda each: (each.tone, each.title)
    ):
        remarks.append(Remark(tone, title, "\n".join(each.detail for each in alike)))
    titles = [remark.title for remark in remarks]
    gist = " · ".join(titles[:3] + ([f"{len(titles) - 3} more"] if titles[3:] else []))
    return SceneView(name, outcome_of(problems), gist, remarks=remarks)


def measured_scene(
    name: str,
    block: SceneBlock,
    assets: ReportAssets,
    problems: list[Problem],
    declared: dict[str, Declaration],
    compared: SceneComparison | None = None,
    command: str = "",
) -> SceneView:
    scene, made = scene_view(name, problems), block.provenance
    golden = made.golden or GoldenReport("gated")
    scene.blessed_anew = golden.blessed_since
    if golden.identical and not scene.needs_review:
        frames = "Only noise differs" if golden.noise else "Every frame equals its golden"
        sound = "The sound is as blessed" if made.sound and made.sound.passes else ""
        scene.gist = " · ".join(filter(None, [frames, sound, scene.gist]))
    comparisons = compared.metrics if compared else {}
    scene.format, scene.assets = _format(block), assets
    scene.details = details = _timeline(
        problems, made.n_frames, made.fps, golden.pinned, golden.differences, assets
    )
    if golden.against:
        details.sides = (golden.against, details.sides[1])
    details.ignored, details.command = made.ignore, command
    details.same_picture = bool(assets.sounds) and not (golden.changed_frames or assets.changed)
    details.readings = [
        reading_of(metric, cell, block.limits.get(metric), comparisons.get(metric))
        for metric, cell in (block.tripwires | block.metrics).items()
    ]
    better = {metric: each.optimum.expect for metric, each in declared.items()}
    plots = (plot_of(name, series, better.get(name)) for name, series in assets.series.items())
    details.plots = [plot for plot in plots if plot]
    details.colours = [_colour(colour) for colour in made.off_palette_top_colours]
    return scene


def diffed_scene(diff: DiffResult) -> SceneView:
    names = _without_shared_folder(*diff.names)
    scene = scene_view(" → ".join(names), diff.problems)
    scene.format = " against ".join(counted(n, "frame") for n in dict.fromkeys(diff.n_frames))
    scene.gist = scene.gist or "Every pixel is equal"
    scene.assets = ReportAssets(changed=diff.pictures, playback=diff.playback, sounds=diff.sounds)
    if not diff.identical or diff.sounds:
        scene.details = _timeline(
            diff.problems, max(diff.n_frames), None, [], diff.differences, scene.assets
        )
        scene.details.sides, scene.details.same_picture = names, diff.identical
    return scene


def _without_shared_folder(first: str, second: str) -> tuple[str, str]:
    old, new = PurePath(first), PurePath(second)
    shared = next((folder for folder in old.parents if folder in new.parents), None)
    if shared is None or not shared.parts:
        return first, second
    return str(old.relative_to(shared)), str(new.relative_to(shared))


def _format(block: SceneBlock) -> str:
    made = block.provenance
    parts = [
        made.resolution and "×".join(map(str, made.resolution)),
        made.n_frames and counted(made.n_frames, "frame"),
        made.fps and f"{made.fps:.5g} fps",
    ]
    return " · ".join(part for part in parts if part)


def _timeline(
    problems: list[Problem],
    n_frames: int | None,
    fps: float | None,
    pinned: list[int],
    differences: list[Difference],
    assets: ReportAssets,
) -> Details:
    """The timeline includes the frames that the clip has lost."""
    fps = fps or (assets.playback.fps if assets.playback else None)
    drawn = [fault.text for sound in assets.sounds for fault in sound.differences]
    marked = [
        (
            "Changed" if each.kind.startswith("golden") else each.title,
            _TONES[each.outcome],
            each.frames or _frames_during(each.seconds, fps, n_frames or 1),
        )
        for each in problems
        if not any(fault in each.detail for fault in drawn)
    ]
    marked = [mark for mark in (*marked, ("Pinned", _TONES[Outcome.PASS], pinned)) if mark[2]]
    played = assets.playback.n_frames if assets.playback else ()
    length = max([n_frames or 1, *played, *(max(frames) + 1 for *_, frames in marked)])
    tracks = [track_of(*mark, length) for mark in marked]
    details = Details(length, fps, differences[:_MOST_DIFFERENCES], tracks)
    add_sounds(details, assets.sounds)
    return details


def _frames_during(seconds: Span | None, fps: float | None, n_frames: int) -> list[int]:
    if not (seconds and fps):
        return []
    first = max(0, int(seconds[0] * fps))
    return list(range(first, min(max(first + 1, math.ceil(seconds[1] * fps)), n_frames)))


def _colour(colour: OffPaletteColour) -> tuple[str, str]:
    blend = f", a blend of {' and '.join(colour.blend_of)}" if colour.blend_of else ""
    return colour.hex, counted(colour.count, "pixel") + blend
