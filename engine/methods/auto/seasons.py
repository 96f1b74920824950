"""Trends and cycles in time, which compete with the candidates so that none wins by sharing one."""

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.methods.auto.features import CLOCK, Feature
from varsieve.engine.stats.scaling import ranks, standardised

_PADDING = 16


def clock_features(data: Dataset, time: Floats) -> list[Feature]:
    """A trend and the target's strongest cycles, except those that a candidate spells out."""
    if (
        data.own_past.any()
        or data.rows < 50
        or time.max() > 50 * data.rows
        or not _runs_in_time(data)
    ):
        return []
    features = []
    order = np.argsort(time, kind="stable")[:: max(1, data.rows // 500)]
    changes = np.diff(_values(data, order), axis=0)
    if not np.any(
        (changes > 0).any(axis=0) != (changes < 0).any(axis=0)
    ):  # None runs one way only.
        features += [Feature(CLOCK, shape) for shape in ("line", "square", "cube")]
    for frequency in _cycles(data.y, time):
        if not _spelled_out(data, time, 1 / frequency):
            harmonics = [k * frequency for k in (1, 2, 3) if k * frequency < 0.5]
            features += [Feature(CLOCK, wave, f) for f in harmonics for wave in ("sin", "cos")]
    return features


def _runs_in_time(data: Dataset) -> bool:
    """Without times or lags, the rows are a series only if the target and most candidates drift."""
    if data.is_series or not data.serial or data.is_classes:
        return data.is_series
    series = standardised(
        _values(data, np.arange(min(data.rows, 2000, 10**6 // len(data.candidates) + 50)))
    )
    memory = (series[1:] * series[:-1]).mean(axis=0)
    return bool(min(memory[-1], np.median(memory)) > 0.3)


def _values(data: Dataset, rows: Ints) -> Floats:
    """The target comes last: one on a timetable is for its inputs to explain, not for time."""
    return np.column_stack([data.x[rows], data.y[rows]])


def _cycles(y: Floats, time: Floats) -> list[float]:
    """The frequencies of up to three sharp peaks of the periodogram, none a harmonic of another."""
    ranked = ranks(y).astype(float)
    level = ranked - np.polyval(np.polyfit(time / time.max(), ranked, 1), time / time.max())
    series = np.bincount(time.round().astype(np.intp), level)
    padding = _PADDING if len(series) < 100_000 else 4
    size = 1 << int(padding * len(series)).bit_length()
    power, width = np.abs(np.fft.rfft(series, size)) ** 2, size // len(series)
    free = power.copy()
    free[: 3 * width // 2] = 0  # Slower than this is a trend.
    found: list[float] = []
    for _ in range(6):
        peak = int(np.argmax(free))
        free[max(0, peak - 3 * width) : peak + 3 * width] = 0
        around = power[max(0, peak - 10 * width) : peak + 10 * width]
        if not width <= peak < len(power) - 1 or power[peak] < 12 * np.median(around):
            continue
        left, middle, right = power[peak - 1 : peak + 2]
        vertex = (left - right) / (2 * (left - 2 * middle + right) - 1e-30)  # Of a parabola.
        frequency = (peak + np.clip(vertex, -1, 1)) / size
        if all(abs(frequency - k * known) > 1 / len(series) for known in found for k in (2, 3)):
            found.append(float(frequency))
    return found[:3]


def _spelled_out(data: Dataset, time: Floats, period: float) -> bool:
    """Whether some candidate, such as the hour or the month, repeats itself with this period."""
    order = np.argsort(time, kind="stable")
    rows = order[:: max(1, data.rows // 300)]
    for multiple in (1, 2, 3):  # The peak may be a harmonic of the true period.
        now = rows[time[rows] + multiple * period <= time.max()]
        if len(now) < 20:
            break
        later, halfway = (
            order[np.searchsorted(time[order], time[now] + span - 0.5)]
            for span in (multiple * period, multiple * period / 2)
        )
        slack = 0.03 * np.ptp(_values(data, rows), axis=0)
        same, same_halfway = (
            (np.abs(_values(data, other) - _values(data, now)) <= slack).mean(axis=0)
            for other in (later, halfway)
        )
        if ((same > 0.85) & (same_halfway < 0.6)).any():
            return True
    return False
