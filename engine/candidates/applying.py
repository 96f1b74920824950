"""Selected inputs on another table, built as they were on the first."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from varsieve.engine.candidates.clock import Clock
from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.candidates.question import Question
from varsieve.engine.candidates.skipping import skipped_rows
from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import find_name


def decoded(values: Floats, levels: Sequence[str]) -> Floats | pd.Categorical:
    if not levels:
        return values
    return pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(np.intp), [*levels])


def inputs_on(
    given: Table | pd.DataFrame, inputs: Sequence[Candidate], first: Evaluator
) -> pd.DataFrame:
    """A column for each input, in the table's order of rows, and then the rows past its end."""
    evaluator = evaluator_on(given, inputs, first)
    columns = {candidate.label: _built(candidate, evaluator) for candidate in inputs}
    return pd.DataFrame(columns, evaluator.table.frame.index[evaluator.rows])


def evaluator_on(
    given: Table | pd.DataFrame, inputs: Sequence[Candidate], first: Evaluator
) -> Evaluator:
    """At the rows of `inputs_on`."""
    table = given if isinstance(given, Table) else Table.from_frame(given)
    if table.frame.empty:
        raise InputError("The table is empty.")
    question = replace(first.question, skip=_applying_rules(table, first))
    if not table.has_times and any(
        c.is_calendar or first.clock.days for c in _dated(inputs, first)
    ):
        raise InputError("The inputs are built by the clock, and this table has no times.")
    table = _as_first(table, {c.variable for c in inputs if not c.is_calendar}, first, question)
    clocks = {column: first.source(column).own_clock for column in first.table.columns}
    if not table.has_times:
        table, question, clocks = replace(table, groups=()), replace(question, step=None), {}
    evaluator = Evaluator(table, question, clocks)
    for candidate in _dated(inputs, first):
        _check_step(candidate, evaluator)
    rows = evaluator.rows
    if question.horizon:
        if len(evaluator.home.rows):
            rows = evaluator.home.rows
        evaluator = Evaluator(_extended(evaluator.at(rows)), question, clocks)
        rows = np.r_[rows, len(table.frame) : len(evaluator.rows)]
    return evaluator.at(rows)


def _dated(inputs: Sequence[Candidate], first: Evaluator) -> list[Candidate]:
    """Those that need more than the target's own row."""
    ahead = first.question.horizon
    return [c for c in inputs if c.is_calendar or c.depth + ahead or c.time_constant]


def _applying_rules(table: Table, first: Evaluator) -> tuple[str, ...]:
    """Row numbers belong to the first table, and a rule may name a column that this one lacks."""
    rules = []
    for rule in first.question.skip:
        with suppress(InputError):
            skipped_rows(table, rule)
            is_by_number = not table.has_times and not set(rule) & set("<=>")
            rules += [rule] * (table is first.table or not is_by_number)
    return tuple(rules)


def _as_first(table: Table, needed: set[str], first: Evaluator, question: Question) -> Table:
    """The table under the first one's names, kinds and time zone."""
    known, renamed = first.table, {}
    for name in sorted(needed | ({question.site} if question.site else set())):
        try:
            renamed[found := find_name(name, table.columns, "column")] = name
        except InputError as error:
            raise InputError(f"The inputs need '{name}'. {error}") from None
        units = [known.units.get(name), table.units.get(found)]
        if all(units) and len({"".join(str(unit).split()).casefold() for unit in units}) > 1:
            raise InputError(f"'{name}' is in {units[1]} here, and was in {units[0]}.")
        if known.kind(name) == "number" != table.kind(found) and table.frame[found].notna().any():
            raise InputError(f"'{name}' holds text here, and held numbers.")
    frame = table.frame.rename(columns=renamed)
    if (zone := getattr(known.frame.index, "tz", None)) and getattr(frame.index, "tz", None):
        frame = frame.tz_convert(zone)
    groups = tuple(tuple(c for c in g if c in frame or c == question.target) for g in known.groups)
    return replace(
        table, frame=frame, groups=groups, directions=known.directions, totals=known.totals
    )


def _check_step(candidate: Candidate, evaluator: Evaluator) -> None:
    if candidate.is_calendar or not (source := evaluator.source(candidate.variable)).clock.days:
        return
    times = source.index[source.rows].unique()
    # A few rows cannot show their step.
    if len(times) > 3 and not np.isclose((clock := Clock.of(times)).days, source.own_clock.days):
        raise InputError(
            f"This table has a step of {clock}, and the inputs were selected on one of "
            f"{source.own_clock}."
        )


def _extended(evaluator: Evaluator) -> Table:
    """The table with empty rows after each site's last, as far as the horizon."""
    table, site, clock = evaluator.table, evaluator.question.site, evaluator.clock
    lasts = pd.Series(evaluator.rows).groupby(evaluator.row_sites).last()
    ends = table.frame.iloc[lasts[lasts.index >= 0]][[site] if site else []]
    steps = np.arange(1, evaluator.question.horizon + 1)
    added = ends.iloc[np.tile(np.arange(len(ends)), len(steps))]
    if not table.has_times:
        numbered = pd.api.types.is_integer_dtype(table.frame.index)
        start = table.frame.index.max() + 1 if numbered else len(table.frame)
        added = added.set_axis(pd.RangeIndex(start, start + len(added)))
    else:
        pace = clock if clock.days else evaluator.home.own_clock
        first, *later = (pace.shifted(ends.index, int(step)) for step in steps)
        added = added.set_axis(first.append(later))
    frame = pd.concat([table.frame, added]).rename_axis(index=table.frame.index.names)
    return replace(table, frame=frame)


def _built(candidate: Candidate, evaluator: Evaluator) -> Floats | pd.Categorical:
    if candidate.is_calendar or not candidate.levels:
        table = evaluator.table
        is_empty = (
            not (candidate.is_calendar or candidate.level)
            and table.kind(candidate.variable) != "number"
        )
        column = np.full(len(table.frame), np.nan) if is_empty else None
        return decoded(evaluator.values(candidate, column), candidate.levels)
    codes, found = pd.factorize(evaluator.table.frame[candidate.variable])
    # Codes such as 1 and 2 may have been read as numbers this time.
    spellings = {level.removesuffix(".0").casefold(): level for level in candidate.levels}
    names = [
        name
        if name in candidate.levels
        else spellings.get(name.removesuffix(".0").casefold(), name)
        for name in map(str, found)
    ]
    levels = list(dict.fromkeys([*candidate.levels, *names]))
    column = np.array([*map(levels.index, names), np.nan])[codes]
    return decoded(evaluator.values(candidate, column), levels)
