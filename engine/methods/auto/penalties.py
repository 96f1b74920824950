"""What a term and an input must explain, in units of deviance, to be worth having."""

from copy import copy
from itertools import chain
from math import sqrt
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.methods.auto.features import Feature, Term, padded

_SHAPES = {
    "line": 0.0,
    **dict.fromkeys(("rank", "log"), 2.0),
    **dict.fromkeys(("square", "wave"), 3.0),
    **dict.fromkeys(("cube", "sin", "cos"), 5.0),
    **dict.fromkeys(("above", "below"), 6.0),
    **dict.fromkeys(("on", "off", "sign"), 6.5),
}
"""About twice the log of how many such shapes there are to try."""
_TERM = 2.0
"""AIC's price of a coefficient."""
_FACTOR = 4.0
"""Twice the log of the seven or so partners that a model offers to a feature."""
_CURVE, _CURVE_ROWS = 1.0, 200
"""A curve pays the first, and as much again on that many rows: on few rows, some curve fits."""
_FEWEST_ROWS = 70
"""Below this, the price of an input no longer falls, or chance would pay it."""
LEAST_SHARE = 0.004
"""Of the unexplained variance. On a long record, less than this is certain but of no use."""
_LEAST_TERM_SHARE = 0.75
"""Of that least gain, for a further term of an input that is already paid for."""
_TABLE_DEVIATIONS = 2.5
"""Above the mean of the chi-square that a table of categories gains by chance."""


class Penalties:
    def __init__(self, data: Dataset) -> None:
        self._data = data
        rows, count = max(data.rows, _FEWEST_ROWS), len(data.candidates)
        self._choice = float(2 * np.log(count))
        self.evidence = float(1.5 * np.log(rows) + self._choice - 4.5)
        """What naming an input costs: EBIC, whose 2 ln d pays for the choice among d candidates.

        Its part in the rows equals BIC's ln n at 8,000 rows, and is more lenient on fewer.
        """
        shares = data.responses().mean(axis=0)
        entropy = min(1.0, -2 * float(shares @ np.log(shares))) if data.is_classes else 1.0
        self._least_gain = LEAST_SHARE * entropy * data.rows
        self.entry = max(self.evidence, self._least_gain)
        self.least_term = max(_TERM, _LEAST_TERM_SHARE * self._least_gain)
        self._inflation: list[float] = []
        self._known: dict[Term, float] = {}
        # With more than two classes a term has more coefficients, and gains more by chance.
        self._more = max(0, len(shares) - 2)

    def inflated(self, inflation: Floats) -> Self:
        """Where that many rows count as one for each candidate."""
        other = copy(self)
        other._known = {}
        other._inflation = [*inflation.tolist(), float(inflation.max())]  # The last is the clock.
        return other

    def of_variable(self, variable: int) -> float:
        if variable in self._data.forced:
            return 0.0
        if variable == self._data.latest_own:
            # The naive forecast uses the target's latest value, so no search has found that.
            entry = min(self.entry, max(self.evidence - self._choice, self._least_gain))
        else:
            inflation = self._inflation[variable] if self._inflation else 1
            entry = max(self.entry, self.evidence * inflation)
        return entry + sqrt(self._more * entry)

    def of_terms(self, terms: list[Term]) -> list[float]:
        if new := [term for term in terms if term not in self._known]:
            features = [*chain.from_iterable(new)]
            prices = self.of_products(features, padded(range(1, len(features) + 1), new))
            self._known.update(zip(new, prices.tolist(), strict=True))
        return [self._known[term] for term in terms]

    def of_products(self, features: list[Feature], factors: Ints) -> Floats:
        """Of the terms that `factors` name, where the features are numbered from 1."""
        sizes = np.count_nonzero(factors, axis=1)
        own = np.array([0.0, *map(self._of_feature, features)])[factors]
        prices = _TERM + own.sum(axis=1) + _FACTOR * np.maximum(sizes - 1, 0)
        is_curve = np.array([False, *(f.shape not in ("line", "is", "table") for f in features)])
        prices += (
            ((sizes > 1) | is_curve[factors[:, 0]]) * _CURVE * (1 + _CURVE_ROWS / self._data.rows)
        )
        if self._inflation:  # A product changes as fast as its fastest factor.
            inflation = np.array([np.inf, *(self._inflation[f.variable] for f in features)])
            prices *= np.where(sizes, inflation[factors].min(axis=1), 1)
        for_classes = self._more + np.sqrt(2 * self._more * prices)
        return np.asarray(np.maximum(prices, self.least_term) + for_classes)

    def of_all(self, terms: list[Term]) -> float:
        variables = {f.variable for term in terms for f in term}
        return sum(self.of_terms(terms)) + sum(map(self.of_variable, variables))

    def _of_feature(self, feature: Feature) -> float:
        if feature.shape == "is":
            return float(2 * np.log(max(2, len(self._data.candidates[feature.variable].levels))))
        if feature.shape == "table":  # Fitted to the data, with a free value for each category.
            free = len(feature.table) - 2
            return float(free + _TABLE_DEVIATIONS * np.sqrt(2 * free))
        waves = feature.at / 2 if feature.shape == "wave" else 0  # Faster waves are less likely.
        return _SHAPES[feature.shape] + waves
