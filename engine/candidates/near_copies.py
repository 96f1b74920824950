"""Rows that nearly equal each other: repeated scans of one specimen, or copies with noise added."""

import numpy as np
import pandas as pd
import scipy

from varsieve.engine.core.arrays import Flags, Floats, Ints
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.core.table import Table

_FEWEST_COLUMNS, _MOST_COLUMNS = 4, 12
"""In fewer columns, rows lie close together by chance."""
_FEWEST_SETS = 20
_ROWS = 400
_NEAR = 0.1
"""The root mean square difference within a set, in standard deviations."""
_NEIGHBOURS = 8


def near_copies(table: Table, target: str, rows: Ints) -> Flags:
    """All but the first of each set, if the rows lie in tight sets with empty space around."""
    sets, y = _sets(table, target, rows), table.numbers(target)[0][rows]
    if sets is None or np.median(np.bincount(sets)) < 2:
        return np.zeros(len(rows), bool)
    # Where the same inputs gave different targets, each row is a new trial.
    scatter = y - (np.bincount(sets, y) / np.bincount(sets))[sets]
    return np.asarray(pd.Index(sets).duplicated() & (scatter.std() < _NEAR * y.std()))


def _sets(table: Table, target: str, rows: Ints) -> Ints | None:
    numbers = sorted(c for c in table.columns if c != target and table.kind(c) == "number")
    names = [numbers[j] for j in spread_rows(len(numbers), 2 * _MOST_COLUMNS)]
    some = np.random.default_rng(0).choice(rows, min(len(rows), _ROWS), replace=False)
    sample = table.frame.take(some)[names].to_numpy(float)
    # Coarse values make equal rows, a gap has no distance, and a copy may have its own number.
    sample = np.where(np.isfinite(sample).all(axis=0), sample, 0)
    is_fine = (np.diff(np.sort(sample, axis=0), axis=0) > 0).sum(axis=0) > len(some) / 4
    is_count = (np.abs(np.diff(sample, axis=0)) == np.abs(np.diff(some))[:, None]).all(axis=0)
    fine = np.flatnonzero(is_fine & ~is_count)[:_MOST_COLUMNS]
    if len(fine) < _FEWEST_COLUMNS:
        return None
    centre, scale = sample[:, fine].mean(axis=0), sample[:, fine].std(axis=0) * np.sqrt(len(fine))
    if not _are_in_sets((sample[:, fine] - centre) / scale):
        return None
    points = (table.frame[[names[j] for j in fine]].to_numpy(float)[rows] - centre) / scale
    return _linked(points) if np.isfinite(points).all() else None


def _are_in_sets(points: Floats) -> bool:
    sizes = (points**2).sum(axis=1)
    squares = sizes[:, None] + sizes - 2 * points @ points.T
    near = squares < _NEAR**2
    leaders = (near.argmax(axis=1) == np.arange(len(points))) & (near.sum(axis=1) > 1)
    # A slow series has close rows too, but as many a little further off.
    beyond = np.count_nonzero(squares < (2 * _NEAR) ** 2) - near.sum()
    return bool(leaders.sum() >= _FEWEST_SETS and beyond < (near.sum() - len(points)) / 5)


def _linked(points: Floats) -> Ints:
    rows = len(points)
    tree = scipy.spatial.KDTree(points)
    nearest = tree.query(points, _NEIGHBOURS, distance_upper_bound=1.5 * _NEAR)[1]
    first, place = np.nonzero(nearest < rows)
    pairs = first, nearest[first, place]
    links = scipy.sparse.coo_array((np.ones(len(first)), pairs), (rows, rows))
    return np.asarray(scipy.sparse.csgraph.connected_components(links, directed=False)[1])
