"""Columns on scales that do not depend on their units."""

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.kernels.ranks import mid_ranks


def ranks(values: Floats) -> Floats:
    """Each value's place between 0 and 1. Ties share theirs."""
    values = np.ascontiguousarray(values, float)
    return mid_ranks(values, np.argsort(values))


def standardised(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    centred /= np.maximum(np.ptp(centred, axis=0), 1e-300)  # So that squares cannot overflow.
    centred /= np.maximum(np.sqrt(np.einsum("i...,i...", centred, centred) / len(centred)), 1e-300)
    return np.asarray(centred)
