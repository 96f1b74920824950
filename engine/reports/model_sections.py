"""A model on its own record and on other data, and what its equation loses."""

from collections.abc import Sequence

import pandas as pd

from varsieve.engine.core.chart import BarChart
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import count, listing
from varsieve.engine.learners.predictor.measures import error_of
from varsieve.engine.model.model import Model
from varsieve.engine.model.scoring import beside_observed, held_out, skill_by
from varsieve.engine.reports.charts import with_unit
from varsieve.engine.reports.model_charts import prediction_charts
from varsieve.engine.reports.section import Section
from varsieve.engine.reports.tables import amount_text, cell_text


def record_section(model: Model, monitor: Monitor) -> Section:
    """The whole record, with each part held out in turn."""
    rows = held_out(model, monitor)
    skill = skill_by(model, rows, None).iloc[0]
    words = (
        f"Each of {count(rows['fold'].nunique(), 'part')} of the record is predicted by a model "
        f"fitted to the rest. {_skill_sentence(model, skill)} The inputs were selected on all "
        "parts, so the validation is the stricter test."
    )
    paragraphs = (words, *_spikes(model), *_bridging(model))
    return Section("The model", paragraphs, charts=prediction_charts(model, rows))


def trial_section(
    model: Model,
    table: Table,
    by: str | None = None,
    monitor: Monitor | None = None,
    periods: Sequence[str] = (),
) -> Section:
    """The fitted model on another file or period. See `scoring.score`."""
    with (monitor or Monitor()).running():
        rows = beside_observed(model, table, periods)
    skills = skill_by(model, rows, by)
    skill = _skill_sentence(model, skills.iloc[0])
    words = [f"Tried on {count(len(rows), 'row')} of {table.name}. {skill}"]
    if not model.data.is_classes and skills["R² (NSE)"].iloc[0] < 0:
        words.append("An R² below 0 means that the mean of these rows would have done better.")
    words += _offset(model, skills.iloc[0])
    is_timed = isinstance(rows.index, pd.DatetimeIndex)
    if is_timed and (seen := rows.index.isin(model.data.index).sum()):
        words.append(f"The model was fitted to {seen:,} of these times, which flatters it.")
    charts = prediction_charts(model, rows)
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


def equation_section(best: Model, equation: Model, monitor: Monitor | None = None) -> Section:
    skills = [skill_by(m, held_out(m, monitor or Monitor()), None) for m in (best, equation)]
    table = pd.concat(skills)[list(best.measures)]
    least, own = map(error_of, table.to_dict("records"))
    if best.data.is_classes:
        loss = f"loses {100 * (own - least):.1f} percentage points of balanced accuracy"
    else:
        loss = f"has {own / least - 1 if least else 0:.0%} more error than the best form"
    if own - least <= 0.005 * least:
        loss = "does as well as the best form"
    table = table.set_axis(pd.Index(["Best", "Equation"], name="Form")).reset_index()
    return Section("The equation", (f"On held-out rows, the equation {loss}.",), table)


def _skill_sentence(model: Model, skill: pd.Series) -> str:
    if model.data.is_classes:
        return f"The class is right in {skill['Accuracy']:.0%} of the rows."
    rmse = f"{cell_text(skill['RMSE'])} {model.data.target.unit}".rstrip()
    return (
        f"The RMSE is {rmse}, R² is {skill['R² (NSE)']:.2f}, and "
        f"{skill['In the interval (%)']:.0f}% of the values lie in their 90% interval."
    )


def _offset(model: Model, skill: pd.Series) -> list[str]:
    """Said where it is over half of the error, as when a plant has drifted since the fit."""
    if model.data.is_classes or abs(skill["Bias"]) <= skill["RMSE"] / 2:
        return []
    size = amount_text(abs(skill["Bias"]), skill["RMSE"], model.data.target.unit, 2)
    way = "high" if skill["Bias"] > 0 else "low"
    return [f"Much of the error is an offset: the predictions are {size} too {way} on average."]


def _spikes(model: Model) -> list[str]:
    left_out = model.result.data.index.difference(model.data.index)
    rows = count(model.result.data.rows - model.data.rows, "row")
    where = f": {listing(map(cell_text, left_out), 3)}" * bool(len(left_out))
    words = f"The model leaves out {rows} with a wild value that nothing else bears out{where}."
    return [words] * (model.data.rows < model.result.data.rows)


def _bridging(model: Model) -> list[str]:
    smoothed = dict.fromkeys(c.variable for c in model.data.candidates if c.time_constant)
    carry = model.result.prepared.question.carry
    ways = [f"smoothing holds {listing(smoothed)} for up to 0.7 of its time constant"] * bool(
        smoothed
    )
    ways += [f"values are carried for up to {count(carry, 'step')}"] * bool(carry)
    return [f"Over a gap, {' and '.join(ways)}. Longer gaps give no prediction."] * bool(ways)
