"""A set of terms fitted to one working problem, and what other terms would add to it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.monitor import Monitor, chunks
from varsieve.engine.kernels.products import add_cross
from varsieve.engine.kernels.terms import fill_terms, sketch_columns, sketch_terms
from varsieve.engine.methods.auto.errors import Working
from varsieve.engine.methods.auto.features import Features, Term, variables_of
from varsieve.engine.methods.auto.gaps import fair_rows
from varsieve.engine.methods.auto.penalties import Penalties
from varsieve.engine.stats.regression import combined, cross, inverse_root, orthonormal, solved

SPANNED = 1e-5
"""Single precision cannot tell what is left of a column if it is less than this share."""
_SKETCH_WIDTH, _WIDTH_PER_TERM = 1024, 4
"""A sketch of w values gives a squared length to within the root of 2 / w."""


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
        return self.working.gls.transposed(self.residual)

    def judging(self, variable: int) -> Self:
        """On the rows that are fair to the variable."""
        data = self.features.data
        if not data.gaps or (rows := fair_rows(data, variable, self.variables)).all():
            return self
        return replace(self, working=self.working.only(rows))

    def columns(self, terms: Iterable[Term]) -> Floats:
        return self.features.values(list(terms), self.working.gls)

    def split(self, variable: int) -> tuple[Self, list[Term]]:
        """The model without the variable, and the variable's terms."""
        its = [term for term in self.terms if any(f.variable == variable for f in term)]
        return replace(self, terms=[term for term in self.terms if term not in its]), its

    @cached_property
    def design(self) -> Floats:
        return self.columns(self.terms)

    @cached_property
    def _sums(self) -> tuple[Floats, Floats]:
        """The terms' products with each other, and the responses' with the terms."""
        return cross(self.design, self.design), cross(self.working.response, self.design)

    @cached_property
    def residual(self) -> Floats:
        return self.working.response - combined(solved(*self._sums), self.design)

    def left_of(self, rows: Floats) -> Floats:
        """What the terms do not explain of each row."""
        return rows - combined(solved(self._sums[0], cross(rows, self.design)), self.design)

    def gain_from(self, variable: int) -> float:
        """The rise in deviance without the variable's terms."""
        kept = [i for i, t in enumerate(self.terms) if all(f.variable != variable for f in t)]
        gram, sums = self._sums
        whole, rest = (
            float(np.square(inverse_root(gram[own][:, own]) @ sums[:, own].T).sum())
            for own in (slice(None), kept)
        )
        return self.size * float(np.log1p(max(whole - rest, 0) / self.size / self.variance))

    @cached_property
    def variance(self) -> float:
        return float((self.residual**2).sum()) / self.size + self.working.floor

    @cached_property
    def _sketching(self) -> tuple[Floats, Floats, int]:
        rows = self.features.data.rows
        width = min(rows, max(_SKETCH_WIDTH, _WIDTH_PER_TERM * len(self.terms)))
        return self.residual.astype(np.float32), _signs(rows), width

    def sketched(self, columns: Floats) -> Floats:
        return sketch_columns(columns, *self._sketching)

    @cached_property
    def _basis(self) -> Floats:
        return orthonormal(self.sketched(self.design)[:, : -len(self.residual)], np.float32)

    def leftovers(self, sketches: Floats) -> tuple[Floats, Floats, Floats]:
        """From sketches: the products with the terms' basis and the residual, and what is free."""
        spanned, width = self._basis.shape
        along = np.zeros((len(sketches), spanned), np.float32)
        add_cross(along, sketches, self._basis, 0, width, False)
        lengths = np.vecdot(sketches[:, :width], sketches[:, :width])
        free = np.maximum(lengths - np.vecdot(along, along), SPANNED * lengths) + 1e-20
        return along, sketches[:, width:], free

    def gains_of(self, sketches: Floats) -> Floats:
        """The fall in deviance from adding each column alone, to within about 5%."""
        _, with_residual, free = self.leftovers(sketches)
        (spanned, width), rows = self._basis.shape, self.features.data.rows
        if width < rows:  # In fewer dimensions, the terms span more by chance.
            free *= (1 - spanned / rows) / (1 - spanned / width)
        return np.asarray(np.vecdot(with_residual, with_residual) / free / self.variance)

    def gains(self, terms: list[Term]) -> Floats:
        return self.gains_by_number(self.features.factors(terms))

    def gains_by_number(self, factors: Ints) -> Floats:
        _ = self._basis, self.variance  # Made once, before the threads need them.

        def of_part(part: slice) -> Floats:
            own = self.features.described(factors[part])
            return self.gains_of(sketch_terms(own, self.working.gls.whitening, *self._sketching))

        parts = chunks(len(factors), max(4, min(256, 4_000_000 // self.features.data.rows)))
        return np.concatenate([[], *self.monitor.map(of_part, parts)])

    def gram(self, terms: list[Term]) -> Floats:
        """The products of the terms' columns, scaled to length one, and then of the responses."""
        described, working = self.features.described(self.features.factors(terms)), self.working

        def of_rows(part: slice) -> Floats:
            start, gls = working.gls.within(part)
            block = np.empty((len(terms) + len(working.response), part.stop - start), np.float32)
            block[len(terms) :] = working.response[:, start : part.stop]
            fill_terms(block, described, start, gls.whitening)
            return cross(block, block, slice(part.start - start, None))

        gram = np.sum(self.monitor.map(of_rows, working.gls.blocks), axis=0)
        lengths = np.sqrt(np.diag(gram)) + 1e-30
        lengths[len(terms) :] = 1
        return np.asarray(gram / lengths / lengths[:, None])


@lru_cache(maxsize=4)
def _signs(rows: int) -> Floats:
    return np.random.default_rng(0).choice(np.array([-1, 1], np.float32), rows)
