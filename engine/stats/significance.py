"""The correlation that chance reaches, also between skewed columns and between slow ones.

Series are centred rows. A category or a class target has several.
"""

from dataclasses import replace

import numpy as np
import scipy

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dependence import Dependence
from varsieve.engine.stats.autocorrelation import autocorrelation, intraclass, variance_inflation
from varsieve.engine.stats.burg import prewhitened
from varsieve.engine.stats.regression import least_squares, orthonormal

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
_LEVEL = 0.95
"""A column with this much of its variance between batches has no quick changes to test."""


def critical_correlation(freedom: float, parameters: float, level: float) -> float:
    """By the F test, with `freedom` degrees of freedom before the parameters are fitted."""
    if freedom <= parameters:
        return 1.0
    return float(
        np.sqrt(1 - scipy.special.betaincinv((freedom - parameters) / 2, parameters / 2, level))
    )


def tested_correlation(
    x: Floats, y: Floats, given: Floats, level: float, dependence: Dependence, is_own_past: bool
) -> tuple[float, float]:
    """The size of the partial correlation, and what chance passes with probability `level`.

    Slow series hold few independent values, but their quick changes may prove what their levels
    cannot. The bound is then the size at which those changes would be just significant.
    """
    # The target's own lags are there to explain its memory, which is then no part of chance. But
    # no lag explains the surprises that overlapping forecasts share.
    plain = _Test(x, y, given, None if is_own_past and not dependence.overlap else dependence)
    size = plain.correlation
    # A filter mixes in earlier errors, of which the target's own lags are made.
    if is_own_past or plain.inflation < _SLOW:
        return size, plain.critical(level)
    bound = plain.critical(level / 2)
    batches = dependence.batches
    if size > bound or (batches is not None and intraclass(plain.x, batches).min() > _LEVEL):
        return size, bound
    white, lost = prewhitened(np.vstack([plain.x, plain.y, given]), plain.y, dependence)
    x, y, given = np.vsplit(white, np.cumsum([len(plain.x), len(plain.y)]))
    quick = _Test(x, y, given, dependence, lost)
    if quick.products.size == 1 and quick.products.sum() * plain.products.sum() <= 0:
        return size, bound
    scaled = size * quick.critical(level / 2) / (quick.correlation + 1e-12)
    least = critical_correlation(plain.y.size, plain.products.size, level / 2)
    return size, min(bound, max(scaled, least))


class _Test:
    """Of the series `x` with the series `y`, once those `given` are taken out of both.

    Without a `dependence`, the rows are taken as independent. `lost` rows hold zeros.
    """

    def __init__(
        self, x: Floats, y: Floats, given: Floats, dependence: Dependence | None, lost: int = 0
    ) -> None:
        both = np.vstack([x, y])
        if len(given):
            both -= least_squares(given, both)
        self.x, self.y = _unit(both[: len(x)]), _unit(both[len(x) :])
        self.freedom = x.shape[1] - 1 - len(given) - lost
        self.products = np.dot(self.y, self.x.T)
        self.inflation, self.serial = 1.0, dependence is not None and dependence.serial
        if dependence is not None and self.products.size:
            errors = self.y - np.dot(self.products, self.x)
            # Among few batches, a fit by chance takes up much of what the batches' errors share.
            shared = errors if dependence.batches is None else self.y
            if _is_white(errors):  # The long sum of a HAC estimate would then find only noise.
                dependence = replace(dependence, serial=False)
            self.inflation = max(
                variance_inflation(self.x, shared, dependence),
                _slow_inflation(self.x, errors) if self.serial else 1,
            )

    @property
    def correlation(self) -> float:
        return float(np.sqrt((self.products**2).sum() / max(len(self.y), 1)))

    def critical(self, level: float) -> float:
        """The F test on the effective rows, with Box and Watson's allowance for heavy tails."""
        if not self.products.size:
            return 1.0
        freedom = max(self.freedom / self.inflation, min(self.freedom, _FEWEST_VALUES - 1), 1)
        sizes = [np.einsum("ij,ij->j", rows, rows)[None] for rows in (self.x, self.y)]
        tails = np.prod([max(_excess_kurtosis(leverages), 0) for leverages in sizes])
        if tails > 1 and self.serial:  # Large values that come in spells meet in spells.
            x_sizes, y_sizes = (leverages - leverages.mean() for leverages in sizes)
            tails *= max(_slow_inflation(x_sizes, y_sizes) / self.inflation, 1)
        share = 1 / (1 + _TAIL_MARGIN * tails / (2 * self.products.size * freedom))
        return critical_correlation(
            share * freedom * len(self.y), share * self.products.size, level
        )


def _unit(rows: Floats) -> Floats:
    """Orthonormal. A single row keeps its sign."""
    return orthonormal(rows) if len(rows) != 1 else rows / (np.linalg.norm(rows) + 1e-150)


def _is_white(series: Floats) -> bool:
    """By Box and Pierce's test at 5%, over enough lags for a daily cycle of hours."""
    lags = min(24, series.shape[1] - 1)
    statistic = series.size * np.sum(autocorrelation(series, lags) ** 2)
    return bool(scipy.special.chdtrc(lags, statistic) > 0.05)


def _excess_kurtosis(leverages: Floats) -> float:
    """Mardia's, from each row's summed squares in an orthonormal basis."""
    series = leverages.sum()
    return float(leverages.size * np.vdot(leverages, leverages) - series * (series + 2))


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
