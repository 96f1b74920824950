"""Which columns make the time axis: dates, parts of dates, or numbers that stand for dates."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.wording import find_name, listing
from varsieve.engine.reading.parts import (
    Axis,
    find_parts,
    from_parts,
    in_order,
    part_columns,
    part_numbers,
    with_time_of_day,
)
from varsieve.engine.reading.settings import ReadingLog, says_none
from varsieve.engine.reading.stamps import (
    after,
    calendar_dates,
    dated_columns,
    holds_clock,
    holds_dates,
    read_dates,
)
from varsieve.engine.reading.undated import undated_axis

_DATE_NAME = re.compile(
    r"date|yymm|datum|fecha|stamp|epoch|unix|^(data|day|month|period)$", re.IGNORECASE
)
_TIME_NAME = re.compile(r"time|zeit", re.IGNORECASE)
_WHOLLY_TIME = re.compile(r"(date|datum|fecha|data|time|zeit|stamp|epoch|unix|[\W_ymdhs])+", re.I)
_TIME_UNITS = (1e-9, 1e-6, 1e-3, 0.0864, 1, 60, 3600, 86400, 365.25 * 86400)
"""In seconds. Some historians count millionths of a day."""
_EPOCH = pd.Timestamp(0).as_unit("us")


def find_axis(frame: pd.DataFrame, log: ReadingLog) -> Axis | None:
    asked = log.asked.time
    if says_none(asked):
        return None
    if asked is not None:
        return _named_axis(frame, [find_name(n, list(frame), "column") for n in asked], log)
    parts = part_columns(frame)
    if dated := dated_columns(frame):
        name = next(
            (n for n in dated if not dated[1:] or frame[n].count() > 0.9 * len(frame)), dated[0]
        )
        clocked = any(holds_clock(frame[other]) for other in frame.columns[:5] if other != name)
        years = part_numbers(frame[parts["year"]]) if "year" in parts else None
        times = read_dates(frame[name], log, clocked, years)
        return with_time_of_day(Axis(times, [name]), frame, parts)
    for position, name in enumerate(frame):
        suggestive = position == 0 or _DATE_NAME.search(name) or _TIME_NAME.search(name)
        found = numbers_as_times(frame[name]) if suggestive else None
        # 'Residence time' and 'Candidates' can be as large as dates are, but run in no order.
        if found is not None and (_WHOLLY_TIME.fullmatch(name) or in_order(found)):
            return with_time_of_day(Axis(found, [name]), frame, parts)
    return find_parts(frame, parts, log) or undated_axis(frame.iloc[:, :-1], log)


def _named_axis(frame: pd.DataFrame, names: list[str], log: ReadingLog) -> Axis:
    first, chosen = frame[names[0]], frame[names]
    times = read_dates(first, log) if holds_dates(first) else None
    if times is None and is_numeric_dtype(first):
        times = numbers_as_times(first.rename("date"))
    if times is not None:
        parts = dict(zip(("hour", "minute", "second"), names[1:], strict=False))
        return with_time_of_day(Axis(times, names[:1]), chosen, parts)
    order = ("year", "month", "day", "hour", "minute", "second")
    parts = part_columns(chosen)
    axis = from_parts(
        chosen, parts if len(parts) == len(names) else dict(zip(order, names, strict=False))
    )
    axis = axis or find_parts(chosen, parts, log) or undated_axis(chosen, log)
    if axis is None:
        raise InputError(f"The values of {listing(names)} cannot be read as dates.")
    return Axis(axis.times, axis.columns)


def numbers_as_times(column: pd.Series) -> pd.DatetimeIndex | None:
    """Times from numbers such as 20150729, a spreadsheet's 42214.5, or seconds since 1970."""
    name = str(column.name)
    says_date, says_time = _DATE_NAME.search(name), _TIME_NAME.search(name)
    values = part_numbers(column)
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
    recent = low > 30_000 and high < 55_000 and (says_time or _steps_by_minutes(known))
    if recent or (says_date and low > 3000 and high < 80_000):
        return after(start, np.round((values - 25569) * 86400))  # Serial 25569 is 1 January 1970.
    for per_second in (1, 1e3) if named else ():
        if low > 3e8 * per_second and high < 4e9 * per_second:
            return after(start, values / per_second)
    return None


def _steps_by_minutes(days: np.ndarray) -> bool:
    minutes = np.diff(days[:1000]) * 1440
    whole = (minutes > 0.5) & (minutes < 1000) & (np.abs(minutes - minutes.round()) < 0.02)
    return bool(whole.sum() > max(5, 0.9 * len(minutes)))


def copies_time(column: pd.Series, is_clock: bool) -> bool:
    """Whether a column of numbers only tells its rows' times again, in any usual unit."""
    values = column.to_numpy()
    rows = np.arange(0, len(values), 1 + len(values) // 500)
    rows = rows[np.isfinite(values[rows])]
    values = values[rows]
    if len(rows) < 20 or not (is_clock or np.mean(np.diff(values) < 0) < 0.1):
        return False
    seconds = _seconds(pd.DatetimeIndex(column.index[rows]))
    if is_clock:
        return bool(np.ptp(values) > 0 and np.ptp(np.round(seconds - 3600 * values) % 86400) == 0)
    if (column.diff().iloc[1:] == 1).all():
        return False  # A row counter may be the only input, and is judged with the candidates.
    # The copy may be rounded to a step or to a day, or ignore the clock changes.
    slack = min(max(np.ptp(seconds) / len(column), 86400), np.ptp(seconds) / 50)
    readings = [values * unit for unit in _TIME_UNITS]
    if (dates := numbers_as_times(pd.Series(values, name="date"))) is not None:
        readings.append(_seconds(dates))
    return any(np.ptp(reading - seconds) < slack for reading in readings)


def _seconds(times: pd.DatetimeIndex) -> np.ndarray:
    return np.asarray(times.as_unit("us").asi8 / 1e6)
