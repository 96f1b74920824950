"""Ranks that share ties."""

import numpy as np

from varsieve.engine.arrays import Floats, Ints
from varsieve.engine.kernels.compiler import kernel


@kernel
def mid_ranks(values: Floats, order: Ints) -> Floats:
    """The share of `values` below each one, counting ties as half; `order` sorts them."""
    rows = len(values)
    ranks = np.empty(rows, np.float32)
    start = 0
    while start < rows:
        stop = start + 1
        while stop < rows and values[order[stop]] == values[order[start]]:
            stop += 1
        for i in range(start, stop):
            ranks[order[i]] = (start + stop) / (2 * rows)
        start = stop
    return ranks


@kernel
def rank_cells(values: Floats, ordered: Floats, cells: int) -> Ints:
    """Which of `cells` equally full cells each value is in. Ties go to the middle of their span."""
    doubled = np.zeros(len(values), np.uint8)
    for cell in range(1, cells):
        first = cell * len(values) // cells
        below, above = ordered[max(first - 1, 0)], ordered[first]
        for i in range(len(values)):
            doubled[i] += np.uint8(values[i] > below) + np.uint8(values[i] >= above)
    for i in range(len(values)):
        doubled[i] >>= 1
    return doubled
