"""What the user is told of the search: each input's timing, its range, and the fit around it."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.candidates.offers import described
from varsieve.engine.candidates.phrases import phrase
from varsieve.engine.core.chart import HeatMap
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.monitor import Action, Monitor, Step
from varsieve.engine.core.table import distinct_names
from varsieve.engine.methods.lags.fit import Fit
from varsieve.engine.methods.lags.inputs import Fixed, Input, Response
from varsieve.engine.methods.lags.refining import intervals
from varsieve.engine.methods.lags.screen import rounded
from varsieve.engine.methods.lags.search import Search
from varsieve.engine.methods.lags.space import Space
from varsieve.engine.stats.regression import least_squares

TIMING = "Timing"
_SHOWN_LAGS, _SHOWN_CONSTANTS = 13, 7
_MOST_MAPS = 12


class Teller:
    def __init__(self, evaluator: Evaluator, monitor: Monitor) -> None:
        self.evaluator, self.monitor = evaluator, monitor

    def candidates(self, one: Input) -> list[Candidate]:
        """With no store, a curve is left to the model, and a level is its whole category."""
        if isinstance(one, Fixed):
            return list(one.recipes)
        table, recipe, levels = self.evaluator.table, one.recipe, tuple[str, ...]()
        if not recipe.time_constant:
            levels = table.numbers(recipe.variable)[1] if recipe.level else ()
            recipe = replace(recipe, curve="", knot=0.0, level="")
        return [described(recipe, table, self.evaluator.question, levels)]

    def progress(self, fit: Fit) -> None:
        found = sum(not one.is_calendar for one in fit.inputs)
        self.monitor.progress(f"Finding dead times and time constants: {found} so far")
        if self.monitor.is_watched:
            for owner in _responses(fit)[-1:]:
                title = f"Timing of {fit.inputs[owner].variable}"
                self.monitor.show(self._map(fit, owner, title))

    def timing(self, search: Search, selected: Collection[Candidate]) -> None:
        """A map and a sentence for each selected response, and a table of them all."""
        monitor, fit, rows = self.monitor, search.fit, dict[Candidate, dict[str, str]]()
        if search.steady:  # Their timing was fixed on whitened rows.
            fit = fit.under(replace(fit.noise, phases=search.space.phases))
            fit = fit.under(fit.noise.refitted(fit.errors, fit.known, True))
        ranges, owners = intervals(fit), dict[Candidate, int]()
        for owner in _responses(fit):
            if (candidate := self.candidates(fit.inputs[owner])[0]) in selected:
                owners.setdefault(candidate, owner)
        titles = distinct_names(f"Timing of {candidate.variable}" for candidate in owners)
        for title, (candidate, owner) in zip(titles, owners.items(), strict=True):
            if len(rows) < _MOST_MAPS:
                monitor.show(self._map(fit, owner, title))
            # Beside other inputs of its variable, a plain lag is one tap of a filter, not a delay.
            is_alone = sum(other.variable == candidate.variable for other in owners) == 1
            is_delay = is_alone and candidate.variable != search.space.target
            has_range = is_delay or candidate.time_constant > 0
            duration = self.evaluator.source(candidate.variable).clock.duration
            row, spans = {"Input": candidate.label}, []
            for name, heading in (("lag", "Dead time"), ("time_constant", "Time constant")):
                value = getattr(candidate, name)
                low, high = ranges.get((owner, name), (value, value))
                span = _span(duration(low), duration(high), low) if has_range else ""
                row |= {
                    heading: duration(value) if value else "none",
                    f"{heading}: 95% range": span,
                }
                spans += [f"{heading.lower()} {span}"] * bool(span and low < high and value)
            rows[candidate] = row
            likely = f" (likely {', and '.join(spans)})" if spans else ""
            monitor.findings.append(f"{phrase(candidate, self.evaluator)}{likely}.")
        if rows:
            monitor.tables[TIMING] = pd.DataFrame(rows.values()).set_index("Input")

    def reach(self, space: Space) -> None:
        track = min((seed.track for seed in space.seeds), key=lambda track: track.last_lag)
        longest = self.evaluator.source(track.recipe.variable).clock.duration(track.last_lag)
        self.monitor.findings.append(f"No column is related at any delay of up to {longest}.")

    def steps(self, search: Search) -> dict[Candidate, float]:
        """Each input's information in nats, given those before it; the most telling first."""
        fit, scores, unexplained = search.fit, dict[Candidate, float](), 1.0
        forced = {search.space.data.candidates[j] for j in search.space.data.forced}
        for owner, left in fit.best_order():
            candidates = [c for c in self.candidates(fit.inputs[owner]) if c not in scores]
            for candidate in candidates:
                scores[candidate] = 0.5 * np.log(unexplained / left) / len(candidates)
                is_forced = candidate in forced or candidate.variable in search.space.forced
                action: Action = "forced" if is_forced else "added"
                self.monitor.emit(Step(action, candidate, scores[candidate], None, left))
            unexplained = left
        misses = (miss for miss in search.misses if miss.input.variable not in fit.variables)
        if miss := max(misses, key=lambda miss: miss.evidence / miss.price, default=None):
            score, bound = (value / (2 * fit.rows) for value in (miss.evidence, miss.price))
            candidate = self.candidates(miss.input)[0]
            self.monitor.emit(Step("rejected", candidate, score, bound, unexplained))
        return scores

    def _map(self, fit: Fit, owner: int, title: str) -> HeatMap:
        """How well the input would do with other timing, while the others stay as they are."""
        one = fit.inputs[owner]
        assert isinstance(one, Response)
        recipe, track = one.recipe, one.track
        apart = max(1, round(recipe.time_constant / 8))
        below = min(_SHOWN_LAGS // 2, (recipe.lag - track.recipe.lag) // apart)
        lags = recipe.lag + apart * (np.arange(_SHOWN_LAGS) - below)
        lags = lags[lags <= track.last_lag]
        factors = 1.7 ** (np.arange(_SHOWN_CONSTANTS) - _SHOWN_CONSTANTS // 2)
        near = (recipe.time_constant or 4) * factors
        constants = sorted(
            {
                0.0,
                *(rounded(c) for c in near if c <= track.longest_time_constant),
                recipe.time_constant,
            }
        )
        sensitivity = fit.sensitivity(owner)
        missing = fit.residual + fit.noise.whiten(sensitivity * one.columns)[0]
        level = fit.white[:1]
        missing -= least_squares(level, missing[None])[0]
        back = fit.noise.traced_back(missing) * sensitivity
        back -= back.mean()
        values = np.empty((len(constants), len(lags)))
        for row, constant in zip(values, constants, strict=True):
            moved = one.moved(time_constant=constant)
            white = fit.noise.whiten(sensitivity * moved.columns)
            length = np.vecdot(white, white)[0] * (missing @ missing) + 1e-300
            row[:] = moved.products(back, lags) ** 2 / length
        duration = self.evaluator.source(recipe.variable).clock.duration
        return HeatMap(
            title=title,
            x_title="Dead time",
            y_title="Time constant",
            value_title="Explained, of what the other inputs leave (%)",
            columns=tuple(duration(int(lag)) if lag else "0" for lag in lags),
            rows=tuple(duration(constant) if constant else "none" for constant in constants[::-1]),
            values=100 * values[::-1].clip(0, 1),
            marked=(constants[::-1].index(recipe.time_constant), int(below)),
        )


def _responses(fit: Fit) -> list[int]:
    return [j for j, one in enumerate(fit.inputs) if isinstance(one, Response)]


def _span(low: str, high: str, lowest: float) -> str:
    if low == high:
        return low if lowest else "none"
    number, _, unit = low.partition(" ")
    return f"{number if not lowest or high.endswith(unit) else low} to {high}"
