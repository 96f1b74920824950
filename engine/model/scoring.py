"""A model's predictions beside what was observed: on its own record, or on other data."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from varsieve.engine.candidates.applying import decoded
from varsieve.engine.candidates.skipping import skipped_rows
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import find_name
from varsieve.engine.learners.predictor.fitting import Learner, own_folds
from varsieve.engine.learners.predictor.measures import measures_of
from varsieve.engine.learners.predictor.targets import errors_of
from varsieve.engine.model.model import Model, codes_of

# The record's chart and the comparison of the two forms ask for the same rows.
_held_out = WeakKeyDictionary[Model, pd.DataFrame]()


def held_out(model: Model, monitor: Monitor) -> pd.DataFrame:
    """Each row of `model.data`, predicted by a model that was fitted without its `fold`."""
    if model not in _held_out:
        with monitor.running():
            _held_out[model] = _in_folds(model, monitor)
    return _held_out[model]


def _in_folds(model: Model, monitor: Monitor) -> pd.DataFrame:
    data, directions = model.data, model.result.prepared.table.directions
    folds = own_folds(data)

    def predict(number: int) -> pd.DataFrame:
        fold, inputs = folds[number], range(len(data.candidates))
        fitted = Learner.on(data.take(fold.train), directions).fit(
            inputs, monitor.check, model.form
        )
        own = replace(model, predictor=fitted.predictor)
        return own.predict_codes(data.x[fold.test]).set_axis(fold.test).assign(fold=number)

    rows = pd.concat(monitor.map(predict, range(len(folds)), "Holding out each part")).sort_index()
    observed = decoded(data.y[rows.index], data.target.levels)
    sites = {} if data.sites is None else {"site": data.sites[rows.index]}
    return rows.assign(observed=observed, **sites).set_axis(data.index[rows.index])


def beside_observed(model: Model, table: Table, periods: Sequence[str] = ()) -> pd.DataFrame:
    """The predictions for the rows where the target is known, with `observed` and any `site`.

    `periods` are rules as in `skip`. Only their rows are kept, even if the fit left them out.
    """
    question = model.result.prepared.question
    try:
        find_name(question.target, table.columns, "column")
    except InputError as error:
        raise InputError(f"To score the model, the table needs its target. {error}") from None
    model = readmitting(model, periods)
    inputs = model.result.inputs_for(table)
    rows = model.predict_from(inputs, model.lacking(table, inputs))
    rows["observed"] = model.alongside(table, question.target).array
    if question.site:
        rows["site"] = model.alongside(table, question.site).array
    if not table.has_times:
        rows.index = pd.RangeIndex(1, len(rows) + 1, name="Row")
    if periods:
        for rule in periods:
            skipped_rows(table, rule)  # Refuses a rule that does not fit this table.
        rows = rows[_skipping(model, periods).alongside(table, question.target).isna().to_numpy()]
    rows = rows.dropna(subset=["prediction", "observed"])
    if rows.empty:
        where = "period" if periods else "table"
        raise InputError(f"No row of this {where} has both '{question.target}' and all the inputs.")
    return rows


def readmitting(model: Model, periods: Sequence[str]) -> Model:
    """The same model, which also predicts those of the `periods` that its fit left out."""
    skip = model.result.prepared.question.skip
    return _skipping(model, [rule for rule in skip if rule not in periods]) if periods else model


def _skipping(model: Model, rules: Sequence[str]) -> Model:
    prepared = model.result.prepared
    prepared = replace(prepared, question=replace(prepared.question, skip=tuple(rules)))
    return replace(model, result=replace(model.result, prepared=prepared))


def groupings(model: Model) -> list[str]:
    """What `score` can tell apart."""
    prepared = model.result.prepared
    return ["month", "year"] * prepared.table.has_times + ["site"] * bool(prepared.question.site)


def score(
    model: Model,
    table: Table | pd.DataFrame | None = None,
    by: str | None = None,
    periods: Sequence[str] = (),
) -> pd.DataFrame:
    """The model's skill on any table that has its target: in all, then by month, year or site.

    Without a table it is scored on its own record: on `periods` if there are any, which are rules
    as in `skip`, and otherwise on each part in turn after fitting to the rest.
    """
    if table is None and not periods:
        return skill_by(model, held_out(model, Monitor()), by)
    if not isinstance(table, Table):
        table = model.result.prepared.table if table is None else Table.from_frame(table)
    rules = [periods] if isinstance(periods, str) else periods
    return skill_by(model, beside_observed(model, table, rules), by)


def skill_by(model: Model, rows: pd.DataFrame, by: str | None) -> pd.DataFrame:
    groups = [("All", rows)]
    if by and (by := find_name(by, groupings(model), "grouping")) == "site":
        groups += [
            (str(name).removesuffix(".0"), own) for name, own in rows.groupby(by, observed=True)
        ]
    elif by:
        if not isinstance(rows.index, pd.DatetimeIndex):
            raise InputError(f"This table has no times, so it cannot be scored by {by}.")
        periods = rows.index.tz_localize(None).to_period(by[0].upper())
        groups += [(str(name), own) for name, own in rows.groupby(periods)]
    names = pd.Index([name for name, _ in groups], name=(by or "part").capitalize())
    return pd.DataFrame([_skill(model, own) for _, own in groups], names)


def _skill(model: Model, rows: pd.DataFrame) -> dict[str, float]:
    kind = model.predictor.target.kind
    predicted, observed = codes_of(rows[["prediction", "observed"]]).T
    skill = {"Rows": len(rows), **measures_of(predicted, observed, kind)}
    if kind != "classes":
        low, high = (errors_of(predicted, rows[end].to_numpy(), kind) for end in ("low", "high"))
        errors = errors_of(predicted, observed, kind)
        skill["Bias"] = -float(errors.mean())
        skill["In the interval (%)"] = 100 * float(np.mean((low <= errors) & (errors <= high)))
    return skill | {"Out of range (%)": 100 * float(rows["out_of_range"].mean())}
