"""One column at a glance: its range and its histogram."""

from dataclasses import replace

import numpy as np

from varsieve.engine.core.chart import BarChart, Chart, Series, XYChart
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import count
from varsieve.engine.reports.charts import column_chart, with_unit

_MOST_BINS = 40
_MOST_LABELS = 8


def column_range(table: Table, column: str) -> str:
    if table.kind(column) == "time":
        return f"{column} holds dates, which are never inputs."
    values, levels = table.numbers(column)
    known = values[~np.isnan(values)]
    if not len(known):
        return f"{column} is empty."
    gaps = len(values) - len(known)
    tally = f"It has {count(len(known), 'value')} and {count(gaps, 'gap') if gaps else 'no gaps'}."
    if levels:
        return f"{column} holds {count(len(levels), 'label')}. {tally}"
    unit = f" {table.units[column]}" if column in table.units else ""
    span = f"{column} runs from {known.min():.6g} to {known.max():.6g}{unit}"
    if column in table.directions:  # Degrees that wrap around have no middle.
        return f"{span}. {tally}"
    return f"{span}, with a median of {np.median(known):.6g}. {tally}"


def column_charts(table: Table, column: str) -> list[Chart]:
    """Its trend and its histogram, if it has values."""
    if table.kind(column) == "time":
        return []
    values, levels = table.numbers(column)
    known = values[~np.isnan(values)]
    if not len(known):
        return []
    if levels:
        return [_with_labels(column_chart(table, column), levels), _label_counts(known, levels)]
    title = with_unit(column, table.units.get(column, ""))
    return [column_chart(table, column), _histogram(known, title)]


def _with_labels(trend: XYChart, levels: tuple[str, ...]) -> XYChart:
    if len(levels) > _MOST_LABELS:
        return trend
    points = tuple(replace(series, y=series.y + 1) for series in trend.series)
    return replace(trend, series=points, y_names=levels, y_title="")


def _label_counts(codes: np.ndarray, levels: tuple[str, ...]) -> BarChart:
    rows = np.bincount(codes.astype(int), minlength=len(levels))
    order = np.argsort(-rows, kind="stable")[:_MOST_LABELS]
    return BarChart(
        title="The commonest labels" if len(levels) > len(order) else "Rows with each label",
        value_title="Rows",
        names=tuple(levels[i] for i in order),
        values=rows[order].astype(float),
    )


def _histogram(values: np.ndarray, x_title: str) -> XYChart:
    low, high = values.min(), values.max()
    if high - low <= _MOST_BINS and not (values % 1).any():  # Or some bins would always be empty.
        edges = np.arange(low - 0.5, high + 1)
    else:
        margin = (high == low) / 2
        edges = np.linspace(
            low - margin, high + margin, min(_MOST_BINS, int(len(values) ** 0.5)) + 2
        )
    rows = np.histogram(values, edges)[0]
    outline = Series("Rows", edges.repeat(2), np.pad(rows.repeat(2), 1).astype(float))
    return XYChart(title="Histogram", x_title=x_title, y_title="Rows", series=(outline,))
