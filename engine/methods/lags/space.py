"""Everything that the search may choose, on the rows that it judges by."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.candidates.sources import Source
from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Candidate, Dataset
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import parallel_map
from varsieve.engine.core.recipe import TIME_OF_DAY, WEEKDAY, Recipe
from varsieve.engine.kernels.responses import without_profile
from varsieve.engine.methods.lags.inputs import Fixed, Input, Response
from varsieve.engine.methods.lags.tracks import COMPONENTS, Grid, Readings, Track

MAX_VALUES = 500_000_000
"""In all tracks, which then take 2 GB. A year of minutes for 200 tags has a fifth of this."""
MOST_ROWS = 16_000
"""Enough to prove any input that explains a useful share. Stores still run over all rows."""
_STRETCHES = 8
_LONG_GAP = 10
"""Spacings. Over a shorter gap, slow errors still resemble those before it."""
_MOST_LEVELS = 16
"""Of a category. The commonest are enough to find when it acts."""
_FEWEST_WEEKS = 8
_SHORTEST_PHASE = 900  # Seconds.

# Folds and resamples read the same tracks, which hold nothing of their targets.
_tracks = WeakKeyDictionary[Prepared, dict[Recipe, Track]]()


@dataclass(frozen=True, eq=False)
class Space:
    data: Dataset
    seeds: list[Response]
    """Each track at its latest lag."""
    fixed: list[Fixed]
    forced: frozenset[str]
    """The variables that must have an input."""

    @classmethod
    def of(cls, prepared: Prepared, data: Dataset) -> Self:
        if data.rows > MOST_ROWS:
            length = MOST_ROWS // _STRETCHES
            firsts = np.linspace(0, data.rows - length, _STRETCHES).astype(np.intp)
            data = data.take((firsts[:, None] + np.arange(length)).ravel())
        evaluator, tracks = prepared.evaluator.at(data.table_rows), _tracks_of(prepared)
        offered = {candidate.variable for candidate in data.candidates}
        seeds, readings = [], dict[tuple[Grid, bool], Readings]()
        for recipe, track in tracks.items():
            key = track.grid, prepared.question.variable(recipe.variable).known_ahead
            if key not in readings:
                present = evaluator.present(recipe.variable)
                readings[key] = Readings.of(track.grid, present, evaluator.row_sites)
            seeds += [Response(recipe, track, readings[key])] * (recipe.variable in offered)
        plain = {
            seed.variable for seed in seeds if seed.recipe.form == "value" and not seed.recipe.level
        }
        named = {name.strip().casefold() for name in prepared.question.force}
        forced = {variable for variable in plain if variable.casefold() in named}
        fixed = []
        for j, candidate in enumerate(data.candidates):
            is_pinned = j in data.forced and candidate.variable not in forced
            is_tracked = candidate.variable in plain and candidate.form == "value"
            if is_pinned or not is_tracked:
                fixed.append(Fixed.of(data, j, candidate.variable in prepared.table.directions))
        space = cls(data, seeds, Fixed.paired(fixed), frozenset(forced))
        return replace(space, seeds=[seed for seed in seeds if not space._is_timetable(seed)])

    def _is_timetable(self, seed: Response) -> bool:
        """A column such as the hour only repeats the calendar, and its lags mean nothing."""
        if self.phases is None or seed.variable in (self.target, *self.forced):
            return False
        return bool(np.abs(self.anomalies(seed.columns[0])).max() < 1e-6)

    @property
    def target(self) -> str:
        return self.data.target.variable

    @cached_property
    def variables(self) -> int:
        """The chances that luck has. Each class is searched, with errors far from normal."""
        offers: list[Input] = [*self.seeds, *self.fixed]
        columns = {one.variable for one in offers if self.is_column(one)}
        return max(len(columns), 1) * max(len(self.data.target.levels) - 1, 1) ** 2

    def is_column(self, one: Input) -> bool:
        """Rather than the calendar or the target's own past."""
        return not one.is_calendar and one.variable != self.target

    def is_pinned(self, one: Input) -> bool:
        """Whether exactly this input is forced in."""
        forced = (self.data.candidates[j] for j in self.data.forced)
        return isinstance(one, Fixed) and any(candidate in one.recipes for candidate in forced)

    @cached_property
    def starts(self) -> Ints:
        """The first row of each stretch that is in one site and has no long gap; then the end."""
        breaks = np.flatnonzero(self.data.dependence.apart[1:] > _LONG_GAP) + 1
        return np.asarray(np.r_[0, breaks, self.data.rows])

    @cached_property
    def phases(self) -> Ints | None:
        """Each row's place in the week, or on a short record in the day, where there is one."""
        cycles, times = {one.variable for one in self.fixed if one.is_calendar}, self.data.index
        if not cycles & {WEEKDAY, TIME_OF_DAY}:
            return None
        seconds = times.tz_localize(None).to_numpy("datetime64[s]").astype(np.int64)
        by_week = WEEKDAY in cycles and np.ptp(seconds) >= _FEWEST_WEEKS * 7 * 86_400
        if not by_week and TIME_OF_DAY not in cycles:
            return None
        seconds %= 86_400 * (7 if by_week else 1)
        phases = seconds // (_SHORTEST_PHASE if TIME_OF_DAY in cycles else 86_400)
        while np.count_nonzero(np.bincount(phases)) > len(phases) / 6:
            phases //= 2
        return np.asarray(phases)

    def anomalies(self, values: Floats) -> Floats:
        """Less their mean at each phase."""
        if self.phases is None:
            return values
        return np.ravel(without_profile(values[None].copy(), self.phases, np.ones(len(values))))


def _tracks_of(prepared: Prepared) -> dict[Recipe, Track]:
    if prepared not in _tracks:
        evaluator, latest = prepared.evaluator, dict[str, Candidate]()
        for candidate in prepared.data.candidates:
            if (
                candidate.form == "value"
                and evaluator.question.typed_lags(candidate.variable) is None
            ):
                latest.setdefault(candidate.variable, candidate)
        recipes = [
            recipe for candidate in latest.values() for recipe in _seeds(candidate, evaluator)
        ]
        sources = dict.fromkeys(evaluator.source(recipe.variable) for recipe in recipes)
        grids = {
            source: Grid(source, min(prepared.data.rows, MOST_ROWS))
            for source in sources
            if _is_series(source)
        }
        recipes = [recipe for recipe in recipes if evaluator.source(recipe.variable) in grids]
        if (size := sum(grids[evaluator.source(r.variable)].size for r in recipes)) > MAX_VALUES:
            raise InputError(
                f"Finding the lags would search {size:,} values, which is past the limit of "
                f"{MAX_VALUES:,}: use fewer columns, a shorter period or a longer step."
            )
        made = parallel_map(
            lambda r: Track(r, grids[evaluator.source(r.variable)], evaluator), recipes
        )
        _tracks[prepared] = dict(zip(recipes, made, strict=True))
    return _tracks[prepared]


def _is_series(source: Source) -> bool:
    """Where most rows share their time with another, as sales do, no row has one before it."""
    return len(source.rows) > 1 and source.line.is_single.mean() > 0.5


def _seeds(candidate: Candidate, evaluator: Evaluator) -> list[Recipe]:
    recipe, table = Recipe(variable=candidate.variable, lag=candidate.lag), evaluator.table
    if levels := candidate.levels:
        codes = table.numbers(recipe.variable)[0]
        counts = np.bincount(codes[codes >= 0].astype(np.intp), minlength=len(levels))
        commonest = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])
        return [replace(recipe, level=levels[k]) for k in commonest[len(levels) == 2 :]]
    if recipe.variable in table.directions:
        return [replace(recipe, level=component) for component in COMPONENTS]
    if recipe.variable in table.totals:
        return [replace(recipe, form="diff", window=1)]
    return [recipe]
