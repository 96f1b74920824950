"""Estimators of mutual information.

All work on ranks, so units, skew and outliers do not matter.
"""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.options import Option
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.kernels.information import (
    GRID,
    binned_information,
    kernel_information,
    neighbour_information,
)
from varsieve.engine.kernels.ranks import rank_cells
from varsieve.engine.stats.scaling import ranks

_UNBLURRED = 0.15
"""Up to this many nats, smoothing takes no more than a tenth off the information."""
_NEIGHBOUR_ROWS = 2000  # Their standard error is 0.02 nats, and they take a millisecond.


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

    def encode_each(self, rows: Floats) -> np.ndarray:
        return np.array([self.encode(row) for row in rows])

    @abstractmethod
    def between(self, these: np.ndarray, those: np.ndarray) -> Floats:
        """MI in nats of each row of `these` with each row of `those`."""

    def unblurred(self, estimate: float, a: Floats, b: Floats) -> float:
        """The information of the plain values `a` and `b`, for which `between` gave `estimate`.

        A smoothed density is the surest test of a weak link, but it blurs a strong one, and never
        shows much over 1.3 nats. Kraskov's nearest neighbours adapt to any sharpness.
        """
        if estimate <= _UNBLURRED:
            return max(estimate, 0.0)
        rng, rows = np.random.default_rng(0), spread_rows(len(a), _NEIGHBOUR_ROWS)
        first, second = (_untied_ranks(values[rows], rng) for values in (a, b))
        partners = np.empty_like(second)
        partners[first] = second
        return max(estimate, neighbour_information(partners, min(len(rows) // 3, 4)))


class BinnedDensity(Estimator):
    title = "Binned kernel density"
    pairs_per_batch = 4_000_000

    def __init__(self, rows: int) -> None:
        super().__init__(rows)
        # Edges from 2,048 rows fill the cells evenly enough.
        self._sample = spread_rows(rows, 2048 if rows > 4000 else rows)
        centres = (np.arange(GRID) + 0.5) / GRID
        weights = self.weights(np.abs(centres[:, None] - centres) / self.bandwidth)
        self.smoother = np.where(weights > 1e-8, weights, 0).astype(np.float32)

    def weights(self, distances: Floats) -> Floats:
        return np.asarray(np.exp(-0.5 * distances**2))

    def encode(self, values: Floats) -> np.ndarray:
        return np.asarray(self.encode_each(values[None])[0])

    def encode_each(self, rows: Floats) -> np.ndarray:
        rows = np.require(rows, float, ["C", "W"])
        return rank_cells(rows, np.sort(rows.take(self._sample, axis=1)))

    def between(self, these: np.ndarray, those: np.ndarray) -> Floats:
        return binned_information(these, those, self.smoother)


class ShiftedHistogram(BinnedDensity):
    title = "Average shifted histogram"

    def weights(self, distances: Floats) -> Floats:
        """Averaging histograms over all shifts weights the fine bins by a triangle."""
        # It is as wide, in variance, as the Gaussian.
        return np.asarray(np.maximum(1 - distances / np.sqrt(6), 0))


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
        return _untied_ranks(values, np.random.default_rng(order[spread_rows(len(order), 64)]))

    def unblurred(self, estimate: float, a: Floats, b: Floats) -> float:
        return max(estimate, 0.0)

    def between(self, these: np.ndarray, those: np.ndarray) -> Floats:
        neighbours = min(self.rows // 3, 8)
        orders = np.argsort(these, axis=1)
        return np.array(
            [[neighbour_information(b[order], neighbours) for b in those] for order in orders]
        )


def _untied_ranks(values: Floats, rng: np.random.Generator) -> Ints:
    """Ties are broken at random, which leaves the information as it is."""
    shuffled = rng.permutation(len(values))
    places = np.empty(len(values), np.int32)
    places[shuffled[np.argsort(values[shuffled], kind="stable")]] = np.arange(len(values))
    return places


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
