"""Skill on rows that decided nothing: the whole selection is repeated inside each fold."""

from dataclasses import dataclass
from hashlib import sha256
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np

from varsieve.engine.core.arrays import Ints
from varsieve.engine.core.dataset import Candidate, Dataset
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.evidence.skill import (
    Chooser,
    Entry,
    Skill,
    light_errors,
    naive_name,
    naive_skill,
    skills,
)
from varsieve.engine.methods import runner
from varsieve.engine.methods.result import Result
from varsieve.engine.stats.folds import Fold, folds_of, split_for

_CURVE_POINTS = 8
# A comparison and a validation ask for the same folds.
_reselected = WeakKeyDictionary[Result, dict[bytes, tuple[Lock, list[list[Candidate]]]]]()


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
    is_repeated: bool = True
    """Whether the selection was repeated in each fold, or the fixed set was tested."""
    choices: tuple[tuple[Candidate, ...], ...] = ()
    """What the repeated selection chose in each fold."""

    @property
    def has_predictions(self) -> bool:
        """An old project may have kept only the measures."""
        return len(self.selected.rows) == len(self.naive.rows)


def reselect(result: Result, rows: Ints, monitor: Monitor) -> list[Candidate]:
    """What the result's method chooses from those rows alone."""
    known = _reselected.setdefault(result, {})
    lock, choice = known.setdefault(sha256(rows.tobytes()).digest(), (Lock(), []))
    with lock:  # A thread that needs the same rows waits, rather than select again.
        if not choice:
            choice.append(runner.reselect(result, rows, monitor))
    return choice[0]


def in_each_fold(result: Result, data: Dataset, folds: list[Fold], monitor: Monitor) -> Chooser:
    """The repeated selection. The folds are those of `data`, whose rows are among the result's."""
    own = np.flatnonzero(np.isin(result.data.table_rows, data.table_rows))
    return lambda place: reselect(result, own[folds[place].train], monitor)


def validation_of(result: Result, options: EvidenceOptions, monitor: Monitor) -> Validation:
    prepared, data = result.prepared, result.data
    folds, is_repeated = folds_of(data, options, result.seed), options.test != "fixed"
    choose = in_each_fold(result, data, folds, monitor) if is_repeated else lambda _: result.inputs
    # Lags that were found on the whole record have seen every fold, and would flatter this rival.
    before_the_search = set(prepared.data.candidates)
    offered = [c for c in data.candidates if c in before_the_search]
    is_all = len(offered) == len(data.candidates) and not prepared.question.find_lags

    def every_candidate(place: int) -> list[Candidate]:
        return offered if is_all else [*offered, *choose(place)]

    selected, everything = skills(prepared, data, folds, [choose, every_candidate], monitor)
    chosen = [choose(place) for place in range(len(folds))]
    counts = sorted({round(k) for k in np.linspace(0, len(result.selected), _CURVE_POINTS)})
    sets: list[Entry] = [chosen, *([inputs[:k] for inputs in chosen] for k in counts)]
    whole, *curve = light_errors(prepared, data, folds, sets, monitor)
    confusion = None
    if data.is_classes:
        confusion = np.zeros((len(data.target.levels),) * 2, np.intp)
        np.add.at(
            confusion,
            (data.y[selected.rows].astype(np.intp), selected.predicted.astype(np.intp)),
            1,
        )
    return Validation(
        split=split_for(data, options),
        folds=len(folds),
        selected=selected,
        everything=everything,
        naive=naive_skill(data, prepared.table.directions, folds),
        naive_name=naive_name(data),
        error_by_count={
            k: max(error - whole + selected.error, 0.0)
            for k, error in zip(counts, curve, strict=True)
        },
        confusion=confusion,
        is_repeated=is_repeated,
        choices=tuple(map(tuple, chosen)) * is_repeated,
    )
