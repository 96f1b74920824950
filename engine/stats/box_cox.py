"""Shifted Box-Cox transforms, on which a skewed target may be simpler to describe.

None depends on the target's origin or unit.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.monitor import chunks, parallel_map
from varsieve.engine.stats.scaling import standardised

# A root, and logarithms from mild to sharp. Shifts are shares of the median height.
_POWERS_AND_SHIFTS = ((0.5, 0.02), (0, 1), (0, 0.3), (0, 0.1), (0, 0.03), (0, 0.01))
_FEWEST_VALUES = 11
_SHARED_VALUES = 100_000
"""Fewer are done sooner than another thread wakes."""


@dataclass(frozen=True)
class BoxCox:
    """z = (side f(side (y - origin)) - centre) / scale, where f is the power, or log for 0."""

    power: float
    origin: float
    side: float = 1.0
    """-1 where the long tail points down."""
    centre: float = 0.0
    scale: float = 1.0
    lowest: float = 0.0
    """The least height above the origin that was seen. Lower values are taken as this."""
    log_slope: float = 0.0
    """The summed log Jacobian, which makes likelihoods under different transforms comparable."""

    @property
    def is_linear(self) -> bool:
        return self.power == 1

    def fitted(self, y: Floats, unit: float) -> Self:
        """Scaled to mean 0 and variance 1 on `y`, whose standard deviation is `unit`."""
        height = self.side * (y - self.origin)
        transform = replace(self, lowest=float(height.min()))
        bent = transform.apply(y)
        scale = float(bent.std())
        log_slope = (self.power - 1) * np.log(height).sum()
        log_slope += len(y) * np.log((self.power or 1) * unit / scale)
        return replace(
            transform, centre=float(bent.mean()), scale=scale, log_slope=float(log_slope)
        )

    def apply(self, y: Floats) -> Floats:
        height = self.side * (y - self.origin)
        if not self.is_linear:
            height = np.maximum(height, self.lowest)
            height = height**self.power if self.power else np.log(height)
        return np.asarray((self.side * height - self.centre) / self.scale)

    def invert(self, z: Floats) -> Floats:
        height = self.side * (z * self.scale + self.centre)
        if not self.is_linear:
            height = np.maximum(height, 0) ** (1 / self.power) if self.power else np.exp(height)
        return np.asarray(self.origin + self.side * height)


class BoxCoxFamily:
    """The target as it is and, where its values allow, roots and logarithms from its short tail."""

    def __init__(self, y: Floats) -> None:
        z = standardised(y)
        unit = float(np.ptp(y) / np.ptp(z)) if z.any() else 1.0
        self.transforms = [BoxCox(1, float(y.mean()), scale=unit)]
        side = 1.0 if np.mean(z * z * z) >= 0 else -1.0
        edge = (side * y).min()
        height = side * y - edge
        distinct = np.unique(height)
        if len(distinct) >= _FEWEST_VALUES:
            typical = np.median(height[height > 0])
            # Where many rows share the lowest value, a logarithm must not tear them from the rest.
            least = distinct[1] if np.mean(height == 0) > 0.02 else 0.0
            for power, shift in _POWERS_AND_SHIFTS:
                below = max(shift * typical, least, np.spacing(abs(edge)))
                origin = float(side * (edge - below))
                self.transforms.append(BoxCox(power, origin, side).fitted(y, unit))
        self.values = np.array([transform.apply(y) for transform in self.transforms])
        """Shape (transforms, rows)."""

    def best(self, residuals: Callable[[Floats], Floats], margin: float = 0.0) -> BoxCox:
        """The likeliest under Laplace errors, which outliers sway little.

        `residuals` gives what a model leaves of each row of `values`. A transform must beat the
        target as it is by `margin` in log likelihood.
        """
        left = residuals(self.values)
        parts = chunks(len(left), 1 + _SHARED_VALUES // left.shape[1])
        misses = np.concatenate(parallel_map(lambda part: _mean_deviations(left[part]), parts))
        slopes = np.array([transform.log_slope for transform in self.transforms])
        merit = slopes - self.values.shape[1] * np.log(misses + 1e-6)
        merit[0] += margin
        return self.transforms[int(np.argmax(merit))]


def _mean_deviations(rows: Floats) -> Floats:
    """From each row's median."""
    middle = rows.shape[1] // 2
    medians = np.partition(rows, middle)[:, middle, None]
    return np.asarray(np.abs(rows - medians).mean(axis=1), float)
