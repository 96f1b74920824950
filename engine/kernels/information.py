"""Mutual information of two variables, in nats."""

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.kernels.compiler import kernel
from varsieve.engine.kernels.elementary import decay, f32, logarithm

GRID = 32


@kernel
def binned_information(cells: Ints, targets: Ints, smoother: Floats) -> Floats:
    """MI of each row of `cells` with each row of `targets`, both cell numbers below GRID.

    The density is the table of counts, smoothed along both axes by the symmetric `smoother`.
    """
    rows = cells.shape[1]
    result = np.empty((len(cells), len(targets)))
    tally = np.zeros(GRID * GRID, np.uint32)
    counts = np.empty((GRID, GRID), f32)
    flat_counts, flat_smoother = counts.reshape(-1), smoother.reshape(-1)
    half, joint = np.empty_like(flat_counts), np.empty_like(flat_counts)
    pairs = np.empty(rows, np.uint16)
    target_terms = np.empty(len(targets))
    for c in range(len(cells)):
        own, own_term = cells[c], 0.0
        for t in range(len(targets)):
            target = targets[t]
            for i in range(rows):
                pairs[i] = np.uint16(own[i] * GRID) | target[i]
            for i in range(rows):
                tally[pairs[i]] += 1
            for cell in range(GRID * GRID):
                flat_counts[cell], tally[cell] = np.int32(tally[cell]), 0
            _multiply(flat_smoother, flat_counts, half)
            _multiply(half, flat_smoother, joint)
            if t == 0:
                own_term = _marginal_term(counts, smoother)
            if c == 0:
                target_terms[t] = _marginal_term(counts.T.copy(), smoother)
            total = _summed_log(flat_counts, joint)
            result[c, t] = (total - own_term - target_terms[t]) / rows + np.log(rows)
    return result


@kernel
def _multiply(left: Floats, right: Floats, product: Floats) -> None:
    """Flat tables of GRID by GRID. With its size known, this is twice as fast as BLAS."""
    for i in range(GRID):
        for j in range(GRID):
            total = f32(0)
            for k in range(GRID):
                total += left[i * GRID + k] * right[k * GRID + j]
            product[i * GRID + j] = total


@kernel
def _marginal_term(counts: Floats, smoother: Floats) -> float:
    """The summed log density along the first axis."""
    margin, density = np.zeros(GRID, f32), np.zeros(GRID, f32)
    for i in range(GRID):
        count = f32(0)
        for j in range(GRID):
            count += counts[i, j]
        margin[i] = count
        for j in range(GRID):
            density[j] += count * smoother[i, j]
    return _summed_log(margin, density)


@kernel
def _summed_log(counts: Floats, densities: Floats) -> float:
    total = f32(0)
    for cell in range(len(counts)):
        total += counts[cell] * logarithm(densities[cell] + f32(1e-20))
    return float(total)


@kernel
def kernel_information(a: Floats, b: Floats) -> float:
    """MI from Gaussian kernel densities at every point; `a` and `b` are in bandwidths."""
    total = 0.0
    for i in range(len(a)):
        density_a, density_b, joint = f32(0), f32(0), f32(0)
        for j in range(len(a)):
            near_a = decay(f32(0.5) * min((a[i] - a[j]) * (a[i] - a[j]), f32(60)))
            near_b = decay(f32(0.5) * min((b[i] - b[j]) * (b[i] - b[j]), f32(60)))
            density_a += near_a
            density_b += near_b
            joint += near_a * near_b
        total += np.log(len(a) * joint / (density_a * density_b))
    return total / len(a)


@kernel
def neighbour_information(partner: Ints, neighbours: int) -> float:
    """Kraskov's second estimator on untied ranks: the point of rank i has rank `partner[i]`."""
    rows = len(partner)
    digamma = np.full(rows + 1, -np.euler_gamma)
    for i in range(2, rows + 1):
        digamma[i] = digamma[i - 1] + 1 / (i - 1)
    distances, nearest = np.empty(neighbours, np.intp), np.zeros(neighbours, np.intp)
    total = 0.0
    for i in range(rows):
        for slot in range(neighbours):
            distances[slot] = rows
        gap = 1
        while gap < distances[-1]:
            for j in (i - gap, i + gap):
                if 0 <= j < rows:
                    distance = max(gap, abs(partner[j] - partner[i]))
                    slot = neighbours
                    while slot > 0 and distance < distances[slot - 1]:
                        slot -= 1
                        if slot + 1 < neighbours:
                            distances[slot + 1], nearest[slot + 1] = distances[slot], nearest[slot]
                    if slot < neighbours:
                        distances[slot], nearest[slot] = distance, j
            gap += 1
        width = height = 0
        for slot in range(neighbours):
            j = int(nearest[slot])
            width, height = max(width, abs(j - i)), max(height, abs(partner[j] - partner[i]))
        total += digamma[min(width, i) + min(width, rows - 1 - i)]
        total += digamma[min(height, partner[i]) + min(height, rows - 1 - partner[i])]
    return float(digamma[neighbours] - 1 / neighbours + digamma[rows] - total / rows)
