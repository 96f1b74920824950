"""The real samples behind rows that were copied, and behind a held or interpolated target."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Flags, Floats, Ints
from varsieve.engine.core.dataset import MOST_CLASS_CODES
from varsieve.engine.core.dependence import Dependence

_FEWEST_SAMPLES = 10
"""Fewer changes than this show no habit of filling."""
_NEARLY_ALL = 0.9
_CHANCE = 0.05
"""A row is a copy if fewer twins than this are to be expected by chance."""
_STRAY_SHARE = 0.005
_MOST_DECIMALS = 6
_CLEAR_RISE = 8
"""In last digits. Over a smaller rise, rounded noise passes for a straight line."""


def copies(columns: Iterable[Floats], rows: int) -> Flags:
    """The rows that equal an earlier row in every column, where chance cannot explain that."""
    suspects, seen = np.arange(rows), []
    groups: Ints = np.zeros(rows, np.intp)
    for column in columns:
        seen.append(column)
        groups = refined(groups, column[suspects])
        shared = np.bincount(groups)[groups] > 1
        suspects, groups = suspects[shared], groups[shared]
        if not len(suspects):
            return np.zeros(rows, bool)
    repeated = np.zeros(rows, bool)
    repeated[suspects] = pd.Index(groups).duplicated()
    codes = sorted((codes_of(column) for column in seen), key=np.max)

    # Where coarse values make twins, they also make rows that differ in one column alone.
    groups = np.zeros(rows - repeated.sum(), np.intp)
    for code in codes[:-1]:
        groups = refined(groups, code[~repeated])
    near_twins = len(groups) - (groups.max() + 1)
    if near_twins > (1 - _NEARLY_ALL) * repeated.sum():
        return np.zeros(rows, bool)
    log_chance = sum(np.log(np.bincount(code)[code] / rows) for code in codes)
    unlikely = log_chance < np.log(_CHANCE / rows)
    # Columns that go together make twins likelier than that, which shows where many are likely.
    originals = suspects[~repeated[suspects]]
    return np.asarray(repeated & unlikely & (unlikely[originals].mean() > 0.5))


def without_strays(copied: Flags, is_new_time: Flags) -> Flags:
    """A few lone twins with times of their own are chance, such as two quiet nights."""
    padded = np.pad(copied, 1)
    strays = copied & is_new_time & ~padded[:-2] & ~padded[2:]
    return copied & ~strays if strays.mean() < _STRAY_SHARE else copied


def codes_of(values: Floats) -> Ints:
    return np.asarray(pd.factorize(values, use_na_sentinel=False)[0])


def refined(groups: Ints, values: Floats | Ints) -> Ints:
    """The groups, split where the values differ."""
    return codes_of(groups * (len(groups) + 1.0) + codes_of(np.asarray(values, float)))


def changes(y: Floats, dependence: Dependence) -> Ints:
    """The rows where the target takes a new value."""
    return np.flatnonzero((np.diff(y, prepend=np.nan) != 0) | np.isinf(dependence.apart))


def held_samples(y: Floats, dependence: Dependence) -> Ints | None:
    """The rows of the real samples, if each is repeated until the next."""
    starts = changes(y, dependence)
    lengths, values = np.diff(starts, append=len(y)), y[starts]
    # Dry days, and a valve that is shut or wide open, truly rest at a limit.
    free = (values > y.min()) & (values < y.max()) & np.isfinite(dependence.apart[starts])
    if free.sum() < _FEWEST_SAMPLES or np.median(lengths[free]) < 2:
        return None
    distinct, places = np.unique(values, return_inverse=True)
    jumps = np.diff(places)
    if abs(np.sign(jumps).mean()) > _NEARLY_ALL and np.ptp(np.diff(values)) < 1e-9 * np.ptp(y):
        return None  # A counter, or a ramp that was rounded.
    period = int(np.bincount(lengths[free]).argmax())
    is_regular = period > 1 and np.mean(lengths[free] % period == 0) > _NEARLY_ALL
    recur = len(distinct) < _NEARLY_ALL * len(starts)
    # A slow value that was rounded moves one notch at a time, and codes may name spells.
    is_coarse = np.median(np.abs(jumps)) <= 1 or (recur and len(distinct) <= MOST_CLASS_CODES)
    if is_coarse and not is_regular:
        return None
    # After a break, a value may be left over from a sample that was taken during it.
    whole = dependence.follows[starts] | (lengths >= np.median(lengths[free]))
    if not (is_regular and recur):
        return np.asarray(starts[whole])
    age = np.arange(len(y)) - np.repeat(starts, lengths)  # Two samples in a row may be equal.
    return np.flatnonzero(np.repeat(whole, lengths) & (age % period == 0))


def interpolated_samples(y: Floats, dependence: Dependence) -> Ints | None:
    """The rows of the real samples, if straight lines join them."""
    inner = np.flatnonzero(dependence.follows[1:-1] & dependence.follows[2:]) + 1
    if len(inner) < 2 * _FEWEST_SAMPLES:
        return None
    digit = last_digit(y)
    bends = np.abs(y[inner + 1] - 2 * y[inner] + y[inner - 1])
    is_corner = bends > 2.01 * digit  # Rounding three values can bend a line by two digits.
    corners = inner[is_corner]
    if not _FEWEST_SAMPLES <= len(corners) <= 0.6 * len(inner):  # Every second row, at the most.
        return None
    between = inner[~is_corner & (inner > corners[0]) & (inner < corners[-1])]
    after = np.searchsorted(corners, between)
    rises, spans = np.diff(y[corners])[after - 1], np.diff(corners)[after - 1]
    on_line = np.abs(np.interp(between, corners, y[corners]) - y[between]) <= 2 * digit
    sloping = on_line & (np.abs(rises) > _CLEAR_RISE * digit)
    if sloping.sum() <= max(len(between) / 2, len(inner) / 3):
        return None
    slopes = np.abs(rises / spans)[sloping]
    if np.mean(np.isclose(slopes, np.median(slopes), rtol=0.01, atol=0)) > 0.5:
        return None  # A countdown that restarts, such as a remaining life.
    if np.median(spans) <= 3:
        return corners
    # A sample that was taken between two rows bends the line at both, and most at the nearer.
    sharpness = np.zeros(len(y))
    sharpness[corners] = bends[is_corner]
    own = sharpness[corners]
    return np.asarray(corners[(own >= sharpness[corners - 1]) & (own > sharpness[corners + 1])])


def spline_samples(y: Floats, dependence: Dependence) -> Ints | None:
    """The rows of the real samples, if cubic pieces join them."""
    digit, is_unbroken = last_digit(y), dependence.run[4:] >= 4
    # A cubic has no fourth difference, and rounding five values gives it up to eight digits.
    jolts = np.abs(np.diff(y, 4)) * is_unbroken
    is_jolt = jolts > 8.01 * digit
    starts, ends = np.flatnonzero(np.diff(is_jolt, prepend=False, append=False)).reshape(-1, 2).T
    is_curved = np.abs(np.diff(y, 2)[1:-1]) > 2.01 * digit
    if len(starts) < _FEWEST_SAMPLES or np.mean(is_curved & ~is_jolt) < 1 / 3:
        return None
    knots = 2 + (starts + ends - 1) // 2
    spans = np.diff(knots)
    # A smooth curve rounded in its last digit also jolts now and then, but at no regular pace.
    is_regular = np.mean(np.abs(spans - np.median(spans)) <= 1) > 0.7 and np.median(spans) > 4
    return knots if is_regular and np.mean(ends - starts <= 4) > _NEARLY_ALL else None


def last_digit(y: Floats) -> float:
    """The step to which the values were rounded, or else that of single precision."""
    finest, some = float(np.abs(y).max()) * 2.0**-23, y[:1000]
    for decimals in range(_MOST_DECIMALS + 1):
        if all(np.abs(part - part.round(decimals)).max() <= finest for part in (some, y)):
            return max(10.0**-decimals, finest)
    return finest
