"""The errors' own structure, turned into a plain least-squares problem.

Skew becomes a Box-Cox transform; dependence and uneven noise become GLS; outliers become Huber's
pseudo-response; and classes become one IRLS step of logistic regression.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Flags, Floats
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.dependence import Dependence
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.methods.auto.gls import Gls
from varsieve.engine.stats.autocorrelation import fit_autoregression, intraclass
from varsieve.engine.stats.box_cox import BoxCox, BoxCoxFamily
from varsieve.engine.stats.regression import (
    combined,
    cross,
    inverse_root,
    least_squares,
    logistic,
    slopes_of,
)
from varsieve.engine.stats.scaling import ranks

_JUDGED_ROWS = 8000
"""Enough to measure the noise to 1%."""
_PILE = 0.15
"""With this share of its rows at its lowest or highest value, a target rests at a limit."""
_FEWEST_ROWS = 20
_ROWS_PER_COLUMN = 5
_BOX_COX_MARGIN = 5
"""In log likelihood: the 1% point for the best of the family's six transforms."""
_GLS_ROUNDS, _HUBER_ROUNDS = 4, 6
_HUBER_LIMIT = 3.3
"""In median sizes of the residuals: 2.2 standard deviations, which costs normal errors 0.5%."""
_PRECISION = 1e-5
"""Of the target's variance. Single precision cannot tell apart fits that leave less."""
_CLASS_FLOOR = 0.1
"""Of the classes' variance, or of a row's usual IRLS weight. It bounds what a sure row can say."""
_TIMETABLE_ROWS, _EXACT = 1000, 1e-8
_ROWS_FOR_WEIGHTS = 100
_LOG_FLOOR = 0.3
"""Of the median size, added before the logarithm so that a tiny residual is no outlier."""
_LOG_WEIGHTS = (-2.5, 1.2)
"""A row counts at most 3 times as much as the usual row, and at least a twelfth as much."""


@dataclass(frozen=True)
class Working:
    """`response`, of shape (responses, rows), is `target` after `gls`, with outliers clipped."""

    target: Floats
    response: Floats
    gls: Gls
    floor: float = 0.0
    """Added to the residual variance, where that alone would overstate the evidence."""
    offset: float = 0.0
    """The deviance that the transform and `gls` add, so that fits can be compared."""
    box_cox: BoxCox | None = None
    used: Flags | None = None

    @property
    def rows(self) -> int:
        return self.response.shape[1] if self.used is None else int(self.used.sum())

    def only(self, rows: Flags) -> Self:
        if rows.all():
            return self
        gls = self.gls
        loadings = gls.loadings * rows if len(gls.loadings) else gls.loadings
        gls = replace(gls, weights=gls.weights * rows, loadings=loadings)
        return replace(self, response=self.response * rows, gls=gls, used=rows)


class ErrorModel:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        # The target's own lags are correlated with earlier errors, which would bias GLS.
        self.whitens = not (data.own_past.any() or _is_on_timetable(data))
        self.family = None if data.is_classes else BoxCoxFamily(data.y)
        self.observed = data.responses().T
        # A target that rests at a limit, such as no flow, says little of the noise there.
        piled = np.zeros(data.rows, bool)
        for limit in (data.y.min(), data.y.max()):
            piled |= (data.y == limit) & (np.mean(data.y == limit) > _PILE)
        self.free = ~piled if (~piled).sum() >= _FEWEST_ROWS else np.ones(data.rows, bool)
        self.judged = np.flatnonzero(self.free)[spread_rows(int(self.free.sum()), _JUDGED_ROWS)]

    def fit(self, design: Floats, spare: Floats, filtered: bool, logit: bool) -> Working:
        """`design` holds the terms, and `spare` a few plain shapes of each of their variables."""
        if self.family is None:
            return self._logits(design) if logit else self._indicators(design, filtered)
        box_cox, y = self.family.transforms[0], self.family.values[:1]
        gls = self._dependent(y, design, filtered)
        if len(design) > 1:
            # The spare shapes keep the terms, which were picked on one scale, from favouring it.
            is_roomy = (len(design) + len(spare)) * _ROWS_PER_COLUMN < self.data.rows
            used = gls(np.vstack([design, spare]) if is_roomy else design)
            box_cox = self.family.best(partial(_whitened_residual, gls, used), _BOX_COX_MARGIN)
        if not box_cox.is_linear:
            y = self.family.values[None, self.family.transforms.index(box_cox)]
            gls = self._dependent(y, design, filtered)
        working = self._numbers(y, design, spare, gls)
        return replace(working, box_cox=box_cox, offset=working.offset - 2 * box_cox.log_slope)

    def _numbers(self, y: Floats, design: Floats, spare: Floats, gls: Gls) -> Working:
        response = gls(y)
        left = response - self._huber(gls(design), response)[0]
        if (weights := self._weights(left[0], (y - left)[0], spare)) is not None:
            filtered = Gls(gls.weights * weights, gls.ar_coefficients, gls.breaks, gls.carried)
            gls = (
                self._with_batches(filtered, _residual(y, design, gls), design)
                if len(gls.loadings)
                else filtered
            )
        fitted, response = self._huber(gls(design), gls(y))
        left = response - fitted
        floor = max(np.mean(left[:, self.free] ** 2) - np.mean(left**2), 0)
        floor += _PRECISION * response.var() + 1e-12
        return Working(y, response, gls, float(floor), gls.deviance)

    def _dependent(self, y: Floats, design: Floats, filtered: bool) -> Gls:
        """Feasible GLS: the slopes and the errors' dependence are fitted in turn."""
        dependence, gls = self.data.dependence, Gls.plain(self.data.rows)
        for _ in range(_GLS_ROUNDS if self.whitens else 0):
            residual, gls = _residual(y, design, gls), Gls.plain(self.data.rows)
            if filtered and dependence.serial:
                gls = Gls.filtering(fit_autoregression(residual, dependence), dependence)
            gls = self._with_batches(gls, residual, design)
            if len(design) == 1 or not gls.is_dependent:
                break
        return gls

    def _with_batches(self, gls: Gls, residual: Floats, design: Floats) -> Gls:
        if (batches := self.data.dependence.batches) is None:
            return gls
        between = intraclass(design - design.mean(axis=1, keepdims=True), batches)
        return gls.with_batches(gls(residual), batches, 1 + round(between.sum()))

    def _huber(self, columns: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The fit, and the pseudo-response on which least squares gives it."""
        root, response = inverse_root(cross(columns, columns)), y
        for _ in range(_HUBER_ROUNDS):
            fitted = combined(cross(response, columns) @ root.T @ root, columns)
            sizes = np.sort(np.abs((left := y - fitted)[0, self.judged]))
            # Where most rows fit exactly, the rest must not all pass for outliers.
            limit = max(
                _HUBER_LIMIT * sizes[len(sizes) // 2],
                sizes[len(sizes) * 4 // 5],
                0.3 * sizes.mean(),
            )
            response = fitted + np.clip(left, -limit, limit) / np.mean(sizes <= limit)
        return fitted, response

    def _weights(self, residual: Floats, fitted: Floats, spare: Floats) -> Floats | None:
        """One over the noise's size, if that clearly varies with the fit or the inputs."""
        judged = self.judged
        if not len(spare) or len(judged) < _ROWS_FOR_WEIGHTS:
            return None
        sizes = np.abs(residual[judged])
        logs = np.log(sizes + _LOG_FLOOR * (np.median(sizes) + 0.1 * sizes.mean()) + 1e-9)
        place = ranks(fitted) * 2 - 1
        cubic = [np.ones_like(place), place, place * place, place * place * place]
        columns = np.vstack([*cubic, spare], dtype=np.float32)
        np.clip(columns, -2.5, 2.5, out=columns)
        best, lowest = None, len(logs) * np.log(logs.var() + 1e-12)
        for used in (columns[: len(cubic)], columns):
            smooth = combined(slopes_of(used.take(judged, axis=1), logs[None])[0], used)[0]
            # Twice AIC's penalty, since weights that fit chance would make false evidence.
            cost = len(logs) * np.log(np.mean((logs - smooth[judged]) ** 2) + 1e-12) + 4 * len(used)
            if cost < lowest:
                best, lowest = np.clip(smooth, smooth[judged].min(), smooth[judged].max()), cost
        if best is None:
            return None
        # The floor under the logarithm flattens the fit by about as much.
        logs = (1 + _LOG_FLOOR) * (np.median(best[judged]) - best)
        return np.asarray(np.exp(np.clip(logs, *_LOG_WEIGHTS)), np.float32)

    def _indicators(self, design: Floats, filtered: bool) -> Working:
        """Least squares on the classes themselves: blunt, but it cannot be led astray."""
        left = self.observed - least_squares(design, self.observed)
        sizes, axes = np.linalg.eigh(np.cov(left) + _CLASS_FLOOR * np.cov(self.observed))
        sizes = np.maximum(sizes[1:], 1e-12)
        response = (axes[:, 1:] / np.sqrt(sizes)).T @ self.observed
        gls = self._dependent(response, design, filtered)
        offset = self.data.rows * np.log(sizes).sum()
        return Working(self.observed, gls(response), gls, _CLASS_FLOOR / 2, offset)

    def _logits(self, design: Floats) -> Working:
        _, logits = logistic(design, self.observed)
        chances, logits = np.exp(logits), logits - logits.mean(axis=0)
        # Each row's covariance is taken as its own Gini impurity times one matrix for all rows.
        impurity = 1 - (chances**2).sum(axis=0) + 1e-9
        shared = (np.diag(chances.sum(axis=1)) - chances @ chances.T) / impurity.sum()
        sizes, axes = (part[..., 1:] for part in np.linalg.eigh(shared))
        impurity += _CLASS_FLOOR * impurity.mean()
        roots = np.sqrt(np.maximum(sizes, 1e-6))[:, None]
        residual = axes.T @ (self.observed - chances) / (roots * impurity)
        gls = Gls(np.sqrt(impurity).astype(np.float32))
        # Classes have a dispersion of 1, which a nearly perfect fit must not shrink.
        floor = max(1 - float(np.mean(gls(residual) ** 2)), 1e-9)
        return Working(self.observed, gls(roots * (axes.T @ logits) + residual), gls, floor)


def _is_on_timetable(data: Dataset) -> bool:
    """Whether the target's past fixes it exactly, so that a filter would leave nothing of it."""
    first = Dependence(steps=data.steps[:_TIMETABLE_ROWS], serial=data.serial)
    return fit_autoregression(data.y[None, :_TIMETABLE_ROWS], first).unexplained < _EXACT


def _whitened_residual(gls: Gls, whitened_design: Floats, y: Floats) -> Floats:
    response = gls(y)
    return response - least_squares(whitened_design, response)


def _residual(y: Floats, design: Floats, gls: Gls) -> Floats:
    """Centred, and as it is before whitening."""
    left = y - slopes_of(gls(design), gls(y))[0] @ design
    return np.asarray(left - left.mean(axis=1, keepdims=True))
