"""One of the joined tables: its rows, its clock, and sums and stores along them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from varsieve.engine.candidates.clock import Clock
from varsieve.engine.candidates.timeline import Timeline
from varsieve.engine.core import kinds
from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.table import Table
from varsieve.engine.kernels.stores import smoothed

LEAST_WEIGHT = 0.5
"""A store has a value while this much of its weight lies on known values.

So it starts after 0.7 time constants, and bridges a gap of that length.
"""


def rows_of(table: Table, group: tuple[str, ...], site: str | None) -> Ints:
    """The rows that came from the joined table with these columns."""
    present = np.full(len(table.frame), not table.groups)
    for column in group if table.groups else ():
        if column != site:
            present |= table.frame[column].notna().to_numpy()
    return np.flatnonzero(present)


@dataclass(eq=False)
class Source:
    rows: Ints
    sites: Ints
    """Of every row of the table, as `index` and `ticks` are."""
    index: pd.Index
    own_clock: Clock
    clock: Clock
    """The step of its lags."""

    @cached_property
    def ticks(self) -> Ints:
        return self.clock.ticks(self.index, self.sites)

    @cached_property
    def line(self) -> Timeline:
        return Timeline(self.rows, self.ticks, self.sites)

    @property
    def spacing(self) -> int:
        """Ticks between its rows."""
        return self.own_clock.size if self.own_clock.tick == self.clock.tick else 1

    @property
    def slack(self) -> int:
        """How far a stamp that jitters may be from its time."""
        return (min(self.spacing, self.clock.size) - 1) // 2

    @property
    def steps(self) -> int:
        """The length of its record."""
        return int(np.ptp(self.line.ticks) // self.clock.size) + 1 if len(self.rows) else 0

    @cached_property
    def is_stamped_by_days(self) -> bool:
        wall = pd.DatetimeIndex(self.index[self.rows]).tz_localize(None)
        return self.own_clock.days >= 1 and bool((wall == wall.normalize()).all())

    @cached_property
    def _previous(self) -> Ints:
        """The row one step before each row, or -1, which is also the last entry."""
        earlier = self.line.nearest(self.ticks - self.clock.size, self.sites, self.slack)
        return np.append(earlier, -1)

    def changes(self, values: Floats) -> Floats:
        return np.asarray(values - np.append(values, np.nan)[self._previous[:-1]])

    def without_restarts(self, total: Floats) -> Floats:
        whole = np.full(len(total), np.nan)
        for rows in np.split(self.line.rows, np.flatnonzero(np.diff(self.line.sites)) + 1):
            whole[rows] = kinds.without_restarts(total[rows])
        return whole

    def trailing_sums(self, values: Floats, window: int) -> Floats:
        """At each row, by doubling: running totals would carry one wild value's rounding along."""
        block, before = np.append(values, np.nan), self._previous
        total = np.zeros(len(block))
        start: Ints = np.arange(len(block))
        while window:
            if window % 2:
                total, start = total + block[start], before[start]
            block, before, window = block + block[before], before[before], window // 2
        return total[:-1]

    def store(
        self, values: Floats, time_constant: float, ticks: Ints, sites: Ints
    ) -> tuple[Floats, Floats]:
        """`values`, smoothed, as they stand at each of the ticks; and the weight of known ones."""
        line, rate = self.line, 1 / (time_constant * self.clock.size)
        if not len(line.rows):
            return np.full(len(ticks), np.nan), np.zeros(len(ticks))
        keep = np.exp(-rate * self._intervals)
        known = np.where(line.is_single, values[line.rows], np.nan)
        levels, weights = smoothed(known, keep, -np.expm1(-rate * self.spacing))
        places = line.places(ticks, sites)
        idle = np.maximum(line.distances(places, ticks, sites) - (self.spacing - 1), 0)
        weight = weights[places] * np.exp(-rate * idle)
        return np.where(weight >= LEAST_WEIGHT, levels[places], np.nan), weight

    @cached_property
    def _intervals(self) -> Floats:
        """The ticks since the row before on the line. Nothing passes from site to site."""
        apart = np.where(np.diff(self.line.sites), np.inf, np.diff(self.line.ticks))
        return np.append(np.inf, apart)
