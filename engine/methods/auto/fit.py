"""A set of terms fitted to one working problem, and what other terms would add to it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.monitor import Monitor, chunks
from varsieve.engine.methods.auto.errors import Working
from varsieve.engine.methods.auto.features import Features, Term, variables_of
from varsieve.engine.methods.auto.gaps import fair_rows
from varsieve.engine.methods.auto.penalties import Penalties
from varsieve.engine.stats.regression import least_squares, orthonormal

SPANNED = 1e-5
"""Single precision cannot tell what is left of a column if it is less than this share."""


@dataclass(frozen=True, eq=False)
class TermFit:
    terms: list[Term]
    features: Features
    working: Working
    penalties: Penalties
    monitor: Monitor

    @cached_property
    def variables(self) -> list[int]:
        return variables_of(self.terms)

    @property
    def size(self) -> int:
        """How many values it fits."""
        return len(self.working.response) * max(self.working.rows, 1)

    @cached_property
    def score(self) -> Floats:
        """What each row says for a new term: the gradient of the likelihood in the fit."""
        return self.working.gls.transposed(self.residual).astype(np.float32)

    def judging(self, variable: int) -> Self:
        """On the rows that are fair to the variable."""
        data = self.features.data
        if not data.gaps or (rows := fair_rows(data, variable, self.variables)).all():
            return self
        return replace(self, working=self.working.only(rows))

    def columns(self, terms: Iterable[Term]) -> Floats:
        return self.working.gls.products(*self.features.stacked(list(terms)))

    def split(self, variable: int) -> tuple[Self, list[Term]]:
        """The model without the variable, and the variable's terms."""
        its = [term for term in self.terms if any(f.variable == variable for f in term)]
        return replace(self, terms=[term for term in self.terms if term not in its]), its

    @cached_property
    def residual(self) -> Floats:
        return self.left_of(self.working.response)

    def left_of(self, rows: Floats) -> Floats:
        """What the terms do not explain of each row."""
        return rows - least_squares(self.columns(self.terms), rows)

    @cached_property
    def variance(self) -> float:
        return float((self.residual**2).sum()) / self.size + self.working.floor

    @cached_property
    def _probes(self) -> Floats:
        """An orthonormal basis of the terms, and then the residual."""
        basis = orthonormal(self.columns(self.terms), np.float32)
        return np.vstack([basis, self.residual], dtype=np.float32).T

    def leftovers(self, columns: Floats) -> tuple[Floats, Floats, Floats]:
        """Each column's products with the basis and the residual, and its free squared length."""
        along, with_residual = np.hsplit(np.dot(columns, self._probes), [-len(self.residual)])
        lengths = np.einsum("ij,ij->i", columns, columns)
        free = np.maximum(lengths - np.einsum("ij,ij->i", along, along), SPANNED * lengths) + 1e-20
        return along, with_residual, free

    def gains_of(self, columns: Floats) -> Floats:
        """The fall in deviance from adding each whitened column alone."""
        _, with_residual, free = self.leftovers(columns)
        return np.asarray((with_residual**2).sum(axis=1) / free / self.variance)

    def gains(self, terms: list[Term]) -> Floats:
        _ = self._probes, self.variance  # Made once, before the threads need them.
        rows, is_short = self.features.data.rows, self.features.is_short
        stack, factors = self.features.stacked(terms if is_short else [])

        def of_part(part: slice) -> Floats:
            return self.gains_of(
                self.working.gls.products(stack, factors[part])
                if is_short
                else self.columns(terms[part])
            )

        parts = chunks(len(terms), max(8, min(64, 1_000_000 // rows), 250_000 // rows))
        return np.concatenate([[], *self.monitor.map(of_part, parts)])

    def gram(self, terms: list[Term]) -> Floats:
        """The products of the terms' columns, scaled to length one, and then of the responses."""
        (stack, factors), working = self.features.stacked(terms), self.working

        def of_rows(part: slice) -> Floats:
            block = np.vstack(
                [working.gls.products(stack, factors, part), working.response[:, part]], dtype=float
            )
            return np.asarray(np.dot(block, block.T))

        gram = np.sum(self.monitor.map(of_rows, working.gls.blocks), axis=0)
        lengths = np.sqrt(np.diag(gram)) + 1e-30
        lengths[len(terms) :] = 1
        return np.asarray(gram / lengths / lengths[:, None])
