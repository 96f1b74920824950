"""Tables whose times run across: wholly, or as a column for each month, day or hour."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from varsieve.engine.core.table import distinct_names
from varsieve.engine.core.wording import listing
from varsieve.engine.reading.cells import MONTHS, as_text, cell_kind, read_seconds, read_stamp
from varsieve.engine.reading.parts import Axis, holds_years, part_columns
from varsieve.engine.reading.settings import ReadingLog, check_size
from varsieve.engine.reading.shapes import UNIT_NAME
from varsieve.engine.reading.stamps import after, dated_columns

_NUMBERED = re.compile(r"(\D*)(\d\d?(?::\d\d){0,2})(\D*)")
_ONLY_TIME = re.compile(
    r"[\W_]*(d|day|tag|d[ií]a|jour|h|he|hr|hour|hora|period|日|時)?[\W_]*", re.I
)
_DAY = 86400


def times_down(frame: pd.DataFrame, log: ReadingLog) -> tuple[pd.DataFrame, dict[str, str]]:
    """A table with a row per variable and a column per time, turned; and its units."""
    across = [] if log.asked.shape == "wide" else _times_among(frame)
    if len(across) <= max(3, frame.shape[1] / 2):
        return frame, {}
    check_size(len(across), len(frame))
    leading = frame.iloc[:, : frame.columns.get_loc(across[0])]
    labels = leading.map(lambda cell: "" if pd.isna(cell) else as_text(cell))
    unit = next(filter(UNIT_NAME.fullmatch, labels), None)
    telling = [name for name in labels if name != unit and labels[name].nunique() > 1]
    enough = [name for name in telling if labels[name].is_unique][:1] or telling or list(labels)[:1]
    written = (" ".join(cells).strip() for cells in labels[enough].to_numpy())
    time, *names = distinct_names(
        ["Time", *(name or f"Row {row}" for row, name in zip(frame.index, written, strict=True))]
    )
    turned = pd.DataFrame(frame[across].to_numpy().T, columns=names).infer_objects()
    turned.insert(0, "Year" if across[0].isdigit() and len(across[0]) == 4 else time, across, True)
    _note(
        "The times ran across the top, and each row became a column",
        frame,
        [*leading, *across],
        log,
    )
    units = dict(zip(names, labels[unit], strict=True)) if unit else {}
    return turned.set_axis(distinct_names(turned), axis=1), units


def _times_among(frame: pd.DataFrame) -> list[str]:
    years = [name for name in frame.columns if re.fullmatch(r"(1[89]|20)\d\d", name)]
    # Wavelengths look like years, but go on past them.
    if years and len(years) == sum(name.isdigit() for name in frame.columns):
        return years if set(np.diff(np.array(years, int))) in ({1}, {-1}) else []
    timed = [name for name in frame.columns if cell_kind(name) == "time"]
    stamps = [name for name in timed if read_stamp(name)]
    return stamps if stamps or not timed or dated_columns(frame) or part_columns(frame) else timed


def months_down(frame: pd.DataFrame, log: ReadingLog) -> pd.DataFrame:
    """A table with a column per month, as a row per month."""
    months = [name for name in frame.columns if name.lower().rstrip(".") in MONTHS]
    if log.asked.shape == "wide" or len({MONTHS[m.lower().rstrip(".")] for m in months}) < 12:
        return frame
    keys = list(frame.columns[: frame.columns.get_indexer(pd.Index(months)).min()])
    if "year" not in part_columns(frame):
        year = next((name for name in keys if holds_years(frame[name])), None)
        if year is None:
            return frame
        frame, keys = (
            frame.rename(columns={year: "Year"}),
            ["Year" if k == year else k for k in keys],
        )
    _note("The twelve month columns were turned into rows", frame, keys + months, log)
    *_, month, value = distinct_names([*frame.columns, "Month", "Value"])
    long = frame.melt(keys, months, month, value, ignore_index=False).sort_index(kind="stable")
    long[month] = long[month].str.rstrip(".")
    if day := part_columns(frame[keys]).get("day"):  # A row per day leaves 30 February empty.
        long = long[long[value].notna() | (pd.to_numeric(long[day], errors="coerce") <= 28)]
    return long


def periods_down(frame: pd.DataFrame, axis: Axis, log: ReadingLog) -> tuple[pd.DataFrame, Axis]:
    """A row per month with a column per day, or a row per day with one per hour, as a row each."""
    families = _families(frame.columns.drop(axis.columns)) if log.asked.shape != "wide" else {}
    for (stem, tail), family in families.items():
        if (seconds := _offsets(frame, axis.times, stem + tail, family)) is not None:
            break
    else:
        return frame, axis
    alike = {key: list(f.values()) for key, f in families.items() if list(f) == list(family)}
    leading = frame.columns[: frame.columns.get_loc(next(iter(family.values())))]
    # A month's maximum is not known on its days, so only what tells the rows apart is kept.
    at_once = axis.times.value_counts().max()
    keys = [n for n in leading if not is_numeric_dtype(frame[n]) or frame[n].nunique() <= at_once]
    keys = list(dict.fromkeys([*axis.columns, *keys]))
    long = frame[keys].take(np.arange(len(frame)).repeat(len(seconds)))
    stems = (" ".join(filter(None, (part.strip(" _-.") for part in key))) for key in alike)
    names = distinct_names([*keys, *("Value" if _ONLY_TIME.fullmatch(s) else s for s in stems)])
    for name, columns in zip(names[len(keys) :], alike.values(), strict=True):
        long[name] = frame[columns].to_numpy().ravel()
    starts = axis.times.repeat(len(seconds))
    times = after(starts, np.tile(seconds, len(frame)))
    exists = (times.month == starts.month) | starts.isna() | (seconds.max() <= _DAY)
    turned = [name for columns in alike.values() for name in columns]
    told = f"The columns {turned[0]} to {turned[len(seconds) - 1]} were turned into rows"
    _note(told, frame, keys + turned, log)
    return long[exists].infer_objects(), replace(axis, times=times[exists], certain=True)


def _families(names: pd.Index) -> dict[tuple[str, str], dict[str, str]]:
    """Columns whose names differ only in a number or a time of day, by that number."""
    families: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name in names:
        if ":" in name and read_seconds(name) is not None:
            families["", ""][name] = name
        elif match := _NUMBERED.fullmatch(name):
            families[match[1], match[3]][match[2]] = name
    return {key: family for key, family in families.items() if len(family) > 3}


def _offsets(
    frame: pd.DataFrame, times: pd.DatetimeIndex, stem: str, family: dict[str, str]
) -> np.ndarray | None:
    """The seconds from a row's time to each column's, if the columns are parts of its period."""
    known, says_time = times.dropna(), _ONLY_TIME.fullmatch(stem)
    whole_days = (known == known.normalize()).all()
    if all(":" in number for number in family):
        seconds = np.array([read_seconds(number) for number in family], float)
        return np.unwrap(seconds, period=_DAY) if whole_days else None
    numbers = np.array([int(number) if number.isdigit() else -1 for number in family])
    if numbers[0] not in (0, 1) or (np.diff(numbers) != 1).any():
        return None
    if (numbers[0], numbers[-1]) == (1, 31) and (known.day == 1).all():
        # Thirty-one sensors would have values in the 31st column of April too.
        last = frame[list(family.values())[-1]]
        short = times.days_in_month < 31
        unfilled = short.any() and last[short].nunique() <= (last[~short].nunique() > 1)
        return (numbers - 1) * _DAY if says_time or unfilled else None
    if len(numbers) in (24, 48, 96) and says_time and whole_days:
        # Hours are numbered by the clock, and shorter periods from one.
        first = 0 if len(numbers) == 24 else int(numbers[0])
        return np.asarray((numbers - first) * _DAY // len(numbers))
    return None


def _note(told: str, frame: pd.DataFrame, kept: list[str], log: ReadingLog) -> None:
    others = frame.columns.difference(kept, sort=False)
    log.note(f"{told}; {listing(others)} left out." if len(others) else f"{told}.")
