"""What each variable is worth, and the smallest set that is about as good as the selection."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.evidence.budgets import Budget, budgets_of
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.evidence.trials import ABOUT_AS_GOOD, Inputs, Trials
from varsieve.engine.evidence.variables import (
    LookAlikes,
    Variables,
    by_variable,
    selected_variables,
    unused_variables,
)
from varsieve.engine.methods.result import Result
from varsieve.engine.model.effects import Effect, Effects
from varsieve.engine.model.model import fit_model

_MOST_APART = 25
"""The variables or inputs past this many are weighed together."""
_MADE_UP = 1 / 3
"""A stand-in makes up at least this share of the error that doing without would add."""
_TURN = 0.25
"""An effect goes both ways once it turns back by this share of its range."""


@dataclass(frozen=True, kw_only=True)
class Worth:
    """A rise is the held-out error that is added, as a share of the selection's."""

    name: str
    rise: float | None
    """Without the variable."""
    input_rises: Mapping[Candidate, float]
    """Without one of its inputs, where it has several."""
    direction: str
    stand_in: str = ""
    stand_in_rise: float | None = None


@dataclass(frozen=True, kw_only=True)
class Appraisal:
    variables: tuple[Worth, ...]
    smallest: tuple[Candidate, ...]
    smallest_rise: float
    budgets: tuple[Budget, ...] = ()


def appraisal_of(result: Result, options: EvidenceOptions, monitor: Monitor) -> Appraisal:
    monitor.progress("Weighing the variables")
    result.importances(monitor)
    used, costs = selected_variables(result), options.costs_in(result.prepared.table)
    apart = dict(islice(used.items(), _MOST_APART))
    finder = LookAlikes(result)
    alike = {name: finder.of(own) for name, own in apart.items()}
    extra = (c for found in alike.values() for own in found.values() for c in own)
    # A variable that the user has priced is on offer, even if it resembles none in use.
    priced = (own[:3] for name, own in unused_variables(result).items() if name in costs)
    others = list(dict.fromkeys([*extra, *chain(*priced)]))
    trials = Trials(result, others, options, monitor)
    whole = trials.selection

    several = (own for own in apart.values() if len(own) > 1 and not own[0].is_calendar)
    singles = list(islice(chain(*several), _MOST_APART))
    trials.prepare(whole.difference(own) for own in [*apart.values(), *([c] for c in singles)])
    directions = _directions(result, monitor)

    def worth(name: str) -> Worth:
        rest = whole.difference(used[name])
        rise = trials.rise(rest) if name in apart else None
        best, with_best = "", None
        if rise and rise > ABOUT_AS_GOOD:
            swaps = ((trials.rise(rest.union(own)), other) for other, own in alike[name].items())
            left, other = min(swaps, default=(rise, ""))
            if left < (1 - _MADE_UP) * rise:
                best, with_best = other, left
        return Worth(
            name=name,
            rise=rise,
            input_rises={c: trials.rise(whole - {c}) for c in used[name] if c in singles},
            direction=directions[name],
            stand_in=best,
            stand_in_rise=with_best,
        )

    worths = tuple(map(worth, used))
    kept = _smallest(trials, apart, singles, costs)
    pool = used | by_variable(result, others)
    return Appraisal(
        variables=worths,
        smallest=tuple(c for c in result.inputs if c in kept),
        smallest_rise=trials.rise(kept),
        budgets=budgets_of(trials, pool, used, costs) if any(costs.values()) else (),
    )


def _smallest(
    trials: Trials, variables: Variables, singles: list[Candidate], costs: Mapping[str, float]
) -> Inputs:
    """Whole variables go first, the dearest and then the least missed; then single inputs."""
    whole = trials.selection

    def missed(inputs: Iterable[Candidate]) -> float:
        return trials.rise(whole.difference(inputs))

    order = sorted(variables, key=lambda name: (-costs.get(name, 0), missed(variables[name])))
    groups = [
        tuple(whole.difference(*variables.values())),
        *(variables[name] for name in order),
        *sorted(((c,) for c in singles), key=missed),
    ]
    kept, best = whole, 0.0
    for group in groups:
        fewer = kept - (set(group) - trials.forced)
        is_spare = fewer and missed(group) <= 2 * ABOUT_AS_GOOD
        # What is gained by dropping a harmful input must not be spent on dropping a useful one.
        if is_spare and (rise := trials.rise(fewer)) <= best + ABOUT_AS_GOOD:
            kept, best = fewer, min(best, rise)
    return kept


def _directions(result: Result, monitor: Monitor) -> dict[str, str]:
    """Of the very model that is handed over, so that its effects tell the same story."""
    effects = Effects(fit_model(result, "best", monitor.silent()))
    levels = result.data.target.levels
    of_class = f" '{levels[effects.watched]}'" if levels else ""
    pairs = zip(by_variable(result, result.inputs), effects.of_each_variable(monitor), strict=True)
    return {name: _direction(effect, of_class) for name, effect in pairs}


def _direction(effect: Effect, of_class: str) -> str:
    curve = effect.curve
    if effect.slope is None:
        return "by category" if effect.level_names else "in a cycle"
    ends = curve[[0, -1]]
    if max(curve.max() - ends.max(), ends.min() - curve.min()) > _TURN * np.ptp(curve):
        return "both ways"
    if not effect.slope:
        return "none"
    return ("raises" if effect.slope > 0 else "lowers") + of_class
