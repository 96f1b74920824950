"""Regression columns: standardised, shaped, multiplied, whitened and weighted."""

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.kernels.compiler import kernel
from varsieve.engine.kernels.elementary import f32, half_wave

RANK_STEPS = 65534
"""Ranks from 0 to 1 are kept as 16-bit whole numbers of this many steps."""


@kernel
def standardisers(columns: Floats) -> tuple[Floats, Floats]:
    """Each row's mean, and one over its standard deviation."""
    centres, scales = np.empty(len(columns)), np.empty(len(columns))
    for j in range(len(columns)):
        column, total, reach, squares = columns[j], 0.0, 1e-300, 0.0
        for i in range(len(column)):
            total += column[i]
            reach += abs(column[i] - column[0])
        centres[j], shrink = total / len(column), 1 / reach  # So that squares cannot overflow.
        centre = centres[j]
        for i in range(len(column)):
            squares += ((column[i] - centre) * shrink) ** 2
        scales[j] = shrink / np.sqrt(squares / len(column)) if reach > 1e-300 else 0.0
    return centres, scales


@kernel
def centred_products(columns: Floats, centres: Floats, vectors: Floats) -> Floats:
    """`(columns - centres[:, None]) @ vectors.T`, without the copy."""
    products = np.empty((len(columns), len(vectors)))
    for j in range(len(columns)):
        column, centre = columns[j], centres[j]
        for k in range(len(vectors)):
            vector, total = vectors[k], 0.0
            for i in range(len(column)):
                total += (column[i] - centre) * vector[i]
            products[j, k] = total
    return products


@kernel
def rank_waves(ranks: Ints, variables: Ints, count: int, rows: int) -> Floats:
    """(count, variables, rows): each variable's centred rank r, and cos(kπr) for k = 2, 3, ..."""
    shapes = np.empty((count, len(variables), rows), f32)
    first, before = np.empty(rows, f32), np.empty(rows, f32)
    for place in range(len(variables)):
        steps, plain = ranks[variables[place]], shapes[0, place]
        for i in range(rows):
            rank = f32(steps[i]) * f32(1 / RANK_STEPS)
            plain[i], first[i], before[i] = (rank - f32(0.5)) * f32(3.5), half_wave(rank), 1
        latest = first
        for k in range(1, count):
            wave = shapes[k, place]
            for i in range(rows):  # Chebyshev's recurrence.
                wave[i] = f32(2) * first[i] * latest[i] - before[i]
            for i in range(rows):
                before[i] = latest[i]
            latest = wave
    return shapes


@kernel
def products_of(features: Floats, factors: Ints, start: int, stop: int) -> Floats:
    """For each row of `factors`, the product of those three features from `start` to `stop`."""
    columns = np.empty((len(factors), stop - start), f32)
    for term in range(len(factors)):
        a = features[factors[term, 0]][start:stop]
        b = features[factors[term, 1]][start:stop]
        c = features[factors[term, 2]][start:stop]
        column = columns[term]
        for i in range(len(column)):
            column[i] = a[i] * b[i] * c[i]
    return columns


@kernel
def whiten(columns: Floats, weights: Floats, ar: Floats, breaks: Ints, carried: Floats) -> Floats:
    """In place: less `ar[k]` times the value k + 1 rows earlier, and then weighted.

    The rows at `breaks` instead lose `carried` times the row before.
    """
    rows, order = len(weights), len(ar)
    plain = np.empty(rows if order else 0, f32)
    for j in range(len(columns)):
        column = columns[j]
        for i in range(len(plain)):
            plain[i] = column[i]
        later = column[order:]
        for k in range(order):
            earlier, share = plain[order - 1 - k :], ar[k]
            for i in range(len(later)):
                later[i] -= share * earlier[i]
        for k in range(len(breaks)):
            row = breaks[k]
            if row > 0:
                column[row] = plain[row] - carried[k] * plain[row - 1]
        for i in range(rows):
            column[i] *= weights[i]
    return columns
