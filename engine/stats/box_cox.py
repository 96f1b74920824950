"""Scales on which a skewed target may be simpler to describe.

None depends on its origin or unit.
"""

from dataclasses import dataclass

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.stats.scaling import standardised


@dataclass(frozen=True)
class Scales:
    values: Floats
    """Shape (rows, scales), each standardised. The first is the target as it is."""
    stretch: Floats
    """Each scale's summed log slope, which makes likelihoods on different scales comparable."""


def scales_of(y: Floats) -> Scales:
    """The target itself and, where its values allow, roots and logarithms from its short tail."""
    z = standardised(y)
    side = 1.0 if np.mean(z**3) >= 0 else -1.0
    height = side * z - (side * z).min()
    columns, stretches = [z], [0.0]
    distinct = np.unique(height)
    if len(distinct) > 10:
        typical = np.median(height[height > 0])
        # Where many rows share the lowest value, a logarithm must not tear them from the rest.
        least = distinct[1] if np.mean(height == 0) > 0.02 else 0.0
        for power, offset in ((0.5, 0.02), (0, 1), (0, 0.3), (0, 0.1), (0, 0.03), (0, 0.01)):
            shifted = height + max(offset * typical, least)
            bent = shifted**power / power if power else np.log(shifted)
            columns.append(side * standardised(bent))
            stretches.append((power - 1) * np.log(shifted).sum() - len(y) * np.log(bent.std()))
    return Scales(np.column_stack(columns), np.array(stretches))
