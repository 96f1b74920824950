"""Numbers that wrap around or add up: compass directions and running totals."""

import re

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Floats

_DIRECTION = re.compile(
    r"dir(?![a-z])|dire[cçz]+t?[iaã][oó]|richt[iu]ng|heading|azimut|[风風]向|(?<![a-z])m?wd(?![a-z])",
    re.IGNORECASE,
)
_DEGREES = re.compile(r"(°|\bdeg(rees?|_?t)?)\W*$", re.IGNORECASE)
_GLANCE = 200
_JUDGED_ROWS = 20_000


def worth_judging(frame: pd.DataFrame, rows: np.ndarray) -> list[str]:
    """The columns of numbers that a glance at some of `rows`, which are in order, leaves open."""
    glimpse = frame.take(np.append(rows[:_GLANCE], rows[:: 1 + len(rows) // _GLANCE]))
    glimpse = glimpse.select_dtypes("number", exclude="timedelta")
    values = glimpse.to_numpy(float, na_value=np.nan)
    with np.errstate(invalid="ignore"):
        steps = np.diff(values[:_GLANCE], axis=0)
    rises = (steps < 0).sum(axis=0) <= 5 + (steps > 0).sum(axis=0) / 2
    turns = (values > 180).any(axis=0) & ~(values > 360).any(axis=0)
    return list(glimpse.columns[(rises | turns) & ~(values < 0).any(axis=0)])


def is_direction(values: Floats, label: str) -> bool:
    """Whether degrees fill the compass, and either `label` says so or they pass through north."""
    known = _known(values)
    if len(known) < 3 or known.min() < 0 or not 270 <= known.max() <= 360:
        return False
    if _DIRECTION.search(label):
        return bool(np.ptp(known) > 180)
    # A machine that is either off or near 360 also leaps, but is never a little above zero.
    if known.max() < 350 or len(np.unique(known[known < 90])) < 4:
        return False
    if _DEGREES.search(label) and known.min() <= 10:
        return True
    steps = np.diff(known)
    leaps = min((steps > 270).sum(), (steps < -270).sum())
    # Unrelated values turn about four times as often as they leap.
    return bool(leaps >= 3 and leaps > (np.abs(np.abs(steps) - 180) < 45).sum() / 2)


def is_total(values: Floats, timed: bool) -> bool:
    """Whether the values only ever rise, but for restarts from zero."""
    known = _known(values)
    if len(known) < 20 or known.min() < 0:
        return False
    steps = np.diff(known)
    rises, falls = steps[steps > 0], np.flatnonzero(steps < 0)
    # Counters and parts of dates rise evenly. Without times, a sorted column never falls either.
    if len(rises) < max(10, 2.5 * len(falls)) or not (timed or len(falls)):
        return False
    restarts = known[falls + 1] <= np.maximum(known[falls] / 2, rises.max())
    landing = np.median(known[falls + 1]) if len(falls) else 0
    uneven = np.mean(np.isclose(rises, np.median(rises))) < 0.95
    return bool(uneven and restarts.sum() >= 0.9 * len(falls) and landing <= 2 * rises.mean())


def without_restarts(total: Floats) -> Floats:
    """A running total as if it had never restarted, so that its differences are its increments."""
    rows = np.flatnonzero(~np.isnan(total))
    before, after = total[rows[:-1]], total[rows[1:]]
    # A slight fall is a meter's correction, and what follows it was not all added at once.
    lost = np.where(after >= before, 0, np.where(after > 0.9 * before, before - after, before))
    whole = total.copy()
    whole[rows[1:]] = np.maximum.accumulate(after + np.cumsum(lost))
    return whole


def _known(values: Floats) -> Floats:
    """The first values that are there. They are enough to judge a long record by."""
    known = values[:_JUDGED_ROWS]
    if not np.isfinite(known).all():
        known = values[np.isfinite(values)][:_JUDGED_ROWS]
    return known
