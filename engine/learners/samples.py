"""A dataset as models want it: standardised rows of single precision, thinned where it is long."""

from collections.abc import Callable, Iterable

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.stats.folds import Fold
from varsieve.engine.stats.one_se import Score
from varsieve.engine.stats.scaling import standardised

MAX_ROWS = 5000
MIN_ROWS = 20
_DIRECTIONS = {1: np.ones(1), 2: np.array([-1, 1]) / np.sqrt(2)}


def too_few_rows(data: Dataset) -> str | None:
    if data.rows < MIN_ROWS:
        return (
            f"Only {data.rows} rows are complete, and a method that trains models needs at "
            f"least {MIN_ROWS}."
        )
    return None


def thinned(data: Dataset, monitor: Monitor) -> Dataset:
    if data.rows <= MAX_ROWS:
        return data
    monitor.findings.append(
        f"The models were trained on {MAX_ROWS:,} of the {data.rows:,} rows, evenly spread."
    )
    return data.take(spread_rows(data.rows, MAX_ROWS))


class Samples:
    def __init__(self, data: Dataset, monitor: Monitor) -> None:
        self.data = data = thinned(data, monitor)
        self._blocks = [
            standardised(data.design([j])).T.astype(np.float32) for j in range(len(data.candidates))
        ]
        for j, block in enumerate(self._blocks):
            block /= np.sqrt(len(block)) if data.candidates[j].levels else 1
        responses = data.responses() if data.is_classes else standardised(data.responses())
        centred = responses - responses.mean(axis=0)
        self.targets: Floats = np.ascontiguousarray(
            centred.T / np.sqrt(centred.var(axis=0).sum() + 1e-30), np.float32
        )
        """Their variances sum to 1, so that an error of 1 is no better than the mean."""

    def inputs(self, subset: Iterable[int]) -> Floats:
        return np.vstack(
            [np.empty((0, self.data.rows), np.float32), *(self._blocks[j] for j in subset)]
        )

    def owners(self, subset: Iterable[int]) -> list[int]:
        """The candidate behind each row of `inputs`."""
        return [j for j in subset for _ in self._blocks[j]]

    def coefficients(self, subset: Iterable[int], slopes: Floats) -> Floats:
        """For each candidate, from `slopes` of shape (targets, inputs of the subset).

        With more than two categories or classes there is no direction, and so only a size.
        """
        found, start = np.zeros(len(self._blocks)), 0
        for j in subset:
            own = slopes[:, start : (start := start + len(self._blocks[j]))]
            if max(own.shape) > 2:
                found[j] = np.linalg.norm(own)
            else:  # Two indicators mirror each other, and the second is the higher.
                found[j] = _DIRECTIONS[own.shape[0]] @ own @ _DIRECTIONS[own.shape[1]]
        return found


def cross_validated(
    predict: Callable[[Fold], Floats], targets: Floats, folds: list[Fold], monitor: Monitor
) -> list[Score]:
    """The squared error at each setting. `predict` gives shape (settings, targets, test rows)."""

    def losses(fold: Fold) -> Floats:
        return np.asarray(((predict(fold) - targets[:, fold.test]) ** 2).sum(axis=1))

    by_row = np.hstack(monitor.map(losses, folds, "Cross-validating"))
    return [Score.of_losses(row) for row in by_row]
