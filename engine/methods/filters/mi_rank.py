"""Ranking by mutual information with the target (May, Dandy and Maier, 2011, section 7.4)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor, parallel_map
from varsieve.engine.core.options import Option
from varsieve.engine.methods.ranking import KEEP_HELP, keep_leaders, keep_top, show_ranking
from varsieve.engine.stats.information import ESTIMATOR, ESTIMATORS
from varsieve.engine.stats.mi_scorer import MiScorer
from varsieve.engine.stats.stopping import SIGNIFICANCE, chance_bounds

_SCORE = (
    "Dependence score"  # Smoothed information ranks well, but levels off where links are strong.
)


@dataclass(frozen=True, kw_only=True)
class Relevance(Method):
    """What the methods that start from each candidate's MI with the target have in common."""

    chained = False

    estimator: Annotated[str, ESTIMATOR] = "binned"
    significance: Annotated[float, SIGNIFICANCE] = 0.02

    def why_unsuitable(self, data: Dataset) -> str | None:
        return ESTIMATORS[self.estimator].why_unsuitable(data.rows) or super().why_unsuitable(data)

    def effort(self, data: Dataset) -> float:
        return ESTIMATORS[self.estimator].effort(data.rows) * max(0.02 / self.significance, 0.2)

    def relevance(self, data: Dataset, monitor: Monitor) -> tuple[MiScorer, Floats]:
        monitor.progress("Estimating mutual information")
        estimator = ESTIMATORS[self.estimator](data.rows)
        scorer = MiScorer.of(estimator, data.x.T, data.y, data.own_past, monitor, data.dependence)
        scores = scorer.scores()
        show_ranking(data, np.maximum(scores, 0), _SCORE, monitor)
        return scorer, scores

    def bounds(self, scorer: MiScorer, scores: Floats) -> Floats:
        scorer.monitor.progress("Finding what chance would give")
        return chance_bounds(scorer, scores, self.significance)


@dataclass(frozen=True, kw_only=True)
class MiRank(Relevance):
    name = "mi-rank"
    title = "Mutual information ranking"
    summary = (
        "Keeps every candidate that tells something about the target, in any shape. It keeps "
        "redundant inputs too."
    )
    traits = Traits(
        family="Filters", criterion="MI", search="Ranking", non_linear=True, redundancy=False
    )
    score_name, score_unit = _SCORE, ""

    stop: Annotated[
        str,
        Option(
            "Keep",
            KEEP_HELP,
            choices={"significance": "The significant", "top": "The top few"},
        ),
    ] = "significance"

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        scorer, scores = self.relevance(data, monitor)
        scores = np.maximum(scores, 0)
        if self.stop == "top":
            return keep_top(data, scores, self.max_inputs, monitor)
        return keep_leaders(data, scores, self.bounds(scorer, scores), self.room(data), monitor)

    def information(self, data: Dataset, chosen: Mapping[int, float]) -> list[float]:
        """Each input's own, whatever the others hold."""
        estimator = ESTIMATORS[self.estimator](data.rows)
        nats = parallel_map(lambda j: estimator.unblurred(chosen[j], data.x[:, j], data.y), chosen)
        return self.within_entropy(data, nats)
