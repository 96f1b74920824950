"""A chart with no more points than paper can show, so that its drawing stays small."""

from dataclasses import replace

import numpy as np

from varsieve.engine.core.arrays import Ints
from varsieve.engine.core.chart import Chart, Series, XYChart
from varsieve.engine.core.sampling import spread_rows

_STRETCHES, _POINTS = 800, 600


def thinned(chart: Chart) -> Chart:
    if not isinstance(chart, XYChart):
        return chart
    rows = [_shown(series) for series in chart.series]
    return replace(
        chart,
        cut=None,  # It cannot be dragged there.
        series=tuple(
            replace(s, x=s.x[own], y=s.y[own], high=None if s.high is None else s.high[own])
            for s, own in zip(chart.series, rows, strict=True)
        ),
    )


def _shown(series: Series) -> Ints:
    """A line keeps the lowest and the highest point of each stretch, and a break if it has one."""
    count = len(series.x)
    if series.style == "points":
        return spread_rows(count, _POINTS)
    size = -(-count // _STRETCHES)
    if size <= 2:
        return np.arange(count)
    parts = np.pad(series.y, (0, -count % size), "edge").reshape(-1, size)
    gaps = np.isnan(parts)
    lowest, highest = (
        np.where(gaps, np.inf, parts).argmin(1),
        np.where(gaps, -np.inf, parts).argmax(1),
    )
    places = np.array([lowest, highest, np.where(gaps.any(1), gaps.argmax(1), lowest)])
    return np.unique(np.minimum(places + size * np.arange(len(parts)), count - 1))
