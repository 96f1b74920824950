"""Writing tables as CSV and xlsx, with text kept as text."""

import re
from io import BytesIO
from os import PathLike
from pathlib import Path

import pandas as pd

from varsieve.engine.core.errors import InputError
from varsieve.engine.reports import tables
from varsieve.engine.reports.destination import check_destination, replacing

SHEET_ENDINGS = (".xlsx", ".csv")
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_575, 16_384
_FORMULA = re.compile(r"\s*[=+\-@](?![\d.]*$)")


def save_sheets(
    sheets: dict[str, pd.DataFrame], path: str | PathLike[str], sources: tuple[Path, ...]
) -> None:
    """A CSV file takes only the first sheet."""
    file = check_destination(path, sources, SHEET_ENDINGS)
    with replacing(file) as draft:
        if file.suffix.lower() == ".csv":
            _write_csv(next(iter(sheets.values())), draft)
        else:
            _write_workbook(sheets, draft)


def clipboard_text(table: pd.DataFrame) -> str:
    return str(_inert(table).to_csv(sep="\t", index=False, lineterminator="\n"))


def _inert(table: pd.DataFrame) -> pd.DataFrame:
    """A spreadsheet would run text that starts like a formula."""

    def quoted(text: object) -> object:
        return f"'{text}" if isinstance(text, str) and _FORMULA.match(text) else text

    safe = table.apply(lambda column: column.map(quoted) if column.dtype.kind == "O" else column)
    return safe.rename(columns=quoted)


def _write_csv(table: pd.DataFrame, file: Path) -> None:
    # Without the byte-order mark, Excel garbles units such as m³/s.
    plain = all(
        str(cell).isascii() for cell in [*table.columns, *table.head(1000).to_numpy(object).ravel()]
    )
    encoding = "utf-8" if plain else "utf-8-sig"
    # Small chunks let the window's thread run in between.
    chunk = 1 + 5000 // max(1, table.shape[1])
    _inert(table).to_csv(file, index=False, encoding=encoding, chunksize=chunk)


def _write_workbook(sheets: dict[str, pd.DataFrame], file: Path) -> None:
    import xlsxwriter

    if any(
        len(table) > _SHEET_ROWS or table.shape[1] > _SHEET_COLUMNS for table in sheets.values()
    ):
        raise InputError(
            f"A sheet holds at most {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} "
            "columns: save as .csv."
        )
    options = {
        "constant_memory": True,
        "remove_timezone": True,
        "nan_inf_to_errors": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    # Zipped in memory, so that a full disk is a plain OSError.
    zipped = BytesIO()
    with xlsxwriter.Workbook(zipped, options) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, table in sheets.items():
            sheet = workbook.add_worksheet(name)
            # Left to itself, the writer turns text into formulas and links, and has no dates before
            # 1900.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.add_write_handler(
                pd.Timestamp,
                lambda sheet, r, c, time, *style: (
                    sheet.write_string(r, c, str(time)) if time.year <= 1900 else None
                ),
            )
            sheet.freeze_panes(1, 0)
            for j, heading in enumerate(table.columns):
                longest = max(
                    len(tables.cell_text(cell, 8)) for cell in [heading, *table.iloc[:50, j]]
                )
                sheet.set_column(
                    j, j, min(100, max(longest + 2, 20 * (table.dtypes.iloc[j].kind == "M")))
                )
            sheet.write_row(0, 0, list(table.columns), bold)
            for i, row in enumerate(table.itertuples(index=False, name=None), 1):
                sheet.write_row(i, 0, [None if cell != cell else cell for cell in row])
    file.write_bytes(zipped.getbuffer())
