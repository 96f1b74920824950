"""What could replace each selected input, and the skill that would be lost."""

from collections.abc import Iterable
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
_MOST_LEFT = 0.8
"""A stand-in wins back at least a fifth of what was lost."""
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
    folds = folds_of(data, options, result.seed)

    def errors(sets: Iterable[set[int]]) -> list[float]:
        entries: list[Entry] = [[[data.candidates[j] for j in own]] * len(folds) for own in sets]
        return light_errors(result.prepared, data, folds, entries, monitor) if entries else []

    every, replaced = set(chosen), chosen[:MOST_INPUTS]
    whole, *without = errors([every, *(every - {j} for j in replaced)])
    lost = {j: error - whole for j, error in zip(replaced, without, strict=True)}
    missed = [j for j in replaced if lost[j] > 0]
    regression = Regression(data.take(spread_rows(data.rows, _ROWS)), monitor.silent(), guided=True)
    alike = monitor.map(partial(_look_alikes, regression, chosen), missed, "Looking for stand-ins")
    swaps = [(j, new) for j, found in zip(missed, alike, strict=True) for new in found]
    losses: dict[int, dict[Candidate, float]] = {j: {} for j in replaced}
    swapped = errors(every - {j} | {new} for j, new in swaps)
    for error, (j, new) in sorted(zip(swapped, swaps, strict=True)):
        if error - whole <= _MOST_LEFT * lost[j]:
            losses[j][data.candidates[new]] = error - whole
    return tuple(StandIns(data.candidates[j], lost[j], losses[j]) for j in replaced)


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
