"""Whether a set of inputs does clearly worse than the naive forecast."""

import numpy as np

from varsieve.engine.core.arrays import Floats

_CLEAR_LOSS = 1.1**2
"""In squared error, over all blocks."""
_STUDENT = 2.13
"""The one-sided 5% point for five blocks."""


def clearly_loses(errors: Floats, naive: Floats) -> bool:
    """From the summed squared errors of both in each of five held-out blocks."""
    logs = np.log((errors + 1e-12) / (naive + 1e-12))
    is_general = logs.mean() * np.sqrt(len(logs) - 1) > _STUDENT * logs.std()
    return bool(is_general and errors.sum() > _CLEAR_LOSS * naive.sum())
