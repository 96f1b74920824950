"""Tables that do not have one row per time: long, side by side, or of many sites."""

import re
from itertools import chain

import numpy as np
import pandas as pd

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.table import BLANK
from varsieve.engine.core.wording import count, listing
from varsieve.engine.reading.cells import as_text
from varsieve.engine.reading.parts import KEY_NAME
from varsieve.engine.reading.settings import ReadingLog, check_size
from varsieve.engine.reading.stamps import dated_columns

_VALUE_NAME = re.compile(r"value|wert|valeur|valor|result|reading", re.IGNORECASE)
_STATUS_NAME = re.compile(r"qualit|valid|status|flag|^column \d", re.IGNORECASE)
UNIT_NAME = re.compile(r"(eng\W?)?units?|uom", re.IGNORECASE)


def side_by_side(frame: pd.DataFrame, names: list[str]) -> list[list[str]]:
    """The columns of each table on the sheet.

    `names` are as written, repeats and blanks included.
    """
    written = dict(zip(frame.columns, names, strict=True))
    dated = dated_columns(frame)
    after_gap = {
        b
        for a, b in zip(frame.columns, frame.columns[1:], strict=False)
        if dated[1:] and not written[a] and frame[a].isna().all()
    }
    starts = [
        n for n in dated[1:] if n in after_gap or (written[n] and written[n] == written[dated[0]])
    ]
    tables: list[list[str]] = [[]]
    for name in frame.columns:
        if name in starts:
            tables.append([])
        if written[name] or frame[name].notna().any():
            tables[-1].append(name)
    return tables


def key_column(frame: pd.DataFrame, certain: bool) -> str | None:
    """The column, such as a site or a tag, that tells apart the rows of one time.

    Where the times are `certain`, it may be a column of whole numbers under any name.
    """
    repeats = 0 if frame.index.is_unique else frame.index.duplicated().sum()
    if repeats < 0.2 * len(frame):
        return None
    named = [name for name in frame.columns if KEY_NAME.search(name)]
    at_once = frame.index.value_counts().max()
    leading = frame.iloc[:, : 5 * certain].select_dtypes(float)
    numbered = (n for n, c in leading.items() if c.nunique() == at_once and (c == c.round()).all())
    for name in chain(named, frame.select_dtypes("category"), numbered):
        left = pd.MultiIndex.from_arrays([frame.index, frame[name]]).duplicated().sum()
        if left <= 0.1 * repeats and frame[name].nunique() <= len(frame) / 2:
            return str(name) if frame.shape[1] > 1 else None
    return None


def long_columns(frame: pd.DataFrame, key: str | None, log: ReadingLog) -> tuple[str, str] | None:
    """The tag and value columns, if the table is long."""
    asked = log.asked.shape
    numeric = [name for name in frame.select_dtypes(float) if name != key]
    values = [name for name in numeric if _VALUE_NAME.search(name)]
    texts = list(frame.select_dtypes("category"))
    # Tags that are logged on change share no times, so their column is known by its name.
    tag = key or next((n for n in texts if asked or (values and KEY_NAME.search(n))), None)
    if asked == "wide" or (tag is None and not asked):
        return None
    if tag is not None and 1 < frame[tag].nunique() <= len(frame) / (1 if asked else 2):
        groups = frame.groupby(tag, observed=True)
        varying = [name for name in numeric if groups[name].nunique().max() > 1] or numeric
        measured = [n for n in varying if n in values or not _keeps_books(frame[n])] or varying
        if len(measured) == 1 or (asked and measured):
            return tag, (values or measured)[0]
    if asked:
        raise InputError("A long table needs times, a column of tags and a column of numbers.")
    return None


def _keeps_books(column: pd.Series) -> bool:
    """Whether it numbers the rows or holds a few status codes, and so measures nothing."""
    values = column.dropna()
    if (values != values.round()).any():
        return False
    numbers_rows = values.is_unique and values.max() - values.min() < 2 * len(values)
    return bool(numbers_rows or (values.nunique() <= 8 and _STATUS_NAME.search(str(column.name))))


def pivot(
    frame: pd.DataFrame, tag: str, value: str, log: ReadingLog
) -> tuple[pd.DataFrame, dict[str, str]]:
    """A column for each tag, and the tags' units."""
    frame = frame[frame[tag].notna() & (frame[tag] != BLANK)]
    codes, tags = pd.factorize(frame[tag])
    names = [as_text(name) for name in tags]
    rows, times = pd.factorize(_scan_times(pd.DatetimeIndex(frame.index), codes))
    check_size(len(times), len(names))
    cells = pd.Series(frame[value].to_numpy(), [rows, codes])
    rule = log.asked.repeats.replace("keep", "last")
    wide = cells.groupby(level=[0, 1]).agg(rule).unstack().set_axis(names, axis=1)
    if clashes := cells.index.duplicated().sum():
        log.note(f"{count(clashes, 'value')} repeated a tag and time; the {rule} is kept.")
    unit = next(filter(UNIT_NAME.fullmatch, frame.columns), None)
    units = frame[unit].groupby(codes).first().dropna() if unit else pd.Series()
    others = [name for name in frame.columns if name not in (tag, value, unit)]
    log.note(
        f"A long table: '{value}' became a column for each of the {len(names)} tags in '{tag}'"
        + (f"; {listing(others)} left out." if others else ".")
    )
    return wide.set_axis(times.rename(frame.index.name)), {
        names[int(str(i))]: str(u) for i, u in units.items() if u != BLANK
    }


def _scan_times(times: pd.DatetimeIndex, tags: np.ndarray) -> pd.DatetimeIndex:
    """Tags read moments apart in one scan all get the time of its last reading."""
    series = pd.Series(times)
    own_steps = series.groupby(tags).diff()
    step = own_steps[own_steps > pd.Timedelta(0)].quantile(0.1)
    scans = (series.diff() > step / 10).cumsum() if pd.notna(step) else series
    ends = series.groupby(scans).transform("last")
    return pd.DatetimeIndex(ends) if (ends - series).max() <= step / 2 else times
