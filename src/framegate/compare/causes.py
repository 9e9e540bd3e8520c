"""Why a scene passes, fails or is left undecided when no lever is pulled."""

from collections.abc import Iterator

from framegate.compare.keys import last_part, narrowed
from framegate.compare.metrics import measured
from framegate.compare.scene_pair import ScenePair, passes_its_golden
from framegate.model.comparison import MetricComparison, Refusal
from framegate.model.row import UNKNOWN_BUILD, SceneBlock
from framegate.model.verdict import FAIL, INCONCLUSIVE, OF_THE_DELIVERY, PASS, Problem
from framegate.model.wording import first_few, one_line, shown, why_withheld

_AUTHORED_KEYS = {
    "scene_contract_sha256", "resolution", "fps", "n_frames", "shot_order", "palette_hex",
}  # fmt: skip
# An encoder derives much from a clip's size and rate. It does not derive its rate control.
_SHAPE_KEYS = {"resolution", "fps", "n_frames"}
_DERIVED_FROM_SHAPE = {"encoder_threads", "pix_fmt", "scale_filter"}
_RATE_CONTROL = {"rc", "crf", "qp", "bitrate"}
_NOT_COMPARED = {
    "common": "nothing was compared",
    "render": "the metrics of the frames were not compared",
    "encode": "the metrics of the encoded video were not compared",
}
_KEY_NAMES = {
    "tool": "the tool that made the row",
    "resolution": "the size",
    "fps": "the frame rate",
    "n_frames": "the number of frames",
    "shot_order": "the list of shots",
    "palette_hex": "the palette",
    "renderer": "the renderer",
    "renderer_build": "the renderer's version",
    "chromium_build": "Chromium's version",
    "playwright": "Playwright's version",
    "launch_argv": "the browser's command line",
    "encoder": "the encoder",
    "encoder_build": "the encoder's version",
    "encoder_threads": "the encoder's number of threads",
    "isa": "the CPU's instruction set",
    "x264_sei": "x264's version",
    "x264_argv": "x264's command line",
    "pix_fmt": "the pixel format",
    "scale_filter": "the colour conversion",
    "planes": "the colour matrix or range",
    "dropped_frames": "the number of frames left out",
}


def own_failures(scene: SceneBlock) -> list[Problem]:
    """Two rows' videos are compared with each other, exactly, and not with the blessed one."""
    failures = (problem for problem in scene.problems if problem.outcome is FAIL)
    return [problem for problem in failures if problem.kind not in OF_THE_DELIVERY]


def plain_causes(pair: ScenePair) -> list[Problem]:
    causes = [*own_failures(pair.new), *_moved(pair)]
    if pair.blessed_again is not None:
        causes.append(Problem("blessed_again", PASS, f"blessed: {one_line(pair.blessed_again)}"))
    causes += _unexcused_refusals(pair)
    if not any(cause.kind == "golden_mismatch" for cause in causes):
        causes += _gated_by_the_picture(pair)
    return [*causes, *_uncompared_metrics(pair)]


def refusal_causes(pair: ScenePair) -> Iterator[Problem]:
    """Yield every refusal, with nothing excused."""
    for side, mismatches in pair.environment.items():
        yield from (_environment_cause(side, each) for each in mismatches)
    yield from map(_scene_cause, pair.refusals)
    for name, metric in pair.metrics.items():
        if metric.state == "refused" and metric.refusal != "environment_differs":
            yield _refused_metric(name, metric)


def changes_in_words(mismatches: list[Refusal], most: int = 4) -> str:
    ordered = sorted(mismatches, key=lambda each: each.key not in _RATE_CONTROL)
    return first_few(ordered, most, _change_in_words)


def with_verdict(pair: ScenePair, verdict: str) -> list[str]:
    return [name for name, metric in pair.metrics.items() if metric.verdict == verdict]


def _moved(pair: ScenePair) -> Iterator[Problem]:
    if worse := with_verdict(pair, "regression"):
        since = f" ({changes_in_words(pair.settings_changed)})" if pair.settings_changed else ""
        yield Problem("regression", FAIL, f"worse than before{since}", worse)
    if unstable := with_verdict(pair, "unstable"):
        detail = "these moved with no clear direction: up at some thresholds, and down at others"
        yield Problem("unstable", INCONCLUSIVE, detail, unstable)


def _unexcused_refusals(pair: ScenePair) -> Iterator[Problem]:
    """A bless excuses what its author changed and a new renderer, but not the encoder."""
    blessed = pair.blessed_again is not None
    sides_measured = {"common"} | {
        pair.declared[name].side
        for name, cell in pair.old.cells.items()
        if measured(cell) is not None and name in pair.declared
    }
    for side, mismatches in pair.environment.items():
        for each in mismatches:
            derived = _reshaped(pair) and last_part(each.key) in _DERIVED_FROM_SHAPE
            if side in sides_measured and not (blessed and (side == "render" or derived)):
                yield _environment_cause(side, each)
    for each in pair.refusals:
        if not (blessed and each.key in _AUTHORED_KEYS):
            yield _scene_cause(each)


def _gated_by_the_picture(pair: ScenePair) -> Iterator[Problem]:
    gated = with_verdict(pair, "gated")
    settings = [
        each for each in pair.settings_changed if each.key in _RATE_CONTROL or not _reshaped(pair)
    ]
    if settings and (gated or pair.refusals):
        changes = changes_in_words(settings)
        detail = (
            f"the encoder's settings ({changes}) and the picture changed together, so the encoder "
            "cannot be judged. Make the two changes in separate commits"
        )
        yield Problem("settings_changed", INCONCLUSIVE, detail, gated)
    elif gated and pair.blessed_again is None:
        goldens = pair.old.provenance.golden, pair.new.provenance.golden
        noisy = any(golden and golden.noise for golden in goldens)
        if noisy and passes_its_golden(pair.old) and passes_its_golden(pair.new):
            detail = "the frames differ by noise, so the two rows cannot judge the encoder exactly"
            yield Problem("picture_changed", INCONCLUSIVE, detail, gated)
        elif pair.new.provenance.ignore and passes_its_golden(pair.new):
            detail = "only ignored regions changed, but that keeps the encoder from being judged"
            yield Problem("ignored_region", PASS, detail, gated)
        else:
            detail = "the picture changed without a bless, so the encoder is not judged"
            yield Problem("picture_changed", INCONCLUSIVE, detail, gated)


def _uncompared_metrics(pair: ScenePair) -> Iterator[Problem]:
    """Yield what the first row measured and this comparison could not judge."""
    old, new = pair.old.cells, pair.new.cells
    faulty = any(finding.fails for finding in pair.new.findings)
    redrawn = pair.blessed_again is not None and pair.source_differs
    for name, metric in pair.metrics.items():
        if measured(old.get(name)) is None:
            continue
        if pair.blessed_again is not None and old[name].family == "sound" and name not in new:
            continue  # the bless accepted that the sound is gone
        if metric.state == "refused" and metric.refusal != "environment_differs":
            yield _refused_metric(name, metric)
        elif metric.coverage == "lost":
            # A fault gates metrics and is the cause; a new picture may have no edges to measure.
            explained = faulty if new[name].state == "gated" else redrawn
            if not explained:
                why = one_line(metric.detail or why_withheld(metric.gate) or new[name].state)
                yield Problem("coverage_lost", INCONCLUSIVE, f"no longer measured: {why}", [name])


def _reshaped(pair: ScenePair) -> bool:
    return any(each.key in _SHAPE_KEYS for each in pair.refusals)


def _refused_metric(name: str, metric: MetricComparison) -> Problem:
    return Problem("metric_refused", INCONCLUSIVE, f"not compared, because {metric.detail}", [name])


def _environment_cause(side: str, mismatch: Refusal) -> Problem:
    detail = f"{_NOT_COMPARED[side]}, because {changes_in_words([mismatch])}"
    return Problem("environment_differs", INCONCLUSIVE, detail)


def _scene_cause(mismatch: Refusal) -> Problem:
    return Problem(
        "scene_differs", INCONCLUSIVE, f"not compared, because {changes_in_words([mismatch])}"
    )


def _change_in_words(mismatch: Refusal) -> str:
    if mismatch.key == "scene_contract_sha256":
        return "the scene's settings or inputs changed"
    part = narrowed(mismatch)
    key = part.key.removeprefix("environment.render_side.").removeprefix("environment.encode_side.")
    if part.before == part.after == UNKNOWN_BUILD:
        return f"{_KEY_NAMES.get(key, key)} is unknown"
    # The settings of a user's encoder keep the names that the user gave them.
    if key in _KEY_NAMES:
        before, after = (_value_in_words(key, each) for each in (part.before, part.after))
        return f"{_KEY_NAMES[key]} changed from {before} to {after}"
    return f"{shown(key)} {shown(part.before)} → {shown(part.after)}"


def _value_in_words(key: str, value: object) -> str:
    if isinstance(value, list | tuple):
        return shown(("×" if key == "resolution" else " ").join(map(str, value)))
    return shown(value)
