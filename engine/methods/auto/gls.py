"""Generalised least squares: the linear map that makes dependent, uneven errors white."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dependence import Dependence
from varsieve.engine.core.monitor import chunks
from varsieve.engine.kernels.terms import Whitening, whiten
from varsieve.engine.stats.autocorrelation import Autoregression

_BLOCK_ROWS, _MOST_BLOCKS = 2048, 64
_VARIANCE_RATIOS = np.r_[0, np.geomspace(1e-3, 1e5, 49)]
"""Of the batches' variance to the rows' own. The likelihood is flat between neighbours."""
_BATCH_EVIDENCE = 2.7
"""The 5% point of the likelihood ratio for a variance, which cannot be negative."""


def _empty(dtype: type) -> np.ndarray:
    return np.zeros(0, dtype)


@dataclass(frozen=True)
class Gls:
    """An autoregressive filter, then weights, and then the removal of what a batch shares."""

    weights: Floats = field(default_factory=lambda: _empty(np.float32))
    ar_coefficients: Floats = field(default_factory=lambda: _empty(np.float32))
    breaks: Ints = field(default_factory=lambda: _empty(np.intp))
    """The rows with too few unbroken rows before them for the filter."""
    carried: Floats = field(default_factory=lambda: _empty(np.float32))
    """For each of those, the share of the row before that is taken off instead."""
    batch_starts: Ints = field(default_factory=lambda: _empty(np.intp))
    loadings: Floats = field(default_factory=lambda: _empty(np.float32))
    """Within each batch, a column v becomes v - loadings (loadings . v)."""
    batch_deviance: float = 0.0

    @classmethod
    def plain(cls, rows: int) -> Self:
        return cls(np.ones(rows, np.float32))

    @classmethod
    def filtering(cls, process: Autoregression, dependence: Dependence) -> Self:
        """After a gap or in a new site the filter starts afresh, as in Prais and Winsten's."""
        breaks = np.flatnonzero(dependence.run < len(process.coefficients))
        apart = np.maximum(dependence.apart[breaks].round(), 1)
        carried = process.correlation**apart
        weights = np.ones(len(dependence.run), np.float32)
        weights[breaks] = np.sqrt(np.minimum(process.unexplained / (1 - carried**2), 1))
        return cls(weights, process.coefficients, breaks, carried.astype(np.float32))

    def with_batches(self, residual: Floats, batches: Ints, batch_terms: int) -> Self:
        """With a random level for each batch, by restricted maximum likelihood.

        `residual` is whitened so far, and `batch_terms` coefficients were fitted to the levels.
        """
        starts = np.flatnonzero(np.diff(batches, prepend=-1))
        level = self(np.ones((1, len(batches))))[0].astype(float)
        sizes = np.add.reduceat(level**2, starts) + 1e-12
        between = (np.add.reduceat(residual * level, starts, axis=1) ** 2).sum(axis=0) / sizes
        within = max((residual**2).sum() - between.sum(), 1e-12)
        spreads = 1 + _VARIANCE_RATIOS[:, None] * sizes
        free = max(1 - batch_terms / len(starts), 1 / len(starts))
        deviances = residual.size * np.log(within + (between / spreads).sum(axis=1))
        deviances += free * len(residual) * np.log(spreads).sum(axis=1)
        if deviances[0] - deviances.min() < _BATCH_EVIDENCE:
            return self
        spread = spreads[np.argmin(deviances)]
        scales = np.sqrt((1 - spread**-0.5) / sizes)
        loadings = level * np.repeat(scales, np.diff(starts, append=len(level)))
        return replace(
            self,
            batch_starts=starts,
            loadings=loadings.astype(np.float32),
            batch_deviance=float(np.log(spread).sum()),
        )

    @property
    def is_dependent(self) -> bool:
        return bool(len(self.ar_coefficients) or len(self.loadings))

    @property
    def deviance(self) -> float:
        """What the map adds to a fit's deviance: its log determinant, and BIC for the filter."""
        parameters = len(self.ar_coefficients) * np.log(len(self.weights))
        return float(parameters + self.batch_deviance - 2 * np.log(self.weights).sum())

    def __call__(self, columns: Floats) -> Floats:
        return self.in_place(np.array(columns, np.float32, order="C"))

    def in_place(self, columns: Floats) -> Floats:
        return whiten(columns, self.whitening)

    @property
    def whitening(self) -> Whitening:
        return (
            self.weights,
            self.ar_coefficients,
            self.breaks,
            self.carried,
            self.batch_starts,
            self.loadings,
        )

    @cached_property
    def blocks(self) -> list[slice]:
        """Stretches of rows that can be whitened apart."""
        rows = len(self.weights)
        blocks = chunks(rows, max(_BLOCK_ROWS, rows // _MOST_BLOCKS))
        if not len(starts := self.batch_starts):
            return blocks
        edges = starts[np.searchsorted(starts, [block.start for block in blocks], "right") - 1]
        return [slice(*ends) for ends in pairwise([*np.unique(edges).tolist(), rows])]

    def within(self, block: slice) -> tuple[int, Self]:
        """The map for one of `blocks`, and the earlier row from which its filter must run."""
        start = max(0, block.start - len(self.ar_coefficients))
        breaks = slice(*np.searchsorted(self.breaks, [start, block.stop]))
        batches = slice(*np.searchsorted(self.batch_starts, [block.start, block.stop]))
        return start, replace(
            self,
            weights=self.weights[start : block.stop],
            breaks=self.breaks[breaks] - start,
            carried=self.carried[breaks],
            batch_starts=self.batch_starts[batches] - start,
            loadings=self.loadings[start : block.stop],
        )

    def transposed(self, residual: Floats) -> Floats:
        """The score of each row: a raw column times it equals the whitened one times `residual`."""
        pooling = Gls(batch_starts=self.batch_starts, loadings=self.loadings)
        weighted = pooling(residual) * self.weights
        score, later = weighted.copy(), self.breaks > 0
        score[:, self.breaks[later] - 1] -= self.carried[later] * weighted[:, self.breaks[later]]
        weighted[:, self.breaks] = 0
        for k, share in enumerate(self.ar_coefficients, 1):
            score[:, :-k] -= share * weighted[:, k:]
        return np.asarray(score)
