"""Ranks that share ties."""

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.kernels.compiler import kernel
from varsieve.engine.kernels.information import GRID

_BLOCK = 512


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
def rank_cells(rows: Floats, ordered: Floats) -> Ints:
    """Which of GRID equally full cells each value is in, going by a sorted sample of its row.

    Ties go to the middle of their span.
    """
    cells = np.empty(rows.shape, np.uint8)
    for j in range(len(rows)):
        _fill_cells(rows[j], ordered[j], cells[j])
    return cells


@kernel
def _fill_cells(values: Floats, ordered: Floats, cells: Ints) -> None:
    # Single precision is twice as fast, and is enough once the origin and the unit are taken off.
    middle = ordered[len(ordered) // 2]
    scale = 1 / (ordered[-1] - ordered[0]) if ordered[-1] > ordered[0] else 1.0
    below, above = np.empty(GRID - 1, np.float32), np.empty(GRID - 1, np.float32)
    for edge in range(GRID - 1):
        first = (edge + 1) * len(ordered) // GRID
        below[edge] = (ordered[max(first - 1, 0)] - middle) * scale
        above[edge] = (ordered[first] - middle) * scale
    block, doubled = np.zeros(_BLOCK, np.float32), np.empty(_BLOCK, np.int32)
    for start in range(0, len(values), _BLOCK):
        part, found = values[start : start + _BLOCK], cells[start : start + _BLOCK]
        for i in range(len(part)):
            block[i], doubled[i] = (part[i] - middle) * scale, 0
        for edge in range(GRID - 1):
            low, high = below[edge], above[edge]
            for i in range(_BLOCK):
                doubled[i] += np.int32(block[i] > low) + np.int32(block[i] >= high)
        for i in range(len(part)):
            found[i] = doubled[i] >> 1
