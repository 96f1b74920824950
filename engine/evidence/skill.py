"""How the model does on held-out rows, for any sets of inputs."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from operator import attrgetter
from typing import Any

import numpy as np

from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Candidate, Dataset
from varsieve.engine.core.monitor import Monitor, chunks
from varsieve.engine.learners.predictor.blend import LIGHT
from varsieve.engine.learners.predictor.fitting import Learner, kind_of
from varsieve.engine.learners.predictor.measures import error_of, mean_direction, measures_of
from varsieve.engine.stats.folds import Fold

Entry = Sequence[Sequence[Candidate]]
"""A set of inputs for each fold."""
Chooser = Callable[[int], Sequence[Candidate]]
"""Gives a fold's set when its turn comes, so that choosing and fitting share the threads."""


@dataclass(frozen=True, eq=False)
class Skill:
    rows: Ints
    """The held-out rows."""
    predicted: Floats
    measures: dict[str, float]
    error: float
    """RMSE, or one minus the balanced accuracy."""


def skill_of(data: Dataset, directions: Collection[str], rows: Ints, predicted: Floats) -> Skill:
    """`predicted` holds the target's values, or probabilities of shape (classes, rows)."""
    order = np.argsort(rows)
    rows, predicted, kind = rows[order], predicted[..., order], kind_of(data, directions)
    if predicted.ndim == 1:
        measures = measures_of(predicted, data.y[rows], kind)
        return Skill(rows, predicted, measures, error_of(measures))
    # Balanced accuracy asks for the likeliest class if all were equally common.
    counts = np.bincount(data.y.astype(np.intp), minlength=len(predicted))
    balanced = (predicted / np.where(counts, counts, np.inf)[:, None]).argmax(axis=0).astype(float)
    measures = measures_of(balanced, data.y[rows], kind)
    measures["Accuracy"] = float(np.mean(predicted.argmax(axis=0) == data.y[rows]))
    return Skill(rows, balanced, measures, error_of(measures))


def naive_name(data: Dataset) -> str:
    if data.last_known is None or np.isnan(data.last_known).all():
        return "commonest class" if data.is_classes else "mean"
    return "persistence"


def naive_skill(data: Dataset, directions: Collection[str], folds: list[Fold]) -> Skill:
    """Of the last known value where there is one; else the mean, or the commonest class."""
    averages: dict[str, Callable[[Floats], Any]] = {
        "number": np.mean,
        "direction": mean_direction,
        "classes": lambda y: np.bincount(y.astype(np.intp)).argmax(),
    }
    usual = averages[kind_of(data, directions)]
    rows = np.concatenate([fold.test for fold in folds])
    guess = np.concatenate([np.full(len(f.test), usual(data.y[f.train]), float) for f in folds])
    if data.last_known is not None:
        guess = np.where(np.isnan(data.last_known[rows]), guess, data.last_known[rows])
    return skill_of(data, directions, rows, guess)


def skills(
    prepared: Prepared, data: Dataset, folds: list[Fold], choosers: list[Chooser], monitor: Monitor
) -> list[Skill]:
    """Each fold's model is fitted as `fit` does it, on that fold's training rows alone."""
    directions, rows = prepared.table.directions, np.concatenate([fold.test for fold in folds])

    @cache
    def predicted(place: int, inputs: tuple[Candidate, ...]) -> Floats:
        fold, own = folds[place], prepared.with_inputs(data, inputs)
        fitted = Learner.on(own.take(fold.train), directions).fit(range(len(inputs)), monitor.check)
        return fitted.predictor(own.x[fold.test])

    def choose_and_predict(job: tuple[Chooser, int]) -> Floats:
        choose, place = job
        return predicted(place, tuple(sorted(set(choose(place)), key=attrgetter("label"))))

    jobs = product(choosers, range(len(folds)))
    found = monitor.map(choose_and_predict, jobs, "Testing on held-out rows")
    return [
        skill_of(data, directions, rows, np.hstack(found[part]))
        for part in chunks(len(found), len(folds))
    ]


def light_errors(
    prepared: Prepared, data: Dataset, folds: list[Fold], entries: list[Entry], monitor: Monitor
) -> list[float]:
    """For differences between many sets: one light fit of each set serves all the folds."""
    data, sets = _placed(prepared, data, entries)
    directions = prepared.table.directions
    learner = Learner.on(data, directions, folds, LIGHT)
    distinct = list(dict.fromkeys(inputs for entry in sets for inputs in entry))
    fits = monitor.map(lambda own: learner.fit(own, monitor.check), distinct, "Comparing inputs")
    known, rows = dict(zip(distinct, fits, strict=True)), fits[0].rows
    parts = [np.isin(rows, fold.test) for fold in folds]

    def held_out(entry: list[tuple[int, ...]]) -> Floats:
        pairs = zip(entry, parts, strict=True)
        return np.hstack([known[inputs].held_out[..., part] for inputs, part in pairs])

    return [skill_of(data, directions, rows, held_out(entry)).error for entry in sets]


def _placed(
    prepared: Prepared, data: Dataset, entries: list[Entry]
) -> tuple[Dataset, list[list[tuple[int, ...]]]]:
    """A dataset that holds all the inputs, and each set as its positions there."""
    needed = dict.fromkeys(c for entry in entries for inputs in entry for c in inputs)
    if not needed.keys() <= set(data.candidates):
        data = prepared.with_inputs(data, needed)
    places = {candidate: j for j, candidate in enumerate(data.candidates)}
    return data, [
        [tuple(sorted(map(places.__getitem__, own))) for own in entry] for entry in entries
    ]
