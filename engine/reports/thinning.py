"""A chart with no more points than paper can show, so that its drawing stays small."""

from dataclasses import replace

import numpy as np

from varsieve.engine.core.arrays import Ints
from varsieve.engine.core.chart import Chart, Series, XYChart
from varsieve.engine.reports.series import dots

_STRETCHES, _POINTS = 800, 600


def thinned(chart: Chart) -> Chart:
    if not isinstance(chart, XYChart):
        return chart
    # The cut cannot be dragged there.
    return replace(chart, cut=None, series=tuple(map(_thinned, chart.series)))


def _thinned(series: Series) -> Series:
    if series.style == "points":
        return dots(series.name, series.x, series.y, _POINTS)
    shown = _shown(series)
    high = None if series.high is None else series.high[shown]
    return replace(series, x=series.x[shown], y=series.y[shown], high=high)


def _shown(series: Series) -> Ints:
    """A line keeps the lowest and the highest point of each stretch, and a break if it has one."""
    count = len(series.x)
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
