"""The rows that matter, and how well the target's peaks among them are caught."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from varsieve.engine.candidates.skipping import skipped_rows, threshold_of
from varsieve.engine.core.arrays import Flags
from varsieve.engine.evidence.skill import Skill
from varsieve.engine.methods.result import Result

FEWEST_ROWS = 5


@dataclass(frozen=True)
class Alarms:
    """Counts of held-out rows past a threshold on the target."""

    rule: str
    hits: int
    misses: int
    false_alarms: int
    peaks: int
    """Each unbroken stretch past the threshold has one. Without an order, each row is one."""
    peak_error: float
    """The RMSE at the peaks."""
    peak_bias: float
    """The mean of predicted less observed there."""


def in_focus(result: Result, rules: Sequence[str]) -> Flags:
    """Which rows of the result meet every rule, at the time of the target."""
    meets = np.ones(result.data.rows, bool)
    for rule in rules:
        meets &= skipped_rows(result.prepared.table, rule)[result.data.table_rows]
    return meets


def alarms_of(result: Result, rules: Sequence[str], skill: Skill) -> Alarms | None:
    """For the first rule that is a threshold on the target, among the rows that meet the rest."""
    data, table = result.data, result.prepared.table
    for rule in rules:
        threshold = threshold_of(table, rule)
        if threshold and threshold.column == data.target.variable:
            break
    else:
        return None
    among = in_focus(result, [other for other in rules if other != rule])[skill.rows]
    rows, predicted = skill.rows[among], skill.predicted[among]
    happened, warned = threshold.passed_by(data.y[rows]), threshold.passed_by(predicted)
    past = rows[happened]
    goes_on = (np.diff(past, prepend=-2) == 1) & data.dependence.follows[past] & data.is_series
    heights = pd.Series(np.abs(data.y[past] - threshold.value))
    peaks = heights.groupby(np.cumsum(~goes_on)).idxmax().to_numpy()
    errors = (predicted[happened] - data.y[past])[peaks]
    return Alarms(
        rule,
        hits=int((happened & warned).sum()),
        misses=int((happened & ~warned).sum()),
        false_alarms=int((warned & ~happened).sum()),
        peaks=len(peaks),
        peak_error=float(np.sqrt(np.mean(errors**2))),
        peak_bias=float(errors.mean()),
    )
