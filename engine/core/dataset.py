"""What a method sees: complete rows of candidates, and the target."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Flags, Floats, Ints

MOST_CLASS_CODES = 20


@dataclass(frozen=True)
class Candidate:
    """One column at one lag. A derived column, such as a trailing sum, names its `variable`."""

    column: str
    lag: int
    variable: str
    label: str
    unit: str = ""
    levels: tuple[str, ...] = ()
    """The categories that its values number; empty for a quantity."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    x: Floats
    """Shape (rows, candidates), column-major, with no gaps."""
    y: Floats
    candidates: tuple[Candidate, ...]
    target: Candidate
    index: pd.Index
    """Each row's target time, or its row number in the table."""
    sites: pd.Categorical | None = None
    """Each row's site or batch. The rows of one site are adjacent."""
    roles: Ints | None = None
    """0, 1 or 2 for training, validation or test rows, where the table says which."""
    forced: tuple[int, ...] = ()
    serial: bool = True
    """Whether the rows' order is an order in time.

    It is not where they are sorted by the target.
    """
    is_series: bool = False
    """Whether the table has times, or the question has lags."""
    reach: int = 0
    """The steps from the oldest value that a row uses to its target."""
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
        return np.array([c.variable == self.target.variable for c in self.candidates])

    def take(self, rows: Ints) -> Self:
        return replace(
            self,
            x=self.x.T.take(rows, axis=1).T,
            y=self.y[rows],
            index=self.index[rows],
            sites=None if self.sites is None else self.sites[rows],
            roles=None if self.roles is None else self.roles[rows],
            last_known=None if self.last_known is None else self.last_known[rows],
        )

    def unsorted(self, rng: np.random.Generator) -> Self:
        """Shuffled if the rows are sorted by the target, which would pass for a trend."""
        return self if self.serial else self.take(rng.permutation(self.rows))

    def with_candidates(self, positions: list[int]) -> Self:
        return replace(
            self,
            x=np.asfortranarray(self.x[:, positions]),
            candidates=tuple(self.candidates[j] for j in positions),
            forced=tuple(new for new, old in enumerate(positions) if old in self.forced),
        )

    def design(self, positions: Iterable[int], rows: Ints | slice = slice(None)) -> Floats:
        """Those candidates as numeric columns, with an indicator for each category."""
        columns = ((self.x[:, j][rows], self.candidates[j].levels) for j in positions)
        return np.column_stack(
            [indicators(values) if levels else values for values, levels in columns]
        )

    def responses(self) -> Floats:
        """The target as columns to regress: itself, or an indicator for each class."""
        return indicators(self.y) if self.is_classes else self.y[:, None]


def indicators(codes: Floats) -> Floats:
    """A 0/1 column for each category that occurs."""
    return np.equal.outer(codes, np.unique(codes)).astype(float)
