"""The target as a sum of lines, curves and products of some inputs, under a noise model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations, product
from operator import and_
from typing import NamedTuple, Self

import numpy as np

from varsieve.engine.core.arrays import Flags, Floats
from varsieve.engine.methods.lags.inputs import Input
from varsieve.engine.methods.lags.noise import NoiseModel
from varsieve.engine.stats.regression import inverse_root, least_squares, slopes_of, solved

_KNOTS = (-1.0, -0.35, 0.35, 1.0, 2.0)
"""In standard deviations."""
_COLLINEAR = 1e-7
_ROUNDING = 1e-7
"""Of the target's variance. An exact fit must not go on to explain its rounding errors."""
_OF_LINES = ("_raw_lines", "_white_lines", "white_y", "_index_slopes", "index", "known")
INDEX = -1
"""Stands for the sum of all the lines, whose curves describe a floor or a ceiling of the target."""


class Factor(NamedTuple):
    owner: int
    """The place of its input."""
    column: int = 0
    knot: float | None = None
    """Only the part above this counts."""


Term = tuple[Factor, ...]


@dataclass(frozen=True, eq=False)
class Fit:
    inputs: tuple[Input, ...]
    y: Floats
    noise: NoiseModel
    bends: tuple[Term, ...] = ()
    """The terms beyond each input's own columns."""

    @cached_property
    def lines(self) -> list[Term]:
        owned = enumerate(self.inputs)
        return [(), *((Factor(j, k),) for j, one in owned for k in range(len(one.columns)))]

    @property
    def terms(self) -> list[Term]:
        return [*self.lines, *self.bends]

    @cached_property
    def known(self) -> Flags:
        return reduce(and_, (one.known for one in self.inputs), np.ones(len(self.y), bool))

    @cached_property
    def variables(self) -> set[str]:
        return {one.variable for one in self.inputs}

    def keeps_rows_of(self, other: "Fit") -> bool:
        """A sparse variable is known at some lags only, though its track is filled at all."""
        return bool(self.known.sum() > other.known.sum() / 2)

    def _factor(self, factor: Factor) -> Floats:
        line = (
            self.index
            if factor.owner == INDEX
            else self.inputs[factor.owner].columns[factor.column]
        )
        return line if factor.knot is None else np.maximum(line - factor.knot, 0)

    def columns(self, terms: Sequence[Term]) -> Floats:
        columns = np.empty((len(terms), len(self.y)))
        for column, term in zip(columns, terms, strict=True):
            if len(term) == 2:
                np.multiply(self._factor(term[0]), self._factor(term[1]), out=column)
            else:
                column[:] = self._factor(term[0]) if term else 1
        return columns

    @cached_property
    def _raw_lines(self) -> Floats:
        return self.columns(self.lines)

    @cached_property
    def _white_lines(self) -> Floats:
        return self.noise.whiten(self._raw_lines)

    @cached_property
    def white_y(self) -> Floats:
        return np.ravel(self.noise.whiten(self.y[None]))

    @cached_property
    def _index_slopes(self) -> Floats:
        slopes = slopes_of(self._white_lines, self.white_y[None])[0][0]
        values = slopes @ self._raw_lines
        slopes[0] -= values.mean()
        return np.asarray(slopes / (values.std() + 1e-12))

    @cached_property
    def index(self) -> Floats:
        return np.asarray(self._index_slopes @ self._raw_lines)

    @cached_property
    def _raw_bends(self) -> Floats:
        return self.columns(self.bends)

    @cached_property
    def white(self) -> Floats:
        if not self.bends:
            return self._white_lines
        return np.vstack([self._white_lines, self.noise.whiten(self._raw_bends)])

    @cached_property
    def _whitening(self) -> Floats:
        return inverse_root(self._normal_equations[0])

    def slopes_on(self, white: Floats) -> Floats:
        return np.asarray(np.dot(white, self.white.T) @ self._whitening.T @ self._whitening)

    def left_of(self, white: Floats) -> Floats:
        """What the terms do not explain of whitened columns."""
        return np.asarray(white - np.dot(self.slopes_on(white), self.white))

    def effect_of(self, white: Floats) -> Floats:
        """What more those whitened columns would explain of the residual."""
        return np.ravel(least_squares(self.left_of(white), self.residual[None]))

    def free_lengths(self, white: Floats) -> Floats:
        """The squared lengths of `left_of`, without making it."""
        along, lengths = np.dot(white, self.white.T) @ self._whitening.T, np.vecdot(white, white)
        return np.asarray(
            np.maximum(lengths - np.vecdot(along, along), _COLLINEAR * lengths) + 1e-300
        )

    @cached_property
    def slopes(self) -> Floats:
        return np.asarray(self._normal_equations[1] @ self._whitening.T @ self._whitening)

    @cached_property
    def residual(self) -> Floats:
        return np.asarray(self.white_y - self.slopes @ self.white)

    @cached_property
    def score(self) -> Floats:
        """An unwhitened column times this is the slope of the likelihood in its coefficient."""
        return self.noise.traced_back(self.residual)

    @cached_property
    def errors(self) -> Floats:
        """The residual before whitening."""
        lines, bends = np.split(self.slopes, [len(self.lines)])
        return np.asarray(self.y - lines @ self._raw_lines - bends @ self._raw_bends)

    @cached_property
    def rows(self) -> int:
        return int(np.count_nonzero(self.noise.weights))

    @cached_property
    def misfit(self) -> float:
        return float(self.residual @ self.residual + _ROUNDING * self.rows)

    @property
    def variance(self) -> float:
        return self.misfit / max(self.rows - len(self.terms), 1)

    def sensitivity(self, owner: int) -> Floats:
        """The slope of the fit with respect to one input, in each row."""
        slopes = {owner: np.zeros(len(self.y)), INDEX: np.zeros(len(self.y))}
        for term, slope in zip(self.terms, self.slopes, strict=True):
            for place, factor in enumerate(term):
                if factor.owner in slopes:
                    part = self._factor(term[1 - place]) if len(term) == 2 else 1.0
                    active = 1.0 if factor.knot is None else self._factor(factor) > 0
                    slopes[factor.owner] += slope * part * active
        through_index = self._index_slopes[self.lines.index((Factor(owner),))]
        return np.asarray(slopes[owner] + through_index * slopes[INDEX])

    @cached_property
    def _normal_equations(self) -> tuple[Floats, Floats]:
        return np.dot(self.white, self.white.T), np.dot(self.white, self.white_y)

    def _misfit_with(self, owners: set[int]) -> float:
        """Of only those inputs' terms. The index is left to the whole set."""
        gram, cross = self._normal_equations
        kept = [k for k, term in enumerate(self.terms) if all(f.owner in owners for f in term)]
        explained = np.sum((inverse_root(gram[np.ix_(kept, kept)]) @ cross[kept]) ** 2)
        return float(self.misfit + max(np.sum((self._whitening @ cross) ** 2) - explained, 0))

    def shares_lost(self, owners: list[int]) -> dict[int, float]:
        """The share of the misfit that would be each input's doing if its terms went."""
        every = {INDEX, *range(len(self.inputs))}
        return {j: 1 - self.misfit / self._misfit_with(every - {j}) for j in owners}

    def best_order(self) -> list[tuple[int, float]]:
        """The inputs as a forward selection takes them, and the share left after each."""
        order, whole = dict[int, float](), self._misfit_with(set())
        while rest := [j for j in range(len(self.inputs)) if j not in order]:
            index = {INDEX} if len(rest) == 1 else set()
            left, best = min((self._misfit_with({*order, j, *index}), j) for j in rest)
            order[best] = left / whole
        return list(order.items())

    def held_out_errors(self) -> Floats:
        """Of its lines in each of five blocks of rows, when they are fitted to the other four."""
        blocks = [np.array_split(part, 5, axis=-1) for part in (self._white_lines, self.white_y)]
        sums = [(np.dot(x, x.T), np.dot(x, y)[None]) for x, y in zip(*blocks, strict=True)]
        gram, cross = (sum(parts) for parts in zip(*sums, strict=True))
        errors = (
            y - solved(gram - own, cross - own_cross)[0] @ x
            for x, y, (own, own_cross) in zip(*blocks, sums, strict=True)
        )
        return np.array([error @ error for error in errors])

    def is_alone(self, owner: int) -> bool:
        """Whether it is its variable's only input."""
        return sum(one.variable == self.inputs[owner].variable for one in self.inputs) == 1

    def without(self, owner: int) -> Self:
        inputs = (*self.inputs[:owner], *self.inputs[owner + 1 :])
        bends = tuple(
            tuple(factor._replace(owner=factor.owner - (factor.owner > owner)) for factor in term)
            for term in self.bends
            if inputs and all(factor.owner != owner for factor in term)
        )
        return replace(self, inputs=inputs, bends=bends)

    def under(self, noise: NoiseModel) -> Self:
        return self._sharing(replace(self, noise=noise), "_raw_lines", "known")

    def _sharing(self, other: Self, *names: str) -> Self:
        """`other`, spared the making of what the two have in common."""
        vars(other).update({name: vars(self)[name] for name in names if name in vars(self)})
        return other

    def _possible_bends(self) -> list[Term]:
        quantities = [j for j, one in enumerate(self.inputs) if len(one.columns) == 1]
        curved = [*quantities, INDEX] if len(self.inputs) > 1 else quantities
        terms: list[Term] = [(Factor(j), Factor(j)) for j in curved]
        terms += [(Factor(j, 0, knot),) for j in curved for knot in _KNOTS]
        leading = [
            [Factor(j, k) for k in range(_leading(one))] for j, one in enumerate(self.inputs)
        ]
        for first, second in combinations(leading, 2):
            terms += product(first, second)
        if len(self.inputs) > 1:
            terms += [
                (Factor(j), Factor(INDEX, 0, knot))
                for j in quantities
                for knot in (_KNOTS[1], None)
            ]
        return terms

    def bent(self, price: float) -> Self:
        """With the curves and products that each lower the deviance by `price`, taken greedily."""
        straight = self._sharing(replace(self, bends=()), *_OF_LINES) if self.bends else self
        pool = self._possible_bends()
        if not pool:
            return straight
        white = self.noise.whiten(straight.columns(pool))
        along = np.dot(white, straight.white.T) @ straight._whitening.T
        gram = np.dot(white, white.T)
        floor = _COLLINEAR * np.diag(gram) + 1e-300
        gram -= along @ along.T
        scores, misfit, chosen = white @ straight.residual, straight.misfit, list[int]()
        while len(chosen) + len(self.lines) < self.rows / 10:
            gains = np.where(np.diag(gram) > floor, scores**2, 0) / np.maximum(np.diag(gram), floor)
            best = int(np.argmax(gains))
            if gains[best] < misfit * -np.expm1(-price / self.rows):
                break
            chosen.append(best)
            misfit -= gains[best]
            through = gram[best] / gram[best, best]
            scores, gram = scores - through * scores[best], gram - np.outer(through, gram[best])
        if not chosen:
            return straight
        result = replace(self, bends=tuple(pool[k] for k in chosen))
        straight._sharing(result, *_OF_LINES)
        vars(result)["white"] = np.vstack([straight.white, white[chosen]])
        return result


def _leading(one: Input) -> int:
    """The columns that enter products: a cycle's first wave, the weekend, or a few levels."""
    return len(one.recipes) if one.is_calendar else min(len(one.columns), 6)
