"""Observed and predicted values side by side, and their errors."""

from functools import partial

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.chart import Chart, HeatMap, Series, XYChart
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.learners.predictor.targets import errors_of
from varsieve.engine.model.model import Model, codes_of
from varsieve.engine.reports.charts import row_positions, with_unit
from varsieve.engine.reports.series import broken, dots, gaps_in

_MOST_SPANS = 20


def prediction_charts(model: Model, rows: pd.DataFrame) -> tuple[Chart, ...]:
    """`rows` are predictions with `observed`, and perhaps with `site` and `fold`."""
    if model.data.is_series:
        return _along_rows(model, rows)
    predicted, observed = codes_of(rows[["prediction", "observed"]]).T
    target = model.data.target
    if target.levels:
        return (_confusion(target, predicted, observed),)
    errors = errors_of(predicted, observed, model.predictor.target.kind)
    span = np.array([predicted.min(), predicted.max()])
    chart = partial(XYChart, x_title=with_unit(f"Predicted {target.label}", target.unit))
    return (
        chart(
            title="Observed against predicted",
            y_title=with_unit(f"Observed {target.label}", target.unit),
            series=(
                dots("Rows", predicted, observed),
                Series("Perfect", span, span, "limit"),
            ),
        ),
        chart(
            title="Errors",
            y_title=with_unit("Observed − predicted", target.unit),
            series=(dots("Error", predicted, errors),),
        ),
    )


def _confusion(target: Candidate, predicted: Floats, observed: Floats) -> HeatMap:
    edges = np.arange(len(target.levels) + 1) - 0.5
    counts = np.histogram2d(observed, predicted, (edges, edges))[0].astype(np.intp)
    return HeatMap(
        title="Observed and predicted classes",
        x_title="Predicted",
        y_title="Observed",
        value_title="Rows",
        columns=target.levels,
        rows=target.levels,
        values=counts.astype(float),
        texts=tuple(map(tuple, counts.astype(str).tolist())),
    )


def _along_rows(model: Model, rows: pd.DataFrame) -> tuple[Chart, Chart]:
    """Sites follow each other along the rows."""
    target, kind = model.data.target, model.predictor.target.kind
    if has_sites := "site" in rows and rows["site"].nunique() > 1:
        rows = rows.sort_values("site", kind="stable")
    by_time = isinstance(rows.index, pd.DatetimeIndex) and not has_sites
    x = row_positions(rows.index if by_time else pd.RangeIndex(len(rows)))
    if not (by_time or has_sites):
        x = rows.index.to_numpy(float)

    def line(name: str, y: Floats, high: Floats | None = None) -> Series:
        return broken(Series(name, x, y, "line" if high is None else "band", high), gaps_in(x))

    predicted, observed = codes_of(rows[["prediction", "observed"]]).T
    chart = partial(
        XYChart,
        x_title="Time" if by_time else "Row, site by site" if has_sites else "Row",
        x_kind="time" if by_time else "count",
        spans=_spans(rows, x, has_sites),
    )
    if kind == "classes":
        shares = rows[[f"probability of {level}" for level in target.levels]].to_numpy()
        given = (shares * np.equal.outer(observed, np.arange(len(target.levels)))).sum(axis=1)
        return chart(
            title="Observed and predicted",
            y_title=target.variable,
            y_names=target.levels,
            series=(
                line("Observed", observed + 1),
                line("Predicted", predicted + 1),
            ),
        ), chart(
            title="The probability given to the observed class",
            y_title="Probability [%]",
            series=(line("Probability", 100 * given),),
        )
    low, high = (
        predicted + errors_of(predicted, rows[end].to_numpy(), kind) for end in ("low", "high")
    )
    return chart(
        title="Observed and predicted",
        y_title=with_unit(target.variable, target.unit),
        series=(
            line("90% interval", low, high),
            line("Observed", observed),
            line("Predicted", predicted),
        ),
    ), chart(
        title="Errors",
        y_title=with_unit("Observed − predicted", target.unit),
        series=(line("Error", errors_of(predicted, observed, kind)),),
    )


def _spans(rows: pd.DataFrame, x: Floats, has_sites: bool) -> tuple[tuple[float, float, str], ...]:
    """The sites, or else the held-out parts, where they are a few whole stretches."""
    if has_sites:
        codes, names = pd.factorize(rows["site"])
    elif "fold" in rows:
        codes, names = (
            rows["fold"].to_numpy(),
            [f"Held out {k + 1}" for k in range(rows["fold"].max() + 1)],
        )
    else:
        return ()
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    if len(starts) > min(len(names), _MOST_SPANS):
        return ()
    ends = np.r_[starts[1:], len(x) - 1]
    return tuple(
        (float(x[a]), float(x[b]), str(names[codes[a]])) for a, b in zip(starts, ends, strict=True)
    )
