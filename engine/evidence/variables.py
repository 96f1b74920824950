"""Inputs by the variable that they are made from, and other variables that resemble one."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace

import numpy as np

from varsieve.engine.candidates.offers import described, lags_of
from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.recipe import Recipe
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.methods.result import Result
from varsieve.engine.stats.regression import least_squares
from varsieve.engine.stats.scaling import standardised

Variables = dict[str, tuple[Candidate, ...]]
_ROWS = 2000
_RETIMED, _TRIED = 3, 2
_LEAST_LIKENESS = 0.2


def by_variable(result: Result, inputs: Iterable[Candidate]) -> Variables:
    """The cosine and the sine of a part of the calendar are one variable."""
    columns, groups = result.prepared.table.frame.columns, dict[str, list[Candidate]]()
    for candidate in inputs:
        clashes = candidate.is_calendar and candidate.variable in columns
        groups.setdefault(candidate.variable + " (calendar)" * clashes, []).append(candidate)
    return {name: tuple(own) for name, own in groups.items()}


def selected_variables(result: Result) -> Variables:
    """The most important first."""
    shares, groups = result.importances(), by_variable(result, result.inputs)
    order = sorted(groups, key=lambda name: -sum(shares[c.label] for c in groups[name]))
    return {name: groups[name] for name in order}


def unused_variables(result: Result) -> Variables:
    used = by_variable(result, result.inputs)
    offered = by_variable(result, result.data.candidates)
    return {name: own for name, own in offered.items() if name not in used}


class LookAlikes:
    """Finds unused variables that share what only some of the selected inputs bring."""

    def __init__(self, result: Result) -> None:
        self._result, self._unused = result, unused_variables(result)
        rows = spread_rows(result.data.rows, _ROWS)
        self._sample = result.data.take(rows)

    def of(self, replaced: Sequence[Candidate]) -> Variables:
        """For each of a few variables, its inputs that come closest to those."""
        result = self._result
        pool = [c for own in self._unused.values() for c in own]
        if not pool:
            return {}
        pool = list(dict.fromkeys([*pool, *self._retimed(replaced, pool)]))
        staying = [c for c in result.inputs if c not in replaced]
        likeness = self._likeness(replaced, pool, staying)
        places, found = {c: j for j, c in enumerate(pool)}, []
        for name, own in by_variable(result, pool).items():
            part = likeness[:, [places[c] for c in own]]
            closest = own if own[0].is_calendar else [own[j] for j in part.argmax(axis=1)]
            found.append((part.max(), name, tuple(dict.fromkeys(closest))))
        best = sorted(found, key=lambda entry: -entry[0])[:_TRIED]
        return {name: inputs for score, name, inputs in best if score > _LEAST_LIKENESS}

    def _retimed(self, replaced: Sequence[Candidate], pool: list[Candidate]) -> list[Candidate]:
        """Found lags leave an unused variable at its latest value, so a twin borrows the timing."""
        prepared, first = self._result.prepared, replaced[0]
        question, sizes = prepared.question, self._sample.step_sizes
        free = [
            c
            for c in pool
            if not (c.is_calendar or c.levels or c.window)
            and question.typed_lags(c.variable) is None
            and sizes.get(c.variable) == sizes.get(first.variable)
        ]
        if not (question.find_lags and free) or first.is_calendar:
            return []
        latest = described(Recipe(variable=first.variable), prepared.table, question)
        closest = np.argsort(-self._likeness([latest], free, [])[0], kind="stable")[:_RETIMED]
        timed = (
            replace(
                Recipe(**{field.name: getattr(c, field.name) for field in fields(Recipe)}),
                variable=(name := free[j].variable),
                lag=max(c.lag, min(lags_of(name, question))),
                curve="",
                knot=0.0,
                level="",
            )
            for j in closest
            for c in replaced
        )
        return [described(recipe, prepared.table, question) for recipe in timed]

    def _likeness(
        self, some: Sequence[Candidate], others: Sequence[Candidate], given: Sequence[Candidate]
    ) -> Floats:
        """The size of each pair's partial correlation, shaped (some, others)."""
        base = np.vstack([np.ones(self._sample.rows), self._columns(given)])

        def left(inputs: Sequence[Candidate]) -> Floats:
            columns = self._columns(inputs)
            columns = columns - least_squares(base, columns)
            return np.asarray(columns / (np.linalg.norm(columns, axis=1, keepdims=True) + 1e-3))

        return np.asarray(np.abs(left(some) @ left(others).T))

    def _columns(self, inputs: Sequence[Candidate]) -> Floats:
        part = self._result.prepared.with_inputs(self._sample, inputs)
        return standardised(part.x).T
