"""First-order responses with a dead time, on a regular grid of slots."""

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.kernels.compiler import kernel

_BLOCK = 32


@kernel
def without_gaps(values: Floats, memory: float) -> Floats:
    """Each gap filled from the past alone: the last value fades toward the mean, which is zero."""
    filled, last = np.empty_like(values), 0.0
    for i in range(len(values)):
        last = last * memory if np.isnan(values[i]) else values[i]
        filled[i] = last
    return filled


@kernel
def stored(series: Floats, starts: Ints, keep: float) -> Floats:
    """s = keep s + (1 - keep) x from each start on, beginning at the mean of its first values."""
    levels, gain = np.empty_like(series), 1 - keep
    for site in range(len(starts) - 1):
        x, s = series[starts[site] : starts[site + 1]], levels[starts[site] : starts[site + 1]]
        level, first = 0.0, min(len(x), int(1 / gain))
        for i in range(first):
            level += x[i] / first
        for i in range(0, len(x) - 1, 2):  # Two steps at once halve the wait for the last result.
            s[i] = keep * level + gain * x[i]
            level = keep * keep * level + (keep * gain * x[i] + gain * x[i + 1])
            s[i + 1] = level
        if len(x) % 2:
            s[-1] = keep * level + gain * x[-1]
    return levels


@kernel
def delayed(series: Floats, slots: Ints, firsts: Ints, lag: int) -> Floats:
    """The series `lag` before each slot but not before its site's first, standardised."""
    column, total, squares = np.empty(len(slots)), 0.0, 0.0
    for i in range(len(slots)):
        column[i] = series[np.uint64(min(max(slots[i] - lag, firsts[i]), len(series) - 1))]
        total += column[i]
    mean = total / len(slots)
    for i in range(len(slots)):
        column[i] -= mean
        squares += column[i] ** 2
    scale = np.sqrt(len(slots) / squares) if squares > 1e-20 * len(slots) else 0.0
    for i in range(len(slots)):
        column[i] *= scale
    return column


@kernel
def delayed_products(
    series: Floats, slots: Ints, firsts: Ints, lags: Ints, other: Floats
) -> Floats:
    products = np.zeros(len(lags))
    for k in range(len(lags)):
        column, total = delayed(series, slots, firsts, lags[k]), 0.0
        for i in range(len(column)):
            total += column[i] * other[i]
        products[k] = total
    return products


@kernel
def prewhitened(columns: Floats, coefficients: Floats, starts: Ints, weights: Floats) -> Floats:
    """Each row of `columns` less its autoregression, weighted. Every stretch begins at rest."""
    white, order = np.empty_like(columns), len(coefficients)
    for j in range(len(columns)):
        for stretch in range(len(starts) - 1):
            first, last = starts[stretch], starts[stretch + 1]
            x, w = columns[j, first:last], white[j, first:last]
            for i in range(min(order, len(x))):
                w[i] = x[i]
                for k in range(order):
                    w[i] -= coefficients[k] * x[max(i - 1 - k, 0)]
            for begin in range(order, len(x), 512):  # Pieces that stay in the fastest cache.
                piece = w[begin : begin + 512]
                now = x[begin:]
                for i in range(len(piece)):
                    piece[i] = now[i]
                for k in range(order):
                    earlier, share = x[begin - 1 - k :], coefficients[k]
                    for i in range(len(piece)):
                        piece[i] -= share * earlier[i]
        row = white[j]
        for i in range(len(row)):
            row[i] *= weights[i]
    return white


@kernel
def smoothed_back(correlogram: Floats, keeps: Floats, lags: int) -> Floats:
    """(lags, keeps): the correlogram that the variable would have after each store.

    A store sums its input over all later lags, so one backward pass gives every dead time. Far
    beyond the last lag only slow stores reach, and for those the means of blocks will do.
    """
    result, level = np.empty((lags, len(keeps)), np.float32), np.zeros(len(keeps), np.float32)
    near = min(len(correlogram), lags + 8 * _BLOCK)
    block_keeps = keeps**_BLOCK
    for block in range((len(correlogram) - near) // _BLOCK - 1, -1, -1):
        values, mean = correlogram[near + block * _BLOCK :], np.float32(0)
        for i in range(_BLOCK):
            mean += values[i] * np.float32(1 / _BLOCK)
        for k in range(len(keeps)):
            level[k] = mean + block_keeps[k] * (level[k] - mean)
    for lag in range(near - 1, -1, -1):
        value, row = correlogram[lag], result[min(lag, lags - 1)]
        for k in range(len(keeps)):
            level[k] = value + keeps[k] * (level[k] - value)
            row[k] = level[k]
    return result


@kernel
def crossed(spectrum: np.ndarray, probe: np.ndarray, product: np.ndarray, power: Floats) -> None:
    """Fills `product` with the cross-spectrum, and multiplies `power` by the spectrum's own."""
    for i in range(len(spectrum)):
        product[i] = spectrum[i].conjugate() * probe[i]
        power[i] *= spectrum[i].real ** 2 + spectrum[i].imag ** 2


@kernel
def best_lags(sums: Floats, variances: Floats, prices: Floats) -> tuple[Floats, Ints]:
    """For each column, the highest of sum² / variance - price, and its row."""
    worths, lags = np.full(len(variances), -np.inf, np.float32), np.zeros(len(variances), np.int32)
    for lag in range(len(sums)):
        for k in range(len(variances)):
            worth = sums[lag, k] * sums[lag, k] / variances[k] - prices[lag, k]
            lags[k] = lag if worth > worths[k] else lags[k]
            worths[k] = max(worth, worths[k])
    return worths, lags


@kernel
def without_profile(columns: Floats, phases: Ints, weights: Floats) -> Floats:
    """In place: each row less its weighted mean at each phase of a cycle, and then weighted."""
    totals = np.full(phases.max() + 1, 1e-300)
    for i in range(len(phases)):
        totals[phases[i]] += weights[i] ** 2
    for column in columns:
        sums, first = np.zeros(len(totals)), column[0]  # So that a constant leaves exactly nothing.
        for i in range(len(phases)):
            sums[phases[i]] += (column[i] - first) * weights[i] ** 2
        sums /= totals
        for i in range(len(phases)):
            column[i] = (column[i] - first - sums[phases[i]]) * weights[i]
    return columns


@kernel
def block_sums(series: Floats, block: int) -> Floats:
    sums = np.zeros(len(series) // block, np.float32)
    for k in range(block):
        for i in range(len(sums)):
            sums[i] += series[np.uint64(i * block + k)]
    return sums
