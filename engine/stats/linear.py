"""Linear dependence: partial correlations, their significance, and selection by them."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Dataset, indicators
from varsieve.engine.core.monitor import Action, Monitor, Step, chunks, parallel_map
from varsieve.engine.kernels.columns import centred_products, standardisers
from varsieve.engine.stats.autocorrelation import hac_inflation
from varsieve.engine.stats.regression import least_squares, orthonormal
from varsieve.engine.stats.scaling import standardised

_SPANNED = 1e-9
_BLOCK_ROWS = 512


def _contrasts(codes: Floats) -> Floats:
    """Orthonormal rows, one fewer than the categories."""
    flags = indicators(codes).T
    return orthonormal(flags - flags.mean(axis=1, keepdims=True))


def unit_columns(
    data: Dataset, monitor: Monitor, scale: Callable[[Floats], Floats] = np.asarray
) -> tuple[Floats, list[int]]:
    """The candidates as centred rows of length one, and whose each row is.

    A category has several.
    """
    blocks = {j: _contrasts(data.x[:, j]) for j, c in enumerate(data.candidates) if c.levels}
    owners = [
        j for j in range(len(data.candidates)) for _ in range(len(blocks[j]) if j in blocks else 1)
    ]
    columns, starts = (
        np.empty((len(owners), data.rows)),
        np.searchsorted(owners, np.arange(len(data.candidates) + 1)),
    )

    def fill(part: slice) -> None:
        for j in range(part.start, part.stop):
            columns[starts[j] : starts[j + 1]] = (
                blocks[j] if j in blocks else standardised(scale(data.x[:, j])) / np.sqrt(data.rows)
            )

    monitor.map(fill, chunks(len(data.candidates), 32))
    return columns, owners


class Linear:
    """Least squares of the target on any candidates, from cached products.

    Classes are contrasts.
    """

    def __init__(
        self, data: Dataset, monitor: Monitor, scale: Callable[[Floats], Floats] | None = None
    ) -> None:
        self.data, self.monitor = data, monitor
        # Plain numbers are used where they lie, since a copy would cost more than the fit.
        is_plain = scale is None and not any(c.levels for c in data.candidates)
        scale = scale or np.asarray
        self._values, owners = (
            (data.x.T, range(len(data.candidates)))
            if is_plain
            else unit_columns(data, monitor, scale)
        )
        self._parts = chunks(len(self._values), max(1, 500_000 // data.rows))
        found = monitor.map(lambda part: standardisers(self._values[part]), self._parts)
        self._centres, scales = np.hstack(found)
        self._scales = scales[:, None] / np.sqrt(data.rows)
        self._starts = np.searchsorted(owners, np.arange(len(data.candidates) + 1))
        self.target = (
            _contrasts(data.y)
            if data.is_classes
            else standardised(scale(data.y))[None] / np.sqrt(data.rows)
        )
        self._with_target = self._times(self.target)
        self._products: dict[int, Floats] = {}

    def columns(self, rows: list[int] | slice = slice(None), part: slice = slice(None)) -> Floats:
        """Centred, and of length one."""
        columns = self._values[rows, part] - self._centres[rows, None]
        columns *= self._scales[rows]
        return np.asarray(columns)

    def correlations(self) -> Floats:
        """Of all the columns with each other."""
        blocks = (self.columns(part=part) for part in chunks(self.data.rows, _BLOCK_ROWS))
        return np.asarray(sum(np.dot(block, block.T) for block in blocks))

    def mixed(self, weights: Floats) -> Floats:
        """`weights` times the columns, in single precision."""
        result = np.empty((len(weights), self.data.rows), np.float32)

        def fill(part: slice) -> None:
            result[:, part] = np.dot(weights, self.columns(part=part))

        self.monitor.map(fill, chunks(self.data.rows, _BLOCK_ROWS))
        return result

    def _times(self, vectors: Floats) -> Floats:
        def of_part(part: slice) -> Floats:
            return centred_products(self._values[part], self._centres[part], vectors)

        vectors = np.ascontiguousarray(vectors, float)
        return np.asarray(np.vstack(parallel_map(of_part, self._parts)) * self._scales)

    def with_target(self, target: Floats) -> Self:
        """The same candidates against other orthonormal rows."""
        other = copy(self)
        other.target, other._with_target = target, self._times(target)
        return other

    def rows_of(self, candidates: list[int]) -> list[int]:
        return [row for j in candidates for row in range(self._starts[j], self._starts[j + 1])]

    def _projection(self, given: list[int]) -> tuple[Floats, Floats]:
        """Every column, and the target, along an orthonormal basis of the given candidates."""
        used = self.rows_of(given)
        for row in set(used) - self._products.keys():
            self._products[row] = self._times(self.columns([row]))[:, 0]
        products = np.array([self._products[row] for row in used]).reshape(
            len(used), len(self._values)
        )
        sizes, axes = np.linalg.eigh(products[:, used])
        whiten = (axes[:, sizes > _SPANNED] / np.sqrt(sizes[sizes > _SPANNED])).T
        return whiten @ products, whiten @ self._with_target[used]

    def unexplained(self, given: list[int]) -> float:
        return max(1 - float((self._projection(given)[1] ** 2).sum()) / len(self.target), 1e-12)

    def partial(self, given: list[int]) -> Floats:
        """Each candidate's partial correlation with the target.

        Categories and classes have no sign.
        """
        along, target_along = self._projection(given)
        pulls, free = self._with_target - along.T @ target_along, 1 - (along**2).sum(axis=0)
        by_row = np.where(free > _SPANNED, (pulls**2).sum(axis=1), 0) / np.maximum(free, _SPANNED)
        explained = by_row[self._starts[:-1]]
        signs = (
            np.sign(pulls[self._starts[:-1], 0])
            if len(self.target) == 1
            else np.ones(len(explained))
        )
        for j in np.flatnonzero(np.diff(self._starts) > 1).tolist():
            own = self.rows_of([j])
            inverse = np.linalg.pinv(
                np.eye(len(own)) - along[:, own].T @ along[:, own] + _SPANNED * np.eye(len(own))
            )
            explained[j], signs[j] = (pulls[own] * (inverse @ pulls[own])).sum(), 1
        return np.asarray(
            signs * np.sqrt(np.clip(explained / (len(self.target) * self.unexplained(given)), 0, 1))
        )

    def parameters(self, candidate: int) -> int:
        return len(self.rows_of([candidate])) * len(self.target)

    def significant_from(self, candidate: int, given: list[int], level: float) -> float:
        """What chance passes with probability `level`, allowing for autocorrelation."""
        data, used = self.data, self.rows_of(given)
        rows = float(data.rows - 1 - len(used))
        if data.serial and not data.own_past[candidate]:
            both = np.vstack([self.columns(self.rows_of([candidate])), self.target])
            left = both - least_squares(self.columns(used), both) if used else both
            rows /= hac_inflation(left[: -len(self.target)], left[-len(self.target) :], 200)
        return critical_correlation(rows * len(self.target), self.parameters(candidate), level)


def critical_correlation(freedom: float, parameters: int, level: float) -> float:
    """By the F test, with `freedom` degrees of freedom before the parameters are fitted."""
    if freedom <= parameters:
        return 1.0
    return float(
        np.sqrt(1 - scipy.special.betaincinv((freedom - parameters) / 2, parameters / 2, level))
    )


@dataclass(frozen=True)
class CorrelationSearch:
    """Adds the largest partial correlation while it beats its bound, and may drop inputs."""

    linear: Linear
    bound: Callable[[int, list[int]], float]
    drops: bool

    def select(self, offered: list[int], room: int) -> dict[int, float]:
        linear, data = self.linear, self.linear.data
        chosen: list[int] = []
        for j in data.forced:
            self._tell("forced", j, abs(linear.partial(chosen)[j]), None, chosen := [*chosen, j])
        offered = [j for j in offered if j not in chosen]
        while (
            offered
            and len(chosen) < min(room, data.rows // 3)
            and linear.unexplained(chosen) > _SPANNED
        ):
            linear.monitor.progress(
                f"Testing {len(offered):,} candidates for input {len(chosen) + 1}"
            )
            scores = np.abs(linear.partial(chosen)).round(9)
            # A category scores higher by chance, so the best that fails may hide one that passes.
            ranked = sorted(offered, key=lambda j: -scores[j])
            plain = next((j for j in ranked if not data.candidates[j].levels), ranked[0])
            bounds = {j: self.bound(j, chosen) for j in ranked[: ranked.index(plain) + 1]}
            best = next((j for j in bounds if scores[j] > bounds[j]), None)
            if best is None:
                self._tell("rejected", plain, scores[plain], bounds[plain], chosen)
                break
            offered.remove(best)
            self._tell("added", best, scores[best], bounds[best], chosen := [*chosen, best])
            for j in [j for j in chosen[:-1] if j not in data.forced] if self.drops else []:
                rest = [other for other in chosen if other != j]
                score, bound = abs(linear.partial(rest)[j]), self.bound(j, rest)
                if score <= bound or linear.unexplained(rest) <= _SPANNED:
                    self._tell("dropped", j, score, bound, chosen := rest)
        left = [linear.unexplained(chosen[:k]) for k in range(len(chosen) + 1)]
        return dict(zip(chosen, (-0.5 * np.diff(np.log(left))).tolist(), strict=True))

    def _tell(
        self, action: Action, j: int, score: float, bound: float | None, chosen: list[int]
    ) -> None:
        linear = self.linear
        linear.monitor.emit(
            Step(action, linear.data.candidates[j], float(score), bound, linear.unexplained(chosen))
        )
