"""The noise model, and how much an apparent gain is worth under it."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import scipy

from varsieve.engine.core.arrays import Flags, Floats, Ints
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.kernels.responses import prewhitened, without_profile

_MOST_ORDER = 32
"""A slow drift under sensor noise needs a long autoregression."""
_HUBER = 3.0
"""Errors beyond this many mean absolute errors count as outliers."""
_NEIGHBOURING_FREQUENCIES = 17
_PEAK = 0.7
"""Shifts at which an effect resembles itself this nearly as well as at the best are its cycles."""
_TAKEN_OUT = 0.6
"""Of an effect, before the errors' sizes are read. With none out, the steps of a plant test would
count as noise; with all, one coincidence of two spikes would count as proof."""


@dataclass(frozen=True, eq=False)
class NoiseModel:
    """Generalised least squares: an autoregressive filter within stretches, and then weights."""

    starts: Ints
    weights: Floats
    phases: Ints | None = None
    """Each row's place in the day or the week. The mean at each is taken out."""
    coefficients: Floats = field(default_factory=lambda: np.zeros(0))

    def whiten(self, columns: Floats) -> Floats:
        if self.phases is None:
            return prewhitened(columns, self.coefficients, self.starts, self.weights)
        white = prewhitened(columns, self.coefficients, self.starts, np.ones(len(self.weights)))
        return without_profile(white, self.phases, self.weights)

    def traced_back(self, white: Floats) -> Floats:
        """A column times this is its whitened form times `white`, but for the stretches' ends."""
        backwards = np.ascontiguousarray((white * self.weights)[None, ::-1])
        whole = np.array([0, len(white)])
        return prewhitened(backwards, self.coefficients, whole, np.ones(len(white)))[0, ::-1]

    def refitted(self, errors: Floats, known: Flags, filters: bool) -> Self:
        """To the unfiltered errors of a model whose inputs are `known` in those rows."""
        weights = known.astype(float)
        if not filters:
            return replace(self, weights=weights, coefficients=np.zeros(0))
        if self.phases is not None:
            errors = without_profile(errors[None].copy(), self.phases, weights)[0]
        coefficients = _autoregression(errors[known] - errors[known].mean(), self.starts, known)
        white = replace(self, weights=weights, coefficients=coefficients).whiten(errors[None])[0]
        sizes = np.abs(white - weights * white.sum() / weights.sum())
        limit = _HUBER * sizes.sum() / weights.sum() + 1e-12
        weights *= np.sqrt(limit / np.maximum(sizes, limit))
        return replace(self, weights=weights, coefficients=coefficients)


def _autoregression(errors: Floats, starts: Ints, known: Flags) -> Floats:
    """By least squares, since Yule-Walker leaves memory in very slow errors; order by BIC."""
    most = min(_MOST_ORDER, len(errors) // 20)
    begins = np.cumulative_sum(known, include_initial=True)[starts]
    usable = np.ones(len(errors), bool)
    most = min(most, int(np.diff(begins).max()) // 4)
    usable[np.minimum(begins[:-1, None] + np.arange(most), len(errors) - 1)] = False
    rows = np.flatnonzero(usable)
    if most < 1 or len(rows) < 5 * most:
        return np.zeros(0)
    rows = rows[spread_rows(len(rows), 6000)]
    lagged = errors[rows[:, None] - np.r_[1 : most + 1, 0]]
    gram = np.dot(lagged.T, lagged)
    lower = np.linalg.cholesky(gram + (1e-10 * gram[0, 0] + 1e-300) * np.eye(most + 1))
    left = np.cumsum(lower[-1, ::-1] ** 2)[::-1]
    order = int(np.argmin(len(rows) * np.log(left) + np.log(len(rows)) * np.arange(most + 1)))
    if not order:
        return np.zeros(0)
    return np.asarray(np.linalg.solve(lower[:order, :order].T, lower[-1, :order]))


def inflation(effect: Floats, errors: Floats, sharp: bool) -> float:
    """How many times more the product of the two varies than it would on independent, even rows.

    Rows count for less where both series have their power at the same frequencies, or at the same
    times. If `sharp`, each frequency stands alone, which is the variance over all circular shifts:
    a shared season or trend is then one coincidence, however long the record.
    """
    size = scipy.fft.next_fast_len(len(effect), real=True)
    pair = np.array([v / (np.linalg.norm(v) + 1e-300) for v in (effect, errors)], np.float32)
    powers = np.abs(scipy.fft.rfft(pair, size)).astype(float) ** 2
    if not sharp:
        powers[1] = scipy.ndimage.uniform_filter1d(powers[1], _NEIGHBOURING_FREQUENCIES)
    in_frequency = powers[0] @ powers[1] / len(powers[0])
    left = pair[1] - _TAKEN_OUT * (pair[0] @ pair[1]) * pair[0]
    in_time = len(effect) * float(np.dot(pair[0] ** 2, left**2))
    # Proof of a new variable assumes the worst, that the two multiply.
    both = max(in_frequency, 1) * max(in_time, 1)
    return float(both if sharp else max(in_frequency, in_time, 1))


def is_shared_cycle(effect: Floats, errors: Floats) -> bool:
    """Whether they agree about as well some whole cycles apart, though the effect itself differs.

    Sharp cycles, such as batches, share too many harmonics for `inflation` to see through.
    """
    size = scipy.fft.next_fast_len(len(effect), real=True)
    spectra = scipy.fft.rfft([effect, errors], size)
    own, crossed = scipy.fft.irfft(spectra * spectra[0].conj(), size)
    far = slice(size // 20, size // 2)
    peaks = own[far] >= _PEAK * own[far].max()
    if not peaks.any():
        return False
    likeness, agreement = (np.mean(c[far][peaks]) / (c[0] + 1e-300) for c in (own, crossed))
    return bool(agreement > max(0.5, likeness + 0.15))
