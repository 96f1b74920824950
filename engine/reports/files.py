"""Writing tables as CSV and xlsx: all or nothing, never over the source, with text kept as text."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from uuid import uuid4

import pandas as pd
import xlsxwriter

from varsieve.engine.errors import InputError
from varsieve.engine.evidence.gathering import Evidence
from varsieve.engine.reports import tables
from varsieve.engine.reports.document import Report, report_of
from varsieve.engine.result import Result

Renderer = Callable[[Report, Path], bytes]
REPORT_ENDINGS = (".pdf", ".html", ".xlsx")
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_575, 16_384
_FORMULA = re.compile(r"\s*[=+\-@](?![\d.]*$)")


def save_inputs(
    result: Result, path: str | PathLike[str], evidence: Evidence | None = None
) -> None:
    """The selected inputs as .csv or .xlsx.

    A workbook also has the evidence, settings and notes.
    """
    save_sheets(
        report_of(result, evidence or Evidence()).sheets(), path, result.prepared.table.paths
    )


def save_report(
    result: Result, path: str | PathLike[str], evidence: Evidence, render: Renderer
) -> None:
    """As .pdf, .html or .xlsx. The first two have charts, which the engine leaves to `render`."""
    file = check_destination(path, result.prepared.table.paths, REPORT_ENDINGS)
    if file.suffix.lower() == ".xlsx":
        save_inputs(result, file, evidence)
        return
    with replacing(file) as draft:
        draft.write_bytes(render(report_of(result, evidence), file))


def save_lagged_table(result: Result, path: str | PathLike[str]) -> None:
    """The selected inputs and the target, row by row, as .csv or .xlsx."""
    save_sheets(
        {"Lagged table": _with_index(result.lagged_table())}, path, result.prepared.table.paths
    )


def save_method_tables(result: Result, path: str | PathLike[str]) -> None:
    """The components and loadings, or the snapshots and knock-out. A CSV file takes the first."""
    if not result.tables:
        raise InputError(f"The method {result.method.name} makes no tables of its own.")
    sheets = {name: _with_index(table) for name, table in result.tables.items()}
    save_sheets(sheets, path, result.prepared.table.paths)


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename_axis(table.index.name or "Time").reset_index(allow_duplicates=True)


def check_destination(
    path: str | PathLike[str],
    sources: tuple[Path, ...],
    endings: tuple[str, ...] = (".csv", ".xlsx"),
) -> Path:
    file = Path(path).expanduser()
    if file.suffix.lower() not in endings:
        raise InputError(f"The name '{file.name}' must end in {' or '.join(endings)}.")
    if not file.parent.is_dir():
        raise InputError(f"There is no folder '{file.parent}'.")
    if file.exists() and any(source.exists() and file.samefile(source) for source in sources):
        raise InputError(f"'{file.name}' holds the data itself, so choose another name.")
    return file


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A path to write to, which becomes `file` only once it is whole."""
    draft = file.with_name(f".{uuid4().hex}{file.suffix}")
    try:
        yield draft
        draft.replace(file)
    except (OSError, xlsxwriter.exceptions.FileCreateError) as error:
        cause = error if isinstance(error, OSError) else error.args[0]
        raise InputError(f"'{file}' could not be written: {cause.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)


def save_sheets(
    sheets: dict[str, pd.DataFrame], path: str | PathLike[str], sources: tuple[Path, ...]
) -> None:
    """A CSV file takes only the first sheet."""
    file = check_destination(path, sources)
    with replacing(file) as draft:
        if file.suffix.lower() == ".csv":
            _write_csv(next(iter(sheets.values())), draft)
        else:
            _write_workbook(sheets, draft)


def _write_csv(table: pd.DataFrame, file: Path) -> None:
    def inert(text: object) -> object:
        """A spreadsheet would run text that starts like a formula."""
        return f"'{text}" if isinstance(text, str) and _FORMULA.match(text) else text

    safe = table.apply(lambda column: column.map(inert) if column.dtype.kind == "O" else column)
    # Without the byte-order mark, Excel garbles units such as m³/s.
    plain = all(
        str(cell).isascii() for cell in [*table.columns, *table.head(1000).to_numpy(object).ravel()]
    )
    safe.rename(columns=inert).to_csv(file, index=False, encoding="utf-8" if plain else "utf-8-sig")


def _write_workbook(sheets: dict[str, pd.DataFrame], file: Path) -> None:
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
    with xlsxwriter.Workbook(file, options) as workbook:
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
                sheet.write_row(i, 0, row)
