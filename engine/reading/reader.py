"""Reading a table from start to finish."""

import gzip
import io
import zlib
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import zip_longest
from mmap import ACCESS_READ, mmap
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from varsieve.engine.core.errors import AmbiguityError, InputError
from varsieve.engine.core.options import Names, make
from varsieve.engine.core.paths import typed_path
from varsieve.engine.core.table import Table, distinct_names
from varsieve.engine.reading import crosstabs, proben, shapes
from varsieve.engine.reading.codes import blank_codes
from varsieve.engine.reading.corrections import corrected
from varsieve.engine.reading.layout import find_layout
from varsieve.engine.reading.numbers import settle_decimal, typed_column
from varsieve.engine.reading.ordering import on_axis, settle_repeats
from varsieve.engine.reading.settings import (
    MAX_TEXT_BYTES,
    MAX_WORKBOOK_BYTES,
    Reading,
    ReadingLog,
)
from varsieve.engine.reading.stamps import holds_clock, holds_dates, read_dates, seconds_of_day
from varsieve.engine.reading.text import TextGrid
from varsieve.engine.reading.tidying import data_rows
from varsieve.engine.reading.times import copies_time, find_axis
from varsieve.engine.reading.workbooks import SIGNATURES, SheetGrid, open_sheet

_MAPPED_BYTES = 10_000_000
_GZIP = b"\x1f\x8b"


def read_table(path: str | PathLike[str], **options: Any) -> Table:
    """Read a text table or a workbook.

    Parameters
    ----------
    path
        A CSV, TSV or whitespace table, plain or gzipped; or an xlsx, xlsm, xls or ods workbook.
    **options
        Fields of `Reading`, for whatever should not be worked out from the file.

    Raises
    ------
    InputError
        With one sentence that names the cause.
    """
    file = typed_path(path)
    # A pipe can be read only once.
    table = _read(file_contents(file), file.name, options, file if file.is_file() else None)
    return replace(table, paths=(file.resolve(),))


def file_contents(file: Path) -> bytes | mmap:
    try:
        with file.open("rb") as stream:
            limit = MAX_WORKBOOK_BYTES if stream.peek(4)[:4] in SIGNATURES else MAX_TEXT_BYTES
            if (size := file.stat().st_size) > limit:
                raise InputError(
                    f"'{file.name}' is larger than the limit of {limit // 10**6:,} MB: "
                    "export a shorter period or fewer columns."
                )
            large = size > _MAPPED_BYTES
            return mmap(stream.fileno(), 0, access=ACCESS_READ) if large else stream.read()
    except FileNotFoundError:
        raise InputError(f"There is no file '{file}'.") from None
    except OSError as error:
        raise InputError(f"'{file}' cannot be read: {error.strerror}.") from None


def read_bytes(raw: bytes, name: str, **options: Any) -> Table:
    """Read a table that is already in memory, such as the clipboard's."""
    return _read(raw, name, options, None)


def _read(raw: bytes | mmap, name: str, options: dict[str, Any], file: Path | None) -> Table:
    log = ReadingLog(make(Reading, options))
    if raw[:2] == _GZIP:
        raw, file = _unpacked(raw[:], name), None
    if not raw[:100_000].strip():
        raise InputError(f"'{name}' is empty.")
    if raw[: len(proben.SIGNATURE)] == proben.SIGNATURE:
        return corrected(proben.read_proben(raw[:], name), log.asked)
    if raw[:4] in SIGNATURES:
        sheet = open_sheet(raw[:], log)
        return replace(_read_grid(sheet, name, log), sheets=sheet.sheets)
    return _read_grid(TextGrid(raw, log, file), name, log)


def _unpacked(raw: bytes, name: str) -> bytes:
    try:
        with gzip.open(io.BytesIO(raw)) as stream:
            if stream.seek(MAX_TEXT_BYTES + 1) > MAX_TEXT_BYTES:  # Seeking takes no memory.
                raise InputError(
                    f"'{name}' unpacks to more than the limit of {MAX_TEXT_BYTES // 10**6:,} MB: "
                    "export a shorter period or fewer columns."
                )
        return gzip.decompress(raw)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"'{name}' is damaged, and cannot be unpacked.") from None


def _read_grid(grid: TextGrid | SheetGrid, name: str, log: ReadingLog) -> Table:
    layout = find_layout(grid.head, grid.spans, log)
    decimal = settle_decimal(grid.head[layout.start :], log)
    names = _column_names(layout.names, max(map(len, grid.head)))
    labels = [names.index(column) for column in _among(log.asked.categories, names)]
    frame = data_rows(grid.body(layout.start, decimal, labels), layout.header, log)
    frame = frame.reindex(columns=range(max(frame.shape[1], len(layout.names))))
    written = [given for given, _ in zip_longest(layout.names, frame.columns, fillvalue="")]
    names = _column_names(layout.names, len(written))
    frame = frame.set_axis(names, axis=1)
    units = {column: unit for column, unit in zip(names, layout.units, strict=False) if unit}
    asked = log.asked
    log.asked = replace(
        asked,
        categories=_among(asked.categories, names),
        numbers=_among((*asked.numbers, *asked.directions, *asked.totals), names),
    )

    parts = shapes.side_by_side(frame, written)
    if len(parts) > 1:
        tables = [_table(frame[part].dropna(how="all"), units, log) for part in parts]
        table = reduce(Table.join, tables)
        log.note(f"{len(parts)} tables side by side, each with its own times, were joined by time.")
    else:
        table = _table(frame[parts[0]], units, log)
    if table.frame.empty:
        raise InputError(f"'{name}' has no columns of values.")
    table = replace(table, name=name, guesses=log.guesses, notes=tuple(log.notes))
    return corrected(table.with_kinds_found(), asked, names)


def _column_names(written: list[str], width: int) -> list[str]:
    padded = written + [""] * (width - len(written))
    return distinct_names(given or f"Column {j}" for j, given in enumerate(padded, 1))


def _among(wanted: Names, names: list[str]) -> Names:
    """The others may name columns that only reshaping makes, and are checked after it."""
    folded = {name.strip().casefold() for name in wanted if name not in names}
    return tuple(name for name in names if name in wanted or name.casefold() in folded)


def _table(cells: pd.DataFrame, units: dict[str, str], log: ReadingLog) -> Table:
    cells, turned_units = crosstabs.times_down(cells, log)
    cells = crosstabs.months_down(cells, log)
    if axis := find_axis(cells, log):
        cells, axis = crosstabs.periods_down(cells, axis, log)
    notes_before = len(log.notes)
    frame, spelled = _typed(on_axis(cells, axis, log) if axis else cells, log)
    key = shapes.key_column(frame, axis.certain) if axis else None
    if axis and not axis.certain and not key and not frame.index.is_unique:
        del log.notes[notes_before:]
        axis, (frame, spelled) = None, _typed(cells, log)
    units = {**spelled, **units, **turned_units}
    log.guesses.setdefault("time", tuple(axis.columns) if axis else ("none",))
    long = shapes.long_columns(frame, key, log) if axis or log.asked.shape == "long" else None
    log.guesses.setdefault("shape", "long" if long else "wide")
    if long and axis:
        (frame, units), key = shapes.pivot(frame, *long, log), None
    elif key:
        log.note(f"Times repeat for each '{key}', so lags stay within it.")
    frame = blank_codes(frame, log)
    frame = settle_repeats(frame, key, log) if axis else frame.reset_index(drop=True)
    return Table(frame=frame, site=key, units={c: units[c] for c in frame.columns if c in units})


def _typed(cells: pd.DataFrame, log: ReadingLog) -> tuple[pd.DataFrame, dict[str, str]]:
    """Each column as numbers, categories or times; and the units spelled out in the cells."""
    columns: dict[str, Any] = {}
    units = {}
    for name, written in cells.items():
        is_clock = name not in log.asked.categories and holds_clock(written)
        if is_clock:
            column, units[name] = pd.Series(seconds_of_day(written) / 3600, cells.index), "h"
        else:
            column, units[name] = _typed_column(written, log)
        judged = column.dtype == float and name not in log.asked.numbers and cells.shape[1] > 1
        if judged and isinstance(cells.index, pd.DatetimeIndex) and copies_time(column, is_clock):
            log.note(f"{name}: left out, since it only repeats the time.")
            continue
        if is_clock:
            log.note(f"{name}: read as hours, so that 1:30 is 1.5.")
        columns[name] = column.to_numpy() if column.dtype == float else column.array
    return pd.DataFrame(columns, cells.index, copy=False), {c: u for c, u in units.items() if u}


def _typed_column(cells: pd.Series, log: ReadingLog) -> tuple[pd.Series, str]:
    if cells.name not in log.asked.categories and holds_dates(cells):
        # No lag depends on this column, so ambiguous dates can stay as written.
        with suppress(AmbiguityError):
            return pd.Series(read_dates(cells, log), cells.index), ""
    return typed_column(cells, log)
