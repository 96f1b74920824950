"""Regression with Gaussian kernel weights."""

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.kernels.compiler import kernel
from varsieve.engine.kernels.elementary import decay, f32
from varsieve.engine.kernels.products import add_cross

_POINTS_AT_ONCE = 16  # Their weights stay in the nearest cache.
_LEAST_WEIGHT = f32(1e-15)  # Its square is still a normal float, and those are far faster.


@kernel
def weighted_sums(
    points: Floats, groups: Ints, anchors: Floats, anchor_groups: Ints, values: Floats
) -> Floats:
    """Shape (values, points): sums over the anchors that are outside each point's own group.

    `points` is (points, dimensions) and `anchors` is (dimensions, anchors), both in bandwidths.
    """
    sums, count = np.zeros((len(points), len(values)), f32), anchors.shape[1]
    weights = np.empty((_POINTS_AT_ONCE, count), f32)
    for first in range(0, len(points), _POINTS_AT_ONCE):
        for i in range(first, min(first + _POINTS_AT_ONCE, len(points))):
            row, group = weights[i - first], groups[i]
            row[:] = 0
            for axis in range(len(anchors)):
                here, there = points[i, axis], anchors[axis]
                for j in range(count):
                    gap = here - there[j]
                    row[j] += gap * gap
            for j in range(count):
                row[j] = decay(f32(0.5) * row[j]) * f32(anchor_groups[j] != group)
        add_cross(sums[first : first + _POINTS_AT_ONCE], weights, values, 0, count, False)
    return sums.T


@kernel
def kernel_regression(
    points: Floats, anchors: Floats, values: Floats, widths: int
) -> tuple[Floats, Floats]:
    """Nadaraya-Watson at `widths` bandwidths, each 1/√2 of the one before and the first 1.

    `points` and `anchors` are (dimensions, count), and `values` is (outputs, anchors). Returns the
    predictions, (widths, outputs, points), and the nearest anchor's share of the weight.
    """
    predictions = np.empty((widths, len(values), points.shape[1]), f32)
    shares = np.empty((widths, points.shape[1]), f32)
    row = np.empty(anchors.shape[1], f32)
    for i in range(points.shape[1]):
        row[:] = 0
        for axis in range(len(anchors)):
            here, there = points[axis, i], anchors[axis]
            for j in range(len(row)):
                row[j] += (here - there[j]) * (here - there[j])
        # Floats that are not negative sort like their bits, whose minimum vectorises.
        bits, least = row.view(np.int32), np.int32(2**31 - 1)
        for j in range(len(row)):
            least = min(least, bits[j])
        nearest = np.int32(least).view(f32)
        for j in range(len(row)):
            row[j] = max(decay(f32(0.5) * (row[j] - nearest)), _LEAST_WEIGHT)
        for width in range(widths):
            for output in range(len(values)):
                total, known = f32(0), values[output]
                for j in range(len(row)):
                    total += row[j] * known[j]
                predictions[width, output, i] = total
            mass = f32(0)
            for j in range(len(row)):
                mass += row[j]
                row[j] = max(row[j] * row[j], _LEAST_WEIGHT)  # Squaring narrows the kernel.
            shares[width, i] = 1 / mass
            for output in range(len(values)):
                predictions[width, output, i] /= mass
    return predictions, shares
