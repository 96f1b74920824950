"""What a term and an input must explain, in units of deviance, to be worth having."""

import numpy as np

from varsieve.engine.core.dataset import Dataset
from varsieve.engine.methods.auto.features import Feature, Term

# About twice the log of how many such shapes there are to try.
_SHAPES = {
    "line": 0.0,
    "rank": 2.0,
    "log": 2.0,
    "square": 3.0,
    "wave": 3.0,
    "swell": 3.0,
    **dict.fromkeys(("cube", "bell", "sin", "cos"), 5.0),
    **dict.fromkeys(("above", "below"), 6.0),
    **dict.fromkeys(("on", "off", "sign"), 6.5),
}
_TERM = 2.0
_FACTOR = 4.0
_LEAST_SHARE = 0.004
"""Of the unexplained variance. On a long record, less than this is certain but of no use."""


class Penalties:
    def __init__(self, data: Dataset) -> None:
        self._data = data
        rows, count = max(data.rows, 70), len(data.candidates)
        self.evidence = float(1.5 * np.log(rows) + 2 * np.log(count) - 4.5)
        """What naming an input costs. With a line's price, chance seldom pays it."""
        shares = data.responses().mean(axis=0)
        doubt = min(1.0, -2 * float(shares @ np.log(shares))) if data.is_classes else 1.0
        self._least_gain = _LEAST_SHARE * doubt * data.rows
        self.entry = max(self.evidence, self._least_gain)
        # With more than two classes a term has more coefficients, and gains more by chance.
        self._more = max(0, len(shares) - 2)

    def of_variable(self, variable: int) -> float:
        if variable in self._data.forced:
            return 0.0
        return self.entry + float(np.sqrt(self._more * self.entry))

    def of_term(self, term: Term) -> float:
        price = _TERM + sum(map(self._of_feature, term)) + _FACTOR * max(len(term) - 1, 0)
        if len(term) > 1 or any(f.shape not in ("line", "is", "table") for f in term):
            price += 1 + 200 / self._data.rows  # On few rows, some curve always fits.
        for_classes = self._more + float(np.sqrt(2 * self._more * price))
        return max(price, 0.75 * self._least_gain) + for_classes

    def of_all(self, terms: list[Term]) -> float:
        variables = {f.variable for term in terms for f in term}
        return sum(map(self.of_term, terms)) + sum(map(self.of_variable, variables))

    def _of_feature(self, feature: Feature) -> float:
        if feature.shape == "is":
            return float(2 * np.log(max(2, len(self._data.candidates[feature.variable].levels))))
        if feature.shape == "table":  # Fitted to the data, with a free value for each category.
            free = len(feature.table) - 2
            return float(free + 2.5 * np.sqrt(2 * free))
        waves = feature.at / 2 if feature.shape in ("wave", "swell") else 0
        return _SHAPES[feature.shape] + waves
