"""A target as standardised columns to regress, and the way back to its own values."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy.special import log_softmax, softmax

from varsieve.engine.core.arrays import Floats
from varsieve.engine.stats.box_cox import BoxCox

Kind = Literal["number", "direction", "classes"]
_BEYOND = 0.3
"""How far a curved scale is followed past the record, in standard deviations: it may explode."""


@dataclass(frozen=True, eq=False)
class Target:
    kind: Kind
    centres: Floats
    """Of each column. For classes, these are their shares."""
    unit: float
    least: float = -np.inf
    """Zero, for an amount that is often close to it and never below, such as a flow."""
    sharpness: float = 1.0
    biases: Floats | None = None
    """The probabilities of classes are the softmax of sharpness * columns + biases."""

    @classmethod
    def of(cls, y: Floats, kind: Kind, classes: int) -> Self:
        raw = _raw(y, kind, classes)
        span = float(np.ptp(raw)) or 1.0
        unit = float((raw / span).std() * span) if kind == "number" else 1.0
        low, middle = np.quantile(y, [0.1, 0.5])
        is_amount = kind == "number" and y.min() >= 0 and low < unit / 2 and y.mean() > 1.1 * middle
        return cls(kind, raw.mean(axis=1), unit or 1.0, 0.0 if is_amount else -np.inf)

    def columns(self, y: Floats) -> Floats:
        """Shape (columns, rows)."""
        return (_raw(y, self.kind, len(self.centres)) - self.centres[:, None]) / self.unit

    def values(self, columns: Floats) -> Floats:
        """Numbers or degrees; for classes, probabilities of shape (classes, rows)."""
        if self.biases is not None:
            return np.asarray(softmax(self.sharpness * columns + self.biases[:, None], axis=0))
        raw = columns * self.unit + self.centres[:, None]
        if self.kind == "direction":
            return np.asarray(np.degrees(np.arctan2(*raw)) % 360)
        return np.asarray(np.maximum(raw[0], self.least))

    def calibrated(self, held_out: Floats, y: Floats) -> Self:
        """With the probabilities under which the held-out rows' classes are likeliest."""
        if self.kind != "classes":
            return self
        from scipy.optimize import minimize  # Slow to import, and a plain selection needs none.

        observed = _raw(y, self.kind, len(self.centres))
        start = np.r_[1.0, np.log(self.centres + 1e-9)]

        def loss(values: Floats) -> tuple[float, Floats]:
            logs = log_softmax(values[0] * held_out + values[1:, None], axis=0)
            # A weak pull to the start keeps classes that never overlap from certainty.
            miss, pull = np.exp(logs) - observed, 0.02 * (values - start)
            slope = np.r_[(miss * held_out).sum(), miss.sum(axis=1)] + pull
            return (pull @ (values - start) / 2 - (logs * observed).sum()) / len(y), slope / len(y)

        bounds = [(0, None), *[(None, None)] * len(observed)]
        found = minimize(loss, start, jac=True, bounds=bounds).x
        return replace(self, sharpness=float(found[0]), biases=found[1:])


@dataclass(frozen=True)
class Scale:
    """A Box-Cox scale, with the stretch of it that predictions may use."""

    transform: BoxCox
    low: float
    high: float

    @classmethod
    def of(cls, transform: BoxCox, y: Floats) -> Self:
        low, high = transform.apply(np.array([y.min(), y.max()]))
        return cls(transform, float(low) - _BEYOND, float(high) + _BEYOND)

    def invert(self, values: Floats) -> Floats:
        return self.transform.invert(np.clip(values, self.low, self.high))


def errors_of(predicted: Floats, observed: Floats, kind: Kind) -> Floats:
    """Observed less predicted. Between directions, the shorter way round."""
    errors = observed - predicted
    return (errors + 180) % 360 - 180 if kind == "direction" else errors


def _raw(y: Floats, kind: Kind, classes: int) -> Floats:
    if kind == "classes":
        return np.equal.outer(np.arange(classes), y).astype(float)
    if kind == "direction":
        return np.array([np.sin(np.radians(y)), np.cos(np.radians(y))])
    return y[None]
