"""Ridge regression on many curves of the features, with its penalties chosen on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.kernels.cholesky import ridge_solutions
from varsieve.engine.learners.predictor.features import Features
from varsieve.engine.learners.predictor.terms import Factors, leaders
from varsieve.engine.stats.folds import Fold
from varsieve.engine.stats.regression import cross

_MOST_BENT, _MOST_PAIRED, _MOST_TRIPLED = 24, 10, 6
_MIXED = 3
"""The features that a sigmoid mixes."""


@dataclass(frozen=True, eq=False)
class Basis:
    """A constant, the features, their hinges, products, and sigmoids of random mixes."""

    hinges: Factors
    pairs: Ints
    limits: Floats
    """Each feature's range. A product does not grow beyond it."""
    mixes: Floats
    offsets: Floats
    triples: Ints = field(default_factory=lambda: np.zeros((3, 0), np.intp))

    @classmethod
    def of(cls, z: Floats, targets: Floats, features: Features, sigmoids: int) -> Self:
        sizes = _MOST_BENT, _MOST_PAIRED, _MOST_TRIPLED
        bent, paired, tripled = (leaders(z, targets, most) for most in sizes)
        rng, mixes = np.random.default_rng(0), np.zeros((sigmoids * (len(z) > 0), len(z)))
        shape = len(mixes), len(bent)
        is_mixed = rng.random(shape).argsort(axis=1) < max(_MIXED, 0.3 * len(bent))
        mixes[:, bent] = rng.normal(size=shape) * is_mixed
        mixes /= np.linalg.norm(mixes, axis=1, keepdims=True)
        through = z[:, rng.integers(z.shape[1], size=len(mixes))]
        return cls(
            Factors.hinges(z, features, bent),
            paired[np.array(np.triu_indices(len(paired)))],
            np.array([z.min(axis=1), z.max(axis=1)]),
            mixes,
            np.einsum("ij,ji->i", mixes, through),
            np.array(list(combinations(tripled, 3)), np.intp).reshape(-1, 3).T,
        )

    @property
    def sizes(self) -> list[int]:
        products = self.pairs.shape[1] + self.triples.shape[1]
        return [1, self.mixes.shape[1], len(self.hinges), products, len(self.mixes)]

    def __call__(self, z: Floats) -> Floats:
        """Shape (terms, rows), from (features, rows) and in their precision."""
        terms, limits = np.empty((sum(self.sizes), z.shape[1]), z.dtype), self.limits[:, :, None]
        constant, lines, hinges, products, sigmoids = np.split(terms, np.cumsum(self.sizes[:-1]))
        constant[:], lines[:], hinges[:] = 1, z, self.hinges(z)
        held = np.clip(z, *limits.astype(z.dtype))
        np.concatenate([held[own].prod(axis=0) for own in (self.pairs, self.triples)], out=products)
        np.dot(self.mixes.astype(z.dtype), z, out=sigmoids)
        sigmoids -= self.offsets.astype(z.dtype)[:, None]
        np.tanh(sigmoids, out=sigmoids)
        return terms


class Ridge:
    """The sums that every penalty and every fold share."""

    def __init__(self, terms: Floats, targets: Floats, folds: Sequence[Fold]) -> None:
        self._rows, self._size = terms.shape[1], len(terms)
        both = np.concatenate([terms, targets], dtype=np.float32)

        def sums(rows: Ints) -> Floats:
            if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
                return cross(both, both, slice(rows[0], rows[-1] + 1))
            return cross(part := both.take(rows, axis=1), part)

        def others(*parts: Ints) -> Ints:
            return np.flatnonzero(np.bincount(np.concatenate(parts), minlength=self._rows) == 0)

        self._tests = [sums(fold.test) for fold in folds]
        self._whole = sum(self._tests, sums(others(*(fold.test for fold in folds))))
        self._trains = np.empty((len(folds), *self._whole.shape))
        for fold, test, train in zip(folds, self._tests, self._trains, strict=True):
            np.subtract(self._whole, test, out=train)
            if len(beside := others(fold.train, fold.test)):
                train -= sums(beside)

    def weights(self, penalties: Sequence[Floats]) -> Floats:
        """Shape (folds + 1, targets, terms): from each fold's training rows, then from all rows.

        Each target takes the best of `penalties`. The terms past a penalty's end are left out.
        """
        tried = np.array([self._solve(self._trains, p) for p in penalties])
        size, errors = tried.shape[-1], np.zeros((len(penalties), tried.shape[2]))
        for k, test in enumerate(self._tests):
            own = tried[:, k]
            spread = np.dot(own.reshape(-1, size), test[:size, :size]).reshape(own.shape)
            errors += np.vecdot(spread - 2 * test[self._size :, :size], own)
        best = errors.argmin(axis=0)
        final = {k: self._solve(self._whole[None], penalties[k])[0] for k in set(best)}
        weights = np.zeros((len(self._tests) + 1, len(best), self._size))
        for target, k in enumerate(best):
            weights[:-1, target, :size] = tried[k, :, target]
            weights[-1, target, :size] = final[k][target]
        return weights

    def _solve(self, sums: Floats, penalty: Floats) -> Floats:
        # The second part outweighs the rounding of the sums, however wild a value is.
        added = self._rows * penalty + 1e-11 * self._whole.diagonal()[: len(penalty)]
        return ridge_solutions(sums, added, len(self._whole) - self._size)
