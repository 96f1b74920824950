"""Straight lines, hinges and their products: the terms that a spreadsheet can compute."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.learners.predictor.features import VALUE, Features, rounded

_KNOTS = np.array([0.05, 0.2, 0.4, 0.6, 0.8, 0.95])


@dataclass(frozen=True, eq=False)
class Factors:
    """Each is a feature itself, or the amount by which it is above or below a knot."""

    features: Ints
    knots: Floats
    sides: Ints
    """1 for above, -1 for below, and 0 for the feature itself."""

    @classmethod
    def lines(cls, count: int) -> Self:
        return cls(np.arange(count), np.zeros(count), np.zeros(count, np.intp))

    @classmethod
    def hinges(cls, z: Floats, features: Features, bent: Ints, both_ways: bool = False) -> Self:
        """At quantiles of those features. Each opens towards its nearer tail, or both ways."""
        bent = bent[features.codes[bent] == VALUE]
        ordered = np.sort(z[bent], axis=1)
        centres, units = features.centres[bent, None], features.units[bent, None]
        places = (_KNOTS * z.shape[1]).astype(np.intp)
        knots = (rounded(ordered[:, places] * units + centres, units) - centres) / units
        is_new = np.diff(knots, axis=1, prepend=-np.inf) > 0
        is_inside = (knots > ordered[:, :1] + 0.01) & (knots < ordered[:, -1:] - 0.01)
        which, place = np.nonzero(is_new & is_inside)
        sides = np.where(_KNOTS[place] < 0.5, -1, 1)
        hinges = cls(bent[which], knots[which, place], sides)
        return hinges + cls(hinges.features, hinges.knots, -sides) if both_ways else hinges

    def __add__(self, other: Self) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*map(np.concatenate, pairs))

    def __len__(self) -> int:
        return len(self.features)

    def __call__(self, z: Floats) -> Floats:
        """Shape (factors, rows), from (features, rows)."""
        values = z[self.features]
        signs, floors = np.where(self.sides, self.sides, 1), np.where(self.sides, 0, -np.inf)
        knots, signs, floors = np.array([self.knots, signs, floors], z.dtype)[:, :, None]
        values -= knots
        values *= signs
        np.maximum(values, floors, out=values)
        return values


def leaders(z: Floats, targets: Floats, most: int) -> Ints:
    """The features, or if there are too many, those whose line or parabola says most."""
    if len(z) <= most:
        return np.arange(len(z))
    centred, merit = targets - targets.mean(axis=1, keepdims=True), np.zeros(len(z))
    for shape in (z, z * z):
        spread = shape.var(axis=1) + 1e-9
        merit = np.maximum(merit, ((shape @ centred.T) ** 2).sum(axis=1) / spread)
    return np.sort(np.argsort(-merit, kind="stable")[:most])
