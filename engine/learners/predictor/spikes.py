"""Rows with a wild value that nothing else in the row bears out, such as a sensor's spike."""

import numpy as np

from varsieve.engine.core.arrays import Flags, Floats
from varsieve.engine.core.dataset import Dataset

WILD = 10
"""Widths of the middle 98% of the values. A flood or a storm stays within this."""
_UNUSUAL = 0.5
_RARE = 0.02


def spikes(data: Dataset) -> Flags:
    """A wild input with a usual target, or a wild target with usual inputs."""
    inputs = np.zeros((2, data.rows), bool)
    for values, candidate in zip(data.x.T, data.candidates, strict=True):
        inputs |= _standing_out(values, bool(candidate.levels))
    wild_input, unusual_input = inputs
    wild_target, unusual_target = _standing_out(data.y, data.is_classes)
    return np.asarray(wild_input & ~unusual_target | wild_target & ~unusual_input)


def _standing_out(values: Floats, is_category: bool) -> Flags:
    """Which are wild, and which are at least unusual."""
    if is_category:
        codes = values.astype(np.intp)
        return np.array([codes < 0, np.bincount(codes)[codes] < _RARE * len(codes)])
    outer = 1 + len(values) // 100
    low, high = np.sort(values)[[outer, -1 - outer]] if len(values) > 20 else (0.0, 0.0)
    beyond = np.maximum(low - values, values - high)
    return np.array(
        [(beyond > WILD * (high - low)) & (high > low), beyond > _UNUSUAL * (high - low)]
    )
