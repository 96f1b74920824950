"""Ranking by mutual information with the target (May, Dandy and Maier, 2011, section 7.4)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from varsieve.engine.arrays import Floats
from varsieve.engine.dataset import Dataset
from varsieve.engine.method import Method, Traits
from varsieve.engine.monitor import Monitor
from varsieve.engine.options import Option
from varsieve.engine.parts.contest import Contest
from varsieve.engine.parts.dependence import ESTIMATOR, ESTIMATORS
from varsieve.engine.parts.ranking import KEEP_HELP, keep_leaders, keep_top, show_ranking
from varsieve.engine.parts.stopping import SIGNIFICANCE, chance_bounds


@dataclass(frozen=True, kw_only=True)
class Relevance(Method):
    """What the methods that start from each candidate's MI with the target have in common."""

    chained = False

    estimator: Annotated[str, ESTIMATOR] = "binned"
    significance: Annotated[float, SIGNIFICANCE] = 0.02

    def objection(self, data: Dataset) -> str | None:
        return ESTIMATORS[self.estimator].objection(data.rows) or super().objection(data)

    def effort(self, data: Dataset) -> float:
        return ESTIMATORS[self.estimator].effort(data.rows) * max(0.02 / self.significance, 0.2)

    def relevance(self, data: Dataset, monitor: Monitor) -> tuple[Contest, Floats]:
        monitor.progress("Estimating mutual information")
        estimator = ESTIMATORS[self.estimator](data.rows)
        contest = Contest.of(estimator, data.x.T, data.y, data.own_past, monitor)
        show_ranking(
            data, np.maximum(scores := contest.scores(), 0), "Mutual information [nats]", monitor
        )
        return contest, scores

    def bounds(self, contest: Contest, scores: Floats) -> Floats:
        contest.monitor.progress("Finding what chance would give")
        return chance_bounds(contest, scores, self.significance)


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
    score_name = "Mutual information"

    stop: Annotated[
        str,
        Option(
            "Keep",
            KEEP_HELP,
            choices={"significance": "The significant", "top": "The top few"},
        ),
    ] = "significance"

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        contest, scores = self.relevance(data, monitor)
        if self.stop == "top":
            return keep_top(data, scores, self.max_inputs, monitor)
        return keep_leaders(data, scores, self.bounds(contest, scores), self.room(data), monitor)
