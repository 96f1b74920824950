"""The files that a result is exported as."""

import json
from collections.abc import Callable
from os import PathLike
from pathlib import Path

import pandas as pd

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.evidence.gathering import Evidence, Outcome
from varsieve.engine.methods.result import Result
from varsieve.engine.reports.destination import check_destination, write_file
from varsieve.engine.reports.document import Report, report_of
from varsieve.engine.reports.sheets import SHEET_ENDINGS, save_sheets
from varsieve.engine.reports.summary import result_data
from varsieve.engine.reports.tables import inputs_table

Renderer = Callable[[Report, Path], bytes]
REPORT_ENDINGS = (".pdf", ".html", ".xlsx")
INPUTS_ENDINGS = (*SHEET_ENDINGS, ".json")


def save_inputs(
    result: Result,
    path: str | PathLike[str],
    evidence: Evidence | None = None,
    *,
    monitor: Monitor | None = None,
) -> None:
    """The selected inputs as .csv. As .xlsx or .json, also the evidence, settings and notes."""
    sources, evidence = result.prepared.table.paths, evidence or Evidence()
    file = check_destination(path, sources, INPUTS_ENDINGS)
    if file.suffix.lower() == ".json":
        write_file(file, json.dumps(result_data(result, evidence), indent=2).encode())
    elif file.suffix.lower() == ".csv":
        save_sheets({"Inputs": inputs_table(result)}, file, sources)
    else:
        report = report_of([Outcome(result, evidence)], monitor=monitor)
        save_sheets(report.sheets(), file, sources, monitor)


def save_report(
    report: Report, path: str | PathLike[str], render: Renderer, *, monitor: Monitor | None = None
) -> None:
    """As .pdf, .html or .xlsx. The first two have charts, which the engine leaves to `render`."""
    file = check_destination(path, report.sources, REPORT_ENDINGS)
    if file.suffix.lower() == ".xlsx":
        save_sheets(report.sheets(), file, report.sources, monitor)
    else:
        write_file(file, render(report, file))


def save_lagged_table(
    result: Result, path: str | PathLike[str], *, monitor: Monitor | None = None
) -> None:
    """The selected inputs and the target, row by row, as .csv or .xlsx."""
    sheets = {"Lagged table": _with_index(result.lagged_table())}
    save_sheets(sheets, path, result.prepared.table.paths, monitor)


def save_method_tables(
    result: Result, path: str | PathLike[str], *, monitor: Monitor | None = None
) -> None:
    """The components and loadings, or the snapshots and knock-out. A CSV file takes the first."""
    if not result.tables:
        raise InputError(f"The method {result.method.name} makes no tables of its own.")
    sheets = {name: _with_index(table) for name, table in result.tables.items()}
    save_sheets(sheets, path, result.prepared.table.paths, monitor)


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename_axis(table.index.name or "Time").reset_index(allow_duplicates=True)
