"""Each variable's effect, in a sentence and in charts."""

from calendar import month_name
from datetime import date, timedelta

import numpy as np

from varsieve.engine.core.chart import BarChart, Chart, Series, XYChart
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.model.effects import Effect, Effects
from varsieve.engine.model.model import Model
from varsieve.engine.model.steps import StepResponse
from varsieve.engine.reports.charts import with_unit
from varsieve.engine.reports.section import Section
from varsieve.engine.reports.tables import amount_text

_ASSOCIATIONS = (
    "These are associations in the record, averaged over its rows. Changing a variable on purpose "
    "may do something else. A response curve holds one variable steady, and leaves the others as "
    "they were recorded."
)
_OWN_PAST = (
    "The model also uses the target's own past. A response curve shows only what a variable adds "
    "to that, while a lasting change is followed through it."
)
_CLEAR = 0.25
"""A turn of the curve or of the response counts once it is this share of the whole."""
_SLIGHT = 0.25
"""An effect is slight if its whole range is under this share of the model's error."""
_USUAL_MISS = 0.1
"""What stands for that error in a probability."""
_UNEVEN = 3
"""A slope is uneven once that of one half of the range is this many times the other's."""


def effect_sections(model: Model, monitor: Monitor) -> list[Section]:
    effects = Effects(model)
    with monitor.running():
        found = sorted(effects.of_each_variable(monitor), key=lambda e: -np.ptp(e.curve))
    teller = _Teller(model, effects)
    sections = [
        Section(
            f"Effect of {effect.name}", (teller.sentence(effect),), charts=teller.charts(effect)
        )
        for effect in found
    ]
    words = (_ASSOCIATIONS, *[_OWN_PAST] * teller.has_own_past)
    return [Section("Effects", words), *sections] if found else []


class _Teller:
    def __init__(self, model: Model, effects: Effects) -> None:
        target, self.has_own_past = model.data.target, bool(model.data.own_past.any())
        self._target, self._unit, self._factor = target.variable, target.unit, 1.0
        self._slight = _SLIGHT * model.measures.get("RMSE", _USUAL_MISS)
        if target.levels:
            self._target = f"the probability of '{target.levels[effects.watched]}'"
            self._unit, self._factor = "%", 100.0

    def _size(self, change: float) -> str:
        size = abs(change) * self._factor
        return amount_text(size, size, "percentage points" if self._factor > 1 else self._unit, 2)

    def _moves(self, change: float) -> str:
        return f"{'raises' if change > 0 else 'lowers'} {self._target} by {self._size(change)}"

    def sentence(self, effect: Effect) -> str:
        curve, step = effect.curve, effect.step
        span, rise = float(np.ptp(curve)), f"{effect.rise:+g} {effect.unit}".rstrip()
        if effect.swing > max(span / _CLEAR, 2 * self._slight):
            return (
                f"The effect of {effect.name} depends on the other inputs. Over its range it "
                f"moves {self._target} by about {self._size(effect.swing)}, but not always the "
                "same way."
            )
        if max(span, abs(step.peak) * np.ptp(effect.levels) if step else 0) <= self._slight:
            return f"The effect of {effect.name} on {self._target} is too slight to describe."
        if effect.slope is None:
            high, low = (self._level(effect, int(k)) for k in (curve.argmax(), curve.argmin()))
            return (
                f"By {effect.name}, with all else equal, {self._target} is highest {high} "
                f"and lowest {low}. The difference is {self._size(span)}."
            )
        if effect.is_own_past:
            return f"{rise} in its own recent past {self._moves(effect.slope * effect.rise)}."
        for turn, sign in ((int(curve.argmax()), 1), (int(curve.argmin()), -1)):
            if (sign * (curve[turn] - curve[[0, -1]])).min() > _CLEAR * span:
                return (
                    f"The effect of {effect.name} goes both ways: {self._target} is "
                    f"{'highest' if sign > 0 else 'lowest'} {self._level(effect, turn)}, and up to "
                    f"{self._size(span)} {'lower' if sign > 0 else 'higher'} elsewhere."
                )
        lasting = "A lasting " * bool(step and step.settled > step.start)
        words = f"{lasting}{rise} of {effect.name} {self._timed(effect, step)}."
        return " ".join(filter(None, [words, self._unevenness(effect)]))

    def _timed(self, effect: Effect, step: StepResponse | None) -> str:
        if step is None:
            return self._moves((effect.slope or 0.0) * effect.rise)
        after, settled = step.clock.duration(step.start), step.clock.duration(step.settled)
        start = f"after {after}" if step.start else "at once"
        held = ", before its own past carries that on" * step.holds_own_past
        if abs(step.final) < _CLEAR * abs(step.peak):
            return (
                f"{self._moves(step.peak * effect.rise)} for a while, starting {start}, and that "
                f"has mostly faded in {settled}{held}"
            )
        moves = self._moves(step.final * effect.rise)
        if step.settled == step.start:
            return f"{moves} {start}{held}"
        return f"{moves}, starting {start} and settled in {settled}{held}"

    def _unevenness(self, effect: Effect) -> str:
        levels, curve, middle = effect.levels, effect.curve, len(effect.levels) // 2
        if len(levels) < 5:
            return ""
        lower, upper = np.abs((curve[[0, -1]] - curve[middle]) / (levels[[0, -1]] - levels[middle]))
        if max(lower, upper) <= _UNEVEN * min(lower, upper):
            return ""
        side = "above" if upper > lower else "below"
        return f"That is an average: it acts mostly {side} {self._amount(effect, middle)}."

    def _amount(self, effect: Effect, place: int) -> str:
        return amount_text(effect.levels[place], float(np.ptp(effect.levels)), effect.unit, 2)

    def _level(self, effect: Effect, place: int) -> str:
        if effect.level_names:
            return f"for '{effect.level_names[place]}'"
        if effect.unit in ("hour", "day of the year") and effect.slope is None:
            level = float(effect.levels[place])
            if effect.unit == "hour":
                return f"near {round(level) % 24:02}:00"
            day = date(2001, 1, 1) + timedelta(level)
            return f"in {('early', 'mid', 'late')[min(day.day // 11, 2)]} {month_name[day.month]}"
        return f"near {self._amount(effect, place)}"

    def charts(self, effect: Effect) -> tuple[Chart, ...]:
        name = self._target if self._factor == 1 else self._target.removeprefix("the ")
        title, values = f"Response to {effect.name}", effect.curve * self._factor
        predicted = with_unit(f"Predicted {name}", self._unit)
        if effect.level_names:
            names = effect.level_names
            return (BarChart(title=title, value_title=predicted, names=names, values=values),)
        curve = XYChart(
            title=title,
            x_title=with_unit(effect.name, effect.unit),
            y_title=predicted,
            series=(Series("Mean prediction", effect.levels, values),),
        )
        if not (step := effect.step):
            return (curve,)
        count = min(len(step.changes), int(1.5 * (step.settled - step.start)) + 2)
        shown = np.union1d(np.arange(min(count, 100)), spread_rows(count, 400))
        end = max(step.start + count - 1, 1.25 * step.start)
        steps = np.r_[0, np.repeat(step.start + shown, 2), end]
        changes = np.repeat(np.r_[0, step.changes[shown]], 2) * effect.rise * self._factor
        number, unit = step.clock.duration(max(end, 2)).split(" ", 1)
        return curve, XYChart(
            title=f"After a lasting {effect.rise:+g} {effect.unit}".rstrip() + f" of {effect.name}",
            x_title=with_unit("Time since the change", unit),
            y_title=with_unit(f"Change in {name}", self._unit),
            series=(
                Series("Change", steps * float(number.replace(",", "")) / max(end, 2), changes),
            ),
        )
