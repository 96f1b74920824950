"""The length of one step, and times as whole numbers of ticks."""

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
_SHORT = {"hour": "h", "minute": "min", "second": "s", "millisecond": "ms"}


@dataclass(frozen=True)
class Clock:
    """A step of `size` ticks. A tick is a microsecond, a month, a working day or a row."""

    tick: Literal["microsecond", "month", "working day", "row"]
    size: int = 1
    week: str = "1111100"
    """Which days are working days, from Monday."""

    @classmethod
    def of(cls, index: pd.Index) -> Self:
        """The usual step between the times of `index`."""
        if not isinstance(index, pd.DatetimeIndex) or not index.min() < index.max():
            return cls("row")
        wall = index.tz_localize(None).unique()
        gaps = np.diff(np.sort(microseconds(wall if len(wall) > 1 else index.unique())))
        if gaps.min() >= 27 * _DAY and wall.to_period("M").is_unique:
            return cls("month", _usual(np.diff(np.sort(_months(wall)))))
        size = _usual(gaps)
        if size == _DAY and "0" in (week := _working_week(wall)):
            return cls("working day", 1, week)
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
                np.busday_count("1970-01-01", wall.to_numpy("datetime64[D]"), self.week)
            )
        # A day is a day of the calendar, though a clock change makes it 23 or 25 hours.
        return microseconds(times if self.size % _DAY else wall)

    def shifted(self, times: pd.DatetimeIndex, steps: int) -> pd.DatetimeIndex:
        """`times`, that many steps later. A month's last day stays a month's last day."""
        if self.tick == "microsecond" and self.size % _DAY:
            return times + pd.Timedelta(microseconds=steps * self.size)
        wall = times.tz_localize(None)
        if self.tick == "working day":
            days = wall.to_numpy("datetime64[D]")
            wall += np.busday_offset(days, steps * self.size, "forward", self.week) - days
        elif self.tick == "month":
            later = wall + pd.DateOffset(months=steps * self.size)
            wall = later + pd.offsets.MonthEnd(0) if wall.is_month_end.all() else later
        else:
            wall += pd.Timedelta(microseconds=steps * self.size)
        first = np.ones(len(wall), bool)
        return wall.tz_localize(times.tz, ambiguous=first, nonexistent="shift_forward")

    @property
    def days(self) -> float:
        """The usual length of a step. A row has none."""
        ticks = {"microsecond": 1 / _DAY, "month": 365.25 / 12, "working day": 1.0, "row": 0.0}
        return self.size * ticks[self.tick]

    def duration(self, steps: float) -> str:
        """That many steps, in the step's own unit or the largest of which there are two."""
        if self.tick != "microsecond":
            return _amount(steps * self.size, "step" if self.tick == "row" else self.tick)
        length = steps * self.size
        fitting = (
            name
            for name, size in _UNITS.items()
            if length >= 2 * size or length == size or min(length, self.size) >= size
        )
        name = next(fitting, "millisecond")
        return _amount(length / _UNITS[name], name)

    def __str__(self) -> str:
        if self.tick != "microsecond":
            return count(self.size, self.tick)
        name = next((name for name, size in _UNITS.items() if self.size % size == 0), self.tick)
        return count(self.size // _UNITS.get(name, 1), name)


def _amount(number: float, unit: str) -> str:
    shown = f"{number:,.0f}" if number >= 100 else f"{round(number, 1):g}"
    return f"{shown} {_SHORT.get(unit, unit + 's' * (shown != '1'))}"


def _working_week(days: pd.DatetimeIndex) -> str:
    """The weekdays that occur. In a short record, only a whole weekend is more than a gap."""
    seen = np.bincount(days.day_of_week, minlength=7)
    week = "".join("1" if times else "0" for times in seen)
    weeks = (days.max() - days.min()).days / 7
    return week if weeks >= 4 or (week == Clock.week and len(days) >= 10) else "1111111"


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
