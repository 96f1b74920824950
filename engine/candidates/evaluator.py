"""Each column's values at a lag from the target's rows. Nothing here looks past time t."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from varsieve.engine.candidates.clock import Clock, Timeline
from varsieve.engine.candidates.question import Question
from varsieve.engine.core.arrays import Flags, Floats, Ints
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.table import Table


@dataclass(eq=False)
class _Source:
    """The rows of one of the joined tables, and the step of its lags."""

    rows: Ints
    sites: Ints
    index: pd.Index
    own_clock: Clock
    clock: Clock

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


class Lagger:
    """Builds values only at `targets`: the rows where the target is known, site by site."""

    def __init__(self, table: Table, question: Question, sites: Ints, usable: Flags) -> None:
        self._question, self._sites, self._usable = question, sites, usable
        self._table = table
        self._sources: dict[str, _Source] = {}
        for group in table.groups or [tuple(table.columns)]:
            self._sources |= dict.fromkeys(group, self._source(group))
        self._home = self._sources[question.target]
        self.clock = self._home.clock
        known = np.flatnonzero(usable & ~np.isnan(table.numbers(question.target)[0]))
        self.targets = known[np.argsort(sites[known], kind="stable")]
        self._found: dict[tuple[_Source, int], Ints] = {}

    def _source(self, columns: tuple[str, ...]) -> _Source:
        frame, step = self._table.frame, self._question.step
        rows = np.arange(len(frame))
        if self._table.groups:
            measured = [column for column in columns if column != self._question.site]
            rows = rows[frame[measured].notna().any(axis=1)]
        own_clock = Clock.of(frame.index[rows[self._sites[rows] == self._sites[rows[:1]].sum()]])
        if own_clock.tick == "row":
            own_clock = Clock.of(frame.index[rows])
        clock = Clock.named(step) if step else own_clock
        if clock.tick != "row" and not self._table.has_times:
            raise InputError(f"A step of {clock} needs times, and the table has none.")
        if clock.tick == "row" and self._table.groups:
            raise InputError("Joined tables need a step in time, not in rows.")
        return _Source(rows, self._sites, frame.index, own_clock, clock)

    def steps_on_record(self, column: str) -> int:
        source = self._sources[column]
        return (
            int(np.ptp(source.ticks[source.rows]) // source.clock.size) + 1
            if len(source.rows)
            else 0
        )

    def reaches(self, column: str, lag: int) -> Flags:
        """Whether the table has a row at that lag, whatever the column holds there."""
        return self._rows_at(self._sources[column], lag) >= 0

    def values(self, column: str, values: Floats, lag: int, carry: int) -> Floats:
        """`values`, one per table row, at `lag`; NaN where there is none."""
        source = self._sources[column]
        rows = self._rows_at(source, lag)
        if rows is self.targets and len(rows) == len(values) and self._question.site is None:
            lagged = values
        else:
            lagged = np.where((rows >= 0) & self._usable[rows], values[rows], np.nan)
        if carry and (gaps := np.isnan(lagged)).any():
            line = Timeline(
                np.flatnonzero(self._usable & ~np.isnan(values)), source.ticks, self._sites
            )
            reach = carry * source.clock.size + source.spacing - 1
            earlier = line.latest(self._wanted(source, lag)[gaps], self._target_sites[gaps], reach)
            lagged = lagged.copy()
            lagged[gaps] = np.where(earlier >= 0, values[earlier], np.nan)
        return lagged

    @cached_property
    def _target_sites(self) -> Ints:
        return self._sites[self.targets]

    @cached_property
    def _origins(self) -> Ints:
        """The row at each time t, or -1. Where stamps jitter, its stamp is t."""
        home = self._home
        if not self._question.horizon:
            return self.targets
        ticks = home.ticks[self.targets] - self._question.horizon * home.clock.size
        return home.line.nearest(ticks, self._target_sites, self._slack(home))

    def _slack(self, source: _Source) -> int:
        return (min(source.spacing, source.clock.size) - 1) // 2

    def _wanted(self, source: _Source, lag: int) -> Ints:
        """The ticks of t - lag on the clock of `source`."""
        home, horizon = self._home, self._question.horizon
        if source.clock.tick == home.clock.tick:
            nominal = source.ticks[self.targets] - horizon * home.clock.size
        else:
            times = pd.DatetimeIndex(home.index[self.targets]) - home.clock.offset(horizon)
            nominal = source.clock.ticks(times, self._target_sites)
        now = np.where(self._origins >= 0, source.ticks[self._origins], nominal)
        return now - lag * source.clock.size

    def _rows_at(self, source: _Source, lag: int) -> Ints:
        if (source, lag) not in self._found:
            if len(self._found) * len(self.targets) > 30_000_000:
                self._found.clear()
            self._found[source, lag] = self._find_rows(source, lag)
        return self._found[source, lag]

    def _find_rows(self, source: _Source, lag: int) -> Ints:
        if source is self._home and lag == -self._question.horizon:
            return self.targets
        wanted = self._wanted(source, lag)
        if source is self._home:
            return source.line.nearest(
                wanted, self._target_sites, self._slack(source) if lag else 0
            )
        rows = source.line.latest(wanted, self._target_sites, source.spacing - 1)
        if source.clock.tick == "microsecond" or lag:
            return rows
        # A month or a working day may be stamped after t, though t falls within it.
        times = pd.DatetimeIndex(source.index)
        late = times[rows] > times[self.targets] - self._home.clock.offset(self._question.horizon)
        return np.where(late, self._find_rows(source, 1), rows)
