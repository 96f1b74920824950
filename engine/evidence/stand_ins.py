"""What could replace each selected input, and the skill that would be lost."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.evidence.skill import Entry, light_errors
from varsieve.engine.methods.result import Result
from varsieve.engine.stats.folds import ValidationOptions, folds_of
from varsieve.engine.stats.information import BinnedDensity
from varsieve.engine.stats.mi_scorer import MiScorer
from varsieve.engine.stats.residuals import Regression

MOST_INPUTS = 20
_TRIED = 3
_LEAST_LIKENESS, _ROWS = 0.03, 2000
"""In nats, and the rows in which that much stands well clear of chance."""


@dataclass(frozen=True)
class StandIns:
    """Losses are rises in the held-out error: RMSE, or one minus the balanced accuracy."""

    input: Candidate
    loss_if_dropped: float
    losses: dict[Candidate, float]
    """For each candidate that makes up part of that loss, best first."""


def stand_ins_of(
    result: Result, options: ValidationOptions, monitor: Monitor
) -> tuple[StandIns, ...]:
    data, chosen = result.data, result.positions
    folds, replaced = folds_of(data, options, result.seed), chosen[:MOST_INPUTS]
    regression = Regression(data.take(spread_rows(data.rows, _ROWS)), monitor.silent(), guided=True)
    found = monitor.map(
        partial(_look_alikes, regression, chosen), replaced, "Looking for stand-ins"
    )
    tries = dict(zip(replaced, found, strict=True))
    swaps = [(j, new) for j in tries for new in [None, *tries[j]]]
    sets = [chosen, *([k for k in [*chosen, new] if k is not None and k != j] for j, new in swaps)]
    entries: list[Entry] = [[[data.candidates[j] for j in inputs]] * len(folds) for inputs in sets]
    whole, *changed = light_errors(result.prepared, data, folds, entries, monitor)
    loss = {swap: error - whole for swap, error in zip(swaps, changed, strict=True)}
    return tuple(
        StandIns(
            data.candidates[j],
            loss[j, None],
            {
                data.candidates[new]: loss[j, new]
                for new in sorted(tries[j], key=lambda new: loss[j, new])
                if loss[j, new] <= 0.8 * max(loss[j, None], 0)
            },
        )
        for j in tries
    )


def _look_alikes(regression: Regression, chosen: list[int], replaced: int) -> list[int]:
    """The candidates that best share what only this input brings, with one of another variable."""
    data = regression.data
    others = [j for j in range(len(data.candidates)) if j not in chosen]
    if not others:
        return []
    staying = [j for j in chosen if j != replaced]
    left = regression.residuals(staying, [*others, replaced]).candidates
    scorer = MiScorer.of(
        BinnedDensity(data.rows), left[:-1], left[-1], data.own_past[others], regression.monitor
    )
    likeness = scorer.scores()
    ranked = [
        others[i] for i in np.argsort(-likeness, kind="stable") if likeness[i] > _LEAST_LIKENESS
    ]
    foreign = [
        j for j in ranked if data.candidates[j].variable != data.candidates[replaced].variable
    ]
    return list(dict.fromkeys([*foreign[:1], *ranked]))[:_TRIED]
