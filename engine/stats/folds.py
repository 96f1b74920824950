"""Ways to hold rows out, and to resample them, that respect time, classes and groups."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.method import MIN_ROWS
from varsieve.engine.core.options import Option, Settings
from varsieve.engine.stats.scaling import ranks

SPLITS = {"time": "Blocks of time", "stratified": "Stratified", "grouped": "Whole sites or batches"}
_PIECES = 20
_KEPT_PIECES = 14
_LEAST_DRIFT = 0.1
"""Neighbours that correlate by less than this leak under 1% of the variance."""


@dataclass(frozen=True, kw_only=True)
class ValidationOptions(Settings):
    folds: Annotated[
        int,
        Option(
            "Folds",
            "How many parts are held out in turn. 1 holds out a single quarter, for slow methods.",
            1,
            20,
        ),
    ] = 5
    split: Annotated[
        str | None, Option("Split", "Which rows are held out together.", choices=SPLITS)
    ] = None
    resamples: Annotated[
        int,
        Option("Resamples", "How often the selection is repeated to judge its stability.", 2, 500),
    ] = 10
    network_runs: Annotated[
        int,
        Option(
            "Network runs",
            "How often the constructive network is grown, for its own check.",
            1,
            100,
        ),
    ] = 10


@dataclass(frozen=True)
class Fold:
    train: Ints
    test: Ints


def split_for(data: Dataset, testing: ValidationOptions) -> str:
    if testing.split == "grouped" and data.groups is None:
        raise InputError("To hold out whole sites or batches, name the site or batch column.")
    if testing.split:
        return testing.split
    batches = data.dependence.batches
    if batches is not None and (
        not data.is_series
        # Without times, batches have no order to keep, and enough of them make folds.
        or (not isinstance(data.index, pd.DatetimeIndex) and batches.max() + 1 >= testing.folds > 1)
    ):
        return "grouped"
    # Rows without times may still be in order of time, and neighbours would then leak.
    return "time" if data.is_series or (data.serial and drifts(data.y)) else "stratified"


def drifts(series: Floats) -> bool:
    """Whether neighbouring values are clearly alike."""
    centred = ranks(series) - 0.5
    bound = _LEAST_DRIFT + 2 / np.sqrt(len(series))
    return bool(centred[1:] @ centred[:-1] > bound * (centred @ centred))


def _blocks_of_time(data: Dataset, count: int) -> Ints:
    """Sites that run side by side share their blocks. A batch that fits in one stays whole."""
    moments = pd.factorize(data.steps, sort=True)[0]
    places = moments * count / (moments.max() + 1)
    if (batches := data.dependence.batches) is not None:
        by_batch = pd.Series(places).groupby(batches)
        first, last = (by_batch.transform(end).to_numpy() for end in ("min", "max"))
        places = np.where(last - first < 1, (first + last) / 2, places)
    return np.asarray(places, np.intp)


def _pieces(data: Dataset, split: str, count: int, rng: np.random.Generator) -> Ints:
    """Each row's piece, of at most `count`."""
    if split == "time":
        return _blocks_of_time(data, count)
    if split == "grouped" and (groups := data.groups) is not None:
        return np.asarray(rng.permutation(groups.max() + 1)[groups] % count)
    dealt = np.empty(data.rows, np.intp)
    dealt[np.lexsort((rng.random(data.rows), data.y))] = np.arange(data.rows) % count
    return dealt


def folds_of(data: Dataset, testing: ValidationOptions, seed: int) -> list[Fold]:
    split = split_for(data, testing)
    pieces = _pieces(
        data, split, 4 if testing.folds == 1 else testing.folds, np.random.default_rng(seed)
    )
    steps, folds = data.steps, []
    # Rows beside a block share its values through their lags, so they are not trained on.
    gap = min(data.reach + 1, np.ptp(steps) // 5)
    for piece in np.unique(pieces)[-testing.folds :]:
        held = pieces == piece
        near = (steps >= steps[held].min() - gap) & (steps <= steps[held].max() + gap)
        folds.append(
            Fold(np.flatnonzero(~near if split == "time" else ~held), np.flatnonzero(held))
        )
    if min(len(fold.train) for fold in folds) < 2 * MIN_ROWS:
        raise InputError(f"{data.rows} rows are too few to hold some out and select on the rest.")
    return folds


def resamples_of(data: Dataset, testing: ValidationOptions, seed: int) -> list[Ints]:
    """70% of the rows each time, in whole pieces. No row is repeated, as a bootstrap would."""
    split, rng = split_for(data, testing), np.random.default_rng(seed)
    samples: list[Ints] = []
    for _ in range(testing.resamples):
        pieces = _pieces(data, split, _PIECES, rng)
        names = np.unique(pieces)
        kept = rng.permutation(names)[: max(1, len(names) * _KEPT_PIECES // _PIECES)]
        samples.append(np.flatnonzero(np.isin(pieces, kept)))
    return samples


def roles_of(data: Dataset, seed: int) -> Ints:
    """0, 1 or 2 for each row: the table's own split, or else a half and two quarters."""
    if data.roles is not None and len(np.unique(data.roles)) == 3:
        return data.roles
    quarters = _pieces(data, split_for(data, ValidationOptions()), 4, np.random.default_rng(seed))
    return np.maximum(quarters - 1, 0)
