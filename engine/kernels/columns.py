"""Candidates as regression columns: standardised, or as waves in their ranks."""

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.kernels.compiler import kernel
from varsieve.engine.kernels.elementary import f32, half_wave

RANK_STEPS = 65534
"""Ranks from 0 to 1 are kept as 16-bit whole numbers of this many steps."""
RANK_SCALE = 3.5
"""About the root of 12, which gives a rank a variance of 1."""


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
            plain[i], first[i], before[i] = (rank - f32(0.5)) * f32(RANK_SCALE), half_wave(rank), 1
        latest = first
        for k in range(1, count):
            wave = shapes[k, place]
            for i in range(rows):  # Chebyshev's recurrence.
                wave[i] = f32(2) * first[i] * latest[i] - before[i]
            for i in range(rows):
                before[i] = latest[i]
            latest = wave
    return shapes
