"""Candidates that give the target away: a copy of it, or parts that add up to it."""

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.core.wording import listing
from varsieve.engine.stats.regression import slopes_of

_ROWS = 200
_MOST_PARTS = 8
_EXACT = 1e-5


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
    return [numeric[j] for j in _exact_parts(data.x[rows][:, numeric], y)]


def _fixes_class(values: Floats, classes: Floats) -> bool:
    distinct = len(np.unique(values))
    return distinct <= len(values) / 5 and len(np.unique(values + 1j * classes)) == distinct


def _exact_parts(x: Floats, y: Floats) -> list[int]:
    x, y = x - x.mean(axis=0), y - y.mean()
    rest, left, floor = x.copy(), y.copy(), 1e-9 * (x * x).sum(axis=0) + 1e-300
    parts: list[int] = []
    for _ in range(min(_MOST_PARTS, x.shape[1], len(y) // 10)):
        sizes = (rest * rest).sum(axis=0)
        parts.append(best := int(np.argmax((left @ rest) ** 2 / (sizes + floor))))
        direction = rest[:, best] / np.sqrt(sizes[best] + floor[best])
        left -= direction * (direction @ left)
        rest -= np.outer(direction, direction @ rest)
        if left @ left < _EXACT * (y @ y):
            shares = (
                np.abs(slopes_of(x[:, parts].T, y[None])[0][0]) * x[:, parts].std(axis=0) / y.std()
            )
            return [part for part, share in zip(parts, shares, strict=True) if share > 0.005]
    return []


def leak_warning(data: Dataset, leaks: list[int]) -> str:
    names, several = listing(data.candidates[j].label for j in leaks), len(leaks) > 1
    return (
        f"{names} {'together give' if several else 'gives'} {data.target.label} away exactly. "
        f"Force {'them' if several else 'it'} out, unless known before the target is."
    )
