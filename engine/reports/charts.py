"""The charts that every method and every piece of evidence has."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Floats, microseconds
from varsieve.engine.core.chart import BarChart, Chart, HeatMap, Series, XYChart
from varsieve.engine.core.dataset import Candidate, Dataset
from varsieve.engine.core.method import Method
from varsieve.engine.core.monitor import Monitor, Step
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.core.table import Table
from varsieve.engine.evidence.stability import Stability
from varsieve.engine.evidence.validation import Validation
from varsieve.engine.evidence.variables import selected_variables
from varsieve.engine.methods.result import Result
from varsieve.engine.reports.series import broken, dots
from varsieve.engine.stats.information import BinnedDensity, as_correlation
from varsieve.engine.stats.mi_scorer import MiScorer
from varsieve.engine.stats.scaling import standardised

_MOST_BARS = 25
_SIGNS = {"added": "", "forced": "", "dropped": "− ", "rejected": "× "}


def with_unit(name: str, unit: str) -> str:
    return f"{name} [{unit}]" if unit else name


def _axis_title(candidate: Candidate) -> str:
    return with_unit(candidate.label, candidate.unit)


def row_positions(index: pd.Index) -> Floats:
    """Seconds since 1970 on the table's own clock, or row numbers."""
    if isinstance(index, pd.DatetimeIndex):
        return np.asarray(microseconds(index.tz_localize(None)) / 1e6)
    return np.arange(1.0, len(index) + 1)


def target_positions(data: Dataset) -> Floats:
    """The same, for the rows in use. Each keeps its number in the table."""
    is_timed = isinstance(data.index, pd.DatetimeIndex)
    return row_positions(data.index) if is_timed else data.index.to_numpy(float)


def input_charts(data: Dataset, position: int) -> tuple[XYChart, XYChart]:
    """One candidate against the target, as a scatter and over time."""
    candidate, values = data.candidates[position], data.values(position)

    def jittered(named: Candidate, column: Floats) -> Floats:
        """Categories are scattered a little, or their points would hide each other."""
        jitter = np.random.default_rng(len(named.label)).uniform(-0.2, 0.2, len(column))
        return column + 1 + jitter if named.levels else column

    scatter = XYChart(
        title=f"{data.target.label} against {candidate.label}",
        x_title=_axis_title(candidate),
        y_title=_axis_title(data.target),
        series=(dots("Row", jittered(candidate, values), jittered(data.target, data.y)),),
        x_names=candidate.levels,
        y_names=data.target.levels,
    )
    timed, x = isinstance(data.index, pd.DatetimeIndex), target_positions(data)
    pairs = ((candidate, values), (data.target, data.y))
    breaks = np.flatnonzero(np.diff(x) < 0) + 1  # Where the next site begins.
    return scatter, XYChart(
        title=f"Both over {'time' if timed else 'the rows'}",
        x_title="Time" if timed else "Row",
        y_title="Standardised value",
        series=tuple(
            broken(Series(c.label, x, _standardised_where_known(v)), breaks) for c, v in pairs
        ),
        x_kind="time" if timed else "count",
    )


def _standardised_where_known(values: Floats) -> Floats:
    known, scaled = ~np.isnan(values), np.full(len(values), np.nan)
    scaled[known] = standardised(values[known])
    return scaled


def column_chart(table: Table, column: str) -> XYChart:
    values, levels = table.numbers(column)
    x = row_positions(table.frame.index)
    if table.groups:  # The rows of the other tables are not gaps in this one.
        x, values = x[~np.isnan(values)], values[~np.isnan(values)]
    return XYChart(
        title=f"{column} over {'time' if table.has_times else 'the rows'}",
        x_title="Time" if table.has_times else "Row",
        y_title=f"{column} (category number)"
        if levels
        else with_unit(column, table.units.get(column, "")),
        series=(Series(column, x, values),),
        x_kind="time" if table.has_times else "count",
    )


def dependence_map(data: Dataset, monitor: Monitor) -> Chart:
    """Each candidate's mutual information with the target, by variable and lag."""
    if data.rows > 20_000:
        data = data.take(spread_rows(data.rows, 20_000))
    scorer = MiScorer.of(BinnedDensity(data.rows), data.x.T, data.y, data.own_past, monitor)
    # On this scale, weak links show beside strong ones.
    grid = (
        pd.Series(
            as_correlation(scorer.scores()),
            pd.MultiIndex.from_tuples([(c.column, c.lag) for c in data.candidates]),
        )
        .groupby(level=[0, 1])
        .max()
        .unstack()
    )
    grid = grid.loc[grid.max(axis=1).nlargest(_MOST_BARS).index]
    title = (
        f"Dependence of {data.target.label} on "
        f"{'each candidate' if len(grid) < _MOST_BARS else 'the strongest candidates'}"
    )
    value_title = "Strength of the link, from 0 to 1"
    if grid.shape[1] == 1:
        return BarChart(
            title=title,
            value_title=value_title,
            names=tuple(grid.index),
            values=grid.to_numpy()[:, 0],
        )
    labels = {(c.column, c.lag): c.label for c in data.candidates}
    return HeatMap(
        title=title,
        x_title="Lag",
        y_title="Variable",
        value_title=value_title,
        columns=tuple(map(str, grid.columns)),
        rows=tuple(grid.index),
        values=grid.to_numpy(),
        names=tuple(
            tuple(labels.get((name, lag), "") for lag in grid.columns) for name in grid.index
        ),
    )


def live_charts(method: Method, steps: Sequence[Step], own: Iterable[Chart]) -> list[Chart]:
    """The method's own charts, then its scores and errors step by step."""
    x = np.arange(1.0, len(steps) + 1)
    names = tuple(_SIGNS[step.action] + step.candidate.label for step in steps)
    scores, bounds, errors = (
        np.array([getattr(step, part) for step in steps], float)
        for part in ("score", "bound", "error")
    )
    kept = np.array([step.action in ("added", "forced") for step in steps], bool)
    series = [
        Series("Chosen", x[kept], scores[kept], "points"),
        Series("Dropped (−) or rejected (×)", x[~kept], scores[~kept], "points"),
    ]
    if not np.isnan(bounds).all():
        sides = np.where((scores < 0) & method.is_signed, -1, 1)
        series.append(Series("Bound to beat", x, sides * bounds, "limit"))
    by_step = partial(XYChart, x_title="Step", x_names=names, x_kind="count")
    charts = [
        *own,
        by_step(
            title=f"{method.step_name or method.score_name} at each step",
            y_title=with_unit("Score", method.score_unit),
            series=tuple(series),
            log_y=method.score_unit == "nats",
        ),
    ]
    if not np.isnan(errors).all():
        curve = Series("Unexplained", np.append(0.0, x), np.append(100.0, 100 * errors), "marked")
        charts.append(
            by_step(
                title="Unexplained variance after each step",
                y_title="Unexplained [%]",
                series=(curve,),
                log_y=True,
            )
        )
    return charts


def importance_chart(result: Result) -> BarChart:
    shares, shown = result.importances(), list(selected_variables(result).items())[:_MOST_BARS]
    return BarChart(
        title="Importance",
        value_title="Share of the held-out skill [%]",
        names=tuple(name for name, _ in shown),
        values=np.array([100 * sum(shares[c.label] for c in inputs) for _, inputs in shown]),
    )


def validation_charts(result: Result, validation: Validation) -> tuple[Chart, Chart]:
    data, skill = result.data, validation.selected
    counts, errors = (
        np.array(list(part), float)
        for part in (validation.error_by_count, validation.error_by_count.values())
    )
    ends = counts[[0, -1]] + [0, len(counts) == 1]
    curve = XYChart(
        title="Held-out error against the number of inputs",
        x_title="Number of inputs",
        y_title="1 − balanced accuracy" if data.is_classes else with_unit("RMSE", data.target.unit),
        series=(
            Series("Selected", counts, errors, "marked"),
            Series("All candidates", ends, np.full(2, validation.everything.error), "limit"),
            Series(
                validation.naive_name.capitalize(),
                ends,
                np.full(2, validation.naive.error),
                "limit",
            ),
        ),
        x_kind="count",
        cut=len(result.selected) or None,
    )
    if validation.confusion is not None:
        counted, levels = validation.confusion, data.target.levels
        shares = 100 * counted / np.maximum(counted.sum(axis=1, keepdims=True), 1)
        texts = tuple(tuple(map(str, row)) for row in counted)
        matrix = HeatMap(
            title="Confusion matrix",
            x_title="Predicted",
            y_title="Observed",
            value_title="Share of the observed class [%]",
            columns=levels,
            rows=levels,
            values=shares,
            texts=texts,
        )
        return matrix, curve
    observed = data.y[skill.rows]
    span = np.array([observed.min(), observed.max()])
    scatter = XYChart(
        title="Observed against predicted",
        x_title=with_unit("Predicted", data.target.unit),
        y_title=with_unit("Observed", data.target.unit),
        series=(
            dots("Held-out rows", skill.predicted, observed),
            Series("Perfect", span, span, "limit"),
        ),
    )
    return scatter, curve


def stability_chart(stability: Stability) -> BarChart:
    return BarChart(
        title="Each variable, at any lag",
        value_title=f"Chosen in [%] of {stability.resamples} resamples",
        names=tuple(stability.variables)[:_MOST_BARS],
        values=100 * np.array(list(stability.variables.values())[:_MOST_BARS]),
    )
