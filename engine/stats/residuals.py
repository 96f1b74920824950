"""What the chosen inputs leave unexplained of the target and of the other candidates."""

from dataclasses import dataclass
from itertools import accumulate, combinations

import numpy as np
import scipy

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Dataset, indicators
from varsieve.engine.core.monitor import Monitor, chunks
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.kernels.weights import weighted_sums
from varsieve.engine.stats.box_cox import BoxCoxFamily
from varsieve.engine.stats.information import Estimator
from varsieve.engine.stats.regression import orthonormal
from varsieve.engine.stats.scaling import ranks, standardised

_ANCHORS = 2000
_GUIDED_ANCHORS = 700  # After the trend, the kernel has only broad features left to find.
_TIE_BREAK = 1e-3  # Of the residuals' standard deviation.
_SAME_FIT = 1e-3  # In standard deviations of the target: far above single precision's rounding.


@dataclass(frozen=True)
class Residuals:
    candidates: Floats
    """Shape (candidates asked for, rows)."""
    target: Floats
    error: float
    """The share of the target's variance that is left."""
    parameters: float
    """The trace of the regression's hat matrix."""


class Regression:
    """Kernel regression of every variable on the chosen inputs.

    When `guided`, a smooth trend is fitted first and the kernel fits what it leaves. A kernel alone
    flattens slopes and edges, and what it misses there passes for information in other candidates.
    """

    def __init__(self, data: Dataset, monitor: Monitor, guided: bool) -> None:
        self.data, self.monitor, self.guided = data, monitor, guided
        self.scaled = np.empty(data.x.T.shape, np.float32)
        self._dither: dict[int, Floats] = {}
        self._sample = spread_rows(data.rows, _ANCHORS)
        monitor.map(self._scale, chunks(len(self.scaled), 1 + 100_000 // data.rows))
        self.box_cox = None if data.is_classes or not guided else BoxCoxFamily(data.y)
        self.anchors = spread_rows(data.rows, _GUIDED_ANCHORS if guided else _ANCHORS)
        self._is_anchor = np.bincount(self.anchors, minlength=data.rows) > 0
        self._tie_breaker = _TIE_BREAK * np.random.default_rng(0).normal(size=data.rows)

    def _scale(self, part: slice) -> None:
        for j in range(part.start, part.stop):
            values = self.data.x[:, j]
            places = ranks(values)
            self.scaled[j] = standardised(scipy.special.ndtri(places) if self.guided else values)
            # Tied values would differ only by their fits, and so carry the chosen inputs along.
            # Spreading each tie over its own span drowns that.
            if self.guided and len(np.unique(values[self._sample])) < 0.8 * len(self._sample):
                spaced = np.empty(len(values))
                even = (np.arange(len(values)) + 0.5) / len(values)
                spaced[np.lexsort((self._chance(j), values))] = even
                self._dither[j] = (
                    scipy.special.ndtri(spaced) - scipy.special.ndtri(places)
                ).astype(np.float32)

    def _chance(self, candidate: int) -> Floats:
        """The same for every seed, so that the scores are too."""
        return np.random.default_rng([candidate, 1]).random(self.data.rows)

    def residuals(self, chosen: list[int], wanted: list[int]) -> Residuals:
        data = self.data
        basis = self._trend_basis(chosen)
        target = self._target(basis).T
        flags = {j: indicators(data.x[:, j]).T for j in wanted if data.candidates[j].levels}
        further = np.vstack([*flags.values(), target], dtype=np.float32)
        left, parameters = self._left_over(chosen, wanted, further, basis)
        candidates, rest, own = left[: len(wanted)], left[-len(target) :], further[-len(target) :]
        error = float((rest**2).sum() / (own.var(axis=1).sum() * data.rows))
        starts = dict(
            zip(flags, accumulate(map(len, flags.values()), initial=len(wanted)), strict=False)
        )

        def settle(part: slice) -> None:
            for row, j in enumerate(wanted[part], part.start):
                its = left[starts[j] :][: len(flags[j])] if j in flags else left[row]
                # Rounding is all that is left of a copy of a chosen input.
                if np.vdot(its, its) < 1e-8 * its.size:
                    candidates[row] = 0
                elif j in flags:
                    place = self._chance(j) if chosen else 0.5
                    candidates[row] = _category_residual(flags[j].astype(np.float32), its, place)
                elif chosen and j in self._dither:
                    candidates[row] += self._dither[j]

        self.monitor.map(settle, chunks(len(wanted), 64))
        if data.is_classes:
            residual = _category_residual(own, rest)
        else:
            residual = _evened(rest[0], own[0] - rest[0]) if self.guided and chosen else rest[0]
        # Equal rows' residuals differ by rounding alone, which must not decide their order.
        residual = residual + self._tie_breaker * (residual.std() if chosen else 0)
        return Residuals(candidates, residual, error, parameters)

    def partial_information(self, candidate: int, given: list[int], estimator: Estimator) -> float:
        left = self.residuals(given, [candidate])
        pair = left.candidates[0], left.target
        estimate = estimator.between(*(estimator.encode(values)[None] for values in pair))
        return estimator.unblurred(float(estimate[0, 0]), *pair)

    def _target(self, basis: Floats) -> Floats:
        """Under the Box-Cox transform that the trend fits best."""
        data = self.data
        if self.box_cox is None:
            return data.responses() if data.is_classes else standardised(data.responses())
        best = self.box_cox.best(lambda z: z - np.dot(np.dot(z.astype(np.float32), basis.T), basis))
        return best.apply(data.y)[:, None]

    def _trend_basis(self, chosen: list[int]) -> Floats:
        """Orthonormal rows: a curve per input and a twist per pair, as the rows allow."""
        data = self.data
        columns: list[Floats] = [np.ones(data.rows)]
        inputs = chosen if self.guided else []
        numeric = [j for j in inputs if not data.candidates[j].levels]
        for j in inputs:
            categorical = data.candidates[j].levels
            columns += (
                [*indicators(data.x[:, j]).T] if categorical else [standardised(data.x[:, j])]
            )
        scores = [self.scaled[j] for j in numeric]
        angles = [np.float32(np.pi) * scipy.special.ndtr(score) for score in scores]
        curves = [*scores, *(s**2 for s in scores), *(s * s**2 for s in scores)]
        curves += [np.cos(k * angle) for k in (1, 2, 3) for angle in angles]
        twists = [a * b for a, b in combinations(scores[:8], 2)]
        columns += [*curves[: 2 * len(scores)], *twists, *curves[2 * len(scores) :]][
            : data.rows // 8
        ]
        return orthonormal(np.array(columns, np.float32), np.float32)

    def _left_over(
        self, chosen: list[int], wanted: list[int], further: Floats, basis: Floats
    ) -> tuple[Floats, float]:
        """What the trend and then leave-one-out Nadaraya-Watson leave, and the hat matrix's trace.

        Of the wanted candidates, and then of the rows of `further`. One array holds first the
        kernel's fit and then the result, since it is as large as the candidates.
        """
        data, picked = self.data, np.array(wanted, np.intp)

        def observed(rows: slice | Ints) -> Floats:
            return np.vstack([self.scaled[:, rows][picked], further[:, rows]])

        def less_trend(rows: slice | Ints) -> Floats:
            left = observed(rows)
            left -= slopes @ basis[:, rows]
            return left

        blocks = chunks(data.rows, max(256, 200_000 // (len(wanted) + 50)))
        slopes = np.sum(
            self.monitor.map(lambda rows: np.dot(observed(rows), basis[:, rows].T), blocks), axis=0
        )
        result, trace = np.zeros((len(slopes), data.rows), np.float32), 0.0
        worth = np.ones(len(slopes), np.float32)
        if chosen:
            points, batches = self._points(chosen), data.dependence.batches
            anchors = np.ascontiguousarray(points[self.anchors].T)
            known = np.ones((len(slopes) + 1, len(self.anchors)), np.float32)
            known[:-1] = less_trend(self.anchors)

            groups = np.arange(data.rows) if batches is None else np.array(batches, np.intp)
            anchor_groups = groups[self.anchors]

            def fit_block(rows: slice) -> Floats:
                # A row's own batch is left out, or it would fit all that the batch shares.
                sums = weighted_sums(points[rows], groups[rows], anchors, anchor_groups, known)
                # With a trend to fall back on, a point with no neighbours is left at the trend.
                result[:, rows] = fit = sums[:-1] / (sums[-1] + self.guided)
                own = (1 / (1 + sums[-1][self._is_anchor[rows]])).sum()
                sizes = np.vecdot(fit, less_trend(rows)), np.vecdot(fit, fit)
                return np.array([*sizes, np.full(len(fit), own)])

            parts = chunks(data.rows, max(256, min(1024, 60_000 // len(known))))
            cross, size, traces = np.sum(self.monitor.map(fit_block, parts), axis=0)
            if self.guided:  # Where the trend left only noise, the kernel's fit is noise too.
                worth = np.clip(cross / (size + 1e-20), 0, 1)
            trace = float(traces[-1] * worth[-1])

        def subtract(rows: slice) -> None:
            result[:, rows] = less_trend(rows) - worth[:, None] * result[:, rows]

        self.monitor.map(subtract, blocks)
        return result, len(basis) + trace

    def _points(self, chosen: list[int]) -> Floats:
        """Each row's place among the chosen inputs, in bandwidths."""
        data = self.data
        axes = [
            indicators(data.x[:, j]).T * 2 if data.candidates[j].levels else self.scaled[j : j + 1]
            for j in chosen
        ]
        bandwidth = (4 / ((len(chosen) + 2) * len(self.anchors))) ** (1 / (len(chosen) + 4))
        return np.ascontiguousarray(np.vstack(axes).T / bandwidth, np.float32)


def _category_residual(observed: Floats, left: Floats, place: Floats | float = 0.5) -> Floats:
    """Where each row's category lies in its fitted distribution: the probability-scale residual."""
    order = np.lexsort((observed.argmax(axis=1), -observed.sum(axis=1)))  # Labels do not matter.
    chances = np.clip(observed - left, 1e-4, 1)[order]
    chances /= chances.sum(axis=0)
    return np.asarray(((chances.cumsum(axis=0) - chances * place) * observed[order]).sum(axis=0))


def _evened(residual: Floats, fitted: Floats) -> Floats:
    """Divided by its usual size at that level of the fit: noise often grows with the signal.

    The size is continuous in the fit. Rows with equal inputs have fits that differ by rounding
    alone, so ranks or groups of the fits would depend on the processor.
    """
    count = int(np.clip(len(residual) // 60, 1, 12))
    knots = np.sort(fitted)[((np.arange(count) + 0.5) * len(fitted) / count).astype(np.intp)]
    knots = knots[np.diff(knots, prepend=-np.inf) > _SAME_FIT]
    place = np.interp(fitted, knots, np.arange(len(knots)))
    below = place.astype(np.intp)
    share = place - below

    def by_knot(values: Floats | float) -> Floats:
        sums = np.bincount(below, (1 - share) * values, len(knots))
        sums[1:] += np.bincount(below, share * values, len(knots))[:-1]
        return np.asarray(sums, float)

    sizes = by_knot(np.abs(residual)) / by_knot(1.0)
    return np.asarray(residual / (np.interp(fitted, knots, sizes) + 1e-9))
