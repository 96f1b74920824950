"""Each variable on a regular grid, where a lag is a shift and a store is a recursion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.candidates.sources import LEAST_WEIGHT, Source
from varsieve.engine.core.arrays import Flags, Floats, Ints
from varsieve.engine.core.recipe import Recipe
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.kernels.responses import block_sums, delayed, stored, without_gaps

LONGEST_DELAY = 1 / 10
LONGEST_TIME_CONSTANT = 1 / 8
"""Shares of a site's record. Beyond them, too little of it is left to test on."""
COMPONENTS = {"north": np.cos, "east": np.sin}
"""The tracks of a compass direction. Its input is the whole direction, so they have no store."""
_SHORT_REACH = 60
"""Steps that are searched on a short record too, up to a quarter of it."""
_WILD = 2
"""Times the usual range, beyond that range."""
_MOST_SLOTS_PER_ROW = 4
_SCREENED_SLOTS, _ROWS_PER_BLOCK = 20_000, 1000


class Grid:
    """A slot for each tick of a source at its usual spacing, one site after another."""

    def __init__(self, source: Source, rows: int) -> None:
        self.source, line = source, source.line
        self.stride = source.clock.size / source.spacing
        """Slots in a step."""
        same_site = np.diff(line.sites) == 0
        apart = np.where(same_site, np.rint(np.diff(line.ticks) / source.spacing).clip(1), 1)
        while apart.sum() > _MOST_SLOTS_PER_ROW * len(apart):  # Years of rest take no memory.
            apart = apart.clip(1, apart.max() // 2)
        self.slots: Ints = np.cumulative_sum(apart, dtype=np.intp, include_initial=True)
        self.size = int(self.slots[-1]) + 1
        self.starts: Ints = np.r_[0, self.slots[1:][~same_site], self.size]
        self.steps = float(np.median(np.diff(self.starts))) / self.stride
        """The length of a usual site's record."""
        self.block = max(1, min(-(-self.size // _SCREENED_SLOTS), rows // _ROWS_PER_BLOCK))
        """The slots that the screen averages. That keeps one in so many rows' worth of evidence."""
        self.blocks = self.size // self.block
        room = int(self.blocks * (1 + LONGEST_DELAY)) + 2 * _SHORT_REACH
        self.padded = int(scipy.fft.next_fast_len(room, real=True))
        """With room for the longest delay, so that no correlation wraps round."""

    def spread(self, column: Floats) -> Floats:
        series = np.full(self.size, np.nan)
        series[self.slots] = column[self.source.line.rows]
        return series

    def keep(self, time_constant: float) -> float:
        return float(np.exp(-1 / (time_constant * self.stride))) if time_constant else 0.0


@dataclass(frozen=True, eq=False)
class Readings:
    """Where the target's rows read a grid at lag 0."""

    grid: Grid
    slots: Ints
    firsts: Ints
    """The first slot of each row's site."""

    @classmethod
    def of(cls, grid: Grid, present: Ints, sites: Ints) -> Self:
        source, line = grid.source, grid.source.line
        places = line.places(present, sites).clip(0)
        since = line.distances(places, present, sites)
        slots = grid.slots[places] + np.minimum(since // source.spacing, grid.size)
        site = np.searchsorted(grid.starts, grid.slots[places], "right")
        following = np.append(grid.slots, grid.size)[places + 1]
        is_early = (line.sites[places] != sites) | (line.ticks[places] > present)
        slots = np.where(is_early, -grid.size, np.minimum(slots, following - 1))
        return cls(grid, slots, grid.starts[site - 1])

    @cached_property
    def steps(self) -> float:
        """The length of the target's record."""
        return float(np.ptp(self.slots.clip(0)) / self.grid.stride)


class Track:
    """A variable, a category's level or a direction's component, and the lags it may take."""

    def __init__(self, recipe: Recipe, grid: Grid, evaluator: Evaluator) -> None:
        self.recipe, self.grid = recipe, grid
        """At the latest lag that is known."""
        self.spectra: dict[Recipe, np.ndarray] = {}
        longest = evaluator.question.longest_delay
        reach = int(max(grid.steps * LONGEST_DELAY, min(grid.steps / 4, _SHORT_REACH)))
        self.last_lag = max(recipe.lag, 0) + reach
        if longest is not None:
            own, targets = grid.source.clock.days, evaluator.clock.days
            longest = round(longest * targets / own) if own else longest
            self.last_lag = max(recipe.lag, min(longest, int(grid.steps / 4)))
        is_direction = recipe.variable in evaluator.table.directions
        self.longest_time_constant = 0 if is_direction else grid.steps * LONGEST_TIME_CONSTANT
        column = evaluator.prepared_column(replace(recipe, level="") if is_direction else recipe)
        if is_direction:
            column = COMPONENTS[recipe.level](np.radians(column))
        values = _without_spikes(grid.spread(column))
        absent = np.isnan(values)
        self._presence = (~absent).astype(np.float32) if absent.any() else None
        known = values if not absent.any() else values[~absent] if not absent.all() else np.zeros(1)
        self.sample = np.sort(known[spread_rows(len(known), 500)])
        self.centre, self.unit = float(known.mean()), float(np.ptp(known)) or 1.0
        self.series: Floats = ((values - self.centre) / self.unit).astype(np.float32)
        if self._presence is not None:
            memory = np.nanmean(np.append(self.series[1:] * self.series[:-1], 0))
            share = np.clip(memory / (np.nanmean(np.append(self.series**2, 0)) + 1e-300), 0, 1)
            self.series = without_gaps(self.series, float(share))

    def curved(self, recipe: Recipe) -> Floats:
        if not recipe.curve:
            return self.series
        scaled = replace(recipe, knot=float((recipe.knot - self.centre) / self.unit))
        return scaled.curved(self.series)

    def store(self, recipe: Recipe) -> Floats:
        return self._stored(self.curved(recipe), recipe.time_constant)

    def _stored(self, series: Floats, time_constant: float) -> Floats:
        keep = self.grid.keep(time_constant)
        return stored(series, self.grid.starts, keep) if keep else series

    def read(self, series: Floats, lag: int, readings: Readings) -> Floats:
        return delayed(series, readings.slots, readings.firsts, round(lag * self.grid.stride))

    def known(self, recipe: Recipe, readings: Readings) -> Flags:
        """The rows in which the evaluator will have a value for the input."""
        slots = readings.slots - round(recipe.lag * self.grid.stride)
        filling = -np.log(1 - LEAST_WEIGHT) * recipe.time_constant * self.grid.stride
        known = slots - readings.firsts >= max(filling - 1, 0)
        if self._presence is not None:
            weights = self._stored(self._presence, recipe.time_constant)
            known &= weights[slots.clip(0, len(weights) - 1)] >= LEAST_WEIGHT
        return np.asarray(known)

    @cached_property
    def is_lone_step(self) -> bool:
        return self.is_two_valued and np.count_nonzero(np.diff(self.series)) == 1

    @cached_property
    def is_two_valued(self) -> bool:
        return len(np.unique(self.sample)) <= 2


def _without_spikes(values: Floats) -> Floats:
    """A slow series' wild single values are faults, whereas a series of pulses is left alone."""
    middle = 1 + spread_rows(len(values) - 2, 1000)
    known = np.isfinite(values[middle] + values[middle - 1])
    steps, levels = np.abs(values[middle] - values[middle - 1])[known], values[middle][known]
    if len(steps) < 50:
        return values
    step, (low, high) = np.quantile(steps, 0.95), np.quantile(levels, [0.025, 0.975])
    reach = _WILD * (high - low)
    if 0 < step < (high - low) / 2:
        wild = np.flatnonzero((values[1:-1] < low - reach) | (values[1:-1] > high + reach)) + 1
        beside = np.fmin(*(np.abs(values[wild] - values[wild + side]) for side in (-1, 1)))
        values[wild[beside > reach]] = np.nan
    return values


def spectra_of(wanted: Sequence[tuple[Track, Recipe]]) -> list[np.ndarray]:
    """Of tracks on one grid, after their curves. Several at once take half the time each."""
    found = [track.spectra.get(recipe) for track, recipe in wanted]
    absent = [k for k, spectrum in enumerate(found) if spectrum is None]
    grid = wanted[0][0].grid
    padded = np.empty((len(absent), grid.padded), np.float32)
    ramp = np.linspace(0, 1, (grid.padded - grid.blocks) * bool(absent), dtype=np.float32)
    for row, k in zip(padded, absent, strict=True):
        series = block_sums(wanted[k][0].curved(wanted[k][1]), grid.block)
        np.subtract(series, series.mean(), out=row[: grid.blocks])
        # A ramp from the last value back to the first keeps the ends from counting as jumps.
        row[grid.blocks :] = row[grid.blocks - 1] + (row[0] - row[grid.blocks - 1]) * ramp
    for k, spectrum in zip(absent, scipy.fft.rfft(padded, overwrite_x=True), strict=True):
        (track, recipe), found[k] = wanted[k], spectrum
        track.spectra[recipe] = spectrum
    return [spectrum for spectrum in found if spectrum is not None]
