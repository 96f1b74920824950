"""A fitted model, and its predictions on any table."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self, get_args

import numpy as np
import pandas as pd

from varsieve.engine.candidates.applying import decoded, evaluator_on, inputs_on
from varsieve.engine.candidates.offers import described
from varsieve.engine.core.arrays import Flags, Floats
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.recipe import Recipe
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import count, find_name, listing
from varsieve.engine.learners.predictor.features import is_direction
from varsieve.engine.learners.predictor.fitting import Form, Learner, Predictor
from varsieve.engine.learners.predictor.measures import measures_of
from varsieve.engine.learners.predictor.spikes import spikes
from varsieve.engine.learners.predictor.targets import errors_of
from varsieve.engine.methods.result import Result
from varsieve.engine.model import plain
from varsieve.engine.model.intervals import TAIL, Interval

_SETTLED = 0.95
"""The share of a filter's weight that lies on known values after three time constants."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    result: Result
    form: Form
    predictor: Predictor
    interval: Interval | None
    """Classes have probabilities instead."""
    measures: dict[str, float]
    """Its skill on the folds that tuned it, which flatters it a little. `score` is stricter."""

    def predict(self, table: Table | pd.DataFrame) -> pd.DataFrame:
        """`prediction`, the 90% interval from `low` to `high`, and `out_of_range`.

        For classes, `probability of A` and so on take the interval's place. The index is that of
        `Result.inputs_for`, and a row with an unknown input is NaN. A category that the model
        has not seen brings a warning. A row whose smoothing lacks history is out of range too,
        and its interval is wider.
        """
        with Monitor().running():
            inputs = self.result.inputs_for(table)
            predictions = self.predict_from(inputs, self.lacking(table, inputs))
        for sentence in self.unseen_categories(inputs):
            warnings.warn(sentence, stacklevel=2)
        return predictions

    def predict_from(self, inputs: pd.DataFrame, lacking: Floats) -> pd.DataFrame:
        """As `predict`, from what `Result.inputs_for` and `lacking` gave."""
        x = codes_of(inputs)
        found = self.predict_codes(x)
        unsettled = lacking.any(axis=1) & found["prediction"].notna().to_numpy()
        found["out_of_range"] |= unsettled
        if self.interval and unsettled.any():
            doubts = self._doubts(x[unsettled], lacking[unsettled])
            ends = self.interval.around(
                found["prediction"].to_numpy()[unsettled],
                x[unsettled],
                self.predictor.target,
                doubts,
            )
            found.loc[unsettled, ["low", "high"]] = ends.T
        return found.set_axis(inputs.index)

    def lacking(self, table: Table | pd.DataFrame, inputs: pd.DataFrame) -> Floats:
        """The share of each smoothed input's history that is unknown, as at a table's start.

        It is 0 where the interval allows for it already: in the rows that were fitted, and for
        their usual share of gaps.
        """
        lacking, first = np.zeros(inputs.shape), self.result.prepared.evaluator
        smoothed = {j: c for j, c in enumerate(self.result.inputs) if c.time_constant}
        evaluator = evaluator_on(table, [*smoothed.values()], first) if smoothed else first
        for j, candidate in smoothed.items():
            record = first.prepared_column(candidate)[first.source(candidate.variable).rows]
            known = evaluator.history(candidate) / np.isfinite(record).mean()
            rows = np.flatnonzero(known < _SETTLED)
            rows = rows[~np.isin(inputs.iloc[:, j].to_numpy()[rows], self.data.x[:, j])]
            lacking[rows, j] = 1 - known[rows]
        return lacking

    def _doubts(self, x: Floats, lacking: Floats) -> Floats:
        """How far down and up the prediction could be, had the unknown history been low or high."""
        ends = np.quantile(self.data.x, [TAIL, 1 - TAIL], axis=0)
        usual, squares = self.predictor(x), np.zeros((2, len(x)))
        variables = np.array([c.variable for c in self.data.candidates])
        for variable in np.unique(variables[lacking.any(axis=0)]):
            shares = lacking * (variables == variable)
            others = np.array([self.predictor(x + shares * (end - x)) for end in ends])
            changes = errors_of(others, usual, self.predictor.target.kind)
            squares += np.square([changes.max(axis=0).clip(0), changes.min(axis=0).clip(max=0)])
        return np.asarray(np.sqrt(squares))

    def predict_codes(self, x: Floats) -> pd.DataFrame:
        levels = self.result.data.target.levels
        known = np.isfinite(x).all(axis=1)
        found = np.full((1 + (len(levels) or 2), len(x)), np.nan)
        predicted = self.predictor(x[known])
        if self.interval:
            ends = self.interval.around(predicted, x[known], self.predictor.target)
            found[:, known], names = [predicted, *ends], ["low", "high"]
        else:
            found[:, known] = [predicted.argmax(axis=0), *predicted]
            names = [f"probability of {level}" for level in levels]
        columns = {
            "prediction": decoded(found[0], levels),
            **dict(zip(names, found[1:], strict=True)),
        }
        outside = self.outside(x).any(axis=1) & known
        return pd.DataFrame(columns | {"out_of_range": outside})

    def alongside(self, table: Table | pd.DataFrame, column: str) -> pd.Series:
        """A column such as the target or the site, in each row of the predictions for `table`."""
        prepared = self.result.prepared
        own_row = Recipe(variable=column, lag=-prepared.question.horizon)
        levels = prepared.table.numbers(column)[1]
        wanted = described(own_row, prepared.table, prepared.question, levels)
        return inputs_on(table, [wanted], prepared.evaluator).iloc[:, 0]

    @cached_property
    def data(self) -> Dataset:
        """The selected inputs, on the rows that it was fitted to."""
        return _own_data(self.result)

    @cached_property
    def ranges(self) -> Floats:
        """The least and the greatest of each input in the record. A direction has neither."""
        x, directions = self.data.x, self.result.prepared.table.directions
        slack = 1e-9 * np.ptp(x, axis=0)
        slack[[is_direction(c, directions) for c in self.data.candidates]] = np.inf
        return np.array([x.min(axis=0) - slack, x.max(axis=0) + slack])

    def outside(self, x: Floats) -> Flags:
        """Which of the values, shaped (rows, inputs), are unlike any in the record."""
        outside = (x < self.ranges[0]) | (x > self.ranges[1])
        for j, candidate in enumerate(self.data.candidates):
            if candidate.levels:
                outside[:, j] = ~np.isin(x[:, j], pd.unique(self.data.x[:, j])) & (x[:, j] >= 0)
        return np.asarray(outside)

    def unseen_categories(self, inputs: pd.DataFrame) -> list[str]:
        outside, sentences = self.outside(codes_of(inputs)), {}
        for j, candidate in enumerate(self.data.candidates):
            if candidate.levels and (rows := outside[:, j]).any():
                names = listing((f"'{name}'" for name in inputs.iloc[rows, j].unique()), last="or")
                sentences[candidate.variable] = (
                    f"The model has not seen the category {names} of '{candidate.variable}'. Its "
                    f"effect is unknown, so {count(int(rows.sum()), 'row')} with it "
                    f"{'is' if rows.sum() == 1 else 'are'} marked as out of range."
                )
        return list(sentences.values())

    def to_plain(self) -> dict[str, Any]:
        """All but its result, as mappings, tuples, numbers, text and arrays."""
        names = (field.name for field in fields(self) if field.name != "result")
        return {name: plain.to_plain(getattr(self, name)) for name in names}

    @classmethod
    def from_plain(cls, parts: Mapping[str, Any], result: Result) -> Self:
        model = cls(result=result, **{name: plain.from_plain(part) for name, part in parts.items()})
        model.predictor.check()
        return model

    def __repr__(self) -> str:
        inputs = count(len(self.result.selected), "input")
        return f"<Model of {self.result.data.target.label} from {inputs}, in its {self.form} form>"


def fit(result: Result, form: str = "best", *, threads: int | None = None) -> Model:
    """A model of the selected inputs.

    Parameters
    ----------
    result
        From `select`, by any method, or from `edit`.
    form
        "best" blends several learners. "equation" is short enough to read and to type in.

    Examples
    --------
    >>> from varsieve.engine import example, fit, select
    >>> river = example("river")
    >>> model = fit(select(river, "Flow", horizon=1, lags=range(3), target_lags=[0]))
    >>> list(model.predict(river).columns)
    ['prediction', 'low', 'high', 'out_of_range']
    """
    return fit_model(result, form, Monitor(threads=threads))


def fit_model(result: Result, form: str, monitor: Monitor) -> Model:
    """As `fit`, with progress and cancelling."""
    forms: dict[str, Form] = {name: name for name in get_args(Form)}
    shape, data = forms[find_name(form, forms, "form")], _own_data(result)
    with monitor.running():
        monitor.progress("Fitting the model")
        learner = Learner.on(data, result.prepared.table.directions)
        fitted = learner.fit(range(len(data.candidates)), monitor.check, shape)
        interval = None if data.is_classes else Interval.of(learner, fitted, monitor.check)
    held_out = fitted.held_out.argmax(axis=0) if data.is_classes else fitted.held_out
    return Model(
        result=result,
        form=shape,
        predictor=fitted.predictor,
        interval=interval,
        measures=measures_of(held_out, data.y[fitted.rows], fitted.predictor.target.kind),
    )


def codes_of(inputs: pd.DataFrame) -> Floats:
    """Shape (rows, inputs), with categories as their numbers, and NaN in the gaps."""
    x = np.empty(inputs.shape, order="F")
    for j, (_, column) in enumerate(inputs.items()):
        is_category = isinstance(column.dtype, pd.CategoricalDtype)
        x[:, j] = column.cat.codes.where(column.notna()) if is_category else column
    return x


def _own_data(result: Result) -> Dataset:
    data = result.prepared.with_inputs(result.data, result.inputs)
    return data.take(np.flatnonzero(~spikes(data)))
