"""One model that judges every set of inputs alike, and the measures of its skill."""

from dataclasses import dataclass

import numpy as np

from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Candidate, Dataset
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.kernels.trees import tree_predictions
from varsieve.engine.stats.folds import Fold

DESCRIPTION = (
    "ridge regression with extremely randomised trees on its errors (for classes, the trees alone)"
)
_MOST_VALUES = 400_000
_TREES = 40


def predict(data: Dataset, positions: list[int], fold: Fold, monitor: Monitor) -> Floats:
    """The held-out rows' predictions. Everything is fitted on the training rows alone."""
    if not positions:
        return naive(data, fold, persistence=False)
    train = fold.train[
        :: 1 + len(fold.train) // max(4000, min(10_000, _MOST_VALUES // len(positions)))
    ]
    design = data.design(sorted(positions), np.concatenate([train, fold.test]))
    design = (design - design[: len(train)].mean(axis=0)) / (
        design[: len(train)].std(axis=0) + 1e-300
    )
    known, unseen = (
        np.clip(design[: len(train)], -1e6, 1e6),
        np.clip(design[len(train) :], -1e6, 1e6),
    )
    y = data.y[train]
    if data.is_classes:
        classes = np.unique(y)
        observed = np.equal.outer(y, classes).astype(float)
        base, rest = np.zeros((len(unseen), len(classes))), observed
    else:
        fitted, ahead = _ridge(known, y, unseen)
        base, rest = np.array(ahead[:, None]), (y - fitted)[:, None]
    unit = np.abs(rest).max() + 1e-300
    inputs, targets, asked = (
        np.ascontiguousarray(part.T, np.float32) for part in (known, rest / unit, unseen)
    )
    leaf, tried = 2 if data.is_classes else 5, min(len(inputs), max(10, len(inputs) // 3), 60)
    total, rng = base.copy(), np.random.default_rng(0)
    for _ in range(_TREES):
        monitor.check()
        total += tree_predictions(inputs, targets, asked, leaf, tried, rng).T * (unit / _TREES)
    # Dividing by each class's share is the best rule for balanced accuracy.
    return (
        classes[np.argmax(total / observed.mean(axis=0), axis=1)]
        if data.is_classes
        else np.asarray(total[:, 0])
    )


def _ridge(known: Floats, y: Floats, unseen: Floats) -> tuple[Floats, Floats]:
    # scikit-learn takes a second to import, which a plain selection should not pay.
    from sklearn.linear_model import RidgeCV

    ridge = RidgeCV(np.logspace(-4, 3, 8)).fit(known, y)
    return ridge.predict(known), ridge.predict(unseen)


def naive(data: Dataset, fold: Fold, persistence: bool = True) -> Floats:
    """The last known value where there is one; else the mean, or the commonest class."""
    y = data.y[fold.train]
    usual = np.full(
        len(fold.test),
        np.bincount(y.astype(np.intp)).argmax() if data.is_classes else y.mean(),
        float,
    )
    if not persistence or data.last_known is None:
        return usual
    return np.where(np.isnan(data.last_known[fold.test]), usual, data.last_known[fold.test])


@dataclass(frozen=True, eq=False)
class Skill:
    rows: Ints
    """The held-out rows."""
    predicted: Floats
    measures: dict[str, float]
    error: float
    """RMSE, or one minus the balanced accuracy."""


def skill_of(data: Dataset, folds: list[Fold], predictions: list[Floats]) -> Skill:
    rows = np.concatenate([fold.test for fold in folds])
    order = np.argsort(rows)
    rows, predicted = rows[order], np.concatenate(predictions)[order]
    observed = data.y[rows]
    if data.is_classes:
        balanced = float(
            np.mean([np.mean(predicted[observed == c] == c) for c in np.unique(observed)])
        )
        measures = {
            "Balanced accuracy": balanced,
            "Accuracy": float(np.mean(predicted == observed)),
        }
        return Skill(rows, predicted, measures, 1 - balanced)
    rmse = float(np.sqrt(np.mean((predicted - observed) ** 2)))
    with np.errstate(all="ignore"):  # A measure that divides by zero is not a number.
        correlation = np.nan_to_num(np.corrcoef(predicted, observed)[0, 1])
        parts = np.array(
            [correlation, predicted.std() / observed.std(), predicted.mean() / observed.mean()]
        )
        measures = {
            "RMSE": rmse,
            "R² (NSE)": float(1 - rmse**2 / observed.var()),
            "KGE": float(1 - np.linalg.norm(parts - 1)),
        }
    return Skill(rows, predicted, measures, rmse)


def skills(
    prepared: Prepared,
    data: Dataset,
    folds: list[Fold],
    entries: list[list[list[Candidate]]],
    monitor: Monitor,
) -> list[Skill]:
    """The skill of each entry, which holds a set of inputs for each fold."""
    needed = dict.fromkeys(c for entry in entries for inputs in entry for c in inputs)
    if not needed.keys() <= set(data.candidates):
        data = prepared.with_inputs(data, needed)
    places = {candidate: j for j, candidate in enumerate(data.candidates)}
    sets = [[[places[c] for c in inputs] for inputs in entry] for entry in entries]
    jobs = list(
        dict.fromkeys((k, frozenset(inputs)) for entry in sets for k, inputs in enumerate(entry))
    )
    found = monitor.map(
        lambda job: predict(data, list(job[1]), folds[job[0]], monitor),
        jobs,
        "Scoring sets of inputs",
    )
    known = dict(zip(jobs, found, strict=True))
    return [
        skill_of(data, folds, [known[k, frozenset(inputs)] for k, inputs in enumerate(entry)])
        for entry in sets
    ]
