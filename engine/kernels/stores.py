"""First-order stores: exponential smoothing that bridges gaps."""

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.kernels.compiler import kernel


@kernel
def smoothed(values: Floats, keep: Floats, gain: float) -> tuple[Floats, Floats]:
    """The weighted mean of the known values so far, and the weight that they have together.

    Each row keeps that share of the earlier weights, and adds `gain` if it has a value. Once the
    weight has grown to one, this is s = k s + (1 - k) x.
    """
    levels, weights = np.empty(len(values)), np.empty(len(values))
    level = weight = 0.0
    for i in range(len(values)):
        weight *= keep[i]
        if not np.isnan(values[i]):
            level = level + gain / (weight + gain) * (values[i] - level) if weight else values[i]
            weight += gain
        levels[i], weights[i] = level, weight
    return levels, weights
