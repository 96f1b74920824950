"""Estimators of mutual information.

All work on ranks, so units, skew and outliers do not matter.
"""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.options import Option
from varsieve.engine.kernels.information import (
    GRID,
    binned_information,
    kernel_information,
    neighbour_information,
)
from varsieve.engine.kernels.ranks import rank_cells
from varsieve.engine.stats.scaling import ranks


def as_correlation(information: Floats) -> Floats:
    """The correlation at which normal variables would share that much information."""
    return np.asarray(np.sqrt(1 - np.exp(-2 * np.maximum(information, 0))))


class Estimator(ABC):
    title: ClassVar[str]
    max_rows: ClassVar[int] = 10**9
    pairs_per_batch: ClassVar[int] = 40_000
    """Rows times pairs of variables that one call estimates within a blink."""

    def __init__(self, rows: int) -> None:
        self.rows = rows
        # The Gaussian reference rule in two dimensions, for ranks spread evenly from 0 to 1.
        self.bandwidth = rows ** (-1 / 6) / np.sqrt(12)

    @classmethod
    def why_unsuitable(cls, rows: int) -> str | None:
        if rows > cls.max_rows:
            return f"{cls.title} takes at most {cls.max_rows:,} rows: use the binned estimator."
        return None

    @classmethod
    def effort(cls, rows: int) -> float:
        """As a multiple of the binned estimator's."""
        return 1.0

    @abstractmethod
    def encode(self, values: Floats) -> np.ndarray:
        """One variable in the form that `between` takes. It may then be reordered."""

    @abstractmethod
    def between(self, these: np.ndarray, those: np.ndarray) -> Floats:
        """MI in nats of each row of `these` with each row of `those`."""


class BinnedDensity(Estimator):
    title = "Binned kernel density"
    pairs_per_batch = 4_000_000

    def __init__(self, rows: int) -> None:
        super().__init__(rows)
        # Edges from 2,000 rows fill the cells evenly enough. The golden ratio never falls in with a
        # cycle.
        self._sample = (
            np.sort((np.arange(2048) * 0.6180339887 % 1 * rows).astype(np.intp))
            if rows > 4000
            else slice(None)
        )
        centres = (np.arange(GRID) + 0.5) / GRID
        weights = self.weights(np.abs(centres[:, None] - centres) / self.bandwidth)
        self.smoother = np.where(weights > 1e-8, weights, 0).astype(np.float32)

    def weights(self, distances: Floats) -> Floats:
        return np.asarray(np.exp(-0.5 * distances**2))

    def encode(self, values: Floats) -> np.ndarray:
        values = np.ascontiguousarray(values, float)
        return rank_cells(values, np.sort(values[self._sample]))

    def between(self, these: np.ndarray, those: np.ndarray) -> Floats:
        return binned_information(these, those, self.smoother)


class ShiftedHistogram(BinnedDensity):
    title = "Average shifted histogram"

    def weights(self, distances: Floats) -> Floats:
        """Averaging histograms over all shifts weights the fine bins by a triangle."""
        return np.asarray(
            np.maximum(1 - distances / np.sqrt(6), 0)
        )  # As wide, in variance, as the Gaussian.


class ExactDensity(Estimator):
    title = "Exact kernel density"
    max_rows = 10_000
    pairs_per_batch = 10_000

    @classmethod
    def effort(cls, rows: int) -> float:
        return rows**2 / (rows + 8000)

    def encode(self, values: Floats) -> np.ndarray:
        return np.asarray((ranks(values) / self.bandwidth).astype(np.float32))

    def between(self, these: np.ndarray, those: np.ndarray) -> Floats:
        return np.array([[kernel_information(a, b) for b in those] for a in these])


class NearestNeighbours(Estimator):
    title = "Nearest neighbours"
    max_rows = 100_000

    @classmethod
    def effort(cls, rows: int) -> float:
        return float(110 * rows**1.25 / (rows + 8000))

    def encode(self, values: Floats) -> np.ndarray:
        # Ties fall in an order drawn from the values, so that it is unrelated between variables.
        order = np.argsort(ranks(values), kind="stable")
        chance = np.random.default_rng(order[:: max(1, len(order) // 64)]).random(len(values))
        return np.argsort(np.lexsort((chance, values))).astype(np.int32)

    def between(self, these: np.ndarray, those: np.ndarray) -> Floats:
        neighbours = min(self.rows // 3, 8)
        orders = np.argsort(these, axis=1)
        return np.array(
            [[neighbour_information(b[order], neighbours) for b in those] for order in orders]
        )


ESTIMATORS: dict[str, type[Estimator]] = {
    "binned": BinnedDensity,
    "exact": ExactDensity,
    "ash": ShiftedHistogram,
    "knn": NearestNeighbours,
}
ESTIMATOR = Option(
    "MI estimator",
    "How mutual information is estimated. The binned density is by far the fastest.",
    choices={name: estimator.title for name, estimator in ESTIMATORS.items()},
)
