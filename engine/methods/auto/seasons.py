"""Trends and cycles in time, which compete with the candidates so that none wins by sharing one."""

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.methods.auto.features import CLOCK, Feature
from varsieve.engine.stats.scaling import ranks, standardised

_FEWEST_ROWS = 50
_SPARSEST = 50
"""Steps for each row. A periodogram of sparser rows would be nearly all gaps."""
_SAMPLE_ROWS, _SAMPLE_VALUES = 500, 10**6
_DRIFT = 0.3
"""The correlation of neighbours from which undated rows count as a series."""
_PADDING, _PADDED_VALUES = 16, 1_600_000
"""Zeros that place a peak finely enough for a cycle to stay in phase over the record."""
_HARMONICS = (1, 2, 3)
_PEAKS, _CYCLES = 6, 3
_SHARPNESS = 12
"""Times the median power nearby. One frequency in 4,000 has that by chance."""
_LOBE, _NEARBY = 3, 10
"""In cycles over the record: a peak's own width, and that of its surroundings."""
_SAME, _MOSTLY, _OFTEN = 0.03, 0.85, 0.6
"""A timetable is mostly back within 3% of its range after a period, but not often halfway."""
_FEWEST_RETURNS = 20


def clock_features(data: Dataset, time: Floats) -> list[Feature]:
    """A trend and the target's strongest cycles, except those that a candidate spells out."""
    if (
        data.own_past.any()
        or data.rows < _FEWEST_ROWS
        or time.max() > _SPARSEST * data.rows
        or not _runs_in_time(data)
    ):
        return []
    features = []
    order = np.argsort(time, kind="stable")[spread_rows(data.rows, _SAMPLE_ROWS)]
    changes = np.diff(_values(data, order), axis=0)
    if not np.any(
        (changes > 0).any(axis=0) != (changes < 0).any(axis=0)
    ):  # None runs one way only.
        features += [Feature(CLOCK, shape) for shape in ("line", "square", "cube")]
    for frequency in _cycles(data.y, time):
        if not _spelled_out(data, time, 1 / frequency):
            harmonics = [k * frequency for k in _HARMONICS if k * frequency < 0.5]
            features += [Feature(CLOCK, wave, f) for f in harmonics for wave in ("sin", "cos")]
    return features


def _runs_in_time(data: Dataset) -> bool:
    """Without times or lags, the rows are a series only if the target and most candidates drift."""
    if data.is_series or not data.serial or data.is_classes:
        return data.is_series
    series = standardised(
        _values(
            data,
            np.arange(min(data.rows, 4 * _SAMPLE_ROWS, _SAMPLE_VALUES // len(data.candidates))),
        )
    )
    correlations = (series[1:] * series[:-1]).mean(axis=0)
    return bool(min(correlations[-1], np.median(correlations)) > _DRIFT)


def _values(data: Dataset, rows: Ints) -> Floats:
    """The target comes last: one on a timetable is for its inputs to explain, not for time."""
    return np.column_stack([data.x[rows], data.y[rows]])


def _cycles(y: Floats, time: Floats) -> list[float]:
    """The frequencies of up to three sharp peaks of the periodogram, none a harmonic of another."""
    ranked = ranks(y).astype(float)
    level = ranked - np.polyval(np.polyfit(time / time.max(), ranked, 1), time / time.max())
    series = np.bincount(time.round().astype(np.intp), level)
    padding = np.clip(_PADDED_VALUES // len(series), _PADDING // 4, _PADDING)
    size = 1 << int(padding * len(series)).bit_length()
    power, width = np.abs(np.fft.rfft(series, size)) ** 2, size // len(series)
    free = power.copy()
    free[: _LOBE * width // 2] = 0  # Slower than this is a trend.
    found: list[float] = []
    for _ in range(_PEAKS):
        peak = int(np.argmax(free))
        free[max(0, peak - _LOBE * width) : peak + _LOBE * width] = 0
        around = power[max(0, peak - _NEARBY * width) : peak + _NEARBY * width]
        if not width <= peak < len(power) - 1 or power[peak] < _SHARPNESS * np.median(around):
            continue
        left, middle, right = power[peak - 1 : peak + 2]
        vertex = (left - right) / (2 * (left - 2 * middle + right) - 1e-30)  # Of a parabola.
        frequency = (peak + np.clip(vertex, -1, 1)) / size
        if all(
            abs(frequency - k * known) > 1 / len(series) for known in found for k in _HARMONICS[1:]
        ):
            found.append(float(frequency))
    return found[:_CYCLES]


def _spelled_out(data: Dataset, time: Floats, period: float) -> bool:
    """Whether some candidate, such as the hour or the month, repeats itself with this period."""
    order = np.argsort(time, kind="stable")
    rows = order[spread_rows(data.rows, _SAMPLE_ROWS)]
    for multiple in _HARMONICS:  # The peak may be a harmonic of the true period.
        now = rows[time[rows] + multiple * period <= time.max()]
        if len(now) < _FEWEST_RETURNS:
            break
        later, halfway = (
            order[np.searchsorted(time[order], time[now] + span - 0.5)]
            for span in (multiple * period, multiple * period / 2)
        )
        slack = _SAME * np.ptp(_values(data, rows), axis=0)
        same, same_halfway = (
            (np.abs(_values(data, other) - _values(data, now)) <= slack).mean(axis=0)
            for other in (later, halfway)
        )
        if ((same > _MOSTLY) & (same_halfway < _OFTEN)).any():
            return True
    return False
