"""The list of candidates that a question asks for, before any values are looked up."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from varsieve.engine.candidates.question import Question, Variable
from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.table import Table

MAX_CATEGORIES = 100
_PLAIN = Variable()
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class Offer:
    """A candidate, as a weighted sum of its variable at some lags."""

    candidate: Candidate
    lags: range
    weights: tuple[float, ...] = (1.0,)
    """The last weight repeats."""


def label(name: str, lag: int, question: Question) -> str:
    if lag == 0 and not question.has_lags:
        return name
    return f"{name}(t{-lag:+})" if lag else f"{name}(t)"


def lags_of(column: str, question: Question) -> list[int]:
    own = question.variables.get(column, _PLAIN)
    is_target = column == question.target
    usual = question.target_lags if is_target else question.lags
    lags = [lag + own.delay for lag in (usual if own.lags is None else own.lags)]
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


def offers_of(column: str, question: Question, unit: str, levels: tuple[str, ...]) -> list[Offer]:
    def offer(name: str, lags: range, *weights: float) -> Offer:
        shown = label(name, lags[0], question)
        return Offer(Candidate(name, lags[0], column, shown, unit, levels), lags, weights)

    lags = lags_of(column, question)
    offers = [offer(column, range(lag, lag + 1), 1.0) for lag in lags]
    if lags and not levels:
        own, now = question.variables.get(column, _PLAIN), lags[0]
        for n in question.sums if own.sums is None else own.sums:
            offers.append(offer(f"{column} sum{n}", range(now, now + n), 1.0))
        for n in question.means if own.means is None else own.means:
            offers.append(offer(f"{column} mean{n}", range(now, now + n), 1 / n))
        for n in question.differences if own.differences is None else own.differences:
            offers.append(offer(f"{column} diff{n}", range(now, now + n + 1, n), 1.0, -1.0))
    return offers


def calendar(index: pd.Index, question: Question) -> list[tuple[Candidate, Floats]]:
    """Season, time of day and weekday at the target's own times, which are always known ahead."""
    if not (question.season or question.time_of_day or question.weekday):
        return []
    if not isinstance(index, pd.DatetimeIndex):
        raise InputError("Season, time of day and weekday need times, and the table has none.")
    day = (index.hour + index.minute / 60).to_numpy() / 24
    cycles = {
        "Season": (question.season, (index.day_of_year.to_numpy() - 1) / 365.25),
        "Time of day": (question.time_of_day, day),
    }
    made = []
    for variable, (wanted, turns) in cycles.items():
        for wave in (np.cos, np.sin) if wanted else ():
            name = f"{variable} ({wave.__name__})"
            made.append((Candidate(name, 0, variable, name), wave(2 * np.pi * turns).round(12)))
    if question.weekday:
        name = "Day of the week"
        made.append(
            (Candidate(name, 0, name, name, "", _WEEKDAYS), index.day_of_week.to_numpy(float))
        )
    return made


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
    shown = label(name, -question.horizon, question)
    return Candidate(name, -question.horizon, name, shown, table.units.get(name, ""), levels)
