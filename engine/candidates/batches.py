"""Batches, subjects and the like that nobody named, found from the values that their rows share.

A coarse column alone proves nothing, since a month or a set-point is coarse too. It takes a name
that says so, or measurements that were made once for each group.
"""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from varsieve.engine.candidates.samples import codes_of, refined
from varsieve.engine.core.arrays import Flags, Floats, Ints
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import listing
from varsieve.engine.stats.folds import drifts

_UNIT = "batch|lot|subject|patient|participant|person|speaker|animal|specimen|wafer|campaign"
_NAME = re.compile(
    rf"(?i:(.*[\W_])?(({_UNIT})[\W_]*(id|no|nr|num|number|code|name)?|id)\W*)|.*[a-z]I[Dd]"
)
_FEWEST = 6
"""A designed experiment has up to five levels of each factor, and classes seldom have more."""
_FEWEST_ALONE = 12
_USUAL_ROWS = 3
"""Smaller batches overstate the evidence too little to matter."""
_SAMPLE, _PAIRS, _COLUMN_PAIRS, _TRIES = 600, 48, 40_000, 3
"""These bound the work, whatever the table's size."""
_PARTLY, _WHOLLY = 0.2, 0.97
"""Cohen's kappa between two rows of a group, for a column that some or all groups hold fixed."""


class Batches(NamedTuple):
    codes: Ints
    """Each row's batch, numbered from 0."""
    note: str
    label: str
    """The column of text that names them, if there is one."""


def find_batches(table: Table, columns: list[str], rows: Ints, y: Floats) -> Batches | None:
    """Among `rows` of the table, whose targets are `y`."""
    sample = _Sample(table, columns, rows)
    for anchor in sample.anchors():
        name = sample.names[anchor]
        is_named = bool(_NAME.fullmatch(name))
        parts, fixed = sample.grown_from(anchor, is_named or not sample.is_number[anchor])
        if not (is_named or sample.is_measured(parts + fixed)):
            continue
        codes: Ints = np.zeros(len(rows), np.intp)
        for j in parts:
            twins = [sample.names[k] for k in fixed if sample.levels[k] >= sample.levels[anchor]]
            codes = refined(codes, _filled(table, sample.names[j], twins[:_TRIES], rows))
        sizes = np.bincount(codes)
        are_batches = np.median(sizes) >= _USUAL_ROWS and sizes.max() < len(rows) / 2
        if are_batches and (is_named or not _drifts_across(codes, y)):
            note = (
                f"The rows come in {len(sizes):,} batches, each with one value of "
                f"{listing((sample.names[j] for j in parts + fixed), most=4)}. "
                "What a batch shares counts once."
            )
            return Batches(codes, note, "" if sample.is_number[anchor] else name)
    return None


def _filled(table: Table, column: str, twins: list[str], rows: Ints) -> Floats:
    """A row with a gap takes the value of the rows that it matches in an equally fine column."""
    values = pd.Series(table.numbers(column)[0][rows])
    for twin in twins if values.hasnans else ():
        values = values.fillna(values.groupby(table.numbers(twin)[0][rows]).transform("first"))
    return np.asarray(values)


class _Sample:
    """Some rows, in random order, of the columns whose values repeat."""

    def __init__(self, table: Table, columns: list[str], rows: Ints) -> None:
        some = np.random.default_rng(0).choice(rows, min(len(rows), _SAMPLE), replace=False)
        part = replace(table, frame=table.frame.take(some))
        numbers, labels = (
            sorted(c for c in columns if table.kind(c) == kind) for kind in ("number", "category")
        )
        values = np.vstack(
            [part.frame[numbers].to_numpy(float).T, *(part.numbers(c)[0] for c in labels)]
        )
        values[np.isinf(values)] = np.nan
        ordered = np.sort(values)
        repeats = (ordered[:, 1:] == ordered[:, :-1]).sum(axis=1)
        levels = (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) + 1
        coarse = np.flatnonzero((repeats >= 2 * _FEWEST) & (levels > 1))
        self.names = np.array(numbers + labels, object)[coarse].tolist()
        self.values, self.levels = np.asfortranarray(values[coarse]), levels[coarse]
        self.is_number: Flags = coarse < len(numbers)
        self._chance = _agreement(self.values[:, 1:], self.values[:, :-1])

    def anchors(self) -> list[int]:
        """The columns that most likely tell batches apart, with the likeliest first."""
        fine = np.flatnonzero(self.levels >= _FEWEST)
        named = {j for j in fine.tolist() if _NAME.fullmatch(self.names[j])}
        tried = fine[spread_rows(len(fine), 1 + _COLUMN_PAIRS // (len(self.names) + 1))]
        promise = {}
        for j in sorted(named.union(tried.tolist())):
            kappa = self._kappa(self.values[j], _PAIRS)[fine]
            support = kappa[kappa > _PARTLY].sum() - 1 + (j in named)
            if support > _PARTLY or self._is_irregular(j):
                promise[j] = round(support), j in named, self.levels[j]
        return sorted(promise, key=promise.__getitem__, reverse=True)[:_TRIES]

    def grown_from(self, anchor: int, is_label: bool) -> tuple[list[int], list[int]]:
        """The columns that together tell the groups apart, and the others that each holds fixed.

        Two batches may have the same rounded value in one column, but not in all.
        """
        parts, groups = [anchor], self.values[anchor]
        while True:
            kappa = self._kappa(groups, _SAMPLE)
            partly = np.where(kappa < _WHOLLY, kappa, 0)
            if is_label or partly.max() < _PARTLY or len(parts) > _TRIES:
                fixed = np.flatnonzero(kappa >= _WHOLLY).tolist()
                return parts, [j for j in fixed if j not in parts]
            parts.append(int(partly.argmax()))
            added = self.values[parts[-1]]
            groups = np.where(np.isnan(groups + added), np.nan, refined(codes_of(groups), added))

    def is_measured(self, columns: list[int]) -> bool:
        """Whether any of a group's columns is a measurement, and no restatement of the first."""
        anchor, *rest = columns
        numbers = [j for j in rest if self.is_number[j] and self.levels[j] >= _FEWEST]
        if not numbers:
            return self._is_irregular(anchor)
        # Codes and parts of dates count in even steps.
        own, others = self.values[anchor], [j for j in numbers if not _is_even(self._steps(j))]
        if not self.is_number[anchor]:
            return bool(others)
        return not all(_is_curve(own, x) or _is_curve(x, own) for x in self.values[others])

    def _kappa(self, groups: Floats, most: int) -> Floats:
        """For each column, how far beyond chance two rows of one group agree in it."""
        order = np.argsort(groups, kind="stable")
        pairs = np.flatnonzero(groups[order[1:]] == groups[order[:-1]])
        pairs = pairs[spread_rows(len(pairs), most)]
        same = _agreement(self.values[:, order[pairs]], self.values[:, order[pairs + 1]])
        return np.asarray((same - self._chance) / (1 - self._chance + 1e-9))

    def _steps(self, j: int) -> Floats:
        return np.diff(np.unique(self.values[j][~np.isnan(self.values[j])]))

    def _is_irregular(self, j: int) -> bool:
        """Whether its values fall anyhow, and each about as often. Set values have a pattern."""
        if not self.is_number[j] or not _FEWEST_ALONE <= self.levels[j] <= _SAMPLE / _USUAL_ROWS:
            return False
        steps = self._steps(j)
        is_balanced = self._chance[j] * self.levels[j] < 2
        is_on_grid = len(np.unique((steps / steps.max()).round(3))) < 0.7 * len(steps)
        return bool(is_balanced and not is_on_grid and _turns(steps) > len(steps) / 3)


def _agreement(these: Floats, those: Floats) -> Floats:
    """For each series, the share of equal values where both are known."""
    known = np.count_nonzero(~np.isnan(these + those), axis=1)
    return np.asarray(np.count_nonzero(these == those, axis=1) / np.maximum(known, 1))


def _is_even(steps: Floats) -> bool:
    return bool(np.allclose(steps, steps[0]))


def _turns(values: Floats) -> int:
    moves = np.diff(values)
    return int(np.count_nonzero(np.diff(np.sign(moves[moves != 0]))))


def _is_curve(x: Floats, y: Floats) -> bool:
    """Whether y follows x smoothly, as a sine follows the hour."""
    means = pd.Series(y).groupby(x).mean().dropna().to_numpy()
    return _turns(means) <= max(2, len(means) / 4)


def _drifts_across(codes: Ints, y: Floats) -> bool:
    """Whether the target carries on from batch to batch, as beside a daily value in hourly rows.

    Such rows are one series, whose autocorrelation accounts for more than batches would.
    """
    spells = np.cumsum(np.diff(codes, prepend=codes[0]) != 0)
    if spells[-1] > 2 * codes.max():
        y = y - (np.bincount(codes, y) / np.bincount(codes))[codes]
    return drifts(np.bincount(spells, y) / np.bincount(spells))
