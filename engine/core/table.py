"""A table as read: typed columns, their units, and an account of how it was read."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.kinds import is_direction, is_total, worth_judging

ROLES = ("training", "validation", "test")
BLANK = "(blank)"
"""The label of an empty cell among labels."""
Kind = Literal["number", "category", "time"]
_OUTLINE_POINTS = 300


class Profile(NamedTuple):
    missing: float
    """The share of gaps."""
    outline: np.ndarray
    """The lowest and the highest value of each stretch in turn, so that peaks show."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    frame: pd.DataFrame
    """One column per variable, with an ascending DatetimeIndex where there are times."""
    name: str = "table"
    paths: tuple[Path, ...] = ()
    """The files it was read from."""
    units: Mapping[str, str] = field(default_factory=dict)
    site: str | None = None
    """The column that tells apart rows with the same time."""
    roles: str | None = None
    """The column that splits the rows into ROLES."""
    groups: tuple[tuple[str, ...], ...] = ()
    """The columns of each joined table. Each group has its own clock."""
    directions: tuple[str, ...] = ()
    """The columns that hold compass directions in degrees, which wrap around at 360."""
    totals: tuple[str, ...] = ()
    """The columns that hold running totals, which fall only when they restart."""
    guesses: Mapping[str, Any] = field(default_factory=dict)
    """The value that each reading option took."""
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Self:
        if not isinstance(frame, pd.DataFrame):
            raise InputError("The table must be a pandas DataFrame or come from read_table().")
        frame = frame.infer_objects().set_axis(distinct_names(map(str, frame.columns)), axis=1)
        if isinstance(frame.index, pd.PeriodIndex):
            frame = frame.to_timestamp()
        if isinstance(frame.index, pd.DatetimeIndex):
            if frame.index.hasnans:
                raise InputError("Some rows of the table have no time in its index.")
            frame = frame.sort_index(kind="stable")
        return cls(frame=frame).with_kinds_found()

    def with_kinds_found(self) -> Self:
        """This table with its directions and running totals recognised."""
        sites = self.numbers(self.site)[0] if self.site else None
        rows = np.arange(len(self.frame)) if sites is None else np.argsort(sites, kind="stable")
        directions, totals = [], []
        for column in (c for c in worth_judging(self.frame, rows) if c != self.site):
            values = self.frame[column].to_numpy(float)
            values = values if sites is None else values[rows]
            if is_direction(values, f"{column} {self.units.get(column, '')}".strip()):
                directions.append(column)
            elif is_total(values, self.has_times):
                totals.append(column)
        return replace(self, directions=tuple(directions), totals=tuple(totals))

    @property
    def has_times(self) -> bool:
        return isinstance(self.frame.index, pd.DatetimeIndex)

    @cached_property
    def columns(self) -> list[str]:
        return list(self.frame.columns.tolist())

    @cached_property
    def _dtypes(self) -> dict[str, Any]:
        return dict(zip(self.columns, self.frame.dtypes, strict=True))

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        rows = len(self.frame)
        starts = np.unique(np.linspace(0, rows, _OUTLINE_POINTS, endpoint=False).astype(int))

        def profile(column: str) -> Profile:
            if self.kind(column) == "time":
                return Profile(float(self.frame[column].isna().mean()), np.zeros(0))
            values = self.numbers(column)[0]
            ends = [np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)]
            return Profile(float(np.isnan(values).mean()), np.column_stack(ends).ravel())

        return {column: profile(column) for column in self.columns}

    def kind(self, column: str) -> Kind:
        dtype = self._dtypes[column]
        if dtype.kind == "f":
            return "number"
        if is_datetime64_any_dtype(dtype):
            return "time"
        return "number" if is_numeric_dtype(dtype) and not is_bool_dtype(dtype) else "category"

    def shown_kind(self, column: str) -> str:
        """The kind as users see it, with directions and totals apart from other numbers."""
        if column in self.directions:
            return "direction"
        return "running total" if column in self.totals else self.kind(column)

    def numbers(self, column: str) -> tuple[np.ndarray, tuple[str, ...]]:
        """A column as floats with NaN for gaps, and the categories that they number, if any."""
        series = self.frame[column]
        if self.kind(column) == "number":
            values = np.ascontiguousarray(series.to_numpy(float))
            infinite = np.isinf(values)
            return (np.where(infinite, np.nan, values) if infinite.any() else values), ()
        codes, levels = pd.factorize(series)
        merged, names = pd.factorize(levels.astype(str).to_numpy(), sort=True)
        return np.append(merged, np.nan)[codes], tuple(names)

    def renamed(self, names: Mapping[str, str]) -> Self:
        """With new names for some of its columns."""

        def new(name: str) -> str:
            return names.get(name, name)

        return replace(
            self,
            frame=self.frame.rename(columns=new),
            units={new(name): unit for name, unit in self.units.items()},
            site=self.site and new(self.site),
            roles=self.roles and new(self.roles),
            groups=tuple(tuple(map(new, group)) for group in self.groups),
            directions=tuple(map(new, self.directions)),
            totals=tuple(map(new, self.totals)),
        )

    def join(self, other: "Table | pd.DataFrame") -> Self:
        """This table and `other` on one time axis. No value is moved, filled or interpolated."""
        other = other if isinstance(other, Table) else Table.from_frame(other)
        for table in (self, other):
            if not table.has_times:
                raise InputError(f"'{table.name}' has no times, so it cannot be joined by time.")
        zones = [pd.DatetimeIndex(table.frame.index).tz for table in (self, other)]
        if (zones[0] is None) != (zones[1] is None):
            raise InputError("Only one of the tables states its time zone: give the other's too.")
        site = self.site or other.site
        if site and not (site in self.frame and site in other.frame):
            raise InputError(f"To be joined, both tables need the site column '{site}'.")
        incoming = [name for name in other.columns if name != site]
        added = distinct_names(self.columns + incoming)[len(self.columns) :]
        other = other.renamed(dict(zip(incoming, added, strict=True)))
        right = other.frame.tz_convert(zones[0]) if zones[0] else other.frame
        groups = (tuple(c for c in group if c != site) for group in other.groups or [tuple(added)])
        return replace(
            self,
            frame=_merge_on_time(self.frame, right, site),
            site=site,
            paths=self.paths + other.paths,
            units={**other.units, **self.units},
            directions=self.directions + other.directions,
            totals=self.totals + other.totals,
            groups=(*(self.groups or [tuple(self.columns)]), *groups),
            notes=(
                *self.notes,
                *(f"{other.name}: {note}" for note in other.notes),
                f"Joined with {other.name} by time. Each value counts from its own time until "
                "its table's next step, and never earlier.",
            ),
        )


def _merge_on_time(left: pd.DataFrame, right: pd.DataFrame, site: str | None) -> pd.DataFrame:
    def keyed(frame: pd.DataFrame) -> pd.DataFrame:
        frame = frame.rename_axis(index=None)
        if site:
            frame = frame.astype({site: str}).set_index(site, append=True)
        # Numbering the repeats of a time keeps them from multiplying.
        repeat = frame.groupby(level=list(range(frame.index.nlevels)), dropna=False).cumcount()
        return frame.set_index(pd.Index(repeat.to_numpy()), append=True)

    merged = pd.concat([keyed(left), keyed(right)], axis=1, sort=True).droplevel(-1)
    return (merged.reset_index(site) if site else merged).rename_axis(index=left.index.name)


def role_numbers(cells: pd.Series) -> np.ndarray:
    """Each cell's place in ROLES, known by its first letters, or -1."""
    starts = cells.astype(str).str.lower().str[:3]
    return np.asarray(pd.Index([role[:3] for role in ROLES]).get_indexer(starts))


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names in order, with a repeated 'Temp' as 'Temp (2)'."""
    given = list(names)
    taken, seen, distinct = set(given), Counter[str](), []
    for name in given:
        seen[name] += 1
        unique = name
        if seen[name] > 1:
            while (unique := f"{name} ({seen[name]})") in taken:
                seen[name] += 1
            taken.add(unique)
        distinct.append(unique)
    return distinct
