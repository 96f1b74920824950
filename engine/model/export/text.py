"""The equation as text, with each filter as a difference equation."""

import numpy as np

from varsieve.engine.model.export.equation import equation_of
from varsieve.engine.model.export.formulas import (
    WHEN,
    Call,
    Dialect,
    Earlier,
    Equation,
    Line,
    Name,
    Smoothed,
    Total,
    parts_of,
)
from varsieve.engine.model.model import Model

_TEMPLATES = {
    **{name: f"{name}({{all}})" for name in ("max", "min", "exp", "sin", "cos")},
    "square": "({0})^2",
    "wrap": "mod({0}, 360)",
    "bearing": "atan2({0}, {1})",
    "is": "({0} = {1})",
    "equal": "({0} = {1})",
    "year": "((day of the year - 1) / 365.25)",
    "day": "(hour of the day / 24)",
    "weekday": "days since Monday",
    "greatest": "max({all})",
    "sum": "sum({all})",
    "choose": "the class of the greatest score, out of {rest}",
}
_HEADINGS = {
    "Inputs": ("step", "input"),
    "Prediction": ("model",),
    "90% interval": ("interval",),
}


def equation_text(model: Model) -> str:
    return text_of(equation_of(model))


def text_of(equation: Equation) -> str:
    writer, parts = _Writer(equation), [equation.title, " ".join(equation.notes)]
    if units := [f"{c.heading} is in {c.unit}." for c in equation.columns if c.unit]:
        parts.append(" ".join(units))
    for heading, roles in _HEADINGS.items():
        rows = [row for line in equation.lines if line.role in roles for row in writer.rows(line)]
        if rows:
            parts.append("\n  ".join([heading, *rows]))
    return "\n\n".join([*parts, *filter(None, [" ".join(writer.remarks())])]) + "\n"


class _Writer:
    def __init__(self, equation: Equation) -> None:
        self._equation = equation
        self._series = {
            c.name: c.heading if c.heading.isidentifier() else f"[{c.heading}]"
            for c in equation.columns
        } | {line.name: line.name.symbol for line in equation.lines if line.role == "step"}
        is_dated = any(
            isinstance(line.formula, Earlier | Smoothed | Total) for line in equation.lines
        )
        self._now = "(t)" * is_dated
        self._dialect = Dialect(
            templates=_TEMPLATES, name=self._name, text=repr, digits=6, between_terms="\n      "
        )

    def _name(self, name: Name, lag: int = 0) -> str:
        if name not in self._series:
            return name.symbol
        return self._series[name] + (f"(t{-lag:+})" if lag else self._now)

    def rows(self, line: Line) -> list[str]:
        name = self._name(line.name)
        match line.formula:
            case Earlier(of, lag, carry):
                held = f", or its last value up to {carry} steps before that" * bool(carry)
                return [f"{name} = {self._name(of, lag)}{held}"]
            case Total(of, window):
                return [f"{name} = {self._name(of)} + ... + {self._name(of, window - 1)}"]
            case Smoothed(of, lag, time_constant):
                state, keep = f"f_{line.name.symbol}", float(np.exp(-1 / time_constant))
                keep = round(keep, 5 - int(np.log10(1 - keep)))
                span = (self._equation.clock or self._equation.ahead).duration(time_constant)
                return [
                    f"{state}(t) = {keep:.12g} * {state}(t-1) + {1 - keep:.6g} * {self._name(of)}"
                    f"    (a time constant of {span})",
                    f"{name} = {state}(t{f'{-lag:+}' * bool(lag)})",
                ]
            case formula:
                meaning = f"    ({line.meaning})" * (line.role == "model" and bool(line.meaning))
                return [f"{name} = {self._dialect(formula)}{meaning}"]

    def remarks(self) -> list[str]:
        lines = self._equation.lines
        formulas = [line.formula for line in lines if line.role != "range"]
        parts = [part for formula in formulas for part in parts_of(formula)]
        used = {part.operation for part in parts if isinstance(part, Call)}
        compares = used & {"is", "weekday", "below"}
        remarks = {
            "Start each filter at its input's usual value, and hold it over a gap. After five "
            "time constants, its start no longer matters.": any(
                isinstance(formula, Smoothed) for formula in formulas
            ),
            "Angles are in degrees.": used & {"sin", "cos", "bearing"},
            "A comparison counts 1 where it holds, and 0 elsewhere.": compares,
            "The calendar is that of the time predicted.": WHEN in parts,
        }
        return [remark for remark, applies in remarks.items() if applies]
