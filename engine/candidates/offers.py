"""The list of candidates that a question asks for, before any values are looked up."""

import numpy as np

from varsieve.engine.candidates.question import Question
from varsieve.engine.core.arrays import Floats, microseconds
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.options import Steps
from varsieve.engine.core.recipe import SEASON, TIME_OF_DAY, WEEKDAY, Form, Recipe
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.core.table import Table

MAX_CATEGORIES = 100
_CYCLES = {SEASON: (365.25, 1.5), TIME_OF_DAY: (1, 7), WEEKDAY: (7, 4)}
"""Each one's days, and how many of them tell it from a drift."""
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def label(name: str, lag: int, question: Question) -> str:
    if lag == 0 and not question.has_lags:
        return name
    return f"{name}(t{-lag:+})" if lag else f"{name}(t)"


def described(
    recipe: Recipe, table: Table, question: Question, levels: tuple[str, ...] = ()
) -> Candidate:
    name = recipe.name(table.frame.columns)
    if recipe.is_calendar:
        levels = _WEEKDAYS if recipe.form == "weekday" else ()
        return Candidate(**vars(recipe), column=name, label=name, levels=levels)
    shown, unit = label(name, recipe.lag, question), table.units.get(recipe.variable, "")
    return Candidate(**vars(recipe), column=name, label=shown, unit=unit, levels=levels)


def lags_of(column: str, question: Question) -> list[int]:
    """Where they are to be found, only those that need no search: the latest that is known."""
    own, is_target = question.variable(column), column == question.target
    typed = question.typed_lags(column)
    if typed is None:
        typed = () if is_target and not (question.find_lags and question.horizon) else (0,)
    lags = [lag + own.delay for lag in typed]
    if is_target and not question.horizon and 0 in lags:
        raise InputError(
            "Target lag 0 is the target itself: set a horizon of 1 or more, or start the "
            "target lags at 1."
        )
    if own.known_ahead and (is_target or own.delay):
        raise InputError(
            f"'{column}' cannot be known ahead, since it is "
            f"{'the target' if is_target else 'reported late'}."
        )
    return [*range(-question.horizon, 0), *lags] if own.known_ahead else lags


def offers_of(column: str, question: Question) -> list[Recipe]:
    lags, own = lags_of(column, question), question.variable(column)
    windows: dict[Form, Steps] = {
        "sum": question.sums if own.sums is None else own.sums,
        "mean": question.means if own.means is None else own.means,
        "diff": question.differences if own.differences is None else own.differences,
    }
    return [Recipe(variable=column, lag=lag) for lag in lags] + [
        Recipe(variable=column, lag=lag, form=form, window=window)
        for lag in lags[:1]
        for form, spans in windows.items()
        for window in spans
    ]


def calendar_part(variable: str) -> list[Recipe]:
    forms: tuple[Form, ...] = ("weekday",) if variable == WEEKDAY else ("cos", "sin")
    return [Recipe(variable=variable, form=form) for form in forms]


def calendar_offers(table: Table, question: Question) -> list[Recipe]:
    asked = {SEASON: question.season, TIME_OF_DAY: question.time_of_day, WEEKDAY: question.weekday}
    if any(asked.values()) and not table.has_times:
        raise InputError("Season, time of day and weekday need times, and the table has none.")
    shown = _cycles_on_record(table, question.target) if question.find_lags else []
    parts = (variable for variable in asked if asked[variable] or variable in shown)
    return [recipe for variable in parts for recipe in calendar_part(variable)]


def _cycles_on_record(table: Table, target: str) -> list[str]:
    """The parts of the calendar that the target goes through often, and in several steps."""
    if not table.has_times:
        return []
    times = microseconds(table.frame.index)[table.frame[target].notna().to_numpy()]
    apart = np.diff(times) / 86_400e6
    apart = apart[apart > 0]
    step = np.median(apart[spread_rows(len(apart), 1000)]) if len(apart) else np.inf
    return [
        variable
        for variable, (days, cycles) in _CYCLES.items()
        if apart.sum() >= cycles * days and step < days / 3
    ]


def unusable(values: Floats, levels: tuple[str, ...], kept: bool, alone: bool) -> str | None:
    """Why a column cannot be an input at any lag, if it cannot."""
    low, high = values.min(), values.max()
    if np.isnan(low):  # Skipping the gaps is several times slower.
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if np.isnan(low):
        return "it is empty"
    if low == high:
        return "it is constant"
    if len(levels) > MAX_CATEGORIES:
        return f"it is an ID or free text, with over {MAX_CATEGORIES} different labels"
    if kept:
        return None
    if levels and len(levels) > max(4, np.isfinite(values).sum() / 2):
        return "it is an ID, with a different label in most rows"
    counts_rows = high - low == len(values) - 1 >= 9 and (np.abs(np.diff(values)) == 1).all()
    return "it only counts the rows" if counts_rows and not alone else None


def describe_target(table: Table, question: Question, levels: tuple[str, ...]) -> Candidate:
    name = question.target
    if table.kind(name) == "time":
        raise InputError(f"The target '{name}' holds dates; choose a column of numbers or classes.")
    if len(levels) > MAX_CATEGORIES:
        raise InputError(
            f"The target '{name}' is text with {len(levels):,} different labels, and the limit "
            f"for classes is {MAX_CATEGORIES}."
        )
    return described(Recipe(variable=name, lag=-question.horizon), table, question, levels)
