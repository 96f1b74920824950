"""What the search weighs: an input, with its values on the rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from varsieve.engine.core.arrays import Flags, Floats, Ints
from varsieve.engine.core.dataset import Candidate, Dataset, indicators
from varsieve.engine.core.recipe import SEASON, TIME_OF_DAY, WEEKDAY, Recipe
from varsieve.engine.kernels.responses import delayed_products
from varsieve.engine.methods.lags.tracks import Readings, Track
from varsieve.engine.stats.scaling import standardised


@dataclass(frozen=True, eq=False)
class Response:
    """A track after a dead time and a store, both of which the search may move."""

    recipe: Recipe
    track: Track
    readings: Readings
    is_calendar = False

    @property
    def recipes(self) -> tuple[Recipe, ...]:
        return (self.recipe,)

    @property
    def variable(self) -> str:
        return self.recipe.variable

    @cached_property
    def store(self) -> Floats:
        return self.track.store(self.recipe)

    @cached_property
    def columns(self) -> Floats:
        return self.track.read(self.store, self.recipe.lag, self.readings)[None]

    @cached_property
    def known(self) -> Flags:
        return self.track.known(self.recipe, self.readings)

    def slowest(self, share: float) -> float:
        """The time constant that is this share of the target's record."""
        return min(max(share * self.readings.steps, 2), self.track.longest_time_constant)

    def products(self, series: Floats, lags: Ints) -> Floats:
        """Of `series` with its column at each of those lags."""
        shifts = np.rint(lags * self.track.grid.stride).astype(np.intp)
        return delayed_products(
            self.store, self.readings.slots, self.readings.firsts, shifts, series
        )

    def moved(self, **changes: Any) -> Self:
        other = type(self)(Recipe(**vars(self.recipe) | changes), self.track, self.readings)
        if changes.keys() == {"lag"}:
            vars(other)["store"] = self.store
        return other


@dataclass(frozen=True, eq=False)
class Fixed:
    """An input as it was offered: a typed lag, a sum, a category, or a part of the calendar."""

    recipes: tuple[Candidate, ...]
    columns: Floats
    """Standardised rows: one for a quantity, and several for a category or a cycle."""
    known: Flags

    @property
    def is_calendar(self) -> bool:
        return self.recipes[0].is_calendar

    @property
    def variable(self) -> str:
        return self.recipes[0].variable

    @classmethod
    def of(cls, data: Dataset, position: int, is_direction: bool) -> Self:
        candidate, values = data.candidates[position], data.x[:, position]
        if candidate.form == "weekday":
            columns = np.array([values >= 5, *(values == day for day in (1, 2, 3, 4, 6))], float)
        elif candidate.levels:
            columns = indicators(values).T[1:] if np.ptp(values) else values[None]
        else:
            columns = _harmonics(np.radians(values), 2) if is_direction else values[None]
        known = ~np.isnan(data.values(position))
        is_wave = candidate.form in ("cos", "sin")
        return cls((candidate,), columns if is_wave else standardised(columns.T).T.copy(), known)

    @classmethod
    def paired(cls, offers: list[Self]) -> list[Self]:
        """With each cycle's cosine and sine as one input, and its harmonics."""
        parts = {(one.variable, one.recipes[0].form): one for one in offers if one.is_calendar}
        cycles = {}
        # A working day has sharper corners than a year.
        for variable, count in ((SEASON, 3), (TIME_OF_DAY, 5)):
            if (variable, "cos") in parts and (variable, "sin") in parts:
                cos, sin = parts.pop((variable, "cos")), parts.pop((variable, "sin"))
                waves = _harmonics(np.arctan2(sin.columns[0], cos.columns[0]), count)
                cycles[variable] = cls((*cos.recipes, *sin.recipes), waves * np.sqrt(2), cos.known)
        if (week := parts.get((WEEKDAY, "weekday"))) and TIME_OF_DAY in cycles:
            # The weekend has a day of its own shape.
            shapes = week.columns[0] * cycles[TIME_OF_DAY].columns
            parts[WEEKDAY, "weekday"] = replace(week, columns=np.vstack([week.columns, shapes]))
        return [*(one for one in offers if not one.is_calendar), *cycles.values(), *parts.values()]


Input = Response | Fixed


def _harmonics(angles: Floats, count: int) -> Floats:
    return np.array([wave(k * angles) for k in range(1, count + 1) for wave in (np.cos, np.sin)])
