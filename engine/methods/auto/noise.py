"""The errors' own structure, turned into a plain least-squares problem.

Skew becomes a change of scale, uneven noise becomes weights, autocorrelation becomes a filter,
outliers are clipped, and classes become one step of logistic regression.
"""

from dataclasses import dataclass, replace

import numpy as np

from varsieve.engine.core.arrays import Flags, Floats, Ints
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.monitor import parallel_map
from varsieve.engine.kernels.columns import products_of, whiten
from varsieve.engine.methods.auto.features import LONG_RECORD
from varsieve.engine.stats.autocorrelation import autoregression, hac_inflation
from varsieve.engine.stats.box_cox import scales_of
from varsieve.engine.stats.regression import least_squares, logistic, orthonormal
from varsieve.engine.stats.scaling import ranks

_NO_MEMORY = np.zeros(0, np.float32)


@dataclass(frozen=True)
class Working:
    """`response`, of shape (responses, rows), is `target` whitened, weighted and clipped."""

    target: Floats
    response: Floats
    weights: Floats
    memory: Floats
    floor: float = 0.0
    """Added to the residual variance, where that alone would overstate the evidence."""
    offset: float = 0.0
    """The deviance that the scale, the weights and the filter add, so that fits can be compared."""

    def columns(self, features: Floats, factors: Ints, rows: slice = slice(0, None)) -> Floats:
        """The products that `factors` name, whitened and weighted."""
        start = max(0, rows.start - len(self.memory))
        weights = self.weights[start : rows.stop]
        products = products_of(features, factors, start, start + len(weights))
        return whiten(products, weights, self.memory)[:, rows.start - start :]

    def whitened(self, rows: Floats) -> Floats:
        return whiten(np.array(rows, np.float32, order="C"), self.weights, self.memory)

    def traced_back(self, residual: Floats) -> Floats:
        """A raw column times this equals its whitened form times `residual`."""
        weighted = residual * self.weights
        result = weighted.copy()
        for k, share in enumerate(self.memory, 1):
            result[:, :-k] -= share * weighted[:, k:]
        return result


class Noise:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        # With the target's own lags on offer, its memory is theirs to explain.
        self.whitens = data.serial and not data.own_past.any()
        self.scales = None if data.is_classes else scales_of(data.y)
        self.observed = data.responses().T
        # A target that rests at a limit, such as no flow, is easy there and says little of the
        # noise.
        piled = np.zeros(data.rows, bool)
        for limit in (data.y.min(), data.y.max()):
            piled |= (data.y == limit) & (np.mean(data.y == limit) > 0.15)
        self.free = ~piled if (~piled).sum() >= 20 else np.ones(data.rows, bool)

    def fit(self, columns: Floats, terms: int, whiten: bool, logit: bool) -> Working:
        """`columns` are the model's own `terms`, and then a few plain shapes of each variable."""
        whiten, design, spare = whiten and self.whitens, columns[:terms], columns[terms:]
        if self.scales is None:
            return self._logits(design) if logit else self._indicators(design, whiten)
        scale = 0
        if len(design) > 1:
            # The spare shapes keep the terms, which were picked on one scale, from favouring it.
            used = columns if len(columns) < self.data.rows / 5 else design
            left = self.scales.values.T - least_squares(used, self.scales.values.T)
            misses = np.array(parallel_map(lambda row: np.abs(row - np.median(row)).mean(), left))
            merit = self.scales.stretch - self.data.rows * np.log(misses + 1e-6)
            merit[0] += 5
            scale = int(np.argmax(merit))
        working = self._numbers(self.scales.values[None, :, scale], design, spare, whiten)
        return replace(working, offset=working.offset - 2 * self.scales.stretch[scale])

    def _numbers(self, y: Floats, design: Floats, spare: Floats, whiten: bool) -> Working:
        working = Working(y, y, np.ones(self.data.rows, np.float32), _NO_MEMORY)
        if whiten:
            working = _with_memory(working, design)
        response = working.whitened(y)
        left = response - self._robust_fit(working.whitened(design), response)[0]
        working = replace(working, weights=_weights(left[0], (y - left)[0], spare, self.free))
        fitted, response = self._robust_fit(working.whitened(design), working.whitened(y))
        left = response - fitted
        variance = np.mean(left**2)
        floor = max(np.mean(left[:, self.free] ** 2) - variance, 0) + 1e-5 * response.var() + 1e-12
        if self.data.serial and not self.whitens and len(design) > 1:
            # Only a root of it: the second look at each input makes the full correction.
            floor += variance * (hac_inflation(response - response.mean(), left, 30) ** 0.3 - 1)
        offset = len(working.memory) * np.log(self.data.rows) - 2 * np.log(working.weights).sum()
        return replace(working, response=response, floor=float(floor), offset=float(offset))

    def _robust_fit(self, columns: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The fit, and Huber's pseudo-response, on which least squares is robust."""
        basis, response = orthonormal(columns), y
        judged = np.flatnonzero(self.free)[:: max(1, self.data.rows // 5000)]
        for _ in range(6):
            fitted = response @ basis.T @ basis
            sizes = np.sort(np.abs((left := y - fitted)[0, judged]))
            limit = max(
                3.3 * sizes[len(sizes) // 2], sizes[len(sizes) * 4 // 5], 0.3 * sizes.mean()
            )
            response = fitted + np.clip(left, -limit, limit) / np.mean(sizes <= limit)
        return fitted, response

    def _indicators(self, design: Floats, whiten: bool) -> Working:
        """Least squares on the classes themselves: blunt, but it cannot be led astray."""
        left = self.observed - least_squares(design, self.observed)
        sizes, axes = np.linalg.eigh(np.cov(left) + 0.1 * np.cov(self.observed))
        response = (axes[:, 1:] / np.sqrt(sizes[1:])).T @ self.observed
        working = Working(
            self.observed, response, np.ones(self.data.rows, np.float32), _NO_MEMORY, floor=0.05
        )
        if whiten:
            working = _with_memory(working, design)
        offset = self.data.rows * np.log(sizes[1:]).sum()
        return replace(working, response=working.whitened(response), offset=offset)

    def _logits(self, design: Floats) -> Working:
        _, logits = logistic(design, self.observed)
        chances, logits = np.exp(logits), logits - logits.mean(axis=0)
        # Each row's covariance is taken as its own uncertainty times one matrix for all rows.
        doubt = 1 - (chances**2).sum(axis=0) + 1e-9
        shared = (np.diag(chances.sum(axis=1)) - chances @ chances.T) / doubt.sum()
        sizes, axes = (part[..., 1:] for part in np.linalg.eigh(shared))
        doubt += 0.1 * doubt.mean()
        roots = np.sqrt(np.maximum(sizes, 1e-6))[:, None]
        surprise = axes.T @ (self.observed - chances) / (roots * doubt)
        working = Working(
            self.observed,
            roots * (axes.T @ logits) + surprise,
            np.sqrt(doubt).astype(np.float32),
            _NO_MEMORY,
        )
        # Classes have a known noise level, which a nearly perfect fit must not be allowed to
        # shrink.
        floor = max(1 - float(np.mean(working.whitened(surprise) ** 2)), 1e-9)
        return replace(working, response=working.whitened(working.response), floor=floor)


def _with_memory(working: Working, design: Floats) -> Working:
    """The filter and the slopes depend on each other, so they are fitted in turn."""
    columns, response = working.whitened(design), working.whitened(working.response)
    left = response - least_squares(columns, response)
    for _ in range(4):
        trial = replace(working, memory=autoregression(left))
        if not len(trial.memory) or len(design) == 1:
            break
        filtered = trial.whitened(design).astype(float)
        cross = filtered @ trial.whitened(working.response).T
        slopes = np.linalg.lstsq(filtered @ filtered.T, cross, 1e-12)[0]
        left = response - slopes.T @ columns
        left -= least_squares(columns[:1], left)
    return trial


def _weights(residual: Floats, fitted: Floats, spare: Floats, free: Flags) -> Floats:
    """One over the noise's size, if that clearly varies with the fit or the inputs."""
    ones, rows = np.ones(len(residual), np.float32), free.sum()
    if not len(spare) or rows < 100:
        return ones
    judged = np.flatnonzero(free)[:: 1 + rows // LONG_RECORD]
    sizes = np.abs(residual[judged])
    logs = np.log(sizes + 0.3 * np.median(sizes) + 0.03 * sizes.mean() + 1e-9)
    place = ranks(fitted) * 2 - 1
    columns = np.vstack([ones, place, place**2, place * place**2, spare], dtype=np.float32)
    np.clip(columns, -2.5, 2.5, out=columns)
    best, lowest = np.zeros(len(ones)), len(logs) * np.log(logs.var() + 1e-12)
    for used in (columns[:4], columns):
        known = used[:, judged].astype(float)
        smooth = np.linalg.lstsq(known @ known.T, known @ logs, 1e-10)[0].astype(np.float32) @ used
        cost = len(logs) * np.log(np.mean((logs - smooth[judged]) ** 2) + 1e-12) + 4 * len(used)
        if cost < lowest:
            best, lowest = np.clip(smooth, smooth[free].min(), smooth[free].max()), cost
    # The floor under the logarithm flattens the fit, and 1.3 restores it.
    return np.exp(-np.clip(1.3 * (best - np.median(best[judged])), -1.2, 2.5)).astype(np.float32)
