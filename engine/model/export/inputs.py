"""Recipes as lines of formulas, which follow the evaluator step for step."""

from collections import Counter

from varsieve.engine.candidates.clock import Clock
from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.recipe import SEASON
from varsieve.engine.model.export.formulas import (
    WHEN,
    Call,
    Column,
    Earlier,
    Expression,
    Formula,
    Line,
    Name,
    Role,
    Smoothed,
    Total,
    call,
    less,
)

_PREFIXES = {"step": "s", "input": "x"}


def shared_clock(inputs: list[Candidate], evaluator: Evaluator) -> Clock | None:
    """The step of the one table whose rows give all the inputs, if there is such a table."""
    sources = {evaluator.source(c.variable) for c in inputs if not c.is_calendar}
    source, home = next(iter(sources), evaluator.home), evaluator.home
    is_plain = source.clock == source.own_clock and source.own_clock.days <= home.own_clock.days
    return source.clock if len(sources) <= 1 and is_plain else None


class InputLines:
    """Collects the columns and the lines that the inputs need, each of them once."""

    def __init__(self, evaluator: Evaluator, are_ready_made: bool) -> None:
        self._table, self._carry = evaluator.table, evaluator.question.carry
        self._are_ready_made = are_ready_made
        self.columns: dict[str, Column] = {}
        self.lines: list[Line] = []
        self._names: dict[tuple[Role, Formula], Name] = {}
        self._counts = Counter[Role]()

    def input(self, candidate: Candidate, level: int = -1) -> Name:
        """Its value, or for a category whether it has that level."""
        name = candidate.levels[level] if candidate.levels else candidate.level
        meaning = f"{candidate.label} is {name}" if candidate.levels else candidate.label
        formula: Formula
        if self._are_ready_made:
            formula = self._column(
                candidate.label, candidate.unit, name if candidate.levels else ""
            )
        elif candidate.form == "weekday":
            formula = call("equal", call("weekday", WHEN), float(level))
        elif candidate.is_calendar:
            part = call("year" if candidate.variable == SEASON else "day", WHEN)
            formula = call(candidate.form, call("times", 360.0, part))
        else:
            formula = self._built(candidate, self._column(candidate.variable, candidate.unit, name))
        return self._named(formula, "input", meaning)

    def _column(self, heading: str, unit: str, level: str) -> Expression:
        symbol = Name(f"u{len(self.columns) + 1}")
        name = self.columns.setdefault(heading, Column(symbol, heading, unit, bool(level))).name
        return call("is", name, level.removesuffix(".0")) if level else name

    def _named(self, formula: Formula, role: Role = "step", meaning: str = "") -> Name:
        if isinstance(formula, Name) and role == "step":
            return formula
        if (role, formula) not in self._names:
            self._counts[role] += 1
            name = self._names[role, formula] = Name(f"{_PREFIXES[role]}{self._counts[role]}")
            self.lines.append(Line(name, formula, role, meaning))
        return self._names[role, formula]

    def _built(self, recipe: Candidate, values: Expression) -> Formula:
        is_direction = recipe.variable in self._table.directions and recipe.form != "sum"
        if recipe.form == "diff" and (
            recipe.time_constant or recipe.variable in self._table.totals
        ):
            changes = self._changes(self._named(values), recipe.variable in self._table.totals)
            return self._delayed(recipe, _curved(recipe, changes))
        if recipe.form == "diff":
            name = self._named(_curved(recipe, values))
            ends = (self._named(self._earlier(name, lag)) for lag in (recipe.lag, recipe.depth))
            change = call("minus", *ends)
            return less(call("wrap", less(change, -180)), 180) if is_direction else change
        if is_direction and (recipe.window or recipe.time_constant):
            parts = (self._delayed(recipe, call(wave, values)) for wave in ("sin", "cos"))
            return call("wrap", call("bearing", *map(self._named, parts)))
        return self._delayed(recipe, values if is_direction else _curved(recipe, values))

    def _changes(self, now: Name, is_total: bool) -> Expression:
        before = self._named(Earlier(now, 1))
        change = call("minus", now, before)
        if not is_total:
            return change
        restarted = call("not below", call("times", 0.9, before), now)
        fell = call("times", call("below", now, before), restarted)
        return call("plus", call("max", change, 0.0), call("times", now, fell))

    def _delayed(self, recipe: Candidate, values: Expression) -> Formula:
        if recipe.time_constant:
            return Smoothed(self._named(values), recipe.lag, recipe.time_constant)
        if not recipe.window:
            return self._earlier(values, recipe.lag)
        total: Formula = Total(self._named(self._earlier(values, 0)), recipe.window)
        if recipe.form == "mean":
            total = call("over", self._named(total), float(recipe.window))
        return Earlier(self._named(total), recipe.lag) if recipe.lag else total

    def _earlier(self, values: Expression, lag: int) -> Formula:
        return Earlier(self._named(values), lag, self._carry) if lag or self._carry else values


def hinge(value: Expression, knot: float, side: int) -> Call:
    return call("max", less(value, knot) if side > 0 else call("minus", knot, value), 0.0)


def _curved(recipe: Candidate, values: Expression) -> Expression:
    if recipe.curve == "square":
        return call("square", less(values, recipe.knot))
    side = 1 if recipe.curve == "above" else -1
    return hinge(values, recipe.knot, side) if recipe.curve else values
