"""The one way to take a subset of rows."""

import numpy as np

from varsieve.engine.core.arrays import Ints

_GOLDEN_RATIO = (np.sqrt(5) - 1) / 2


def spread_rows(rows: int, most: int) -> Ints:
    """At most `most` places in order, one from each of as many equal stretches.

    Every k-th row would line up with daily cycles. Steps of the golden ratio line up with none.
    """
    if rows <= most:
        return np.arange(rows)
    edges = np.arange(most + 1) * rows // most
    within = np.arange(most) * _GOLDEN_RATIO % 1 * np.diff(edges)
    return np.asarray(edges[:-1] + within.astype(np.intp))
