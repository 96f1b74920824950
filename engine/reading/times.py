"""Which columns make the time axis: dates, parts of dates, or numbers that stand for dates."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.wording import find_name, listing
from varsieve.engine.reading.cells import MONTHS, as_text
from varsieve.engine.reading.settings import ReadingLog, says_none
from varsieve.engine.reading.stamps import (
    after,
    calendar_dates,
    dated_columns,
    holds_clock,
    holds_dates,
    read_dates,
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
_DATE_NAME = re.compile(
    r"date|yymm|datum|fecha|stamp|epoch|unix|^(data|day|month|period)$", re.IGNORECASE
)
_TIME_NAME = re.compile(r"time|zeit", re.IGNORECASE)
_EPOCH = pd.Timestamp(0).as_unit("us")


@dataclass(frozen=True)
class Axis:
    times: pd.DatetimeIndex
    columns: list[str]
    certain: bool = True
    """False for a year or a month, which can also be an attribute of each row."""


def find_axis(frame: pd.DataFrame, log: ReadingLog) -> Axis | None:
    asked = log.asked.time
    if says_none(asked):
        return None
    if asked is not None:
        return _named_axis(frame, [find_name(n, list(frame), "column") for n in asked], log)
    parts = part_columns(frame)
    dated = dated_columns(frame)
    if dated:
        name = next(
            (n for n in dated if not dated[1:] or frame[n].count() > 0.9 * len(frame)), dated[0]
        )
        clocked = any(holds_clock(frame[other]) for other in frame.columns[:5] if other != name)
        return _with_time_of_day(Axis(read_dates(frame[name], log, clocked), [name]), frame, parts)
    for position, name in enumerate(frame):
        suggestive = position == 0 or _DATE_NAME.search(name) or _TIME_NAME.search(name)
        if suggestive and (times := _numbers_as_times(frame[name])) is not None:
            return _with_time_of_day(Axis(times, [name]), frame, parts)
    return _from_parts(frame, parts)


def _named_axis(frame: pd.DataFrame, names: list[str], log: ReadingLog) -> Axis:
    first, chosen = frame[names[0]], frame[names]
    times = read_dates(first, log) if holds_dates(first) else None
    if times is None and is_numeric_dtype(first):
        times = _numbers_as_times(first.rename("date"))
    if times is not None:
        parts = dict(zip(("hour", "minute", "second"), names[1:], strict=False))
        return _with_time_of_day(Axis(times, names[:1]), chosen, parts)
    order = ("year", "month", "day", "hour", "minute", "second")
    parts = part_columns(chosen)
    axis = _from_parts(
        chosen, parts if len(parts) == len(names) else dict(zip(order, names, strict=False))
    )
    if axis is None:
        raise InputError(f"The values of {listing(names)} cannot be read as dates.")
    return Axis(axis.times, axis.columns)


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


def _numbers(column: pd.Series) -> np.ndarray:
    if not is_numeric_dtype(column):
        codes, distinct = pd.factorize(column)
        named = pd.Series(
            [MONTHS.get(as_text(v).lower(), as_text(v).replace(",", ".")) for v in distinct]
        )
        return np.asarray(
            np.append(pd.to_numeric(named, errors="coerce").to_numpy(float), np.nan)[codes]
        )
    return np.asarray(column.to_numpy(float))


def _mostly(times: np.ndarray, column: pd.Series) -> bool:
    return bool((~np.isnat(times)).sum() >= max(1, 0.9 * column.count() - 2))


def _from_parts(frame: pd.DataFrame, parts: dict[str, str]) -> Axis | None:
    if "year" not in parts:
        return None
    year, ones = _numbers(frame[parts["year"]]), np.ones(len(frame))
    year = np.where(year == np.floor(year), year, np.nan)
    for used in (["month", "day"], ["day_of_year"], ["day"], ["month"], []):
        if not set(used) <= parts.keys() or (not used and not np.any(year >= 1000)):
            continue
        given = {part: _numbers(frame[parts[part]]) for part in used}
        if used in (["day_of_year"], ["day"]):
            days = np.where((given[used[0]] >= 1) & (given[used[0]] < 367), given[used[0]], np.nan)
            times = after(pd.DatetimeIndex(calendar_dates(year, ones, ones)), (days - 1) * 86400)
        else:
            times = pd.DatetimeIndex(
                calendar_dates(year, given.get("month", ones), given.get("day", ones))
            )
        if _mostly(times.to_numpy(), frame[parts["year"]]):
            daily = used not in (["month"], [])
            axis = Axis(times, [parts[part] for part in ("year", *used)], certain=daily)
            return _with_time_of_day(axis, frame, parts) if daily else axis
    return None


def _with_time_of_day(axis: Axis, frame: pd.DataFrame, parts: dict[str, str]) -> Axis:
    days = axis.times
    known = days.dropna()
    if (known[:500] != known[:500].normalize()).any() or (known != known.normalize()).any():
        return axis
    beside = frame.columns.get_indexer(pd.Index(axis.columns)).max() + 1
    for name in frame.columns:
        # With one row a day, a clock column may be a value, such as the time of the peak.
        named = name == parts.get("hour") or (
            name in frame.columns[beside : beside + 1] and _TIME_NAME.match(name)
        )
        if (named or not days.is_unique) and name not in axis.columns and holds_clock(frame[name]):
            # A date is often written only on the first row of its day.
            blank = frame[axis.columns[0]].isna().to_numpy()
            filled = pd.DatetimeIndex(days.where(~blank, pd.DatetimeIndex(pd.Series(days).ffill())))
            return Axis(after(filled, seconds_of_day(frame[name])), [*axis.columns, name])
    if "hour" not in parts or (known.is_unique and len(axis.columns) == 1):
        return axis
    hours = _numbers(frame[parts["hour"]])
    highest = np.fmax.reduce(hours)
    if not 0 <= np.fmin.reduce(hours) <= highest <= 2400 or np.any(hours % 100 >= 60):
        return axis
    if highest > 24:
        hours = hours // 100 + hours % 100 / 60
    elif highest < 1:  # A spreadsheet's fraction of a day.
        hours = hours * 24
    finer = {parts[part]: size for part, size in (("minute", 60), ("second", 1)) if part in parts}
    seconds = hours * 3600 + sum(_numbers(frame[name]) * size for name, size in finer.items())
    # Beside a full date, a numbered hour is there to be an input too, so it stays a column.
    used = [parts["hour"], *finer] if finer or len(axis.columns) > 1 or highest > 24 else []
    return Axis(after(days, np.round(seconds, 2)), [*axis.columns, *used])


def _numbers_as_times(column: pd.Series) -> pd.DatetimeIndex | None:
    """Times from numbers such as 20150729, a spreadsheet's 42214.5, or seconds since 1970."""
    name = str(column.name)
    says_date, says_time = _DATE_NAME.search(name), _TIME_NAME.search(name)
    values = _numbers(column)
    known = values[np.isfinite(values)]
    if len(known) < max(1, len(values) / 2):
        return None
    low, high, whole = known.min(), known.max(), bool((known == np.floor(known)).all())
    digits = len(str(int(high)))
    named = says_date or says_time
    if whole and digits in (6, 8, 10, 12, 14) and 1700 <= low / 10 ** (digits - 4) < 2200:
        padded = np.where(np.isfinite(values), values, np.nan) * 10 ** (14 - digits) + (
            1e6 if digits == 6 else 0
        )
        month, day, hour, minute, second = (padded // 10**power % 100 for power in (8, 6, 4, 2, 0))
        dates = calendar_dates(padded // 1e10, month, day)
        valid = (~np.isnat(dates) & (hour <= 24) & (minute < 60)).sum() == len(known)
        if valid and (named or (digits > 6 and len(known) > 2)):
            return after(pd.DatetimeIndex(dates), hour * 3600 + minute * 60 + second)
    start = pd.DatetimeIndex([_EPOCH]).repeat(len(values))
    if (says_date and low > 3000 and high < 80_000) or (
        says_time and low > 30_000 and high < 55_000
    ):
        return after(start, np.round((values - 25569) * 86400))  # Serial 25569 is 1 January 1970.
    for per_second in (1, 1e3) if named else ():
        if low > 3e8 * per_second and high < 4e9 * per_second:
            return after(start, values / per_second)
    return None
