"""What each variable does to the prediction, averaged over the rows of the record."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.recipe import SEASON, Form
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.learners.predictor.features import is_direction
from varsieve.engine.learners.predictor.measures import mean_direction
from varsieve.engine.learners.predictor.targets import errors_of
from varsieve.engine.model.model import Model
from varsieve.engine.model.steps import StepResponse, step_response

_ROWS, _POINTS = 200, 25
_NUDGE = 0.25
"""Standard deviations each way: wide enough to step over the trees' stairs."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Effect:
    """All is in the target's units, or for classes in the probability of `Effects.watched`."""

    name: str
    unit: str
    levels: Floats
    """Values at which the variable is held, with all else as it was recorded."""
    level_names: tuple[str, ...] = ()
    curve: Floats
    """The mean prediction at each level."""
    swing: float = 0.0
    """The mean range of each row's own curve, which other inputs may turn either way."""
    slope: float | None = None
    """The mean change for one unit more. Categories, directions and the calendar have none."""
    rise: float = 1.0
    """A round change of about the variable's usual size."""
    is_own_past: bool = False
    step: StepResponse | None = None


class Effects:
    def __init__(self, model: Model) -> None:
        self.model, self._inputs = model, model.data.candidates
        self._prepared, self._kind = model.result.prepared, model.predictor.target.kind
        self._x = model.data.x[spread_rows(model.data.rows, _ROWS)]

    def of_each_variable(self, monitor: Monitor) -> list[Effect]:
        groups: dict[tuple[str, bool], list[int]] = {}
        for j, candidate in enumerate(self._inputs):
            groups.setdefault((candidate.variable, candidate.is_calendar), []).append(j)
        return monitor.map(self._effect, groups.values(), "Measuring the effects")

    @cached_property
    def watched(self) -> int:
        """The class whose probability is followed: the rarer of two, or the one that moves most."""
        shares = self.model.predictor.target.centres
        if len(shares) == 2:
            return int(shares[1] <= shares[0])
        return int(self.model.predictor(self._x).var(axis=1).argmax())

    def _predicted(self, x: Floats) -> Floats:
        predicted = self.model.predictor(x)
        return predicted[self.watched] if self._kind == "classes" else predicted

    def _curve(self, own: list[int], held: Callable[[Candidate], Floats]) -> dict[str, Any]:
        """An effect's `curve` and `swing`."""
        columns = np.column_stack([held(self._inputs[j]) for j in own])
        x = np.repeat(self._x[None], len(columns), axis=0)
        x[:, :, own] = columns[:, None]
        predicted = self._predicted(x.reshape(-1, x.shape[2])).reshape(len(columns), -1)
        if self._kind == "direction":
            curve = np.unwrap([mean_direction(each) for each in predicted], period=360)
            predicted = np.unwrap(predicted, period=360, axis=0)
        else:
            curve = predicted.mean(axis=1)
        return {"curve": curve, "swing": float(np.ptp(predicted, axis=0).mean())}

    def _effect(self, own: list[int]) -> Effect:
        first, table = self._inputs[own[0]], self._prepared.table
        names = first.levels or (table.numbers(first.variable)[1] if first.level else ())
        if names:
            levels = np.arange(len(names), dtype=float)
            if first.levels:
                levels = np.unique(self.model.data.x[:, own[0]])
            names = tuple(names[int(k)] for k in levels)
            curve = self._curve(
                own, lambda c: np.equal(names, c.level) * 1.0 if c.level else levels
            )
            return Effect(name=first.variable, unit="", levels=levels, level_names=names, **curve)
        if first.is_calendar:
            turns = np.linspace(0, 1, _POINTS)
            unit, length = ("day of the year", 365) if first.variable == SEASON else ("hour", 24)
            curve = self._curve(own, lambda c: getattr(np, c.form)(2 * np.pi * turns))
            return Effect(name=first.variable, unit=unit, levels=length * turns, **curve)
        if angles := [j for j in own if is_direction(self._inputs[j], table.directions)]:
            levels = np.linspace(0, 360, _POINTS)
            curve = self._curve(angles, lambda _: levels)
            return Effect(name=first.variable, unit="°", levels=levels, **curve)
        return self._of_quantity(own)

    def _of_quantity(self, own: list[int]) -> Effect:
        inputs = [self._inputs[j] for j in own]
        # A variable that counts only by its changes is described by its change in a step.
        is_rate = all(c.form == "diff" for c in inputs)
        if is_rate:
            inputs = [replace(c, form="sum") for c in inputs]
        slowest = max(own, key=lambda j: self._inputs[j].time_constant + self._inputs[j].window)
        usual, variable = self._usual(self._inputs[slowest], is_rate), inputs[0].variable
        levels = np.unique(usual)
        if len(levels) > _POINTS:
            low, high = np.quantile(usual, [0.01, 0.99])
            levels = np.linspace(low, high, _POINTS)
        steady = {self._inputs[j]: _steady(c, levels) for j, c in zip(own, inputs, strict=True)}
        slopes = self._slopes(own, inputs)
        is_own_past = variable == self.model.data.target.variable
        lasting = [slope * _gain(c) for c, slope in slopes]
        spread = float(usual.std()) or 1.0
        return Effect(
            name=f"the change in {variable} in a step" if is_rate else variable,
            unit=inputs[0].unit,
            levels=levels,
            **self._curve(own, steady.__getitem__),
            slope=float(np.sum(lasting)),
            rise=1.0 if 0.3 < spread < 1000 else 10.0 ** np.floor(np.log10(spread) + 0.3),
            is_own_past=is_own_past,
            step=None if is_own_past else step_response(slopes, self._feedback, self._prepared),
        )

    def _usual(self, recipe: Candidate, is_rate: bool) -> Floats:
        """The variable as that input averages it: the levels at which it has really stayed."""
        form: Form = "diff" if is_rate else "mean" if recipe.window else "value"
        plain = replace(recipe, curve="", form=form)
        values = self._prepared.evaluator.at(self.model.data.table_rows).values(plain)
        values = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
        return values / recipe.window if is_rate else values

    def _slopes(self, own: list[int], inputs: list[Candidate]) -> list[tuple[Candidate, float]]:
        """For each input, the change in the prediction when what it averages rises by one."""
        slopes = []
        for j, recipe in zip(own, inputs, strict=True):
            nudge = np.zeros(len(self._inputs))
            nudge[j] = _NUDGE * self.model.data.x[:, j].std()
            ends = np.clip([self._x - nudge, self._x + nudge], *self.model.ranges)
            change = errors_of(self._predicted(ends[0]), self._predicted(ends[1]), self._kind)
            run = (ends[1] - ends[0])[:, j].mean()
            slopes.append((recipe, self._passed(recipe) * change.mean() / run if run else 0.0))
        return slopes

    def _passed(self, recipe: Candidate) -> float:
        """The mean slope of the recipe's own curve."""
        if not recipe.curve:
            return 1.0
        values = self._prepared.evaluator.prepared_column(recipe)
        nudge = 1e-3 * np.nanstd(values)
        return float(np.nanmean(recipe.curved(values + nudge) - recipe.curved(values)) / nudge)

    @cached_property
    def _feedback(self) -> list[tuple[Candidate, float]]:
        own = np.flatnonzero(self.model.data.own_past).tolist() if self._kind == "number" else []
        return self._slopes(own, [self._inputs[j] for j in own])


def _gain(recipe: Candidate) -> float:
    """How much the input rises, in the end, when what it is made from rises by one."""
    return {"sum": recipe.window, "diff": 0}.get(recipe.form, 1)


def _steady(recipe: Candidate, levels: Floats) -> Floats:
    return recipe.curved(levels) * _gain(recipe)
