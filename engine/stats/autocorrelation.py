"""Autocorrelation: measuring it, modelling it, and allowing for it."""

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.dependence import Dependence

_LONGEST_SPAN = 200
"""Lags of a HAC estimate. Each further lag adds more noise than it finds dependence."""


def time_in_steps(data: Dataset) -> Floats:
    """In usual spacings of the rows, from the first."""
    return np.asarray((data.steps - data.steps.min()) / data.dependence.spacing)


def autocorrelation(series: Floats, lags: int) -> Floats:
    """At lags 1 to `lags`, pooled over the rows of `series`, which are centred."""
    rows = series.shape[1]
    if rows > 50 * lags:  # Few lags are quicker one by one.
        covariances = np.array(
            [sum(np.dot(row[k:], row[: rows - k]) for row in series) for k in range(lags + 1)]
        )
    else:
        size = 1 << (rows + lags).bit_length()
        covariances = np.fft.irfft((np.abs(np.fft.rfft(series, size)) ** 2).sum(axis=0))
    return np.asarray(covariances[1 : lags + 1] / (covariances[0] + 1e-300))


def partial_autocorrelation(correlations: Floats) -> Floats:
    """From the autocorrelations at lags 1, 2, ..., by the Durbin-Levinson recursion."""
    partial, weights = np.zeros(len(correlations)), np.zeros(0)
    for k, correlation in enumerate(correlations):
        earlier = correlations[:k]
        partial[k] = (correlation - weights @ earlier[::-1]) / max(1 - weights @ earlier, 1e-12)
        weights = np.append(weights - partial[k] * weights[::-1], partial[k])
    return partial


def hac_inflation(effect: Floats, residual: Floats, span: int) -> float:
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
        serial = hac_inflation(effect, residual, max(_LONGEST_SPAN, 2 * dependence.overlap))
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


def autoregression(residual: Floats) -> Floats:
    """Autoregressive coefficients of the residuals, with the order chosen by BIC."""
    residual = np.clip(residual, *np.quantile(residual, [0.01, 0.99])).astype(float)
    rows = residual.shape[1]
    most = min(12, rows // 25)
    lagged = np.array([residual[:, most - k : rows - k].ravel() for k in range(most + 1)])
    gram = lagged @ lagged.T + 1e-12 * np.eye(most + 1)
    best: Floats = np.zeros(0)
    lowest = rows * np.log(gram[0, 0]) - 2
    for order in range(1, most + 1):
        shares = np.linalg.lstsq(gram[1 : order + 1, 1 : order + 1], gram[0, 1 : order + 1])[0]
        left = gram[0, 0] - shares @ gram[0, 1 : order + 1]
        cost = rows * np.log(max(left, 1e-12)) + order * np.log(rows)
        if cost < lowest:
            best, lowest = shares, cost
    return best.astype(np.float32)
