"""Times that are spread over columns: year, month and day, and the time of day beside a date."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from varsieve.engine.reading.cells import MONTHS, as_text
from varsieve.engine.reading.settings import ReadingLog
from varsieve.engine.reading.stamps import (
    LEAP_YEAR,
    after,
    calendar_dates,
    holds_clock,
    in_years,
    seconds_of_day,
)

_PART_NAMES = {
    "year": r"years?|yr|yy|yyyy|jahr|ann[ée]e|a[ñn]o",
    "month": r"month|mon?|mm|mn|mnth|mth|monat|mois|mes",
    "day": r"day|dy|dd|da|tag|jour|d[ií]a|day.of.month",
    "day_of_year": r"doy|jday|yday|julian.?day|day.of.year",
    "hour": r"hours?|hr|hh|hhmm|hr.?mn|time|stunde|heure|hora",
    "minute": r"minutes?|min|mm|mn|mi",
    "second": r"seconds?|sec|ss",
}
KEY_NAME = re.compile(
    r"(?i:site|station|batch|gauge|gage|well|tag|name|sensor|param|(?<![a-z])id)|[a-z]I[Dd]\b"
)
_GROUPED_YEAR = re.compile(r"^(1(?=\W[789])|2(?=\W0))[,.\s](\d{3})$")
_DAY = 86400
_PERIODS_A_DAY = (48, 96, 144, 288)
_AROUND_THE_YEAR = (
    {"month": 1, "day": 2},
    {"month": -1, "day": -2},
    {"month": -2, "day": -1},
    {"month": 1},
    {"month": -1},
    {"day_of_year": 1},
)
"""Where the other parts stand, counted from the year's column."""


@dataclass(frozen=True)
class Axis:
    times: pd.DatetimeIndex
    columns: list[str]
    certain: bool = True
    """False for a year or a month, which can also be an attribute of each row."""


def part_columns(frame: pd.DataFrame) -> dict[str, str]:
    """The columns named after parts of a date. A second 'mm' is the minute."""
    parts: dict[str, str] = {}
    for name in frame.columns:
        word = re.sub(r"\s*[\[(].*", "", name).lower()
        for part, pattern in _PART_NAMES.items():
            needs = {"minute": "hour", "second": "minute"}.get(part)
            if part not in parts and re.fullmatch(pattern, word) and needs in (None, *parts):
                parts[part] = name
                break
    return parts


def part_numbers(column: pd.Series) -> np.ndarray:
    if is_numeric_dtype(column):
        numbers = column.to_numpy(float)
    else:
        codes, distinct = pd.factorize(column)
        texts = (_GROUPED_YEAR.sub(r"\1\2", as_text(cell).lower()) for cell in distinct)
        named = pd.Series([MONTHS.get(text, text.replace(",", ".")) for text in texts])
        numbers = np.append(pd.to_numeric(named, errors="coerce").to_numpy(float), np.nan)[codes]
    return np.where(np.isinf(numbers), np.nan, numbers)


def _mostly(times: np.ndarray, column: pd.Series) -> bool:
    return bool((~np.isnat(times)).sum() >= max(1, 0.9 * column.count() - 2))


def find_parts(frame: pd.DataFrame, named: dict[str, str], log: ReadingLog) -> Axis | None:
    """The axis from the most parts, whether their names or their values show what they are."""
    found = [from_parts(frame, named), *_unnamed_axes(frame)]
    if axes := [axis for axis in found if axis]:
        return max(axes, key=lambda axis: len(axis.columns))
    if {"month", "day"} <= named.keys():
        month, day = (part_numbers(frame[named[part]]) for part in ("month", "day"))
        days = pd.DatetimeIndex(calendar_dates(np.full(len(frame), LEAP_YEAR), month, day))
        if _mostly(days.to_numpy(), frame[named["day"]]) and in_order(days):
            axis = Axis(in_years(days, None, named["month"], log), [named["month"], named["day"]])
            return with_time_of_day(axis, frame, named)
    return None


def holds_years(column: pd.Series) -> bool:
    years = part_numbers(column.head(1000).dropna())
    return bool(len(years) and np.mean((years % 1 == 0) & (years >= 1700) & (years < 2200)) > 0.9)


def _unnamed_axes(frame: pd.DataFrame) -> Iterator[Axis]:
    names = list(frame.columns[:10])
    for place in (j for j, name in enumerate(names) if holds_years(frame[name])):
        for layout in _AROUND_THE_YEAR:
            if all(0 <= place + shift < len(names) for shift in layout.values()):
                parts = {part: names[place + shift] for part, shift in layout.items()}
                axis = from_parts(frame, {"year": names[place], **parts})
                if axis and len(axis.columns) > len(parts) and _fills_calendar(axis, layout):
                    yield axis


def _fills_calendar(axis: Axis, layout: dict[str, int]) -> bool:
    """Whether the parts count as a calendar does, and not as plots or samples are numbered."""
    times = axis.times.dropna()
    if not in_order(times) or times.nunique() < 10:
        return False
    timed = len(axis.columns) > len(layout) + 1
    if "day" in layout:
        return bool(timed or times.day.max() >= 28 or times.month.nunique() == 1)
    if "month" in layout:
        return bool(times.month.nunique() == 12)
    return bool(timed or (times.year.nunique() > 1 and times.day_of_year.max() > 300))


def in_order(times: pd.DatetimeIndex) -> bool:
    steps = np.diff(times.dropna().asi8)
    return bool(min((steps > 0).sum(), (steps < 0).sum()) <= 0.2 * (steps != 0).sum())


def from_parts(frame: pd.DataFrame, parts: dict[str, str]) -> Axis | None:
    if "year" not in parts:
        return None
    year, ones = part_numbers(frame[parts["year"]]), np.ones(len(frame))
    year = np.where(year == np.floor(year), year, np.nan)
    for used in (["month", "day"], ["day_of_year"], ["day"], ["month"], []):
        if not set(used) <= parts.keys() or (not used and not np.any(year >= 1000)):
            continue
        given = {part: part_numbers(frame[parts[part]]) for part in used}
        if used in (["day_of_year"], ["day"]):
            days = np.where((given[used[0]] >= 1) & (given[used[0]] < 367), given[used[0]], np.nan)
            times = after(pd.DatetimeIndex(calendar_dates(year, ones, ones)), (days - 1) * _DAY)
        else:
            month, day = (given.get(part, ones) for part in ("month", "day"))
            year_of_whole = np.where((month % 1 == 0) & (day % 1 == 0), year, np.nan)
            times = pd.DatetimeIndex(calendar_dates(year_of_whole, month, day))
        if _mostly(times.to_numpy(), frame[parts["year"]]):
            daily = used not in (["month"], [])
            axis = Axis(times, [parts[part] for part in ("year", *used)], certain=daily)
            return with_time_of_day(axis, frame, parts) if daily else axis
    return None


def with_time_of_day(axis: Axis, frame: pd.DataFrame, parts: dict[str, str]) -> Axis:
    known = axis.times.dropna()
    if (known[:500] != known[:500].normalize()).any() or (known != known.normalize()).any():
        return axis
    # A date is often written only on the first row of its day.
    blank = frame[axis.columns[0]].isna().to_numpy()
    days = pd.DatetimeIndex(
        axis.times.where(~blank, pd.DatetimeIndex(pd.Series(axis.times).ffill()))
    )
    daily = replace(axis, times=days)
    return _with_clock(daily, frame, parts) or _with_hours(daily, frame, parts) or axis


def _following(frame: pd.DataFrame, names: list[str]) -> str | None:
    place = frame.columns.get_indexer(pd.Index(names)).max() + 1
    return str(frame.columns[place]) if place < frame.shape[1] else None


def _with_clock(axis: Axis, frame: pd.DataFrame, parts: dict[str, str]) -> Axis | None:
    days, beside = axis.times, _following(frame, axis.columns)
    for name in frame.columns.drop(axis.columns):
        # With one row a day, a clock column may be a value, such as the time of the peak.
        named = name == parts.get("hour") or (name == beside and re.match("time|zeit", name, re.I))
        if (named or not days.is_unique) and holds_clock(frame[name]):
            seconds = seconds_of_day(frame[name])
            steps = np.diff(seconds)[days[1:] == days[:-1]]
            runs_on = max((steps > 0).sum(), (steps < 0).sum()) > 0.9 * (steps != 0).sum()
            # A duration beside the date neither runs on nor spreads over the day.
            latest, earliest = np.fmax.reduce(seconds), np.fmin.reduce(seconds)
            if named or runs_on or (name == beside and earliest + _DAY / 4 < latest <= _DAY):
                return Axis(after(days, seconds), [*axis.columns, name])
    return None


def _with_hours(axis: Axis, frame: pd.DataFrame, parts: dict[str, str]) -> Axis | None:
    days, beside = axis.times, _following(frame, axis.columns)
    name, named = parts.get("hour", beside), "hour" in parts
    if name is None or (days.is_unique and not (named and name == beside and axis.columns[1:])):
        return None
    hours = part_numbers(frame[name])
    seconds = _as_seconds(hours)
    if seconds is None or (days.is_unique and np.any(hours % 1 > 0)):
        return None
    if not named and (
        KEY_NAME.search(name) or not _goes_round(seconds, _DAY, np.fmax.reduce(hours) > 288)
    ):
        return None
    used = [name]
    for part, size in (("minute", 60), ("second", 1)):
        finer = parts.get(part) or _following(frame, used)
        values = part_numbers(frame[finer]) if finer else np.array([np.nan])
        if not finer or not 0 <= np.fmin.reduce(values) <= np.fmax.reduce(values) <= 60:
            break
        # 'Min' and 'mm' also name measurements, which are not whole.
        counts = part in parts and (size == 1 or not np.any(values % 1 > 0))
        if not counts and (after(days, seconds).is_unique or not _goes_round(values, 60, False)):
            break
        ends_hour = size == 60 and np.fmax.reduce(values) == 60 and np.fmin.reduce(hours) >= 1
        seconds, used = seconds + values * size - 3600 * ends_hour, [*used, finer]
    # Beside a full date, a numbered hour is there to be an input too, so it stays a column.
    stays = len(used) == len(axis.columns) == 1 and np.fmax.reduce(hours) <= 24
    return Axis(after(days, np.round(seconds, 2)), [*axis.columns, *([] if stays else used)])


def _as_seconds(numbers: np.ndarray) -> np.ndarray | None:
    """The time of day from a fraction of a day, hours, numbered periods, 1330 or 133000."""
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    if not 0 <= low <= high <= 240_000:
        return None
    if high <= 24:
        return np.asarray(numbers * (_DAY if high < 1 else 3600))
    if low == 1 and high in _PERIODS_A_DAY:
        return np.asarray((numbers - 1) * _DAY / high)
    digits = numbers * (100 if high <= 2400 else 1)
    hour, minute, second = digits // 10_000, digits // 100 % 100, digits % 100
    if np.any((minute >= 60) | (second >= 60) | (numbers % 1 > 0)):
        return None
    return np.asarray(hour * 3600 + minute * 60 + second)


def _goes_round(values: np.ndarray, cycle: int, spelled: bool) -> bool:
    """Whether they step evenly round the cycle, or are round times `spelled` as 1330."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < 2:
        return False
    steps = np.diff(distinct)
    if spelled and (len(distinct) > 60 or not (distinct % 300).any()):
        return True
    return bool(np.ptp(steps) == 0 and cycle <= np.ptp(distinct) + steps[0] <= cycle + steps[0])
