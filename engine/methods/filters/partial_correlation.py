"""Selection by partial correlation (May, Dandy and Maier, 2011, section 7.2)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option
from varsieve.engine.stats.linear import CorrelationSearch, Linear
from varsieve.engine.stats.stopping import SIGNIFICANCE


@dataclass(frozen=True, kw_only=True)
class PartialCorrelation(Method):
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
    score_name, score_unit = "Partial correlation", ""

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
            "Only significance allows for autocorrelation and for the number of candidates.",
            choices={"significance": "Significance", "bic": "BIC", "aic": "AIC"},
        ),
    ] = "significance"
    significance: Annotated[float, SIGNIFICANCE] = 0.02

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        linear, count = Linear(data, monitor), len(data.candidates)

        def bound(j: int, given: list[int]) -> float:
            if self.stop == "significance":
                return linear.significant_from(j, given, self.significance / count)
            # The correlation at which the criterion neither rises nor falls.
            penalty = linear.parameters(j) * (2 if self.stop == "aic" else np.log(data.rows))
            return float(np.sqrt(-np.expm1(-penalty / linear.target.size)))

        return CorrelationSearch(linear, bound, self.search == "stepwise").select(
            list(range(count)), self.room(data)
        )
