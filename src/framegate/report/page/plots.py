"""Per-frame data and the ledger's history, reduced to what a screen can show."""

from collections.abc import Iterable

import numpy as np

from framegate.model.history import History, Point
from framegate.model.wording import spans
from framegate.report.page.view import Plot, Tone, Track, Trend, Trends

PLOT_POINTS = 240
TRACK_STEPS = 1000
# No way is better for these between two commits, but within one clip a frame can be the worst.
_BETTER_WITHIN_A_CLIP = {
    "psnr_y": "maximize",
    "chroma_edge_dY": "minimize",
    "off_palette_pixel_fraction": "minimize",
    "motion_judder": "minimize",
}


def plot_of(metric: str, series: bytes, better: str | None = None) -> Plot | None:
    """Keep the extremes of each stretch of frames, so that a one-frame spike survives."""
    values = np.frombuffer(series, np.float32)
    values = np.where(np.isfinite(values), values, np.nan).astype("<f4")
    step = max(1, -(-len(values) // PLOT_POINTS))
    if np.isnan(values).all():
        return None
    starts = np.arange(0, len(values), step)
    high = np.fmax.reduceat(values, starts)
    low = np.fmin.reduceat(values, starts).tobytes() if step > 1 else b""
    least, most = np.fmin.reduce(values), np.fmax.reduce(high)
    dips = bool(np.nanmean(values, dtype=float) > (float(least) + float(most)) / 2)
    better = better or _BETTER_WITHIN_A_CLIP.get(metric)
    dips = better == "maximize" if better else dips
    peak_name = "Worst" if better else "Lowest" if dips else "Highest"
    peak_frame = int(np.argmax(values == (least if dips else most)))
    return Plot(metric, len(values), step, low, high.tobytes(), peak_frame, peak_name, dips)


def track_of(label: str, tone: Tone, frames: Iterable[int], n_frames: int) -> Track:
    """Join frames into spans, closing the gaps that would be too narrow to see."""
    ordered = sorted(frames)
    reach = 1 + n_frames // TRACK_STEPS
    joined: list[tuple[int, int]] = []
    for frame in ordered:
        if joined and frame - joined[-1][1] <= reach:
            joined[-1] = (joined[-1][0], frame)
        else:
            joined.append((frame, frame))
    return Track(label, tone, joined, spans(ordered))


MOST_ROWS = 200
_MOST_POINTS = 150_000


def recent_rows(history: History) -> list[str]:
    n_lines = sum(map(len, history.scenes.values()))
    return history.rows[-min(MOST_ROWS, max(2, _MOST_POINTS // max(n_lines, 1))) :]


def trends_of(metrics: dict[str, list[Point]], rows: list[str]) -> Trends:
    places = {row: place for place, row in enumerate(rows)}
    notes = {"": 0}
    trends = []
    for metric, points in metrics.items():
        values = np.full(len(rows), np.nan, "<f8")
        breaks, blesses = np.zeros((2, len(rows)), "<u2")
        worse = []
        for point in points[-len(rows) :]:
            if (place := places.get(point.row)) is None:
                continue
            values[place] = point.value
            if not point.comparable_with_previous and point is not points[0]:
                breaks[place] = notes.setdefault(point.why_not or "not comparable", len(notes))
            if point.verdict == "regression":
                worse.append(place)
            if point.blessed:
                blesses[place] = notes.setdefault(point.blessed, len(notes))
        if not np.isnan(values).all():
            packed = values.tobytes(), breaks.tobytes(), blesses.tobytes()
            trends.append(Trend(metric, *packed, worse))
    return Trends(list(notes), trends)
