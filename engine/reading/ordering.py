"""Rows in order of time: zones, clock changes, rows without a time, and repeated times."""

import re
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.wording import count, listing
from varsieve.engine.reading.cells import as_text
from varsieve.engine.reading.settings import ReadingLog
from varsieve.engine.reading.times import Axis


def on_axis(frame: pd.DataFrame, axis: Axis, log: ReadingLog) -> pd.DataFrame:
    """The rows that have a time, indexed by it, oldest first, without the time's own columns."""
    timeless = axis.times.isna()
    if timeless.any():
        _refuse_bad_dates(frame[timeless], axis.columns)
        rows = listing(frame.index[timeless], most=3)
        log.note(f"{count(timeless.sum(), 'row')} without a time left out (row {rows}).")
        frame = frame[~timeless]
    frame = frame.drop(columns=axis.columns).set_axis(
        axis.times[~timeless].rename(axis.columns[0] if len(axis.columns) == 1 else "Time")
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
