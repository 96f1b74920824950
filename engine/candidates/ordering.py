"""Whether undated rows are in order of time, or were sorted by the target."""

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.stats.scaling import ranks

_ONE_WAY = 0.9
_RUNS_PER_CLASS = 3
"""Files that were each sorted by class are often pasted one below another."""
_COLUMNS, _ROWS = 100, 4000
_BLOCKS = (1, 8)
"""Means of blocks show a slow drift that fast noise hides from row to row."""
_STANDARD_ERRORS = 4.0


def is_sorted_by_target(x: Floats, y: Floats, classes: int) -> bool:
    """A target that only rises, or comes class by class, does so in time if the inputs drift."""
    moves = np.count_nonzero(np.diff(y))
    if moves > _RUNS_PER_CLASS * classes if classes else not _runs_one_way(y):
        return False
    start = max(0, (len(y) - _ROWS) // 2)
    columns = x[start : start + _ROWS, spread_rows(x.shape[1], _COLUMNS)].T
    y = y[start : start + _ROWS]
    # Columns that were sorted along with the target can tell nothing.
    telling = [column for column in columns if not _runs_one_way(column)]
    if not telling:
        return bool(classes) or len(columns) == 1
    groups = np.unique(y, return_inverse=True)[1] if moves < len(y) / 10 else np.zeros(len(y), int)
    return not any(_drifts(column, groups) for column in telling)


def _runs_one_way(values: Floats) -> bool:
    signs = np.sign(np.diff(values))
    return bool(abs(signs.sum()) >= _ONE_WAY * np.count_nonzero(signs))


def _drifts(column: Floats, groups: np.ndarray) -> bool:
    """Independent cases about any smooth curve have differences that correlate by -1/2."""
    values = ranks(column).astype(float)
    values -= (np.bincount(groups, values) / np.bincount(groups))[groups]
    for size in _BLOCKS:
        means = values[: len(values) // size * size].reshape(-1, size).mean(axis=1)
        if len(moves := np.diff(means)) > 2 and (moves := moves - moves.mean()).any():
            correlation = moves[1:] @ moves[:-1] / (moves @ moves)
            # Bartlett's variance is 1 / 2n. A tenth more allows for the curve itself.
            if correlation + 0.5 > 0.1 + _STANDARD_ERRORS * np.sqrt(0.5 / len(moves)):
                return True
    return False
