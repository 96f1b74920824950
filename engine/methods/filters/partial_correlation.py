"""Selection by partial correlation (May, Dandy and Maier, 2011, section 7.2)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from varsieve.engine.core.dataset import Dataset, indicators
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option
from varsieve.engine.stats.linear import CorrelationSearch, Linear
from varsieve.engine.stats.regression import logistic
from varsieve.engine.stats.scaling import standardised
from varsieve.engine.stats.stopping import SIGNIFICANCE


@dataclass(frozen=True, kw_only=True)
class ByPartialCorrelation(Method):
    """A method that scores each input by its partial correlation, given the inputs before it."""

    score_name, score_unit, is_signed = "Partial correlation", "", True

    def information(self, data: Dataset, chosen: Mapping[int, float]) -> list[float]:
        """The gain in log likelihood for each row, of a linear or a logistic regression."""
        if not data.is_classes and data.class_codes != 2:
            left = np.maximum(1 - np.square(list(chosen.values())), 1e-12)
            return self.within_entropy(data, -0.5 * np.log(left))
        observed, columns, logits = indicators(data.y).T, np.ones((1, data.rows)), None
        deviances = [logistic(columns, observed)[0]]
        for j in chosen:
            columns = np.vstack([columns, standardised(data.design([j])).T])
            deviance, logits = logistic(columns, observed, logits)
            deviances.append(deviance)
        return self.within_entropy(data, -np.diff(deviances) / (2 * data.rows))


@dataclass(frozen=True, kw_only=True)
class PartialCorrelation(ByPartialCorrelation):
    name = "partial-correlation"
    title = "Partial correlation"
    summary = (
        "Adds the input that correlates most with what a straight-line model of the chosen "
        "inputs leaves unexplained."
    )
    traits = Traits(
        family="Filters",
        criterion="Correlation",
        search="Stepwise",
        non_linear=False,
        redundancy=True,
    )

    search: Annotated[
        str,
        Option(
            "Search",
            "Stepwise also drops inputs that later ones make redundant.",
            choices={"stepwise": "Stepwise", "forward": "Forward"},
        ),
    ] = "stepwise"
    stop: Annotated[
        str,
        Option(
            "Stopping rule",
            "Only significance allows for skew, autocorrelation and the number of candidates.",
            choices={"significance": "Significance", "bic": "BIC", "aic": "AIC"},
        ),
    ] = "significance"
    significance: Annotated[float, SIGNIFICANCE] = 0.02

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        linear, count = Linear(data, monitor), len(data.candidates)
        level = self.significance / count

        def bound(j: int, given: list[int]) -> float:
            if self.stop == "significance":
                return linear.significant_from(j, given, level)
            return break_even(linear.parameters(j))

        def break_even(parameters: int) -> float:
            """The correlation at which the criterion neither rises nor falls."""
            penalty = parameters * (2 if self.stop == "aic" else np.log(data.rows))
            return float(np.sqrt(-np.expm1(-penalty / linear.target.size)))

        least = (
            linear.least_significant(level)
            if self.stop == "significance"
            else break_even(len(linear.target))
        )
        search = CorrelationSearch(linear, bound, self.search == "stepwise", least)
        return search.select(list(range(count)), self.room(data))
