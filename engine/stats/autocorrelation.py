"""Autocorrelation: measuring it, modelling it, and allowing for it."""

from typing import NamedTuple

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dependence import Dependence
from varsieve.engine.stats.regression import solved
from varsieve.engine.stats.scaling import standardised

_HIGHEST_ORDER, _ROWS_PER_ORDER = 12, 25
_CLIPPED = 0.01
"""Of the residuals at each end, since one spike would hide their autocorrelation."""
_FEW_LAGS = 24
LONGEST_SPAN = 200
"""Lags of a HAC estimate. Each further lag adds more noise than it finds dependence."""


def autocorrelation(series: Floats, lags: int) -> Floats:
    """At lags 1 to `lags`, pooled over the rows of `series`, which are centred."""
    rows = series.shape[1]
    if lags <= _FEW_LAGS:  # Few lags are quicker one by one.
        covariances = np.array(
            [sum(np.dot(row[k:], row[: rows - k]) for row in series) for k in range(lags + 1)]
        )
    else:
        size = 1 << (rows + lags).bit_length()
        covariances = np.fft.irfft((np.abs(np.fft.rfft(series, size)) ** 2).sum(axis=0))
    return np.asarray(covariances[1 : lags + 1] / (covariances[0] + 1e-300))


def _hac_inflation(effect: Floats, residual: Floats, span: int) -> float:
    """How much autocorrelation in both raises the variance of their product's sum."""
    span = max(1, min(effect.shape[1] // 10, span))
    shared = (
        autocorrelation(effect, span) * autocorrelation(residual, span) * np.linspace(1, 0, span)
    )
    return max(1.0, float(0.9 + 2 * shared.sum()))  # 0.9, since the estimate has noise of its own.


def variance_inflation(effect: Floats, residual: Floats, dependence: Dependence) -> float:
    """How many rows count as one, in a test of `effect` against `residual`.

    Both are centred, with shape (series, rows). Divide a test's rows or its chi-square by this.
    """
    serial = 1.0
    if dependence.serial:
        serial = _hac_inflation(effect, residual, max(LONGEST_SPAN, 2 * dependence.overlap))
    batches, moments = (
        cluster_inflation(effect, residual, groups)
        for groups in (dependence.batches, dependence.moments)
    )
    # A batch's rows are also neighbours, so those two measure the same pairs.
    return max(serial, batches) * moments


def cluster_inflation(effect: Floats, residual: Floats, groups: Ints | None) -> float:
    """Moulton's factor, for rows that share something with the others of their group."""
    if groups is None:
        return 1.0
    shared = intraclass(effect, groups).mean() * intraclass(residual, groups).mean()
    return float(1 + companions(groups) * shared)


def companions(groups: Ints) -> float:
    """How many other rows a row's group has, on average."""
    return float((np.bincount(groups) ** 2).sum() / len(groups) - 1)


def intraclass(series: Floats, groups: Ints) -> Floats:
    """For each centred series, the correlation between two rows of one group."""
    squares = np.einsum("ij,ij->i", series, series, dtype=float) + 1e-300
    sums = np.array([(np.bincount(groups, row) ** 2).sum() for row in series])
    return np.asarray(np.clip((sums / squares - 1) / companions(groups), 0, 1))


def neighbour_correlation(values: Floats, dependence: Dependence) -> float:
    """Between each row and the one that it follows, where both are known."""
    pairs = dependence.follows[1:] & ~np.isnan(values[1:] + values[:-1])
    if pairs.sum() < 2:
        return 0.0
    now, before = standardised(values[1:][pairs]), standardised(values[:-1][pairs])
    return float(np.clip(now @ before / len(now), -1, 1))


class Autoregression(NamedTuple):
    coefficients: Floats
    correlation: float = 0.0
    """Between neighbours."""
    unexplained: float = 1.0
    """The share of the variance that the coefficients leave."""


def fit_autoregression(residual: Floats, dependence: Dependence) -> Autoregression:
    """Of the order that BIC prefers, from unbroken runs of rows, about each site's own mean."""
    residual = np.clip(residual, *np.quantile(residual, [_CLIPPED, 1 - _CLIPPED])).astype(float)
    groups, total = dependence.batches, residual.var()
    groups = np.zeros(residual.shape[1], np.intp) if groups is None else groups
    for series in residual:
        series -= (np.bincount(groups, series) / np.bincount(groups))[groups]
    run, best = dependence.run, Autoregression(np.zeros(0, np.float32))
    most = min(_HIGHEST_ORDER, len(run) // _ROWS_PER_ORDER, max(1, int(np.median(run))))
    rows = np.flatnonzero(run >= most)
    if not most or len(rows) < _ROWS_PER_ORDER / 2 or residual.var() <= 1e-9 * total:
        return best
    lagged = np.array([residual[:, rows - k].ravel() for k in range(most + 1)])
    gram = lagged @ lagged.T + 1e-12 * np.eye(most + 1)
    if dependence.batches is not None:  # Taking out the mean of m rows costs them 1 / (m - 1).
        gram += gram[0, 0] / (len(groups) / (groups.max() + 1) - 1)
    correlation = gram[0, 1] / np.sqrt(gram[0, 0] * gram[1, 1])
    correlation = float(np.clip(correlation, 1 / len(rows) - 1, 1 - 1 / len(rows)))
    # Row k of the Cholesky factor's last column is what lag k + 1 adds to those before it.
    order = np.roll(np.arange(most + 1), -1)
    factor = np.linalg.cholesky(gram[np.ix_(order, order)] / gram[0, 0] + 1e-10 * np.eye(most + 1))
    left = np.maximum(1 - np.r_[0, np.cumsum(factor[-1, :-1] ** 2)], 1e-12)
    costs = len(rows) * np.log(left) + np.arange(most + 1) * np.log(len(rows))
    costs[0] -= 2  # A needless filter costs time.
    if not (size := int(np.argmin(costs))):
        return best
    shares = solved(gram[1 : size + 1, 1 : size + 1], gram[:1, 1 : size + 1])[0]
    return Autoregression(shares.astype(np.float32), correlation, float(left[size]))
