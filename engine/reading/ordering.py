"""Rows in order of time: zones, clock changes, rows without a time, and repeated times."""

import re
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.wording import count, listing
from varsieve.engine.reading.cells import as_text
from varsieve.engine.reading.parts import Axis
from varsieve.engine.reading.settings import ReadingLog
from varsieve.engine.reading.stamps import after

_DAY_MICROSECONDS = 86400e6


def on_axis(frame: pd.DataFrame, axis: Axis, log: ReadingLog) -> pd.DataFrame:
    """The rows that have a time, indexed by it, oldest first, without the time's own columns."""
    timeless = axis.times.isna()
    if timeless.any():
        _refuse_bad_dates(frame[timeless], axis.columns)
        rows = listing(frame.index[timeless], most=3)
        log.note(f"{count(timeless.sum(), 'row')} without a time left out (row {rows}).")
        frame = frame[~timeless]
    times = _in_typical_year(_without_drift(axis.times[~timeless]), log)
    frame = frame.drop(columns=axis.columns).set_axis(
        times.rename(axis.columns[0] if len(axis.columns) == 1 else "Time")
    )
    if (
        not frame.index.is_monotonic_increasing
        and np.median(np.diff(frame.index.unique().as_unit("us").asi8, prepend=0)) < 0
    ):
        frame = frame[::-1]
        log.note("The newest row came first; the rows now run forward in time.")
    if log.asked.zone:
        frame = frame.set_axis(_in_zone(pd.DatetimeIndex(frame.index), log.asked.zone))
    if not frame.index.is_monotonic_increasing:
        frame = frame.sort_index(kind="stable")
        log.note("The rows were sorted by time.")
    return frame


def _without_drift(times: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Times filled down in a spreadsheet creep away from the whole seconds that it shows."""
    off = (times.as_unit("us").asi8 + 500_000) % 1_000_000 - 500_000
    if not off.any() or np.abs(off).min() > 1000:
        return times
    whole = times - off.astype("timedelta64[us]")
    creeps = np.mean(np.abs(np.diff(off, prepend=0)) > 2000) < 0.01
    return whole if creeps and whole.nunique() == times.nunique() else times


def _in_typical_year(times: pd.DatetimeIndex, log: ReadingLog) -> pd.DatetimeIndex:
    """A typical year of weather takes each month from another year. Sorting would shuffle them."""
    steps = np.diff(times.as_unit("us").asi8) / _DAY_MICROSECONDS
    leaps = np.abs(steps) > 300
    if not 0 < leaps.sum() <= min(11, len(steps) / 27) or steps[~leaps].sum() > 366:
        return times
    whole_years = np.abs(steps[leaps] - np.round(steps[leaps] / 365.25) * 365.25) < 2.5
    opening = times[1:][leaps]
    if not (whole_years & (opening.day == 1) & (opening.month > 1)).all():
        return times
    steps[leaps] = np.median(steps)
    first = times[:1] - pd.DateOffset(years=int(times[0].is_leap_year))
    log.note(f"A typical year, with months from several years: all are shown in {first.year[0]}.")
    return after(first.repeat(len(times)), np.round(np.cumsum([0, *steps]) * 86400, 3))


def _refuse_bad_dates(rows: pd.DataFrame, columns: list[str]) -> None:
    """A row of values with a mistyped date must be mended, not lost."""
    values = rows.drop(columns=columns).apply(pd.to_numeric, errors="coerce").notna().any(axis=1)
    for number, cells in rows.loc[values, columns].dropna().head(50).iterrows():
        text = " ".join(map(as_text, cells))
        if re.match(r"\d", text):
            raise InputError(f"In row {number}, '{text}' is not a valid date or time.")


def _in_zone(times: pd.DatetimeIndex, name: str) -> pd.DatetimeIndex:
    try:
        zone = ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f"There is no time zone '{name}'; names look like Europe/Berlin."
        ) from None
    if times.tz is not None:
        return times.tz_convert(zone)
    # Of an hour that the clocks repeat, the first pass is in summer time.
    placed = times.tz_localize(zone, ambiguous=~times.duplicated(), nonexistent="NaT")
    if placed.hasnans:
        skipped = times[placed.isna()][0]
        raise InputError(
            f"The clocks in {name} skipped {skipped}, so the file is not in that zone."
        )
    return placed


def settle_repeats(frame: pd.DataFrame, site: str | None, log: ReadingLog) -> pd.DataFrame:
    """Leave out rows that were exported twice, and apply the user's rule to other repeats."""
    if frame.index.is_unique:
        return frame
    keys = [frame.index, *([frame[site]] if site else [])]
    repeated = pd.MultiIndex.from_arrays(keys).duplicated(keep=False)
    copies = np.zeros(len(frame), bool)
    copies[repeated] = frame[repeated].reset_index(allow_duplicates=True).duplicated()
    # Where most times repeat, equal rows are separate samples that happen to agree.
    if copies.any() and (repeated.mean() < 0.5 or copies.sum() >= repeated.sum() / 2):
        log.note(f"{count(copies.sum(), 'row')} repeating an earlier row left out.")
        return settle_repeats(frame[~copies], site, log)
    if not repeated.any():
        return frame
    rule, stamps = log.asked.repeats, pd.DatetimeIndex(frame.index[repeated])
    told = f"{count(len(stamps), 'row')} share their time with another, first at {stamps[0]}"
    if rule == "keep":
        at_clock_change = ((stamps.day_of_week == 6) & (stamps.hour <= 3)).all()
        cure = (
            "If the clocks changed, name the time zone"
            if at_clock_change
            else "To use them, merge the repeated times"
        )
        log.note(f"{told}. All are kept, but none serves as a lagged value. {cure}.")
        return frame
    log.note(f"{told}; the {rule} of each time is kept.")
    if rule == "mean":
        numeric = list(frame.select_dtypes(float))
        frame[numeric] = frame[numeric].groupby(keys, observed=True).transform("mean")
    return frame[~pd.MultiIndex.from_arrays(keys).duplicated("last" if rule == "last" else "first")]
