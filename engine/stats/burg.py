"""Autoregression by Burg's lattice, which never reaches across a gap or from one site to the next.

Series are centred rows, and are pooled.
"""

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dependence import Dependence

_HIGHEST_ORDER = 12
_ROWS_PER_ORDER = 25


def partial_autocorrelations(
    series: Floats, lags: int, dependence: Dependence
) -> tuple[Floats, Ints]:
    """At lags 1 to `lags`, and how many rows have an unbroken past of each length."""
    partial, counts = np.zeros(lags), np.zeros(lags, np.intp)
    forward = backward = series
    for k in range(lags):
        unbroken = dependence.run[k + 1 :] > k
        counts[k] = np.count_nonzero(unbroken)
        forward, backward = forward[:, 1:] * unbroken, backward[:, :-1] * unbroken
        energy = np.vdot(forward, forward) + np.vdot(backward, backward)
        partial[k] = share = 2 * np.vdot(forward, backward) / (energy + 1e-300)
        forward, backward = forward - share * backward, backward - share * forward
    return partial, counts


def prewhitened(rows: Floats, model: Floats, dependence: Dependence) -> tuple[Floats, int]:
    """`rows` through the filter that makes `model` white, and the number of rows that this loses.

    The result is centred, with zeros in the lost rows. BIC chooses the filter's order.
    """
    most = min(_HIGHEST_ORDER, rows.shape[1] // _ROWS_PER_ORDER)
    # A few outliers would pass for noise, and hide the memory of the rest.
    model = np.clip(model, *np.quantile(model, [0.01, 0.99]))
    partial, counts = partial_autocorrelations(
        model - model.mean(axis=1, keepdims=True), most, dependence
    )
    costs = counts * np.log(np.maximum(1 - partial**2, 1e-12)) + np.log(rows.shape[1])
    costs[counts < rows.shape[1] / 4] = np.inf  # Gaps would leave too little to test.
    taps = np.ones(1)
    for share in partial[: np.argmin(np.append(0, np.cumsum(costs)))]:
        taps = np.append(taps, 0) - share * np.append(0, taps[::-1])
    whole = dependence.run >= len(taps) - 1
    white = np.array([np.convolve(row, taps)[: len(row)] for row in rows])
    return (white - white[:, whole].mean(axis=1, keepdims=True)) * whole, int((~whole).sum())
