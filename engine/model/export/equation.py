"""The one description of a model's equation, in the user's own units."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from varsieve.engine.candidates.clock import Clock
from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.learners.predictor.features import COSINE, SINE, rounded
from varsieve.engine.learners.predictor.fitting import Predictor
from varsieve.engine.learners.predictor.sparse import Sparse
from varsieve.engine.model.export.formulas import (
    Equation,
    Expression,
    Line,
    Name,
    Role,
    Sum,
    call,
    less,
)
from varsieve.engine.model.export.inputs import InputLines, hinge, shared_clock
from varsieve.engine.model.intervals import WIDEST_TURN, Interval
from varsieve.engine.model.model import Model, fit_model


def equation_of(model: Model, monitor: Monitor | None = None) -> Equation:
    """Of the model, or if that is in its best form, of the equation for the same inputs."""
    if model.form != "equation":
        model = fit_model(model.result, "equation", monitor or Monitor())
    result, evaluator = model.result, model.result.prepared.evaluator
    clock, target = shared_clock(result.inputs, evaluator), result.data.target
    inputs = InputLines(evaluator, are_ready_made=clock is None)
    writer = _Writer(model, inputs)
    outputs = writer.prediction()
    if model.interval:
        outputs |= writer.interval(model.interval)
    outputs["out_of_range"] = writer.out_of_range()
    # Rows that are pasted from the table then keep their order of columns.
    order = {name: place for place, name in enumerate(result.prepared.table.columns)}
    return Equation(
        title=f"An equation for {target.label}" + f", in {target.unit}" * bool(target.unit),
        notes=_notes(model, clock),
        columns=tuple(sorted(inputs.columns.values(), key=lambda c: order.get(c.heading, 0))),
        lines=(*inputs.lines, *writer.lines),
        outputs=outputs,
        clock=clock,
        ahead=evaluator.clock,
        horizon=evaluator.question.horizon if clock else 0,
        error=model.measures.get("RMSE"),
        keeps_month_ends=bool(np.all(getattr(result.data.index, "is_month_end", False))),
    )


def _notes(model: Model, clock: Clock | None) -> tuple[str, ...]:
    result = model.result
    question, notes = result.prepared.question, []
    if clock is None:
        notes.append(
            "The inputs do not all follow the rows of one table, so this equation takes them "
            "ready-made, with their delays and smoothing, as the lagged table holds them."
        )
    elif question.has_lags:
        ahead = result.prepared.evaluator.clock.duration(question.horizon)
        notes.append(
            f"One step is {clock}. The values up to time t give the prediction for "
            f"{f'{ahead} after t' if question.horizon else 'time t'}."
        )
    if question.skip:
        notes.append(
            f"It was not fitted to these rows, so leave them empty: {'; '.join(question.skip)}."
        )
    return (
        *notes,
        f"Fitted by VarSieve to {model.data.rows:,} rows of {result.prepared.table.name}.",
    )


class _Writer:
    def __init__(self, model: Model, inputs: InputLines) -> None:
        self._model, self._inputs = model, inputs
        self._used: dict[int, Name] = {}
        self.lines: list[Line] = []

    def _line(self, role: Role) -> Callable[[str, Expression], Name]:
        def add(symbol: str, formula: Expression) -> Name:
            self.lines.append(Line(Name(symbol), formula, role))
            return Name(symbol)

        return add

    def prediction(self) -> dict[str, Name]:
        predictor, add = self._model.predictor, self._line("model")
        target = predictor.target
        if target.biases is not None:
            return self._classes(
                self._sums(
                    _from_last(predictor), target.sharpness, target.biases - target.biases[-1]
                )
            )
        value: Expression
        if target.kind == "direction":
            east, north = self._sums(predictor, target.unit, target.centres)
            value = call("wrap", call("bearing", add("east", east), add("north", north)))
        elif scale := predictor.core.scale:
            curve = scale.transform
            slope, offset = curve.side * curve.scale, curve.side * curve.centre
            (total,) = self._sums(predictor, slope, np.array([offset]))
            low, high = sorted(slope * end + offset for end in (scale.low, scale.high))
            held = _between(add("z", total), max(low, 0.0) if curve.power else low, high)
            height = call("square" if curve.power else "exp", held)
            origin = target.unit * curve.origin + float(target.centres[0])
            value = Sum(origin, ((target.unit * curve.side, (height,)),))
        else:
            (value,) = self._sums(predictor, target.unit, target.centres)
        if np.isfinite(target.least):
            value = call("max", add("y", value), target.least)
        return {"prediction": add("prediction", value)}

    def _classes(self, sums: list[Sum]) -> dict[str, Name]:
        add, levels = self._line("model"), self._model.data.target.levels
        scores = [add(f"score{k}", total) for k, total in enumerate(sums, 1)]
        top = add("top", call("greatest", *scores))
        odds = [
            add(f"odds{k}", call("exp", call("minus", s, top))) for k, s in enumerate(scores, 1)
        ]
        total = add("total", call("sum", *odds))
        places = (call("times", k, call("equal", s, top)) for k, s in enumerate(scores, 1))
        likeliest = call("choose", call("greatest", *places), *levels)
        outputs = {"prediction": add("prediction", likeliest)}
        for k, (level, each) in enumerate(zip(levels, odds, strict=True), 1):
            outputs[f"probability of {level}"] = add(f"p{k}", call("over", each, total))
            self.lines[-1] = replace(self.lines[-1], meaning=f"probability of {level}")
        return outputs

    def interval(self, interval: Interval) -> dict[str, Name]:
        add, target = self._line("interval"), self._model.predictor.target
        logs = interval.log_spread
        (total,) = self._sums(logs, logs.target.unit, logs.target.centres)
        size: Expression = Sum(float(np.exp(np.clip(total.constant, *interval.limits))), ())
        if total.terms:
            size = call("exp", _between(add("log_spread", total), *interval.limits))
        spread = add("spread", size)
        ends = {}
        for name, way, multiple in zip(
            ("low", "high"), ("minus", "plus"), interval.multiples, strict=True
        ):
            width = call("times", abs(multiple), spread)
            if target.kind == "direction":
                end = call("wrap", call(way, Name("prediction"), call("min", width, WIDEST_TURN)))
            else:
                end = call(way, Name("prediction"), width)
            ends[name] = add(
                name, call("max", end, target.least) if np.isfinite(target.least) else end
            )
        return ends

    def out_of_range(self) -> Name:
        """Of the numbers that the equation uses."""
        tests = [
            test
            for j, name in self._used.items()
            if np.isfinite(low := float(self._model.ranges[0, j]))
            for test in (
                call("below", name, low),
                call("below", float(self._model.ranges[1, j]), name),
            )
        ]
        return self._line("range")("out_of_range", call("any", 0.0, *tests))

    def _sums(self, predictor: Predictor, slope: float, offsets: Floats) -> list[Sum]:
        """For each column of the predictor: its value times `slope`, plus its offset."""
        core, features = predictor.core, predictor.features
        assert isinstance(core, Sparse)

        def factor(place: int) -> Expression:
            feature, side = core.factors.features[place], int(core.factors.sides[place])
            value = self._feature(int(features.inputs[feature]), int(features.codes[feature]))
            unit, centre = features.units[feature], features.centres[feature]
            knot = float(rounded(centre + unit * core.factors.knots[place], unit))
            return hinge(value, knot, side) if side else less(value, knot)

        products = [tuple(map(factor, term)) for term in core.terms[1:]]
        units = [features.units[core.factors.features[list(term)]].prod() for term in core.terms]
        return [
            Sum(
                float(offset + own[0]),
                tuple(term for term in zip(own[1:].tolist(), products, strict=True) if term[0]),
            )
            for own, offset in zip(slope * core.weights / units, offsets, strict=True)
        ]

    def _feature(self, position: int, code: int) -> Expression:
        candidates = self._model.data.candidates
        if position == len(candidates):
            name = Name("prediction")
        else:
            name = self._inputs.input(candidates[position], code)
            if not candidates[position].levels:
                self._used[position] = name
        return call("sin" if code == SINE else "cos", name) if code in (SINE, COSINE) else name


def _from_last(predictor: Predictor) -> Predictor:
    """Only the differences between the classes' scores count, so the last one needs no terms."""
    weights = predictor.core.weights
    return replace(predictor, core=replace(predictor.core, weights=weights - weights[-1]))


def _between(value: Expression, low: float, high: float) -> Expression:
    return call("min", call("max", value, low), high)
