"""What a method sees: rows of candidates, and the target."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Flags, Floats, Ints
from varsieve.engine.core.dependence import Dependence
from varsieve.engine.core.recipe import Recipe

MOST_CLASS_CODES = 20


@dataclass(frozen=True, kw_only=True)
class Candidate(Recipe):
    """A recipe with its names."""

    column: str
    """The variable, or for a sum or the like a name such as "Rain sum7"."""
    label: str
    """The column with its lag. No two inputs share one."""
    unit: str = ""
    levels: tuple[str, ...] = ()
    """The categories that its values number; empty for a quantity."""

    @property
    def names(self) -> tuple[str, str, str]:
        """Those by which a user may force it in or out."""
        return self.variable, self.column, self.label


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    x: Floats
    """Shape (rows, candidates), column-major and finite: a typical value stands in each gap."""
    gaps: Mapping[int, Flags] = field(default_factory=dict)
    """For each candidate that has any, the rows where it is not known."""
    y: Floats
    candidates: tuple[Candidate, ...]
    target: Candidate
    index: pd.Index
    """Each row's target time, or its row number in the table."""
    table_rows: Ints
    """Each row's position in the table."""
    steps: Floats
    """Each row's time, in the target's steps. Without times, each site counts its own rows."""
    step_sizes: Mapping[str, float] = field(default_factory=dict)
    """In the target's steps, the step of each variable that has another."""
    lead: int = 0
    """The steps from the target's latest known value to the target."""
    sites: pd.Categorical | None = None
    """Each row's site or batch. The rows of one site are adjacent."""
    batches: Ints | None = None
    """Each row's batch, where none was named but some were found. Lags may cross them."""
    roles: Ints | None = None
    """0, 1 or 2 for training, validation or test rows, where the table says which."""
    forced: tuple[int, ...] = ()
    serial: bool = True
    """Whether the rows' order is an order in time.

    It is not where they are sorted by the target.
    """
    is_series: bool = False
    """Whether the table has times, or the question has lags or windows."""
    last_known: Floats | None = None
    """The target's latest known value, where the question is a forecast."""

    @property
    def rows(self) -> int:
        return len(self.y)

    @property
    def is_classes(self) -> bool:
        return bool(self.target.levels)

    @cached_property
    def class_codes(self) -> int:
        """How many, if a numeric target takes so few whole numbers that they may name classes."""
        values = (
            pd.unique(self.y) if not (self.is_classes or (self.y[:99] % 1).any()) else self.y[:0]
        )
        return len(values) if len(values) <= MOST_CLASS_CODES and not (values % 1).any() else 0

    @cached_property
    def own_past(self) -> Flags:
        """Which candidates are made from the target's earlier values."""
        return np.array(
            [c.variable == self.target.variable and not c.is_calendar for c in self.candidates],
            bool,
        )

    @cached_property
    def latest_own(self) -> int | None:
        """The position of the target's latest value, if any of its values is on offer."""
        plain = (
            (c.lag, j)
            for j, c in enumerate(self.candidates)
            if self.own_past[j] and c.column == c.variable
        )
        return min(plain, default=(0, None))[1]

    @cached_property
    def reach(self) -> int:
        """The steps from the oldest value that a row uses to its target."""
        ages = (
            (c.depth + c.time_constant) * self.step_sizes.get(c.variable, 1)
            for c in self.candidates
        )
        return int(np.ceil(max([0, *ages]))) - self.target.lag

    @cached_property
    def groups(self) -> Ints | None:
        """Each row's site or batch, named or found, numbered from 0."""
        labels = self.batches if self.sites is None else self.sites
        return None if labels is None else pd.factorize(labels)[0]

    @cached_property
    def dependence(self) -> Dependence:
        batches = moments = None
        if self.groups is not None:
            batches = _shared(self.groups)
        if self.sites is not None and isinstance(self.index, pd.DatetimeIndex):
            moments = _shared(pd.factorize(self.index)[0])
        return Dependence(
            steps=self.steps, serial=self.serial, batches=batches, moments=moments, lead=self.lead
        )

    def take(self, rows: Ints) -> Self:
        return replace(
            self,
            x=self.x.T.take(rows, axis=1).T,
            gaps={j: left for j, gaps in self.gaps.items() if (left := gaps[rows]).any()},
            y=self.y[rows],
            table_rows=self.table_rows[rows],
            steps=self.steps[rows],
            index=self.index[rows],
            sites=None if self.sites is None else self.sites[rows],
            batches=None if self.batches is None else self.batches[rows],
            roles=None if self.roles is None else self.roles[rows],
            last_known=None if self.last_known is None else self.last_known[rows],
        )

    def unsorted(self, rng: np.random.Generator) -> Self:
        """Batch by batch, and shuffled if sorted by the target, which would pass for a trend."""
        order = np.arange(self.rows) if self.serial else rng.permutation(self.rows)
        if self.groups is not None:
            order = order[np.argsort(self.groups[order], kind="stable")]
        return self if (np.diff(order) > 0).all() else self.take(order)

    def with_candidates(self, positions: list[int]) -> Self:
        return replace(
            self,
            x=np.asfortranarray(self.x[:, positions]),
            gaps={new: self.gaps[old] for new, old in enumerate(positions) if old in self.gaps},
            candidates=tuple(self.candidates[j] for j in positions),
            forced=tuple(new for new, old in enumerate(positions) if old in self.forced),
        )

    def with_values(self, columns: Mapping[Candidate, Floats]) -> Self:
        """The same rows with these candidates, whose gaps are NaN."""
        x, gaps = np.empty((self.rows, len(columns)), order="F"), {}
        for j, (candidate, values) in enumerate(columns.items()):
            x[:, j] = values
            if (absent := fill_gaps(x[:, j], bool(candidate.levels))) is not None:
                gaps[j] = absent
        forced = {self.candidates[j] for j in self.forced}
        return replace(
            self,
            x=x,
            gaps=gaps,
            candidates=tuple(columns),
            forced=tuple(j for j, candidate in enumerate(columns) if candidate in forced),
        )

    def values(self, position: int) -> Floats:
        """One candidate, with NaN in its gaps."""
        gaps = self.gaps.get(position)
        return self.x[:, position] if gaps is None else np.where(gaps, np.nan, self.x[:, position])

    def known(self, positions: Iterable[int]) -> Flags:
        """The rows where all those candidates are known."""
        known = np.ones(self.rows, bool)
        for j in self.gaps.keys() & positions:
            known &= ~self.gaps[j]
        return known

    def complete_in(self, positions: Iterable[int]) -> Self:
        """Only the rows where all those candidates are known."""
        known = self.known(positions)
        return self if known.all() else self.take(np.flatnonzero(known))

    def design(self, positions: Iterable[int], rows: Ints | slice = slice(None)) -> Floats:
        """Those candidates as numeric columns, with an indicator for each category."""
        columns = ((self.x[:, j][rows], self.candidates[j].levels) for j in positions)
        return np.column_stack(
            [indicators(values) if levels else values for values, levels in columns]
        )

    def responses(self) -> Floats:
        """The target as columns to regress: itself, or an indicator for each class."""
        return indicators(self.y) if self.is_classes else self.y[:, None]


def fill_gaps(values: Floats, is_category: bool) -> Flags | None:
    """Puts a typical value in place of each NaN, and returns where, if anywhere."""
    if not (absent := np.isnan(values)).any():
        return None
    values[absent] = _typical(values[~absent], is_category)
    return absent


def _shared(codes: Ints) -> Ints | None:
    """One group for all rows, or one for each, is no grouping."""
    return codes if 1 < codes.max(initial=0) + 1 < len(codes) else None


def _typical(known: Floats, is_category: bool) -> float:
    if not len(known):
        return 0.0
    low, high = known.min(), known.max()
    if is_category or ((known == low) | (known == high)).all():  # A switch stays a switch.
        return float(pd.Series(known).mode().iloc[0])
    return float(known.mean())


def indicators(codes: Floats) -> Floats:
    """A 0/1 column for each category that occurs."""
    return np.equal.outer(codes, np.unique(codes)).astype(float)
