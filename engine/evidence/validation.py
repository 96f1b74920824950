"""Skill on rows that decided nothing: the whole selection is repeated inside each fold."""

from dataclasses import dataclass, replace

import numpy as np

from varsieve.engine.arrays import Ints
from varsieve.engine.evidence.judge import Skill, naive, skill_of, skills
from varsieve.engine.monitor import Monitor
from varsieve.engine.parts.folds import Testing, folds_of, split_for
from varsieve.engine.result import Result
from varsieve.engine.runner import choose

_CURVE_POINTS = 12


@dataclass(frozen=True, kw_only=True, eq=False)
class Validation:
    split: str
    folds: int
    selected: Skill
    everything: Skill
    naive: Skill
    naive_name: str
    error_by_count: dict[int, float]
    """The error with only the first few of each fold's inputs."""
    confusion: Ints | None
    """Counts of observed classes, down, against predicted ones, across."""


def reselect(result: Result, rows: Ints, monitor: Monitor) -> list[int]:
    """What the result's method chooses from those rows alone."""
    part = result.data.take(rows)
    varying = np.flatnonzero(np.ptp(part.x, axis=0) > 0).tolist()
    if not varying or np.ptp(part.y) == 0:
        return []
    if len(varying) < len(part.candidates):
        part = part.with_candidates(varying)
    return [
        varying[j] for j in choose(part, result.method, replace(monitor.silent(), seed=result.seed))
    ]


def validation_of(result: Result, testing: Testing, monitor: Monitor) -> Validation:
    data = result.data
    folds = folds_of(data, testing, result.seed)
    chosen = monitor.map(
        lambda fold: reselect(result, fold.train, monitor), folds, "Selecting inside each fold"
    )
    size = len(result.selected)
    counts = sorted({round(k) for k in np.linspace(0, size, _CURVE_POINTS)})
    sets = [
        chosen,
        [list(range(len(data.candidates)))] * len(folds),
        *([inputs[:k] for inputs in chosen] for k in counts),
    ]
    selected, everything, *curve = skills(data, folds, sets, monitor)
    confusion = None
    if data.is_classes:
        confusion = np.zeros((len(data.target.levels),) * 2, np.intp)
        np.add.at(
            confusion,
            (data.y[selected.rows].astype(np.intp), selected.predicted.astype(np.intp)),
            1,
        )
    usual = "commonest class" if data.is_classes else "mean"
    return Validation(
        split=split_for(data, testing),
        folds=len(folds),
        selected=selected,
        everything=everything,
        naive=skill_of(data, folds, [naive(data, fold) for fold in folds]),
        naive_name=usual
        if data.last_known is None or np.isnan(data.last_known).all()
        else "persistence",
        error_by_count={k: skill.error for k, skill in zip(counts, curve, strict=True)},
        confusion=confusion,
    )
