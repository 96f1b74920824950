"""MSE weights, and selection by a threshold on them (method 1)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option
from varsieve.engine.learners.constructive import min_max
from varsieve.engine.methods.ranking import keep_leaders, show_ranking
from varsieve.engine.stats.regression import slopes_of

MAX_CANDIDATES = 1000
THRESHOLD = Option(
    "Threshold", "The least MSE weight. The weights of all candidates sum to 1.", 0, 1
)


def mse_weights(data: Dataset, monitor: Monitor) -> Floats:
    """Each candidate's share of the squared least-squares weights, averaged over the classes."""
    monitor.progress("Finding the MSE weights")
    everything = range(len(data.candidates))
    owners = [
        j
        for j in everything
        for _ in (np.unique(data.x[:, j]) if data.candidates[j].levels else [j])
    ]
    inputs, targets = min_max(data.design(everything)), min_max(data.responses())
    inputs -= inputs.mean(axis=0)  # In place of the intercept.
    squares = slopes_of(inputs.T, targets.T, shortest=True)[0].T ** 2
    shares = squares / (squares.sum(axis=0) + 1e-300)
    weights = np.bincount(owners, shares.mean(axis=1)).astype(float)
    show_ranking(data, weights, "MSE weight", monitor)
    return weights


def why_no_weights(data: Dataset) -> str | None:
    if len(data.candidates) > min(MAX_CANDIDATES, data.rows - 2):
        return (
            f"MSE weights need more rows than candidates, and at most {MAX_CANDIDATES:,} "
            "candidates: offer fewer."
        )
    return None


@dataclass(frozen=True, kw_only=True)
class Mse1(Method):
    name = "mse-1"
    title = "MSE weights (method 1)"
    summary = "Keeps the inputs with large weights in one straight-line model of all candidates."
    traits = Traits(
        family="Incremental",
        criterion="MSE weight",
        search="Ranking",
        non_linear=False,
        redundancy=True,
    )
    score_name, score_unit, chained = "MSE weight", "", False

    threshold: Annotated[float, THRESHOLD] = 0.05

    def why_unsuitable(self, data: Dataset) -> str | None:
        return super().why_unsuitable(data) or why_no_weights(data)

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        weights = mse_weights(data, monitor)
        return keep_leaders(
            data, weights, np.full(len(weights), self.threshold), self.room(data), monitor
        )
