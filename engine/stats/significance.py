"""The correlation that chance reaches, also between skewed columns and between slow ones.

Series are centred rows. A category or a class target has several.
"""

from collections.abc import Callable

import numpy as np
import scipy

from varsieve.engine.core.arrays import Floats
from varsieve.engine.stats.autocorrelation import hac_inflation
from varsieve.engine.stats.regression import orthonormal

_HAC_SPAN = 200
_FEWEST_BLOCKS = 16
_FEWEST_VALUES = 5
"""Two random walks correlate as widely as this many independent pairs do, however long they are."""
_BIAS = 8
"""Twice Kendall's bias of a first autocorrelation, since a spurious fit lowers that of the errors
further. With the bias alone, random walks pass a 2% test 4% of the time."""
_TAIL_MARGIN = 2
"""Kurtosis understates the far tail. Without this, lognormal columns pass 5% of the time."""
_SLOW = 1.5
"""The inflation from which a second test, on whitened rows, is worth half of the significance."""


def critical_correlation(freedom: float, parameters: float, level: float) -> float:
    """By the F test, with `freedom` degrees of freedom before the parameters are fitted."""
    if freedom <= parameters:
        return 1.0
    return float(
        np.sqrt(1 - scipy.special.betaincinv((freedom - parameters) / 2, parameters / 2, level))
    )


class CorrelationTest:
    """Of the rows `x` with the rows `y`, after `fitted` other parameters."""

    def __init__(self, x: Floats, y: Floats, fitted: int, serial: bool) -> None:
        self.x, self.y, self.fitted = _unit(x), _unit(y), fitted
        self.products = np.dot(self.y, self.x.T)
        self.inflation = 1.0
        if serial and self.products.size:
            errors = self.y - np.dot(self.products, self.x)
            self.inflation = max(
                hac_inflation(self.x, errors, _HAC_SPAN), _slow_inflation(self.x, errors)
            )

    @property
    def correlation(self) -> float:
        return float(np.sqrt((self.products**2).sum() / max(len(self.y), 1)))

    def critical(self, level: float) -> float:
        """The F test on the effective rows, with Box and Watson's allowance for heavy tails."""
        if not self.products.size:
            return 1.0
        freedom = self.x.shape[1] - 1 - self.fitted
        freedom = max(freedom / self.inflation, min(freedom, _FEWEST_VALUES - 1), 1)
        tails = max(_excess_kurtosis(self.x), 0) * max(_excess_kurtosis(self.y), 0)
        share = 1 / (1 + _TAIL_MARGIN * tails / (2 * self.products.size * freedom))
        return critical_correlation(
            share * freedom * len(self.y), share * self.products.size, level
        )

    def bound(self, level: float, whiten: Callable[[Floats, Floats], Floats]) -> float:
        """What the correlation must pass. `whiten` filters rows by another's autoregression.

        Slow series hold few independent values, but their quick changes may prove what their levels
        cannot. The bound is then the size at which those changes would be just significant.
        """
        if self.inflation < _SLOW:
            return self.critical(level)
        bound = self.critical(level / 2)
        if self.correlation > bound:
            return bound
        both = whiten(np.vstack([self.x, self.y]), self.y)
        both = both - both.mean(axis=1, keepdims=True)
        quick = CorrelationTest(both[: len(self.x)], both[len(self.x) :], self.fitted, True)
        if quick.products.size == 1 and quick.products.sum() * self.products.sum() <= 0:
            return bound
        scaled = self.correlation * quick.critical(level / 2) / (quick.correlation + 1e-12)
        least = critical_correlation(self.y.size, self.products.size, level / 2)
        return min(bound, max(scaled, least))


def _unit(rows: Floats) -> Floats:
    """Orthonormal. A single row keeps its sign."""
    return orthonormal(rows) if len(rows) != 1 else rows / (np.linalg.norm(rows) + 1e-150)


def _excess_kurtosis(rows: Floats) -> float:
    """Mardia's, of orthonormal rows."""
    leverages = np.einsum("ij,ij->j", rows, rows)
    return float(len(leverages) * np.dot(leverages, leverages) - len(rows) * (len(rows) + 2))


def _slow_inflation(x: Floats, errors: Floats) -> float:
    """Bartlett's factor for first-order series, at the coarseness where it is largest.

    Sample autocorrelations die out far too soon where a record is only a few memories long. A
    first-order model carries them on, and means over blocks show a drift that noise hides.
    """
    pair, width, largest = [x, errors], 1, 1.0
    totals = [np.vdot(rows, rows) + 1e-300 for rows in pair]
    while (blocks := pair[0].shape[1]) >= _FEWEST_BLOCKS:
        share, memory = 1.0, 1.0
        for rows, total in zip(pair, totals, strict=True):
            size = np.vdot(rows, rows) + 1e-300
            changes = np.diff(rows)
            lag_one = 1 - np.vdot(changes, changes) / (2 * size)
            share *= size * width / total
            memory *= min(lag_one + _BIAS * max(lag_one, 0) / blocks, 1 - 1 / blocks)
        largest = max(largest, float(width * share * (1 + memory) / (1 - memory + 1e-12)))
        pair = [(rows[:, : blocks - 1 : 2] + rows[:, 1::2]) / 2 for rows in pair]
        width *= 2
    return largest
