"""How far the dependence that GLS leaves in the errors overstates a column's evidence."""

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dependence import Dependence
from varsieve.engine.stats.autocorrelation import autocorrelation, companions, intraclass


class Inflation:
    """A quick `variance_inflation` for many columns at once, which takes each as first-order."""

    def __init__(self, dependence: Dependence, span: int = 0) -> None:
        """Errors are taken to depend on those of overlapping forecasts, or of `span` rows."""
        self._follows = dependence.follows[1:].astype(np.float32)
        self._span = min(max(dependence.overlap, span), len(self._follows) // 2)
        self._groups = dependence.batches, dependence.moments
        self.is_possible = bool(self._span) or dependence.batches is not None

    def likeness(self, columns: Floats) -> Floats:
        """How each centred column correlates with its next row, in a batch, and at one time."""
        likeness = np.zeros((len(columns), 3))
        if self._span:
            now, before = columns[:, 1:] * self._follows, columns[:, :-1] * self._follows
            sizes = np.vecdot(now, now) + np.vecdot(before, before) + 1e-30
            likeness[:, 0] = 2 * np.vecdot(now, before) / sizes
        for place, groups in enumerate(self._groups, 1):
            if groups is not None and len(columns):
                likeness[:, place] = intraclass(columns, groups)
        return likeness

    def factors(self, likeness: Floats, residual: Floats) -> Floats:
        """For each column, how many rows count as one."""
        factors = np.ones_like(likeness)
        if self._span:
            terms = np.r_[0, autocorrelation(residual, self._span)]
            factors[:, 0] += 2 * np.polyval(terms[::-1], likeness[:, 0])
        for place, groups in enumerate(self._groups, 1):
            if groups is not None:
                shared = companions(groups) * intraclass(residual, groups).mean()
                factors[:, place] += shared * likeness[:, place]
        return np.asarray(np.maximum(factors[:, :2].max(axis=1), 1) * factors[:, 2])

    def of(self, columns: Floats, residual: Floats) -> Floats:
        return self.factors(self.likeness(columns), residual)
