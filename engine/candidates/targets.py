"""The rows whose target counts as evidence."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.candidates.near_copies import near_copies
from varsieve.engine.candidates.offers import unusable
from varsieve.engine.candidates.question import Question
from varsieve.engine.candidates.samples import (
    changes,
    copies,
    held_samples,
    interpolated_samples,
    spline_samples,
    without_strays,
)
from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dependence import Dependence
from varsieve.engine.core.table import BLANK, Table

OVERRULE = "If every row is real, say so under 'Real samples'."


def on_real_samples(table: Table, question: Question) -> tuple[Evaluator, list[str]]:
    """An evaluator at the target's real samples, and notes on what was left out to reach them."""
    y, levels = table.numbers(question.target)
    if BLANK in levels and len(levels) > 2:  # Beside one other label, a blank is a class.
        column = table.frame[question.target]
        table = _with_column(table, question.target, column.mask(column == BLANK).array)
    evaluator, notes = Evaluator.on_targets(table, question), list[str]()
    if question.real_samples == "all" or not len(evaluator.rows):
        return evaluator, notes
    copied, kind = copies(_compared(evaluator), len(evaluator.rows)), "copies"
    if table.has_times and copied.any():
        copied = without_strays(copied, ~table.frame.index[evaluator.rows].duplicated())
    # A plant at rest gives nearly equal rows too, and lags need them all.
    if not (copied.any() or table.has_times or question.has_lags):
        copied, kind = near_copies(table, question.target, evaluator.rows), "near copies"
    if copied.any():
        notes.append(
            f"Each row counts once, although {copied.sum():,} of {len(copied):,} are {kind} of "
            f"earlier rows. {OVERRULE}"
        )
        evaluator = evaluator.at(evaluator.rows[~copied])
    rows = evaluator.rows
    dependence = Dependence(steps=steps_of(evaluator), batches=evaluator.row_sites)
    how, samples = "held", None
    if question.real_samples == "changes":
        samples = changes(y[rows], dependence)
    elif not levels and question.row_order != "none":
        samples = held_samples(y[rows], dependence)
        if samples is None:
            how, samples = "interpolated", interpolated_samples(y[rows], dependence)
        if samples is None:
            samples = spline_samples(y[rows], dependence)
    if samples is None:
        return evaluator, notes
    notes.append(
        f"{question.target} is {how} between samples, so only the {len(samples):,} real samples "
        f"among its {len(rows):,} values count. {OVERRULE}"
    )
    if how == "interpolated":
        evaluator = Evaluator(_as_known(evaluator, y, samples), question)
    return evaluator.at(rows[samples]), notes


def steps_of(evaluator: Evaluator) -> Floats:
    ticks = evaluator.home.ticks[evaluator.rows]
    return np.asarray((ticks - ticks.min()) / evaluator.clock.size)


def _compared(evaluator: Evaluator) -> Iterator[Floats]:
    """The columns in which a copy equals its original. It may have an ID or a time of its own."""
    table, question = evaluator.table, evaluator.question
    for column in dict.fromkeys([question.target, *table.columns]):
        if table.kind(column) != "time" and column != question.roles:
            values, levels = table.numbers(column)
            if column == question.target or not unusable(values, levels, False, False):
                yield values[evaluator.rows]


def _as_known(evaluator: Evaluator, y: Floats, samples: Ints) -> Table:
    """The table with each sample held, since a line toward the next would give that one away."""
    rows, sites, table = evaluator.rows, evaluator.row_sites, evaluator.table
    before = np.searchsorted(samples, np.arange(len(rows)), "right") - 1
    latest, held = samples[before], np.full(len(y), np.nan)
    held[rows] = np.where((before >= 0) & (sites[latest] == sites), y[rows[latest]], np.nan)
    return _with_column(table, evaluator.question.target, held)


def _with_column(table: Table, name: str, values: object) -> Table:
    frame = table.frame.copy(deep=False)
    frame[name] = values
    return replace(table, frame=frame)
