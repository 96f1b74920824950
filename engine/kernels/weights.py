"""Gaussian kernel weights, a block of rows at a time."""

import numpy as np

from varsieve.engine.arrays import Floats, Ints
from varsieve.engine.kernels.compiler import kernel
from varsieve.engine.kernels.elementary import decay, f32


@kernel
def gaussian_weights(points: Floats, anchors: Floats, own: Ints) -> Floats:
    """Weights of shape (points, anchors), leaving each point's own anchor out.

    `points` is (points, dimensions) and `anchors` is (dimensions, anchors), both in bandwidths.
    `own[i]` is the anchor that is point i, or -1.
    """
    weights = np.zeros((len(points), anchors.shape[1]), f32)
    for i in range(len(points)):
        row = weights[i]
        for axis in range(len(anchors)):
            here, there = points[i, axis], anchors[axis]
            for j in range(len(row)):
                gap = here - there[j]
                row[j] += gap * gap
        for j in range(len(row)):
            row[j] = decay(f32(0.5) * row[j])
        if own[i] >= 0:
            row[own[i]] = 0
    return weights
