"""Looking up each candidate's values, and settling which rows and candidates remain."""

import re
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.candidates.offers import (
    calendar_offers,
    describe_target,
    described,
    lags_of,
    offers_of,
    unusable,
)
from varsieve.engine.candidates.question import Question
from varsieve.engine.core.arrays import Flags, Floats, Ints
from varsieve.engine.core.dataset import Candidate, Dataset
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import chunks, parallel_map
from varsieve.engine.core.recipe import Recipe
from varsieve.engine.core.table import ROLES, Table
from varsieve.engine.core.wording import count, find_name, listing

MAX_CANDIDATES = 20_000
MAX_VALUES = 250_000_000
_NEARLY_EMPTY = 0.75


def costliest(costs: dict[str, int]) -> str:
    return listing((f"{rows:,} in {name}" for name, rows in costs.items()), most=4)


def _reading_order(candidate: Candidate) -> tuple[list[str], str, bool, int, str]:
    """Candidates are sorted by name, so that no result depends on the order of the columns."""
    parts = re.split(r"(\d+)", candidate.variable.casefold())
    name = [part.zfill(12) if part.isdigit() else part for part in parts]
    return (
        name,
        candidate.variable,
        candidate.column != candidate.variable,
        candidate.lag,
        candidate.column,
    )


class Builder:
    def __init__(self, table: Table, question: Question) -> None:
        self.table, self.question = table, question
        self.set_aside: dict[str, str] = {}
        self.sites = pd.Categorical(table.frame[question.site]) if question.site else None
        self.y, levels = table.numbers(question.target)
        self.target = describe_target(table, question, levels)
        self.evaluator = Evaluator.on_targets(table, question)
        self._check_target(self.y[self.evaluator.rows], "")
        self.columns: dict[Candidate, Floats] = {}
        self.gaps: dict[str, Flags] = {}
        self.reached = np.ones(len(self.evaluator.rows), bool)
        self.reach = 0
        self.forced: set[str] = set()
        self.excluded: set[str] = set()

    def _check_target(self, values: Floats, where: str) -> None:
        if not len(values):
            left_out = " outside what is left out" if self.question.skip else ""
            raise InputError(f"The target '{self.question.target}' has no values{left_out}.")
        if np.ptp(values) == 0:
            raise InputError(
                f"The target '{self.question.target}' is constant{where}, so there is "
                "nothing to predict."
            )

    def plan(self) -> dict[str, list[Candidate]]:
        """What each column offers. Refuses too much work before any memory is taken."""
        table, question = self.table, self.question
        self._check_size(
            sum(
                len(lags_of(column, question))
                for column in self._wanted()
                if column not in question.exclude
            )
        )
        plan = {c: self._described(offers_of(c, question)) for c in self._wanted()}
        offered = [*chain(*plan.values()), *self._described(calendar_offers(table, question))]
        names = dict.fromkeys(
            [*table.columns, *(n for c in offered for n in (c.variable, c.column, c.label))]
        )
        self.forced = {find_name(name, names, "column or input") for name in question.force}
        self.excluded = {find_name(name, names, "column or input") for name in question.exclude}
        plan = {
            column: [o for o in offers if not _named(o, self.excluded)]
            for column, offers in plan.items()
        }
        self._check_size(sum(map(len, plan.values())))
        for column, offers in plan.items():
            deepest = max((offer.depth for offer in offers), default=0)
            self.reach = max(self.reach, deepest + question.horizon)
            # With joined tables, the horizon counts in the steps of the target's table.
            back = deepest if table.groups else deepest + question.horizon
            if back and 0 < (span := self.evaluator.source(column).steps) <= back:
                raise InputError(
                    "The lags and the horizon reach back "
                    f"{count(deepest + question.horizon, 'step')}, "
                    f"but the record is only {count(span, 'step')} long."
                )
        return {column: offers for column, offers in plan.items() if offers}

    def _described(self, recipes: list[Recipe]) -> list[Candidate]:
        return [described(recipe, self.table, self.question) for recipe in recipes]

    def _wanted(self) -> list[str]:
        question = self.question
        if question.candidates is None:
            return [
                column
                for column in self.table.columns
                if column not in (question.site, question.roles) or column in question.keep
            ]
        forced = [column for column in self.table.columns if column in question.force]
        return list(dict.fromkeys([*question.candidates, *forced, question.target]))

    def _check_size(self, candidates: int) -> None:
        rows = len(self.evaluator.rows)
        if candidates > MAX_CANDIDATES or candidates * rows > MAX_VALUES:
            raise InputError(
                f"{candidates:,} candidates on {rows:,} rows is past the limit of "
                f"{MAX_CANDIDATES:,} candidates or {MAX_VALUES:,} values: "
                "use fewer lags or columns, or a shorter period."
            )

    def add(self, column: str, offers: list[Candidate]) -> None:
        question = self.question
        if self.table.kind(column) == "time":
            self.set_aside[column] = "it holds dates"
            return
        values, levels = self.table.numbers(column)
        kept = column in question.keep or any(_named(o, self.forced) for o in offers)
        alone = column == question.target or len(self.table.frame.columns) <= 2
        if reason := unusable(values, levels, kept, alone):
            self.set_aside[column] = reason
            return
        built, sparse, gaps = {}, [], np.zeros_like(self.reached)
        for offer in offers:
            if levels and offer.window:
                continue  # Categories have no sums.
            lagged = self.evaluator.values(offer, values)
            if (absent := np.isnan(lagged)).any():
                reach = self.evaluator.reaches(offer)
                missing, tolerated = absent & reach, 0.999 if kept else _NEARLY_EMPTY
                if np.count_nonzero(missing) > tolerated * np.count_nonzero(reach):
                    sparse.append(offer.label)
                    continue
                gaps |= missing
                self.reached &= reach | ~absent
            built[replace(offer, levels=levels)] = lagged
        self.set_aside |= dict.fromkeys(sparse if built else [column], "it is nearly empty")
        self.columns |= built
        if gaps.any():
            self.gaps[column] = gaps

    def costs(self) -> dict[str, int]:
        costs = {name: int((gaps & self.reached).sum()) for name, gaps in self.gaps.items()}
        return {
            name: costs[name]
            for name in sorted(costs, key=lambda name: (-costs[name], name))
            if costs[name]
        }

    def remedy(self) -> str:
        if self.reached.mean() < 0.5 or not self.costs():
            return (
                f"at steps of {self.evaluator.clock}, the lags fall on absent or "
                "repeated times, so use "
                "fewer lags, carry values over gaps, or change the step"
            )
        return f"gaps cost {costliest(self.costs())}, so force those out or carry values over gaps"

    def _complete_rows(self) -> Flags:
        """Sets aside the variables whose gaps, at all their lags, would wipe out the rows."""
        while True:
            complete = self.reached.copy()
            for gaps in self.gaps.values():
                complete &= ~gaps
            protected = {c.variable for c in self.columns if _named(c, self.forced)} | {
                *self.question.keep
            }
            costly = next((name for name in self.costs() if name not in protected), None)
            if costly is None or complete.sum() >= 0.15 * self.reached.sum():
                return complete
            own = [c for c in self.columns if c.variable == costly]
            is_sparse = np.isnan(self.columns[own[0]][self.reached]).mean() >= 0.25
            if not is_sparse or len(own) == len(self.columns):
                return complete
            self.set_aside[costly] = "its gaps would leave almost no rows"
            del self.gaps[costly]
            for candidate in own:
                del self.columns[candidate]

    def finish(self) -> Dataset:
        complete = self._complete_rows()
        rows = self.evaluator.rows[complete]
        if len(rows) < 2:
            raise InputError(f"No complete rows are left: {self.remedy()}.")
        self._check_target(self.y[rows], " in the complete rows")
        for candidate in self._described(calendar_offers(self.table, self.question)):
            if not _named(candidate, self.excluded):
                self.columns[candidate] = self.evaluator.values(candidate)
        candidates, x = self._matrix(complete)
        is_series = self.table.has_times or self.question.has_lags
        return Dataset(
            x=x,
            y=self.y[rows],
            candidates=candidates,
            target=self.target,
            index=self.table.frame.index[rows]
            if self.table.has_times
            else pd.Index(rows + 1, name="Row"),
            table_rows=rows,
            sites=None if self.sites is None else self.sites[rows],
            forced=tuple(j for j, c in enumerate(candidates) if _named(c, self.forced)),
            serial=is_series or not _is_sorted(self.y[rows], len(self.target.levels)),
            is_series=is_series,
            reach=self.reach,
            roles=self._roles(rows),
            last_known=self._last_known(complete),
        )

    def _matrix(self, complete: Flags) -> tuple[tuple[Candidate, ...], Floats]:
        ordered = sorted(self.columns, key=_reading_order)
        x = np.empty((complete.sum(), len(ordered)), order="F")

        def fill(part: slice) -> list[bool]:
            for j in range(part.start, part.stop):
                values = self.columns.pop(ordered[j])
                x[:, j] = values if len(values) == len(x) else values[complete]
            return [kept[0] != kept[-1] or np.ptp(kept) > 0 for kept in x.T[part]]

        varies = chain.from_iterable(
            parallel_map(fill, chunks(len(ordered), 1 + 500_000 // len(x)))
        )
        candidates: list[Candidate] = []
        for j, (candidate, does_vary) in enumerate(zip(ordered, varies, strict=True)):
            if not does_vary:
                self.set_aside[candidate.label] = "it is constant in the rows used"
                continue
            if j > len(candidates):
                x[:, len(candidates)] = x[:, j]
            candidates.append(candidate)
        for name in self.forced - {n for c in candidates for n in (c.variable, c.column, c.label)}:
            raise InputError(
                f"'{name}' cannot be forced in: "
                f"{self.set_aside.get(name, 'it is not among the candidates')}."
            )
        if not candidates:
            reasons = listing((f"{name}: {why}" for name, why in self.set_aside.items()), most=3)
            raise InputError(
                "There are no usable candidates "
                f"({reasons or 'offer other columns, or target lags'})."
            )
        return tuple(candidates), x[:, : len(candidates)]

    def _roles(self, rows: Ints) -> Ints | None:
        if self.question.roles is None:
            return None
        named = self.table.frame[self.question.roles].iloc[rows].astype(str).str.lower().str[:3]
        roles = pd.Index([role[:3] for role in ROLES]).get_indexer(named)
        if (roles < 0).any():
            raise InputError(
                f"Every row of '{self.question.roles}' must say {listing(ROLES, last='or')}."
            )
        return np.asarray(roles)

    def _last_known(self, complete: Flags) -> Floats | None:
        name = self.question.target
        own = self.question.variable(name)
        lags = lags_of(name, self.question) or ([own.delay] if self.question.horizon else [])
        if not lags:
            return None
        return self.evaluator.values(Recipe(variable=name, lag=lags[0]), self.y)[complete]


def _named(candidate: Candidate, names: set[str]) -> bool:
    return not names.isdisjoint((candidate.variable, candidate.column, candidate.label))


def _is_sorted(y: Floats, classes: int) -> bool:
    changes = np.sign(np.diff(y))
    changes = changes[changes != 0]
    return len(changes) <= 3 * classes if classes else bool(abs(changes.mean()) > 0.9)
