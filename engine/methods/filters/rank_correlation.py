"""Ranking by correlation with the target (May, Dandy and Maier, 2011, section 7.1)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option
from varsieve.engine.methods.ranking import KEEP_HELP, keep_leaders, keep_top, show_ranking
from varsieve.engine.stats.linear import Linear
from varsieve.engine.stats.scaling import ranks
from varsieve.engine.stats.stopping import SIGNIFICANCE


@dataclass(frozen=True, kw_only=True)
class RankCorrelation(Method):
    name = "rank-correlation"
    title = "Correlation ranking"
    summary = (
        "Keeps every candidate that correlates with the target. A quick first look, which keeps "
        "redundant inputs too."
    )
    traits = Traits(
        family="Filters",
        criterion="Correlation",
        search="Ranking",
        non_linear=False,
        redundancy=False,
    )
    score_name, score_unit, chained = "Correlation", "", False
    is_signed = True

    measure: Annotated[
        str,
        Option(
            "Correlation",
            "Spearman's is of the ranks, so it withstands skew and outliers.",
            choices={"pearson": "Pearson", "spearman": "Spearman"},
        ),
    ] = "pearson"
    stop: Annotated[
        str,
        Option(
            "Keep",
            KEEP_HELP,
            choices={
                "significance": "The significant",
                "top": "The top few",
                "rule-of-thumb": "Those above 2/√n",
            },
        ),
    ] = "significance"
    significance: Annotated[float, SIGNIFICANCE] = 0.02

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        monitor.progress("Correlating")
        linear = Linear(
            data,
            monitor,
            (lambda values: ranks(values).astype(float)) if self.measure == "spearman" else None,
        )
        scores = linear.partial([])
        show_ranking(data, scores, "Correlation", monitor)
        if self.stop == "top":
            return keep_top(data, scores, self.max_inputs, monitor)
        level = self.significance / len(scores)
        least = linear.least_significant(level)

        def bound(j: int) -> float:
            if self.stop == "rule-of-thumb":
                return float(2 / np.sqrt(data.rows))
            # Skew and autocorrelation only raise the bound, so they matter only to those above it.
            return linear.significant_from(j, [], level) if abs(scores[j]) > least else least

        return keep_leaders(
            data, scores, np.array(monitor.map(bound, range(len(scores)))), self.room(data), monitor
        )
