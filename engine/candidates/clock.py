"""Finding the row that lies a number of steps before another, by the clock and within a site."""

import re
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Ints, microseconds
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.wording import count

_SECOND = 1_000_000
_DAY = 86_400 * _SECOND
_UNITS = {
    "day": _DAY,
    "hour": 3600 * _SECOND,
    "minute": 60 * _SECOND,
    "second": _SECOND,
    "millisecond": 1000,
}


@dataclass(frozen=True)
class Clock:
    """A step of `size` ticks. A tick is a microsecond, a month, a working day or a row."""

    tick: Literal["microsecond", "month", "working day", "row"]
    size: int = 1

    @classmethod
    def of(cls, index: pd.Index) -> Self:
        """The usual step between the times of `index`."""
        if not isinstance(index, pd.DatetimeIndex) or index.min() == index.max():
            return cls("row")
        wall = index.tz_localize(None).unique()
        gaps = np.diff(np.sort(microseconds(wall if len(wall) > 1 else index.unique())))
        if gaps.min() >= 27 * _DAY and wall.to_period("M").is_unique:
            return cls("month", _usual(np.diff(np.sort(_months(wall)))))
        size = _usual(gaps)
        if size == _DAY and len(wall) >= 10 and wall.day_of_week.max() < 5:
            return cls("working day")
        return cls("microsecond", size)

    @classmethod
    def named(cls, text: str) -> Self:
        match = re.fullmatch(r"(\d{0,6})\s*(row|month|year|working day)s?", text.strip().lower())
        if match and (number := int(match[1] or 1)):
            if match[2] in ("month", "year"):
                return cls("month", number * (12 if match[2] == "year" else 1))
            return cls("row" if match[2] == "row" else "working day", number)
        try:
            spelled = re.sub(r"^(?=\D)", "1", text.strip().lower())
            spelled = re.sub(r"(?<=[\d\s])(d|w|weeks?)$", lambda unit: unit[0][0].upper(), spelled)
            size = pd.Timedelta(spelled) // pd.Timedelta(microseconds=1)
        except (ValueError, OverflowError):
            size = 0
        if not 0 < size < 36_600 * _DAY:
            raise InputError(
                f"The step '{text}' is not a length such as 15min, 1d, 1 month or row."
            )
        return cls("microsecond", size)

    def ticks(self, index: pd.Index, sites: Ints) -> Ints:
        if self.tick == "row":
            return np.asarray(pd.Series(sites).groupby(sites).cumcount().to_numpy())
        times = pd.DatetimeIndex(index)
        wall = times.tz_localize(None)
        if self.tick == "month":
            return _months(wall)
        if self.tick == "working day":
            return np.asarray(
                np.busday_count(np.datetime64("1970-01-01"), wall.to_numpy("datetime64[D]"))
            )
        # A day is a day of the calendar, though a clock change makes it 23 or 25 hours.
        return microseconds(times if self.size % _DAY else wall)

    def offset(self, steps: int) -> pd.DateOffset | pd.offsets.BusinessDay:
        if self.tick == "working day":
            return pd.offsets.BusinessDay(steps * self.size)
        if self.tick == "month":
            return pd.DateOffset(months=steps * self.size)
        return pd.DateOffset(microseconds=steps * self.size)

    def __str__(self) -> str:
        if self.tick != "microsecond":
            return count(self.size, self.tick)
        name = next((name for name, size in _UNITS.items() if self.size % size == 0), self.tick)
        return count(self.size // _UNITS.get(name, 1), name)


def _months(times: pd.DatetimeIndex) -> Ints:
    return np.asarray(times.to_numpy("datetime64[M]").view(np.int64))


def _usual(gaps: np.ndarray) -> int:
    """The commonest gap; where stamps jitter, the roundest number near the median."""
    values, uses = np.unique(gaps, return_counts=True)
    if uses.max() >= 0.4 * len(gaps):
        return int(values[np.argmax(uses)])
    median = float(np.median(gaps))
    for unit in _UNITS.values():
        if abs((rounded := round(median / unit) * unit) - median) <= 0.05 * median:
            return rounded
    return round(median)


class Timeline:
    """Some rows of a table, searched by tick and site."""

    def __init__(self, rows: Ints, ticks: Ints, sites: Ints) -> None:
        line = pd.DataFrame({"tick": ticks[rows], "site": sites[rows], "row": rows})
        self._by = "site" if sites.any() else None
        if self._by or not (np.diff(line["tick"]) > 0).all():
            # Of rows with one time, none can be told to be the right one.
            line.loc[line.duplicated(["tick", "site"], keep=False), "row"] = -1
        self._line = line.sort_values("tick", kind="stable")

    def nearest(self, ticks: Ints, sites: Ints, within: int) -> Ints:
        """The row nearest each tick, or -1."""
        return self._search(ticks, sites, "nearest", within)

    def latest(self, ticks: Ints, sites: Ints, within: int) -> Ints:
        """The last row at or before each tick, or -1."""
        return self._search(ticks, sites, "backward", within)

    def _search(
        self, ticks: Ints, sites: Ints, direction: Literal["nearest", "backward"], within: int
    ) -> Ints:
        order = np.argsort(ticks, kind="stable")
        wanted = pd.DataFrame({"tick": ticks[order], "site": sites[order]})
        found = pd.merge_asof(
            wanted, self._line, on="tick", by=self._by, direction=direction, tolerance=within
        )
        rows = np.empty(len(ticks), np.intp)
        rows[order] = found["row"].fillna(-1)
        return rows
