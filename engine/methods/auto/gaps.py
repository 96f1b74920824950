"""Candidates with gaps: what stands in a gap, and the rows on which an input is judged."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Flags, Floats, Ints
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.stats.autocorrelation import neighbour_correlation

_STANDARD_ERRORS = 3
_MOST_RUN_IN = 0.25


@dataclass(frozen=True)
class Bridge:
    """Fills a gap with its best forecast: the last known value, fading toward the mean.

    A gap then adds nothing for or against its candidate, and a short one in a slow series leaves
    no spike for the filter.
    """

    rows: Ints
    sources: Ints
    shares: Floats

    @classmethod
    def over(cls, data: Dataset, variable: int) -> Self:
        gaps, dependence = data.gaps[variable], data.dependence
        rows = np.flatnonzero(gaps)
        sources = np.maximum.accumulate(np.where(gaps, 0, np.arange(data.rows)))[rows]
        apart = np.abs(data.steps[rows] - data.steps[sources]) / dependence.spacing
        shares = max(neighbour_correlation(data.values(variable), dependence), 0.0) ** apart
        shares[gaps[sources]] = 0
        if dependence.batches is not None:
            shares[dependence.batches[rows] != dependence.batches[sources]] = 0
        return cls(rows, sources, shares)

    def fill(self, values: Floats) -> Floats:
        """In place."""
        values[self.rows] = 0
        mean = values.sum(dtype=float) / max(len(values) - len(self.rows), 1)
        values[self.rows] = mean + self.shares * (values[self.sources] - mean)
        return values

    def carried(self, values: Floats) -> Floats:
        """In place: the last known values, which `fading` then turns into those of `fill`."""
        values[self.rows] = values[self.sources]
        return values

    def fading(self, rows: int) -> Floats:
        shares = np.ones(rows)
        shares[self.rows] = self.shares
        return shares


def without_run_in(data: Dataset) -> Dataset:
    """Without the first rows, where the longer lags lack a past. So lags compete on equal rows."""
    if not data.gaps:
        return data
    starts = np.where(np.isinf(data.dependence.apart), np.arange(data.rows), 0)
    age = data.steps - data.steps[np.maximum.accumulate(starts)]
    run_in = (age < data.reach) & ~data.known(data.gaps)
    if not 0 < run_in.mean() <= _MOST_RUN_IN or np.ptp(data.y[~run_in]) == 0:
        return data
    return data.take(np.flatnonzero(~run_in))


def fair_rows(data: Dataset, variable: int, others: list[int]) -> Flags:
    """Where the variable is known, and so is each other input that it could stand in for."""
    own = data.known([variable])
    fair = own.copy()
    for j in data.gaps.keys() & others:
        both = own & ~data.gaps[j]
        a, b = (data.x[both, k] for k in (variable, j))
        varies = len(a) > 1 and np.ptp(a) and np.ptp(b)
        if varies and abs(np.corrcoef(a, b)[0, 1]) > _STANDARD_ERRORS / np.sqrt(len(a)):
            fair &= both
    return fair
