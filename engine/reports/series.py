"""The points of a chart's series: where a line breaks, and which dots are drawn."""

from dataclasses import replace

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.chart import Series
from varsieve.engine.core.sampling import spread_rows

_GAP = 10
"""A line breaks where rows are this many times further apart than usual."""


def gaps_in(x: Floats) -> Ints:
    """The rows that follow a gap."""
    apart = np.diff(x)
    return 1 + np.flatnonzero(apart > _GAP * np.median(apart if len(apart) else 0))


def broken(line: Series, before: Ints) -> Series:
    high = None if line.high is None else np.insert(line.high, before, np.nan)
    x, y = np.insert(line.x, before, line.x[before]), np.insert(line.y, before, np.nan)
    return replace(line, x=x, y=y, high=high)


def dots(name: str, x: Floats, y: Floats, most: int = 4000) -> Series:
    """An even sample, and the dots furthest out, such as floods, which it would lose."""
    shown = spread_rows(len(x), most)
    if len(x) > most:
        known, ends = np.flatnonzero(np.isfinite(x + y)), most // 40
        orders = [known[np.argsort(values[known])] for values in (x, y)]
        shown = np.union1d(shown, [np.r_[order[:ends], order[-ends:]] for order in orders])
    return Series(name, x[shown], y[shown], "points")
