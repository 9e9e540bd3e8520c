"""What the page says about one scene."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import get_args

from framegate.model.comparison import SceneComparison
from framegate.model.exhibits import Exhibits
from framegate.model.outcome import Outcome, worst
from framegate.model.results import DiffResult
from framegate.model.row import Finding, GoldenReport, OffPaletteColour, SceneBlock
from framegate.model.wording import bless_command, bounds, counted, named_frames
from framegate.report.page.frames import plot_of, track_of
from framegate.report.page.readings import reading_of, words
from framegate.report.page.view import Details, Remark, Scene, Tone, Track
from framegate.report.text import number


def measured_scene(
    name: str,
    block: SceneBlock,
    exhibits: Exhibits,
    compared: SceneComparison | None = None,
    causes: Iterable[Remark] = (),
) -> Scene:
    outcome = worst([block.outcome, compared.outcome]) if compared else block.outcome
    remarks = [*_own_remarks(block), *causes]
    remarks.sort(key=lambda remark: get_args(Tone).index(remark.tone))
    golden = block.provenance.golden
    titles = [remark.title for remark in remarks]
    if golden and golden.identical and outcome is Outcome.PASS:
        titles.insert(0, "Every frame equals its golden")
    details = _details(name, block, exhibits, compared)
    return Scene(name, outcome, _gist(titles), _format(block), remarks, details, exhibits)


def crashed_scene(name: str, error: str) -> Scene:
    remark = Remark("error", "Could not be rendered or read", error)
    return Scene(name, Outcome.ERROR, remark.title, remarks=[remark])


def diffed_scene(diff: DiffResult) -> Scene:
    n_frames = max(diff.n_frames)
    names = _without_shared_folder(*diff.names)
    scene = Scene(" → ".join(names), diff.outcome, exhibits=Exhibits(changed=diff.pictures))
    scene.format = " against ".join(counted(n, "frame") for n in dict.fromkeys(diff.n_frames))
    if diff.identical:
        scene.gist = "Every pixel is equal"
        return scene
    scene.remarks = [_changed(diff.changed_frames, n_frames, diff.detail)]
    scene.gist = scene.remarks[0].title
    changed = track_of("Changed", "fail", diff.changed_frames, n_frames)
    scene.details = Details(n_frames, tracks=[changed], sides=names)
    return scene


def _without_shared_folder(first: str, second: str) -> tuple[str, str]:
    old, new = PurePath(first), PurePath(second)
    shared = next((folder for folder in old.parents if folder in new.parents), None)
    if shared is None or not shared.parts:
        return first, second
    return str(old.relative_to(shared)), str(new.relative_to(shared))


def _gist(titles: list[str]) -> str:
    return " · ".join(titles[:3] + ([f"{len(titles) - 3} more"] if titles[3:] else []))


def _format(block: SceneBlock) -> str:
    made = block.provenance
    parts = [
        made.resolution and "×".join(map(str, made.resolution)),
        made.n_frames and counted(made.n_frames, "frame"),
        made.fps and f"{made.fps:.5g} fps",
    ]
    return " · ".join(part for part in parts if part)


def _changed(frames: list[int], n_frames: int, detail: str | None) -> Remark:
    if not frames:
        return Remark("fail", "The clip changed", detail or "")
    title = f"{len(frames):,} of {counted(n_frames, 'frame')} changed"
    return Remark("fail", title, _at(frames, detail or ""))


def _at(frames: list[int], detail: str) -> str:
    return f"{named_frames(frames).capitalize()}. {detail}" if frames else detail


def _length(block: SceneBlock) -> int:
    """Count the frames of the timeline, which includes those that the clip has lost."""
    golden = block.provenance.golden
    marked = [*(golden.changed_frames + golden.pinned if golden else [])]
    marked += [frame for finding in block.findings for frame in finding.frames]
    return max(block.provenance.n_frames or 1, max(marked, default=0) + 1)


def _golden_remarks(golden: GoldenReport, n_frames: int) -> Iterator[Remark]:
    if golden.identical is False:
        yield _changed(golden.changed_frames, n_frames, golden.detail)
    elif golden.state != "measured":
        tone: Tone = "note" if golden.accepted else "inconclusive"
        yield Remark(tone, "Not compared with a golden", golden.detail or words(golden.gate))


def _finding_tone(finding: Finding) -> Tone:
    return "fail" if finding.fails else "note"


def _own_remarks(block: SceneBlock) -> Iterator[Remark]:
    if block.provenance.golden:
        yield from _golden_remarks(block.provenance.golden, _length(block))
    for finding in block.findings:
        title = words(finding.kind).capitalize() + (" (accepted)" if finding.accepted else "")
        yield Remark(_finding_tone(finding), title, finding.detail)
    for metric, limit in block.limits.items():
        if limit.state == "broken":
            detail = f"It is {number(limit.value)} and must be {bounds(limit)}."
            yield Remark("fail", f"{metric} broke its limit", detail)
        elif limit.state == "unmeasured":
            yield Remark("inconclusive", f"{metric} has a limit but was not measured")


def _details(
    name: str, block: SceneBlock, exhibits: Exhibits, compared: SceneComparison | None
) -> Details:
    comparisons = compared.metrics if compared else {}
    n_frames = _length(block)
    return Details(
        n_frames,
        block.provenance.fps,
        tracks=list(_tracks(block, n_frames)),
        readings=[
            reading_of(metric, cell, block.limits.get(metric), comparisons.get(metric))
            for metric, cell in (block.tripwires | block.metrics).items()
        ],
        plots=[plot for item in exhibits.series.items() if (plot := plot_of(*item))],
        colours=[_colour(colour) for colour in block.provenance.off_palette_top_colours],
        ignored=block.provenance.ignore,
        command=bless_command([name]) if block.awaits_bless else "",
    )


def _tracks(block: SceneBlock, n_frames: int) -> Iterator[Track]:
    golden = block.provenance.golden
    if golden and golden.changed_frames:
        yield track_of("Changed", "fail", golden.changed_frames, n_frames)
    for finding in block.findings:
        if finding.frames:
            label = words(finding.kind).capitalize()
            yield track_of(label, _finding_tone(finding), finding.frames, n_frames)
    if golden and golden.pinned:
        yield track_of("Pinned", "note", golden.pinned, n_frames)


def _colour(colour: OffPaletteColour) -> tuple[str, str]:
    blend = f", a blend of {' and '.join(colour.blend_of)}" if colour.blend_of else ""
    return colour.hex, counted(colour.count, "pixel") + blend
