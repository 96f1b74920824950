"""The one evaluator of recipes. Nothing here looks past time t."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from varsieve.engine.candidates.clock import Clock
from varsieve.engine.candidates.question import Question
from varsieve.engine.candidates.skipping import skipped_rows
from varsieve.engine.candidates.sources import Source, rows_of
from varsieve.engine.candidates.timeline import Timeline
from varsieve.engine.core.arrays import Flags, Floats, Ints
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.recipe import SEASON, Recipe
from varsieve.engine.core.table import Table

_REMEMBERED_ROWS = 30_000_000


class Evaluator:
    """Builds inputs for a target at the times of `rows`, which at first are all the table's.

    The table needs no target column. `clocks` gives the columns' own steps, where they are known.
    """

    def __init__(
        self, table: Table, question: Question, clocks: Mapping[str, Clock] | None = None
    ) -> None:
        self.table, self.question = table, question
        self.rows: Ints = np.arange(len(table.frame))
        self.sites = np.zeros(len(self.rows), np.intp)
        if question.site:
            self.sites += pd.Categorical(table.frame[question.site]).codes
        self.usable = self.sites >= 0
        for rule in question.skip:
            self.usable &= ~skipped_rows(table, rule)
        self._sources: dict[str, Source] = {}
        for group in table.groups or [(*table.columns, question.target)]:
            known = next((clocks[c] for c in group if c in clocks), None) if clocks else None
            self._sources |= dict.fromkeys(group, self._source_of(group, known))
        self.home = self._sources[question.target]
        self.clock = self.home.clock
        self._forget()

    @classmethod
    def on_targets(cls, table: Table, question: Question) -> Self:
        """At the rows where the target is known, site by site."""
        whole = cls(table, question)
        known = np.flatnonzero(whole.usable & ~np.isnan(table.numbers(question.target)[0]))
        return whole.at(known[np.argsort(whole.sites[known], kind="stable")])

    def at(self, rows: Ints) -> Self:
        if np.array_equal(rows, self.rows):
            return self
        other = copy(self)
        other.rows = rows
        other._forget()
        return other

    def _forget(self) -> None:
        self._found: dict[tuple[Source, bool, int], Ints] = {}
        self._present: dict[tuple[Source, bool], Ints] = {}
        self.row_sites = self.sites[self.rows]
        vars(self).pop("_origins", None)

    @cached_property
    def _copies(self) -> Flags:
        frame = self.table.frame
        timed = frame.set_axis(range(frame.shape[1]), axis=1).reset_index(names="time")
        return np.asarray(timed.duplicated())

    def source(self, column: str) -> Source:
        return self._sources[column]

    def _source_of(self, columns: tuple[str, ...], own_clock: Clock | None) -> Source:
        table, step, index = self.table, self.question.step, self.table.frame.index
        rows = rows_of(table, tuple(c for c in columns if c in table.frame), self.question.site)
        if table.has_times and not index.is_unique:  # A row pasted twice is still that time's row.
            rows = rows[~self._copies[rows]]
        if own_clock is None:
            own_clock = Clock.of(index[rows[self.sites[rows] == self.sites[rows[:1]].sum()]])
        if own_clock.tick == "row" and self.question.site:
            own_clock = Clock.of(index[rows])
        clock = Clock.named(step) if step else own_clock
        if clock.tick == own_clock.tick:
            clock = replace(clock, week=own_clock.week)
        if clock.tick != "row" and not table.has_times:
            raise InputError(f"A step of {clock} needs times, and the table has none.")
        if clock.tick == "row" and table.groups:
            raise InputError("Joined tables need a step in time, not in rows.")
        return Source(rows, self.sites, index, own_clock, clock)

    def values(self, recipe: Recipe, column: Floats | None = None) -> Floats:
        """The input at each of `rows`, or NaN. `column` saves looking up its variable."""
        if recipe.is_calendar:
            return _calendar(recipe, pd.DatetimeIndex(self.table.frame.index[self.rows]))
        values = self.prepared_column(recipe, column)
        if recipe.variable not in self.table.directions or recipe.form == "sum":
            return self._built(recipe, recipe.curved(values))
        if recipe.form == "diff":
            return (self._built(recipe, values) + 180) % 360 - 180
        if not (recipe.window or recipe.time_constant):
            return self._built(recipe, values)
        east, north = (self._built(recipe, wave(np.radians(values))) for wave in (np.sin, np.cos))
        return np.asarray(np.degrees(np.arctan2(east, north)).round(9) % 360)

    def prepared_column(self, recipe: Recipe, column: Floats | None = None) -> Floats:
        """What goes into the recipe's curve, for each row of the table."""
        values, levels = self.table.numbers(recipe.variable) if column is None else (column, ())
        if recipe.level:
            code = levels.index(recipe.level) if recipe.level in levels else -1
            values = np.where(np.isnan(values), np.nan, values == code)
        if not self.usable.all():
            values = np.where(self.usable, values, np.nan)
        source = self.source(recipe.variable)
        if recipe.form == "diff" and recipe.variable in self.table.totals:
            values = source.without_restarts(values)
        is_stored_change = recipe.form == "diff" and recipe.time_constant
        return source.changes(values) if is_stored_change else values

    def reaches(self, recipe: Recipe) -> Flags:
        """Whether the table has the rows that the input needs, whatever they hold."""
        return ~np.isnan(self._built(recipe, np.zeros(len(self.sites)), carry=0))

    def history(self, recipe: Recipe) -> Floats:
        """The share of a smoothed input's weight that lies on known values."""
        return self._stored(recipe, self.prepared_column(recipe))[1]

    def _stored(self, recipe: Recipe, values: Floats) -> tuple[Floats, Floats]:
        source = self.source(recipe.variable)
        ticks = self.present(recipe.variable) - recipe.lag * source.clock.size
        if source is self.home and recipe.lag > max(0, -self.question.horizon):
            ticks = ticks + source.slack
        return source.store(values, recipe.time_constant, ticks, self.row_sites)

    def _built(self, recipe: Recipe, values: Floats, carry: int | None = None) -> Floats:
        column, lag, source = recipe.variable, recipe.lag, self.source(recipe.variable)
        carry = self.question.carry if carry is None else carry
        if recipe.time_constant:
            return self._stored(recipe, values)[0]
        if recipe.form == "diff":
            now, before = (self._lagged(column, values, k, carry) for k in (lag, recipe.depth))
            return now - before
        if not recipe.window:
            return self._lagged(column, values, lag, carry)
        total = np.full(len(self.rows), np.nan)
        if source.clock.size >= source.spacing:
            total = self._lagged(column, source.trailing_sums(values, recipe.window), lag, 0)
        if carry or source.clock.size < source.spacing:
            # Here one value may count at several steps, so each step is looked up.
            rest = self.at(self.rows[gaps := np.isnan(total)])
            lags = range(lag, recipe.depth + 1) if gaps.any() else ()
            total = total.copy()
            total[gaps] = sum(rest._lagged(column, values, k, carry) for k in lags)
        return total / recipe.window if recipe.form == "mean" else total

    def _lagged(self, column: str, values: Floats, lag: int, carry: int) -> Floats:
        source, rows = self.source(column), self._rows_at(column, lag)
        if rows is self.rows and len(rows) == len(values) and self.question.site is None:
            lagged = values
        else:
            lagged = np.where(rows >= 0, values[rows], np.nan)
        if carry and (gaps := np.isnan(lagged)).any():
            line = Timeline(np.flatnonzero(~np.isnan(values)), source.ticks, self.sites)
            wanted = self.present(column)[gaps] - lag * source.clock.size
            reach = carry * source.clock.size + source.spacing - 1
            earlier = line.latest(wanted, self.row_sites[gaps], reach)
            lagged = lagged.copy()
            lagged[gaps] = np.where(earlier >= 0, values[earlier], np.nan)
        return lagged

    def _rows_at(self, column: str, lag: int) -> Ints:
        source = self.source(column)
        if source is self.home and lag == -self.question.horizon:
            return self.rows
        key = source, self.question.variable(column).known_ahead, lag
        if (rows := self._found.get(key)) is None:
            if len(self._found) * len(self.rows) > _REMEMBERED_ROWS:
                self._found.clear()
            wanted = self.present(column) - lag * source.clock.size
            if source is self.home:
                rows = source.line.nearest(wanted, self.row_sites, source.slack if lag else 0)
            else:
                rows = source.line.latest(wanted, self.row_sites, source.spacing - 1)
            self._found[key] = rows
        return rows

    @cached_property
    def _origins(self) -> Ints:
        """The row at each time t, or -1. Where stamps jitter, its stamp is t."""
        home = self.home
        if not self.question.horizon:
            return self.rows
        ticks = home.ticks[self.rows] - self.question.horizon * home.clock.size
        return home.line.nearest(ticks, self.row_sites, home.slack)

    def present(self, column: str) -> Ints:
        """For each row, the latest tick of the column's clock whose value is known at time t."""
        key = self.source(column), self.question.variable(column).known_ahead
        if key not in self._present:
            self._present[key] = self._present_on(*key)
        return self._present[key]

    def _present_on(self, source: Source, known_ahead: bool) -> Ints:
        home, horizon = self.home, self.question.horizon
        if source.clock.tick == home.clock.tick:
            nominal = source.ticks[self.rows] - horizon * home.clock.size
        else:
            nominal = source.clock.ticks(self._times_t(), self.row_sites)
        now = np.where(self._origins >= 0, source.ticks[self._origins], nominal)
        if source is home or known_ahead:
            return now
        if source.own_clock.days > home.own_clock.days and source.is_stamped_by_days:
            return self._before_period(source, now)
        if source.clock.tick == "microsecond":
            return now
        # A month or a working day may be stamped after t, though t falls within it.
        rows = source.line.latest(now, self.row_sites, 0)
        return now - np.asarray((rows >= 0) & (source.index[rows] > self._times_t()), np.intp)

    def _before_period(self, source: Source, now: Ints) -> Ints:
        """A daily, monthly or yearly value describes its whole period, so it waits for its end."""
        stamps, own = pd.DatetimeIndex(source.index[source.rows]), source.own_clock
        stamped_at_end = own.tick == "month" and stamps.is_month_end.all()
        if source.clock.tick == own.tick:
            return now - (1 if stamped_at_end else own.size)
        period = Clock.named("1d") if stamped_at_end else own
        return source.clock.ticks(period.shifted(self._times_t(), -1), self.row_sites)

    def _times_t(self) -> pd.DatetimeIndex:
        times = pd.DatetimeIndex(self.table.frame.index[self.rows])
        return self.clock.shifted(times, -self.question.horizon) if self.question.horizon else times


def _calendar(recipe: Recipe, times: pd.DatetimeIndex) -> Floats:
    """At the target's own times, which are always known ahead."""
    if recipe.form == "weekday":
        return np.asarray(times.day_of_week, float)
    if recipe.variable == SEASON:
        turns = (times.day_of_year.to_numpy() - 1) / 365.25
    else:
        turns = (times.hour + times.minute / 60).to_numpy() / 24
    return np.asarray((np.cos if recipe.form == "cos" else np.sin)(2 * np.pi * turns).round(12))
