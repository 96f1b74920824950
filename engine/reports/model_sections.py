"""A model on its own record and on other data, and what its equation loses."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.chart import BarChart, Chart, Series, XYChart
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import count, listing
from varsieve.engine.learners.predictor.measures import error_of
from varsieve.engine.learners.predictor.targets import errors_of
from varsieve.engine.model.model import Model, codes_of
from varsieve.engine.model.scoring import beside_observed, held_out, skill_by
from varsieve.engine.reports.charts import row_positions, with_unit
from varsieve.engine.reports.effect_sections import effect_sections
from varsieve.engine.reports.predictions import Predictions
from varsieve.engine.reports.section import Section
from varsieve.engine.reports.tables import cell_text

_MOST_SITES = 5
_GAP = 10
"""The line breaks where rows are this many times further apart than usual."""


def model_sections(model: Model, monitor: Monitor) -> list[Section]:
    return [record_section(model, monitor), *effect_sections(model, monitor)]


def record_section(model: Model, monitor: Monitor) -> Section:
    """The latest forecast, and the whole record with each part held out in turn."""
    prepared = model.result.prepared
    with monitor.running():
        rows = held_out(model, monitor)
        is_dated = prepared.question.has_lags or prepared.table.has_times
        latest = Predictions.of(model, prepared.table).latest() if is_dated else []
    if model.data.sites is not None:
        rows["site"] = model.data.sites
    skill = skill_by(model, rows, None).iloc[0]
    words = (
        f"Each of {count(rows['fold'].nunique(), 'part')} of the record is predicted by a model "
        f"fitted to the rest. {_skill_sentence(model, skill)} The inputs were selected on all "
        "parts, so the validation is the stricter test."
    )
    paragraphs = (*latest[:_MOST_SITES], words, *_bridging(model))
    return Section("The model", paragraphs, charts=_charts(model, rows))


def trial_section(
    model: Model, table: Table, by: str | None = None, monitor: Monitor | None = None
) -> Section:
    """The fitted model on another file or period. `by` is one of `scoring.groupings`."""
    with (monitor or Monitor()).running():
        rows = beside_observed(model, table)
    skills = skill_by(model, rows, by)
    words = [
        f"On {count(len(rows), 'row')} of {table.name}: {_skill_sentence(model, skills.iloc[0])}"
    ]
    if isinstance(rows.index, pd.DatetimeIndex) and (
        seen := rows.index.isin(model.data.index).sum()
    ):
        words.append(f"The model was fitted to {seen:,} of these times, which flatters it.")
    charts = _charts(model, rows)
    if len(skills) > 2:
        measure = skills.columns[1]
        drift = BarChart(
            title=f"{measure} by {by}",
            value_title=with_unit(measure, "" if model.data.is_classes else model.data.target.unit),
            names=tuple(skills.index[1:]),
            values=skills[measure].to_numpy()[1:],
        )
        charts = (*charts, drift) if len(skills) <= 40 else charts
    return Section("On other data", tuple(words), skills.reset_index(), charts)


def equation_section(best: Model, equation: Model) -> Section:
    least, own = error_of(best.measures), error_of(equation.measures)
    if best.data.is_classes:
        loss = f"loses {100 * (own - least):.1f} percentage points of balanced accuracy"
    else:
        loss = f"has {own / least - 1 if least else 0:.0%} more error than the best form"
    if own - least <= 0.005 * least:
        loss = "does as well as the best form"
    table = pd.DataFrame(
        [{"Form": model.form.capitalize(), **model.measures} for model in (best, equation)]
    )
    return Section("The equation", (f"On held-out rows, the equation {loss}.",), table)


def _skill_sentence(model: Model, skill: pd.Series) -> str:
    if model.data.is_classes:
        return f"The class is right in {skill['Accuracy']:.0%} of the rows."
    rmse = f"{cell_text(skill['RMSE'])} {model.data.target.unit}".rstrip()
    return (
        f"The RMSE is {rmse}, R² is {skill['R² (NSE)']:.2f}, and "
        f"{skill['In the interval (%)']:.0f}% of the values lie in their 90% interval."
    )


def _bridging(model: Model) -> list[str]:
    smoothed = dict.fromkeys(c.variable for c in model.data.candidates if c.time_constant)
    carry = model.result.prepared.question.carry
    ways = [f"smoothing holds {listing(smoothed)} for up to 0.7 of its time constant"] * bool(
        smoothed
    )
    ways += [f"values are carried for up to {count(carry, 'step')}"] * bool(carry)
    return [f"Over a gap, {' and '.join(ways)}. Longer gaps give no prediction."] * bool(ways)


def _charts(model: Model, rows: pd.DataFrame) -> tuple[Chart, ...]:
    """Observed and predicted, and the errors beneath. Sites follow each other along the rows."""
    target, kind = model.data.target, model.predictor.target.kind
    if has_sites := "site" in rows and rows["site"].nunique() > 1:
        rows = rows.sort_values("site", kind="stable")
    by_time = isinstance(rows.index, pd.DatetimeIndex) and not has_sites
    x = row_positions(rows.index if by_time else pd.RangeIndex(len(rows)))
    apart = np.diff(x)
    breaks = 1 + np.flatnonzero(apart > _GAP * np.median(apart if len(apart) else 0))

    def series(name: str, values: Floats, **more: Any) -> Series:
        more = {k: np.insert(v, breaks, np.nan) if k == "high" else v for k, v in more.items()}
        return Series(
            name, np.insert(x, breaks, x[breaks]), np.insert(values, breaks, np.nan), **more
        )

    predicted, observed = codes_of(rows[["prediction", "observed"]]).T
    chart = partial(
        XYChart,
        x_title="Time" if by_time else "Row, site by site" if has_sites else "Row",
        x_kind="time" if by_time else "count",
        spans=_spans(rows, x, has_sites),
    )
    if kind == "classes":
        shown: tuple[Series, ...] = (
            series("Observed", observed + 1, style="points"),
            series("Predicted", predicted + 1),
        )
        known = np.nonzero(observed < len(target.levels))[0]
        shares = rows[[f"probability of {level}" for level in target.levels]].to_numpy()
        given = np.zeros(len(rows))
        given[known] = 100 * shares[known, observed[known].astype(np.intp)]
        return (
            chart(
                title="Observed and predicted",
                y_title=target.label,
                series=shown,
                y_names=target.levels,
            ),
            chart(
                title="The probability given to the observed class",
                y_title="Probability [%]",
                series=(series("Probability", given),),
            ),
        )
    low, high = (
        predicted + errors_of(predicted, rows[end].to_numpy(), kind) for end in ("low", "high")
    )
    errors = errors_of(predicted, observed, kind)
    shown = (
        series("90% interval", low, style="band", high=high),
        series("Observed", observed),
        series("Predicted", predicted),
    )
    return (
        chart(
            title="Observed and predicted",
            y_title=with_unit(target.variable, target.unit),
            series=shown,
        ),
        chart(
            title="Errors",
            y_title=with_unit("Observed − predicted", target.unit),
            series=(series("Error", errors),),
        ),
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
    if len(starts) > min(len(names), 20):
        return ()
    ends = np.r_[starts[1:], len(x) - 1]
    return tuple(
        (float(x[a]), float(x[b]), str(names[codes[a]])) for a, b in zip(starts, ends, strict=True)
    )
