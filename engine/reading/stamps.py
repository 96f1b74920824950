"""One column of dates or times, in whatever spelling, with day or month first settled once."""

import re
from datetime import timedelta, timezone

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype, is_timedelta64_dtype

from varsieve.engine.core.errors import AmbiguityError
from varsieve.engine.reading.cells import (
    GAP,
    NO_YEAR,
    RANGE,
    Stamp,
    as_text,
    read_clock,
    read_seconds,
    read_stamp,
)
from varsieve.engine.reading.settings import DATE_ORDERS, ReadingLog

LEAP_YEAR = 2000
_NO_STAMP = Stamp(0, 0, 0, "ymd")
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?")


def sampled_texts(column: pd.Series) -> list[str]:
    spread = column.iloc[:: max(1, len(column) // 2000)].dropna()
    texts = map(as_text, spread.iloc[:: max(1, len(spread) // 60)])
    return [text for text in texts if not GAP.fullmatch(text)]


def holds_dates(column: pd.Series) -> bool:
    if is_numeric_dtype(column):
        return False
    texts = sampled_texts(column)
    stamps = [stamp for stamp in map(read_stamp, texts) if stamp and 1 <= stamp.second <= 31]
    # A few labels such as 10/20 are not days.
    bare = all(stamp.third == NO_YEAR and not (stamp.order or stamp.seconds) for stamp in stamps)
    return len(stamps) > 0.6 * len(texts) and (not bare or len(set(stamps)) > 5)


def dated_columns(frame: pd.DataFrame) -> list[str]:
    return [
        name
        for name, kind in frame.dtypes.items()
        if kind.kind not in "fi" and holds_dates(frame[name])
    ]


def holds_clock(column: pd.Series) -> bool:
    """Whether it holds times of day or durations, which are written alike."""
    if is_numeric_dtype(column):
        return False
    texts = sampled_texts(column)
    spelled = [t for t in texts if read_seconds(t) is not None and not re.fullmatch(r"\d+\.\d+", t)]
    return is_timedelta64_dtype(column) or len(spelled) > 0.6 * len(texts)


def seconds_of_day(column: pd.Series) -> np.ndarray:
    if is_timedelta64_dtype(column):
        return np.asarray(column.dt.total_seconds().to_numpy())
    codes, distinct = pd.factorize(column)
    return np.asarray(np.array([*(read_seconds(as_text(v)) for v in distinct), None], float)[codes])


def read_dates(
    column: pd.Series, log: ReadingLog, clock_beside: bool = False, years: np.ndarray | None = None
) -> pd.DatetimeIndex:
    """The column's times, with NaT where a cell holds none. `years` serve stamps without one."""
    if is_datetime64_any_dtype(column):
        return pd.DatetimeIndex(column).as_unit("us").round("ms")
    if column.dtype.kind != "S" and all(map(_ISO.fullmatch, sampled_texts(column))):
        times = pd.DatetimeIndex(
            pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True, cache=False)
        )
        if not column[times.isna()].notna().any():
            return times.tz_localize(None).as_unit("us")

    # Few days and few times of day make up many stamps, so each half is read only once.
    (day_codes, day_texts), (clock_codes, clock_texts) = map(_factorised, _halves(column))
    stamps = pd.DataFrame([read_stamp(text.rstrip(",- ")) or _NO_STAMP for text in day_texts])
    parts = [
        read_clock(text.removeprefix("T")) or (np.nan, None) if text else (0.0, None)
        for text in clock_texts
    ]
    seconds, offsets = np.array(parts, float)[clock_codes].T
    seconds = seconds + stamps["seconds"].to_numpy(float)[day_codes]
    offsets = np.fmax(offsets, stamps["offset"].to_numpy(float)[day_codes])
    clocked = clock_beside or np.fmax.reduce(seconds) > np.fmin.reduce(seconds)
    days = stamps[["first", "second", "third"]]
    timed = bool(clocked) and len(column) > 2 * len(days.drop_duplicates())
    if stamps["or_year"].any() and not clocked and _are_months(days[days["second"] > 0]):
        stamps.loc[stamps["or_year"], ["third", "order"]] = 1, "ymd"
    dates = pd.DatetimeIndex(
        _settle_order(stamps, day_texts, str(column.name), log, timed)[day_codes]
    )
    yearless = (stamps["third"] == NO_YEAR).to_numpy()[day_codes]
    if yearless.sum() <= dates.notna().sum() / 2:  # Among full dates, these are mistyped.
        dates = dates.where(~yearless)
    else:
        dates = in_years(dates, years, str(column.name), log)
    times = after(dates, seconds)
    if np.isnan(offsets).all():
        return times
    offsets = pd.Series(offsets).ffill().bfill().to_numpy()
    zone = timezone(timedelta(seconds=np.clip(offsets[0], -86340, 86340)))
    return after(times, -offsets).tz_localize("UTC").tz_convert(zone)


def _are_months(days: pd.DataFrame) -> bool:
    """Whether Mar-14 is a month of 2014: from one stamp to the next, mostly the month changes."""
    changes = (days.diff().iloc[1:] != 0).sum()
    return bool(changes["second"] >= changes["first"] or (days["third"] != NO_YEAR).any())


def in_years(
    dates: pd.DatetimeIndex, years: np.ndarray | None, name: str, log: ReadingLog
) -> pd.DatetimeIndex:
    """Days of LEAP_YEAR moved to `years`, or else to years that run on at each new year."""
    month, day = dates.month.to_numpy(float), dates.day.to_numpy(float)
    if years is None:
        steps = pd.Series(month).ffill().diff().to_numpy()
        turns = np.cumsum((steps < -6).astype(int) - (steps > 9))
        leap_days = turns[(month == 2) & (day == 29)]
        years = turns + (LEAP_YEAR - leap_days[0] if len(leap_days) else LEAP_YEAR + 1)
        log.note(f"'{name}' states no year, so its dates are shown from {years.min()} on.")
    return pd.DatetimeIndex(calendar_dates(years, month, day))


def after(times: pd.DatetimeIndex, seconds: np.ndarray) -> pd.DatetimeIndex:
    plausible = np.where(np.abs(seconds) < 1e11, seconds, np.nan)
    with np.errstate(invalid="ignore"):  # NaN becomes NaT.
        return pd.DatetimeIndex(times + np.round(plausible * 1e6).astype("timedelta64[us]"))


def _halves(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each cell, as bytes, cut at the space before its hh:mm if it has one."""
    texts = np.ascontiguousarray(column)
    if texts.dtype.kind != "S":
        cells = column.to_numpy(object, na_value="")
        texts = np.array([as_text(cell)[:48].encode() for cell in cells], "S")
    texts = _range_starts(texts)
    lengths, colon = np.strings.str_len(texts), np.strings.find(texts, b":")
    cut = np.maximum(
        *(np.strings.rfind(texts, mark, 0, np.maximum(colon, 0)) for mark in (b" ", b"T"))
    )
    cut = np.where((cut < 6) | (colon - cut > 3), lengths, cut)
    if np.ptp(cut) == 0:  # The usual case, which needs no copy.
        letters = texts.view("S1").reshape(len(texts), -1)
        return letters[:, : cut[0]], letters[:, cut[0] : lengths.max()]
    halves = np.strings.slice(texts, 0, cut), np.strings.slice(texts, cut, lengths)
    days, clocks = (half.view("S1").reshape(len(texts), -1)[:, : lengths.max()] for half in halves)
    return days, clocks


def _range_starts(texts: np.ndarray) -> np.ndarray:
    """A period such as '01.01.2020 00:00 - 01.01.2020 01:00' counts from its start."""
    if not RANGE.match(texts[len(texts) // 2].decode(errors="replace")):
        return texts
    return np.array([text.partition(b" - ")[0] for text in texts.tolist()], "S")


def _factorised(letters: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Codes and distinct texts of rows of bytes. Eight bytes at a time are hashed as one number."""
    words = np.zeros((len(letters), letters.shape[1] // 8 + 1), np.uint64)
    words.view("S1")[:, : letters.shape[1]] = letters
    codes, _ = pd.factorize(words[:, 0])
    for word in words.T[1:]:
        if word.any():
            own, distinct = pd.factorize(word)
            codes, _ = pd.factorize(codes * len(distinct) + own)
    examples = np.empty(codes.max() + 1, np.intp)
    examples[codes] = np.arange(len(codes))
    return codes, [
        text.decode().strip()
        for text in words[examples].view(f"S{8 * words.shape[1]}")[:, 0].tolist()
    ]


def _settle_order(
    stamps: pd.DataFrame, texts: list[str], name: str, log: ReadingLog, timed: bool
) -> np.ndarray:
    """The dates under the order that makes most of them valid, and then most evenly spaced."""
    is_open = (stamps["order"] == "").to_numpy()
    if not is_open.any():
        return _dates(stamps, "ymd")
    orders = [log.asked.date_order] if log.asked.date_order else DATE_ORDERS
    readings = {order: _dates(stamps, order) for order in orders}
    merits = {order: _merit(dates, timed) for order, dates in readings.items()}
    best = [order for order in merits if merits[order] == max(merits.values())]
    best = [order for order in best if order != "ymd"] or best
    differing = (readings[best[0]] != readings[best[-1]]) & ~np.isnat(readings[best[0]])
    if differing.any():
        example = texts[np.argmax(differing)]
        # No country that puts the month first writes dotted dates or decimal commas.
        if "." not in example and log.guesses.get("decimal") != "comma":
            raise AmbiguityError(
                f"In '{name}', nothing shows whether {example} has the day or the month first",
                "date_order",
                {order: DATE_ORDERS[order] for order in best},
            )
    log.guesses.setdefault("date_order", best[0])
    return readings[best[0]]


def _merit(dates: np.ndarray, timed: bool) -> tuple[int, float]:
    """Where each day is `timed` throughout, only days that follow each other are even."""
    valid = dates[~np.isnat(dates)]
    days = np.unique(valid).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    steps = np.diff(months if (days == months).all() else days).astype(int)
    if timed and len(steps):
        return len(valid), float(np.mean(np.diff(days).astype(int) == 1))
    if len(steps) < 2:
        return len(valid), 0
    regular = np.unique(steps, return_counts=True)[1].max() / len(steps)
    # A few chance repeats among scattered dates are no evidence.
    return len(valid), float(regular) if regular > 0.6 else 0


def _dates(stamps: pd.DataFrame, order: str) -> np.ndarray:
    numbers = stamps[["first", "second", "third"]].to_numpy()
    orders = stamps["order"].replace("", order)
    rows = np.arange(len(stamps))
    year, month, day = (numbers[rows, orders.str.find(part).to_numpy()] for part in "ymd")
    year = np.where(year == NO_YEAR, LEAP_YEAR, year)
    return calendar_dates(np.where(month > 0, year, np.nan), month, day)


def calendar_dates(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    """Dates from their numbers, with NaT for one that no calendar has."""
    year = np.where(np.isfinite(year), year, np.nan)
    short = np.unique(year[year < 100])
    if len(short):  # Two-digit years run on through 99 to 00, and end before 2050.
        last = short[np.argmax(np.diff(short, append=short[0] + 100))]
        year = np.where(
            year < 100, last + (2000 if last < 50 else 1900) - (last - year) % 100, year
        )
    valid = (year >= 1000) & (year < 3000) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(int).astype("datetime64[M]")
    dates = months + np.where(valid, day - 1, 0).astype(int).astype("timedelta64[D]")
    valid &= dates.astype("datetime64[M]") == months
    return np.where(valid, dates, np.datetime64("NaT", "us")).astype("datetime64[us]")
