"""Intervals from held-out errors, which widen where the errors were larger."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.learners.predictor.features import Features
from varsieve.engine.learners.predictor.fitting import Fitted, Learner, Predictor
from varsieve.engine.learners.predictor.sparse import fit_sparse
from varsieve.engine.learners.predictor.targets import Target, errors_of
from varsieve.engine.stats.folds import Fold

COVERAGE = 0.9
TAIL = (1 - COVERAGE) / 2
WIDEST_TURN = 179
_TERMS = 4
_FLOOR = 0.1
"""Times the mean error, this is added to each, so that a lucky hit has no wild logarithm."""


@dataclass(frozen=True, eq=False)
class Interval:
    """The prediction plus a multiple of the spread: normalised conformal prediction."""

    log_spread: Predictor
    """Of the inputs and then the prediction."""
    limits: tuple[float, float]
    """The range that `log_spread` had in the record, and keeps to."""
    multiples: tuple[float, float]

    @classmethod
    def of(cls, learner: Learner, fitted: Fitted, check: Callable[[], None]) -> Self:
        data = learner.data
        errors = errors_of(fitted.held_out, data.y[fitted.rows], fitted.predictor.target.kind)
        sizes = np.abs(errors)
        logs = np.log(sizes + _FLOOR * sizes.mean() + 1e-12 * fitted.predictor.target.unit)
        x = np.column_stack([data.x[fitted.rows], fitted.held_out])
        features = Features.of(x, [*data.candidates, data.target], learner.directions)
        target = Target.of(logs, "number", 0)
        folds = _in_turn([len(fold.test) for fold in learner.folds])
        terms, _ = fit_sparse(features(x), target.columns(logs), features, folds, check, _TERMS, 1)
        log_spread = Predictor(features, terms, replace(target, least=-np.inf))
        spread = log_spread(x)
        low, high = np.quantile(errors / np.exp(spread), [TAIL, 1 - TAIL], method="weibull")
        limits = round(float(spread.min()), 3), round(float(spread.max()), 3)
        return cls(
            log_spread, limits, (min(round(float(low), 4), 0.0), max(round(float(high), 4), 0.0))
        )

    def around(
        self, predicted: Floats, x: Floats, target: Target, doubts: Floats | float = 0.0
    ) -> Floats:
        """The low ends and the high ends. A direction's run clockwise from low to high.

        `doubts` are further errors, down and up, which are independent of those in the record.
        """
        spread = np.exp(np.clip(self.log_spread(np.column_stack([x, predicted])), *self.limits))
        offsets = np.hypot(np.outer(self.multiples, spread), doubts) * [[-1], [1]]
        if target.kind == "direction":
            return np.asarray((predicted + np.clip(offsets, -WIDEST_TURN, WIDEST_TURN)) % 360)
        return np.asarray(np.maximum(predicted + offsets, target.least))


def _in_turn(sizes: Sequence[int]) -> list[Fold]:
    rows = np.arange(sum(sizes))
    return [Fold(np.delete(rows, part), part) for part in np.split(rows, np.cumsum(sizes)[:-1])]
