"""The ledger's history, packed for plotting."""

import numpy as np

from framegate.model.history import History, Point
from framegate.report.page.view import Trend, Trends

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
        for point in points[-len(rows) :]:
            if (place := places.get(point.row)) is None:
                continue
            values[place] = point.value
            if not point.comparable_with_previous and point is not points[0]:
                breaks[place] = notes.setdefault(point.why_not or "not comparable", len(notes))
            if point.blessed:
                blesses[place] = notes.setdefault(point.blessed, len(notes))
        if not np.isnan(values).all():
            trends.append(Trend(metric, values.tobytes(), breaks.tobytes(), blesses.tobytes()))
    return Trends(list(notes), trends)
