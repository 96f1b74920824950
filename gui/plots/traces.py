"""Long series, cut down to what the pixels in view can show."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QPainterPath

from varsieve.engine.core.arrays import Floats


class Trace:
    """A line, or with `high` a band, in order of x."""

    def __init__(self, x: Floats, low: Floats, high: Floats | None = None) -> None:
        order = np.argsort(x, kind="stable") if (x[1:] < x[:-1]).any() else slice(None)
        self.x, self.low = x[order], low[order]
        self.high = self.low if high is None else high[order]

    def rows_within(self, start: float, end: float) -> slice:
        """With one more on each side, so that the line runs to the edges."""
        first, last = np.searchsorted(self.x, [start, end])
        return slice(max(first - 1, 0), last + 1)

    def nearest(self, at: float) -> int:
        after = int(np.searchsorted(self.x, at))
        rows = np.arange(max(after - 2, 0), min(after + 2, len(self.x)))
        return int(rows[np.lexsort([np.isnan(self.low[rows]), np.abs(self.x[rows] - at)])[0]])

    def within(self, start: float, end: float, columns: int) -> tuple[Floats, Floats, Floats]:
        """x, and the least and the greatest value in each column of pixels. No peak is lost."""
        rows = self.rows_within(start, end)
        x, low, high = self.x[rows], self.low[rows], self.high[rows]
        if len(x) <= 2 * columns:
            return x, low, high
        edges = np.searchsorted(x, np.linspace(start, end, columns))
        firsts = np.unique(np.r_[0, edges[edges < len(x)]])
        ends = np.array([x[firsts], np.fmin.reduceat(low, firsts), np.fmax.reduceat(high, firsts)])
        # A gap of several columns stays a gap.
        is_far = np.diff(ends[0]) > 3 * (end - start) / columns
        is_broken = np.isnan(low[firsts[1:]] + low[firsts[1:] - 1])
        gaps = 1 + np.flatnonzero(is_far & is_broken)
        x, low, high = np.insert(ends, gaps, ends[:, gaps] * [[1], [np.nan], [np.nan]], axis=1)
        return x, low, high


def outline(x: Floats, low: Floats, high: Floats) -> QPainterPath:
    """Of a band, as one closed shape for each stretch without a gap."""
    path, known = QPainterPath(), np.isfinite(low + high)
    for start, stop in np.flatnonzero(np.diff(known, prepend=False, append=False)).reshape(-1, 2):
        there = np.arange(start, stop)
        back = there[::-1]
        path.addPath(pg.arrayToQPath(x[np.r_[there, back]], np.r_[low[there], high[back]]))
    return path
