"""Autocorrelation: measuring it, modelling it, and allowing for it."""

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Floats, microseconds
from varsieve.engine.core.dataset import Dataset


def time_in_steps(data: Dataset) -> Floats:
    index = data.index
    ticks = microseconds(index) if isinstance(index, pd.DatetimeIndex) else index.to_numpy()
    gaps = np.diff(np.sort(ticks))
    gaps = gaps[gaps > 0]
    return (
        (ticks - ticks.min()) / np.median(gaps) if len(gaps) else np.arange(data.rows, dtype=float)
    )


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
