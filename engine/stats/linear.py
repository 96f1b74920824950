"""Linear dependence: partial correlations, their significance, and selection by them."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Dataset, indicators
from varsieve.engine.core.monitor import Action, Monitor, Step, chunks, parallel_map
from varsieve.engine.kernels.columns import centred_products, standardisers
from varsieve.engine.stats.regression import orthonormal
from varsieve.engine.stats.scaling import standardised
from varsieve.engine.stats.significance import critical_correlation, tested_correlation
from varsieve.engine.stats.unmixing import principal_axes

_SPANNED = 1e-9
_BLOCK_ROWS = 512
_MOST_TRIED = 50  # For each step, since each bound is a pass over all rows.


def _contrasts(codes: Floats) -> Floats:
    """Orthonormal rows, one fewer than the categories. Of two, the second is the higher."""
    flags = indicators(codes).T
    if len(flags) == 2:
        return np.asarray(standardised(flags[1])[None] / np.sqrt(len(codes)))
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
        sizes, axes = principal_axes(products[:, used])
        whiten = (axes / np.sqrt(sizes)).T
        return whiten @ products, whiten @ self._with_target[used]

    def unexplained(self, given: list[int]) -> float:
        return max(1 - float((self._projection(given)[1] ** 2).sum()) / len(self.target), 1e-12)

    def partial(self, given: list[int]) -> Floats:
        """Each candidate's partial correlation with the target.

        With more than two categories or classes, it has no sign.
        """
        along, target_along = self._projection(given)
        crosses, free = self._with_target - along.T @ target_along, 1 - (along**2).sum(axis=0)
        by_row = np.where(free > _SPANNED, (crosses**2).sum(axis=1), 0) / np.maximum(free, _SPANNED)
        explained = by_row[self._starts[:-1]]
        signs = (
            np.sign(crosses[self._starts[:-1], 0])
            if len(self.target) == 1
            else np.ones(len(explained))
        )
        for j in np.flatnonzero(np.diff(self._starts) > 1).tolist():
            own = self.rows_of([j])
            sizes, axes = principal_axes(np.eye(len(own)) - along[:, own].T @ along[:, own])
            explained[j], signs[j] = ((axes.T @ crosses[own]) ** 2 / sizes[:, None]).sum(), 1
        return np.asarray(
            signs * np.sqrt(np.clip(explained / (len(self.target) * self.unexplained(given)), 0, 1))
        )

    def parameters(self, candidate: int) -> int:
        return len(self.rows_of([candidate])) * len(self.target)

    def least_significant(self, level: float) -> float:
        """The lowest bound that any candidate can have: that of normal, independent rows."""
        responses = len(self.target)
        return critical_correlation((self.data.rows - 1) * responses, responses, level)

    def significant_from(self, candidate: int, given: list[int], level: float) -> float:
        """What the partial correlation passes by chance with probability `level`."""
        x, others = (self.columns(self.rows_of(js)) for js in ([candidate], given))
        dependence, is_own_past = self.data.dependence, self.data.own_past[candidate]
        return tested_correlation(x, self.target, others, level, dependence, is_own_past)[1]


@dataclass(frozen=True)
class CorrelationSearch:
    """Adds the largest partial correlation that beats its bound, and may drop inputs."""

    linear: Linear
    bound: Callable[[int, list[int]], float]
    drops: bool
    least_bound: float = 1.0
    """Slow, skewed and categorical candidates have higher bounds, so the best that fails may hide
    one that passes. Those that score above this are tried in turn."""

    def select(self, offered: list[int], room: int) -> dict[int, float]:
        """The inputs, each with its partial correlation given those before it."""
        linear, data = self.linear, self.linear.data
        chosen: list[int] = []
        for j in data.forced:
            self._tell("forced", j, linear.partial(chosen)[j], None, chosen := [*chosen, j])
        offered = [j for j in offered if j not in chosen]
        while (
            offered
            and len(chosen) < min(room, data.rows // 3)
            and linear.unexplained(chosen) > _SPANNED
        ):
            linear.monitor.progress(
                f"Testing {len(offered):,} candidates for input {len(chosen) + 1}"
            )
            best, score, bound = self._next(offered, chosen)
            if abs(score) <= bound:
                self._tell("rejected", best, score, bound, chosen)
                break
            offered.remove(best)
            self._tell("added", best, score, bound, chosen := [*chosen, best])
            for j in [j for j in chosen[:-1] if j not in data.forced] if self.drops else []:
                rest = [other for other in chosen if other != j]
                score, bound = linear.partial(rest)[j], self.bound(j, rest)
                if abs(score) <= bound or linear.unexplained(rest) <= _SPANNED:
                    self._tell("dropped", j, score, bound, chosen := rest)
        return {j: float(linear.partial(chosen[:k])[j]) for k, j in enumerate(chosen)}

    def _next(self, offered: list[int], chosen: list[int]) -> tuple[int, float, float]:
        """The best candidate that passes, or else the best, with its score and its bound."""
        scores = self.linear.partial(chosen)
        sizes = np.abs(scores).round(9)
        best, *others = sorted(offered, key=lambda j: -sizes[j])[:_MOST_TRIED]
        bounds = {}
        for j in [best, *(j for j in others if sizes[j] > self.least_bound)]:
            self.linear.monitor.check()
            bounds[j] = self.bound(j, chosen)
            if abs(scores[j]) > bounds[j]:
                return j, scores[j], bounds[j]
        return best, scores[best], bounds[best]

    def _tell(
        self, action: Action, j: int, score: float, bound: float | None, chosen: list[int]
    ) -> None:
        linear = self.linear
        linear.monitor.emit(
            Step(action, linear.data.candidates[j], float(score), bound, linear.unexplained(chosen))
        )
