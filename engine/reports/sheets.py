"""Writing tables as CSV and xlsx, with text kept as text."""

import re
from collections.abc import Callable
from datetime import datetime
from io import BytesIO
from itertools import chain
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import Monitor, chunks
from varsieve.engine.reports import tables
from varsieve.engine.reports.destination import check_destination, replacing

SHEET_ENDINGS = (".xlsx", ".csv")
SHEET_ROWS, _SHEET_COLUMNS = 1_048_575, 16_384
_CELL_LETTERS, _WIDEST = 32_767, 100
_CUT = "… [cut here, since a cell of a workbook holds no more]"
_FORMULA = re.compile(r"\s*[=+\-@](?![\d.]*$)")


def save_sheets(
    sheets: dict[str, pd.DataFrame],
    path: str | PathLike[str],
    sources: tuple[Path, ...],
    monitor: Monitor | None = None,
) -> None:
    """A CSV file takes only the first sheet."""
    file, check = check_destination(path, sources, SHEET_ENDINGS), (monitor or Monitor()).check
    with replacing(file) as draft:
        if file.suffix.lower() == ".csv":
            _write_csv(next(iter(sheets.values())), draft, check)
        else:
            _write_workbook(sheets, draft, check)


def clipboard_text(table: pd.DataFrame) -> str:
    return str(_inert(table).to_csv(sep="\t", index=False, lineterminator="\n"))


def _inert(table: pd.DataFrame) -> pd.DataFrame:
    """A spreadsheet would run text that starts like a formula."""

    def quoted(text: object) -> object:
        return f"'{text}" if isinstance(text, str) and _FORMULA.match(text) else text

    safe = table.apply(lambda column: column.map(quoted) if column.dtype.kind == "O" else column)
    return safe.rename(columns=quoted)


def _write_csv(table: pd.DataFrame, file: Path, check: Callable[[], None]) -> None:
    # Without the byte-order mark, Excel garbles units such as m³/s.
    plain = all(
        str(cell).isascii() for cell in [*table.columns, *table.head(1000).to_numpy(object).ravel()]
    )
    encoding = "utf-8" if plain else "utf-8-sig"
    # Small chunks let the window's thread run in between.
    chunk = 1 + 5000 // max(1, table.shape[1])
    with file.open("w", encoding=encoding, newline="") as stream:
        for part in chunks(max(len(table), 1), chunk):
            check()
            _inert(table.iloc[part]).to_csv(stream, index=False, header=not part.start)


def _write_workbook(sheets: dict[str, pd.DataFrame], file: Path, check: Callable[[], None]) -> None:
    import xlsxwriter

    if any(len(table) > SHEET_ROWS or table.shape[1] > _SHEET_COLUMNS for table in sheets.values()):
        raise InputError(
            f"A sheet holds at most {SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} "
            "columns: save as .csv."
        )
    options = {
        "constant_memory": True,
        "nan_inf_to_errors": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    zipped = BytesIO()
    # The writer's own scratch files would outlive a failure.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        workbook = xlsxwriter.Workbook(zipped, options | {"tmpdir": scratch})
        bold = workbook.add_format({"bold": True})
        wrapped = workbook.add_format({"text_wrap": True, "valign": "top"})
        for name, table in sheets.items():
            _fill(workbook.add_worksheet(name), table, bold, wrapped, check)
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    file.write_bytes(zipped.getbuffer())


def _fill(
    sheet: Any, table: pd.DataFrame, bold: Any, wrapped: Any, check: Callable[[], None]
) -> None:
    # Left to itself, the writer turns text into formulas and links.
    sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
    sheet.freeze_panes(1, 0)
    has_prose, is_all_text = False, all(dtype.kind == "O" for dtype in table.dtypes)
    for j, heading in enumerate(table.columns):
        longest = max(len(tables.cell_text(cell, 8)) for cell in [heading, *table.iloc[:50, j]])
        width = max(longest + 2, 26 * (table.dtypes.iloc[j].kind == "M"))
        sheet.set_column(j, j, min(width, _WIDEST))
        has_prose |= is_all_text and width > _WIDEST
    for i, row in enumerate(chain([table.columns], table.itertuples(index=False, name=None))):
        check()
        style = bold if i == 0 else wrapped if has_prose else None
        if sheet.write_row(i, 0, map(_cell, row), style):
            raise InputError(f"Row {i + 1:,} of '{sheet.name}' does not fit a sheet: save as .csv.")


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return value if len(value) <= _CELL_LETTERS else value[: _CELL_LETTERS - len(_CUT)] + _CUT
    if value is pd.NA or value != value:
        return None
    # A workbook's dates have no zone, and begin in 1900.
    if isinstance(value, datetime) and (value.tzinfo or value.year <= 1900):
        return str(value)
    return value
