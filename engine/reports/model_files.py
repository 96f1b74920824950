"""The files that a model and its predictions are saved as."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.table import Table
from varsieve.engine.model.export.equation import equation_of
from varsieve.engine.model.export.formulas import Equation
from varsieve.engine.model.export.python_file import python_of
from varsieve.engine.model.export.text import text_of
from varsieve.engine.model.export.workbook import workbook_of
from varsieve.engine.model.model import Model
from varsieve.engine.reports.destination import check_destination, write_file
from varsieve.engine.reports.predictions import Predictions
from varsieve.engine.reports.sheets import save_sheets

MODEL_ENDINGS = (".xlsx", ".py", ".txt")
_FIRST_ROWS, _MOST_ROWS = 1000, 50_000
"""The rows that a workbook starts with: more than the first, where its smoothing needs them."""


def save_model(
    model: Model,
    path: str | PathLike[str],
    sources: Sequence[Path] = (),
    *,
    monitor: Monitor | None = None,
) -> None:
    """The model's equation: a workbook with live formulas (.xlsx), Python (.py) or text (.txt).

    For a model in its best form, that is the equation of the same inputs.
    """
    file = check_destination(path, (*sources, *model.result.prepared.table.paths), MODEL_ENDINGS)
    equation = equation_of(model, monitor := monitor or Monitor())
    if file.suffix.lower() == ".xlsx":
        site = model.result.prepared.question.site if equation.clock else None
        write_file(file, workbook_of(equation, _latest_rows(model, equation), site, monitor.check))
    else:
        write_file(
            file, (python_of if file.suffix.lower() == ".py" else text_of)(equation).encode()
        )


def save_predictions(
    model: Model,
    table: Table | pd.DataFrame,
    path: str | PathLike[str],
    sources: Sequence[Path] = (),
    *,
    monitor: Monitor | None = None,
) -> tuple[str, ...]:
    """The model's predictions for `table`, as .csv or .xlsx. Returns any cautions about them."""
    table = table if isinstance(table, Table) else Table.from_frame(table)
    with (monitor or Monitor()).running():
        predictions = Predictions.of(model, table)
    sources = (*sources, *table.paths, *model.result.prepared.table.paths)
    save_sheets({"Predictions": predictions.rows}, path, sources, monitor)
    return predictions.cautions


def _latest_rows(model: Model, equation: Equation) -> pd.DataFrame:
    result, evaluator = model.result, model.result.prepared.evaluator
    if equation.clock is None:
        return result.lagged_table().tail(_FIRST_ROWS)
    reach = max((c.depth + 10 * c.time_constant for c in result.selected), default=0)
    if max((c.depth + c.time_constant for c in result.selected), default=0) > _MOST_ROWS:
        raise InputError(
            f"The inputs reach back more than the {_MOST_ROWS:,} rows that a workbook of formulas "
            "can hold: save the model as .py."
        )
    dated = (evaluator.source(c.variable) for c in result.selected if not c.is_calendar)
    rows = next(dated, evaluator.home).rows
    rows = rows[np.argsort(evaluator.sites[rows], kind="stable")]
    rows = rows[-int(min(_FIRST_ROWS + reach, _MOST_ROWS)) :]
    frame = evaluator.table.frame.iloc[rows].copy()
    for column in equation.columns:
        frame[column.heading] = frame[column.heading].where(evaluator.usable[rows])
    return frame
