"""Candidates that give the target away: a copy on any scale, or its parts or factors."""

import numpy as np

from varsieve.engine.candidates.samples import last_digit
from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.core.wording import listing
from varsieve.engine.stats.regression import slopes_of

_ROWS = 200
_MOST_PARTS = 8
_EXACT, _ROUNDED = 1e-5, 1e-3
"""The share of the variance that parts may leave, and the most that rounding may excuse."""
_FEWEST_LEVELS = 10
"""A switch or a set-point that rules the target keeps its order too, but has few levels."""


def leaking(data: Dataset, simultaneous: list[int]) -> list[int]:
    """Those of the `simultaneous` candidates that together fix the target exactly."""
    # Parts can be added up only where all are known, so those with the most gaps stand back.
    known, present = np.ones(data.rows, bool), {*simultaneous} - {*data.gaps}
    for j in sorted(data.gaps.keys() & simultaneous, key=lambda j: (data.gaps[j].sum(), j)):
        if (left := known & ~data.gaps[j]).sum() >= min(_ROWS, data.rows / 2):
            known = left
            present.add(j)
    simultaneous = sorted(present)
    rows = np.flatnonzero(known)[spread_rows(int(known.sum()), _ROWS)]
    y = data.y[rows]
    if len(rows) < 20 or np.ptp(y) == 0:
        return []
    if data.is_classes:
        return [j for j in simultaneous if _fixes_class(data.x[rows, j], y)][:1]
    numeric = [j for j in simultaneous if not data.candidates[j].levels]
    x = data.x[rows][:, numeric]
    # Each of a few rounded parts adds a twelfth of the squared last digit.
    slack = float(np.clip(last_digit(y) ** 2 / 2 / y.var(), _EXACT, _ROUNDED))
    parts = _exact_parts(x, y, slack) or _rescaled_copy(x, y) or _exact_factors(x, y, slack)
    return [numeric[j] for j in parts]


def _rescaled_copy(x: Floats, y: Floats) -> list[int]:
    """A column in the target's order, such as its logarithm, or itself in other, rounded units."""
    if len(np.unique(y)) < _FEWEST_LEVELS or not 0.2 < np.mean(np.diff(y) > 0) < 0.8:
        return []  # Any two totals keep each other's order.
    order = np.argsort(y)
    starts = np.flatnonzero(np.diff(y[order], prepend=-np.inf))
    low, high = np.minimum.reduceat(x[order], starts), np.maximum.reduceat(x[order], starts)
    in_order = (high[:-1] <= low[1:]).all(axis=0) | (low[:-1] >= high[1:]).all(axis=0)
    found = np.flatnonzero(in_order).tolist()
    return [j for j in found if len(np.unique(x[:, j])) >= _FEWEST_LEVELS][:1]


def _exact_factors(x: Floats, y: Floats, slack: float) -> list[int]:
    """Such as a load and a flow, whose ratio is the concentration."""
    positive = np.flatnonzero((x > 0).all(axis=0) & (y > 0).all())
    if not len(positive):
        return []
    return [positive[j] for j in _exact_parts(np.log(x[:, positive]), np.log(y), slack)]


def _fixes_class(values: Floats, classes: Floats) -> bool:
    distinct = len(np.unique(values))
    return distinct <= len(values) / 5 and len(np.unique(values + 1j * classes)) == distinct


def _exact_parts(x: Floats, y: Floats, slack: float) -> list[int]:
    x, y = x - x.mean(axis=0), y - y.mean()
    rest, left, floor = x.copy(), y.copy(), 1e-9 * (x * x).sum(axis=0) + 1e-300
    parts: list[int] = []
    for _ in range(min(_MOST_PARTS, x.shape[1], len(y) // 10)):
        sizes = (rest * rest).sum(axis=0)
        parts.append(best := int(np.argmax((left @ rest) ** 2 / (sizes + floor))))
        direction = rest[:, best] / np.sqrt(sizes[best] + floor[best])
        left -= direction * (direction @ left)
        rest -= np.outer(direction, direction @ rest)
        if left @ left < slack * (y @ y):
            shares = (
                np.abs(slopes_of(x[:, parts].T, y[None])[0][0]) * x[:, parts].std(axis=0) / y.std()
            )
            return [part for part, share in zip(parts, shares, strict=True) if share > 0.005]
    return []


def leak_warning(data: Dataset, leaks: list[int]) -> str:
    names, several = listing(data.candidates[j].label for j in leaks), len(leaks) > 1
    give, them = ("together give", "them") if several else ("gives", "it")
    return (
        f"{names} {give} {data.target.variable} away exactly. "
        f"Force {them} out, unless you know {them} before you know the target."
    )
