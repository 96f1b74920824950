"""Times that state no full date: times of day, alone or after a day of the month."""

import re

import numpy as np
import pandas as pd

from varsieve.engine.reading.cells import as_text
from varsieve.engine.reading.parts import Axis
from varsieve.engine.reading.settings import ReadingLog
from varsieve.engine.reading.stamps import (
    LEAP_YEAR,
    after,
    calendar_dates,
    holds_clock,
    sampled_texts,
    seconds_of_day,
)

_DAY_AND_CLOCK = re.compile(r"^\s*(0?[1-9]|[12]\d|3[01])[-/ ]+(\d\d?:\d\d(?::\d\d)?)\s*$")
_FIRST_YEAR = LEAP_YEAR + 1


def undated_axis(frame: pd.DataFrame, log: ReadingLog) -> Axis | None:
    for name in frame.columns[:3]:
        if name in log.asked.numbers + log.asked.categories or frame[name].dtype.kind in "fi":
            continue
        texts = sampled_texts(frame[name])
        if sum(bool(_DAY_AND_CLOCK.match(text)) for text in texts) > 0.6 * len(texts):
            times, lacking = _through_months(frame[name]), "month"
        elif holds_clock(frame[name]):
            times, lacking = _through_midnights(frame[name]), "date"
        else:
            continue
        steps = np.diff(times.dropna().asi8)
        # Durations that are unwrapped fall as often as they rise.
        if (steps > 0).sum() >= 5 and (steps < 0).sum() <= 0.02 * (steps > 0).sum():
            first = times.dropna()[0].date()
            log.note(f"'{name}' states no {lacking}, so its times are shown from {first} on.")
            return Axis(times, [name])
    return None


def _through_midnights(column: pd.Series) -> pd.DatetimeIndex:
    seconds = seconds_of_day(column).copy()
    known = ~np.isnan(seconds)
    seconds[known] = np.unwrap(seconds[known], period=86400)
    first = pd.Timestamp(_FIRST_YEAR, 1, 1).as_unit("us")
    return after(pd.DatetimeIndex([first]).repeat(len(column)), seconds)


def _through_months(column: pd.Series) -> pd.DatetimeIndex:
    """Stamps such as 31-23:00, in the first months whose lengths fit them best."""
    parts = column.map(as_text, na_action="ignore").astype("str").str.extract(_DAY_AND_CLOCK)
    day = parts[0].astype(float).to_numpy()
    steps = pd.Series(day).ffill().diff().to_numpy()
    turns = np.cumsum((steps < -15).astype(int) - (steps > 25))

    def dates(first_month: int, rows: np.ndarray) -> pd.DatetimeIndex:
        years, months = divmod(first_month + turns[rows], 12)
        return pd.DatetimeIndex(calendar_dates(_FIRST_YEAR + years, months + 1, day[rows]))

    def misfit(first_month: int) -> tuple[int, pd.Timedelta]:
        days = dates(first_month, steps != 0)
        return days.isna().sum(), days.max() - days.min()

    first_month = min(range(48), key=misfit)  # Four years have every run of lengths.
    return after(dates(first_month, np.arange(len(day))), seconds_of_day(parts[1]))
