"""A verdict as tables and charts."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from varsieve.engine.candidates.applying import decoded
from varsieve.engine.core.chart import Chart, Series, XYChart
from varsieve.engine.core.wording import listing, shortened
from varsieve.engine.evidence.advice import Advice
from varsieve.engine.evidence.headline import rise_words, subject
from varsieve.engine.evidence.validation import Validation
from varsieve.engine.evidence.variables import by_variable
from varsieve.engine.evidence.verdict import Verdict
from varsieve.engine.methods.result import Result
from varsieve.engine.reports.charts import target_positions, validation_charts, with_unit
from varsieve.engine.reports.series import broken, gaps_in
from varsieve.engine.reports.tables import filled, in_words, worded_inputs_table

HEADINGS = {
    "Variable": "A column of the table, or a part of the calendar.",
    "Advice": (
        "Keep: it is needed, and is chosen again in at least half of the trials. Doubtful: only "
        "one of those holds. Drop: the set is about as good without it."
    ),
    "Error added": "How much the held-out error grows without it, in the rows that matter.",
    "Chosen again": "How often it came back when the selection was repeated on part of the rows.",
    "Direction": "What more of it does to the prediction, with the others as they were recorded.",
    "Best stand-in": "The unused variable that replaces it best, and the error that this adds.",
    "Timing": "In a forecast, counted from the time when it is made.",
}
_MOST_NAMES, _CLEAR_GAIN = 20, 0.1
_NEARLY_EXACT = 0.99
"""Past this gain over the naive forecast, the errors that remain are not worth comparing."""


def key(verdict: Verdict) -> list[str]:
    """What the figures mean, for a reader who has only the report."""
    validation, words = verdict.outcome.evidence.validation, []
    if validation and verdict.overall and not verdict.outcome.result.data.is_classes:
        is_forecast = validation.naive_name == "persistence"
        words.append(f"{'NSE' if is_forecast else 'R²'} is 1 if perfect, and 0 for a constant.")
        words += ["Persistence assumes that the latest value stays."] * is_forecast
    if any(row.rise is not None for row in verdict.variables):
        words.append(
            "Error added is how much the held-out error grows without the variable"
            f"{', in the rows that matter' * bool(verdict.focus)}. Chosen again counts the "
            "selections that were repeated on part of the rows."
        )
    return words


def cells_of(row: Advice) -> dict[str, str]:
    stand_in = f"{row.stand_in} ({rise_words(row.stand_in_rise)})" * bool(row.stand_in)
    chosen = f"{row.chosen} of {row.trials}" * bool(row.trials)
    cells = (
        row.name,
        row.advice,
        rise_words(row.rise),
        chosen,
        row.direction,
        stand_in,
        row.timing,
    )
    return dict(zip(HEADINGS, cells, strict=True))


def variables_table(verdict: Verdict) -> pd.DataFrame:
    return filled(pd.DataFrame(map(cells_of, verdict.variables), columns=list(HEADINGS)))


def advised_inputs_table(verdict: Verdict) -> pd.DataFrame:
    """The inputs in words, with the advice on each in place of the method's scores."""
    result, words = verdict.outcome.result, in_words(verdict.outcome.result)
    groups, cells = by_variable(result, result.inputs), dict[str, dict[str, str]]()
    for row in verdict.variables:
        own = {one.name: one for one in row.inputs}
        cells |= {words(c): cells_of(own.get(c.label, row)) for c in groups[row.name]}
    table = worded_inputs_table(result).filter(["Input", "Column name", "Importance (%)"])
    for name in ("Advice", "Error added", "Chosen again"):
        table[name] = [cells.get(text, {}).get(name, "") for text in table["Input"]]
    return filled(table)


def variables_sheet(verdict: Verdict) -> pd.DataFrame:
    """With numbers as numbers, and with the variables that are not needed."""

    def percent(share: float | None) -> float:
        return np.nan if share is None else round(100 * share, 1)

    rows = [
        {
            "Variable": row.name,
            "Advice": row.advice,
            "Error added (%)": percent(row.rise),
            "Chosen again (%)": percent(row.chosen / row.trials if row.trials else None),
            "Direction": row.direction,
            "Best stand-in": row.stand_in,
            "Error added with the stand-in (%)": percent(row.stand_in_rise),
            "Timing": row.timing,
        }
        for row in verdict.variables
    ]
    advice = "not selected" if _gain_of_all(verdict) >= _CLEAR_GAIN else "not needed"
    unused = [{"Variable": name, "Advice": advice} for name in verdict.not_needed]
    return filled(pd.DataFrame([*rows, *unused]))


def not_needed(verdict: Verdict) -> str:
    """They are not called needless where the model does clearly better with all of them."""
    if not (verdict.not_needed and verdict.variables) or verdict.grade == "none":
        return ""
    names, gain = listing(verdict.not_needed, _MOST_NAMES), _gain_of_all(verdict)
    if gain >= _CLEAR_GAIN:
        return (
            f"Not selected: {names}. All candidates together give {gain:.0%} "
            "less error, so some of these do help."
        )
    return f"Not needed: {names}."


def _gain_of_all(verdict: Verdict) -> float:
    tested = verdict.outcome.evidence.validation
    if not (tested and verdict.overall) or verdict.overall.gain > _NEARLY_EXACT:
        return 0.0
    return 1 - tested.everything.error / tested.selected.error


def predictions_sheet(result: Result, validation: Validation) -> pd.DataFrame:
    """Each row as predicted while it was held out."""
    data, rows = result.data, validation.selected.rows
    columns = {"Time" if isinstance(data.index, pd.DatetimeIndex) else "Row": data.index[rows]}
    if data.sites is not None:
        columns["Site or batch"] = data.sites[rows]
    values = {
        "Observed": data.y[rows],
        "Predicted while held out": validation.selected.predicted,
        validation.naive_name.capitalize(): validation.naive.predicted,
    }
    return pd.DataFrame(columns | {k: decoded(v, data.target.levels) for k, v in values.items()})


def record_chart(verdict: Verdict) -> Chart | None:
    """Observed and predicted over time; without an order, against each other."""
    result, validation = verdict.outcome.result, verdict.outcome.evidence.validation
    if not (validation and validation.has_predictions and verdict.overall):
        return None
    data, skill = result.data, validation.selected
    if data.is_classes or not data.is_series:
        return validation_charts(result, validation)[0]
    in_turn = data.sites is not None and data.dependence.batches is not None
    by_time = isinstance(data.index, pd.DatetimeIndex) and not in_turn
    x = skill.rows + 1.0 if in_turn else target_positions(data)[skill.rows]
    lines = {"Observed": data.y[skill.rows], "Predicted while held out": skill.predicted}
    return XYChart(
        title=f"Observed and predicted: {shortened(subject(result), 60)}",
        x_title="" if by_time else "Row" if data.sites is None else "Row, site by site",
        y_title=with_unit(data.target.variable, data.target.unit),
        series=tuple(broken(Series(name, x, y), gaps_in(x)) for name, y in lines.items()),
        x_kind="time" if by_time else "count",
    )


def _errors(verdict: Verdict, rises: Iterable[float]) -> tuple[str, list[float]]:
    """In the target's unit where there is one to scale by."""
    data, standing = verdict.outcome.result.data, verdict.focus or verdict.overall
    if data.is_classes or standing is None:
        return "Error added [%]", [100 * rise for rise in rises]
    name = with_unit("Expected error", data.target.unit)
    return name, [standing.error * (1 + rise) for rise in rises]


def budgets_table(verdict: Verdict) -> pd.DataFrame:
    budgets, result = verdict.budgets, verdict.outcome.result
    name, errors = _errors(verdict, (budget.rise for budget in budgets))
    sets = [", ".join(by_variable(result, budget.inputs)) or "(nothing)" for budget in budgets]
    return pd.DataFrame({"Cost": [b.cost for b in budgets], name: errors, "Variables": sets})


def budgets_chart(verdict: Verdict) -> XYChart:
    table = budgets_table(verdict)
    costs, errors = (table.iloc[:, j].to_numpy(float) for j in (0, 1))
    return XYChart(
        title="Error against cost",
        x_title="Cost",
        y_title=table.columns[1],
        series=(
            Series(
                "The best within the budget", np.repeat(costs, 2)[1:], np.repeat(errors, 2)[:-1]
            ),
            Series("A set", costs, errors, "points"),
        ),
    )
