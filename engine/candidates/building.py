"""Looking up each candidate's values, and settling which rows and candidates remain."""

import re
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from varsieve.engine.candidates.batches import find_batches
from varsieve.engine.candidates.offers import describe_target, lags_of, unusable
from varsieve.engine.candidates.ordering import is_sorted_by_target
from varsieve.engine.candidates.planning import offers_for
from varsieve.engine.candidates.question import Question
from varsieve.engine.candidates.targets import OVERRULE, on_real_samples, steps_of
from varsieve.engine.core.arrays import Flags, Floats, Ints
from varsieve.engine.core.dataset import Candidate, Dataset, fill_gaps
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import chunks, parallel_map
from varsieve.engine.core.recipe import Recipe
from varsieve.engine.core.table import ROLES, Table, role_numbers
from varsieve.engine.core.wording import listing

_FEWEST_VALUES, _LEAST_SHARE = 30, 0.25
"""A candidate is nearly empty if it is known in fewer rows than both of these."""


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
        self.evaluator, self.row_notes = on_real_samples(table, question)
        self.table, self.question = self.evaluator.table, question
        self.set_aside: dict[str, str] = {}
        self.sites = pd.Categorical(table.frame[question.site]) if question.site else None
        self.y, levels = self.table.numbers(question.target)
        self.target = describe_target(table, question, levels)
        self._check_target(self.y[self.evaluator.rows], "")
        self.columns: dict[Candidate, Floats] = {}
        self.costs: dict[str, int] = {}
        self.offers = offers_for(self.evaluator)

    def _is_forced(self, candidate: Candidate) -> bool:
        return not self.offers.forced.isdisjoint(candidate.names)

    def _is_kept(self, column: str, offers: list[Candidate]) -> bool:
        return column in self.question.keep or any(map(self._is_forced, offers))

    def _check_target(self, values: Floats, where: str) -> None:
        if not len(values):
            left_out = " outside what is left out" if self.question.skip else ""
            raise InputError(f"The target '{self.question.target}' has no values{left_out}.")
        if np.ptp(values) == 0:
            raise InputError(
                f"The target '{self.question.target}' is constant{where}, so there is "
                "nothing to predict."
            )

    def add(self, column: str, offers: list[Candidate]) -> None:
        question = self.question
        if self.table.kind(column) == "time":
            self.set_aside[column] = "it holds dates"
            return
        values, levels = self.table.numbers(column)
        kept = self._is_kept(column, offers)
        alone = column == question.target or len(self.table.frame.columns) <= 2
        if reason := unusable(values, levels, kept, alone):
            self.set_aside[column] = reason
            return
        size = len(self.evaluator.rows)
        built, sparse, gaps = {}, [], np.zeros(size, bool)
        for offer in offers:
            if levels and offer.window:
                continue  # Categories have no sums.
            lagged = self.evaluator.values(offer, values)
            if (absent := np.isnan(lagged)).any():
                known = np.count_nonzero(~absent)
                if self._is_searched(offer):  # It may be there at the lag that is to be found.
                    known = max(known, np.count_nonzero(~np.isnan(values)))
                reach = self.evaluator.reaches(offer)
                enough = 1 if kept else min(_FEWEST_VALUES, _LEAST_SHARE * reach.sum())
                if known < enough:
                    sparse.append(offer.label)
                    continue
                gaps |= absent & reach
            built[replace(offer, levels=levels) if levels else offer] = lagged
        self.set_aside |= dict.fromkeys(sparse if built else [column], "it is nearly empty")
        self.columns |= built
        if gaps.any():
            self.costs[column] = int(gaps.sum())

    def _is_searched(self, candidate: Candidate) -> bool:
        untyped = self.question.typed_lags(candidate.variable) is None
        return self.question.find_lags and untyped and not candidate.is_calendar

    def remedy(self) -> str:
        if self.costs:
            return "carry values over the inputs' gaps"
        return (
            f"at steps of {self.evaluator.clock}, the lags fall on absent or repeated times, so "
            "use fewer lags, carry values over gaps, or change the step"
        )

    def _informed_rows(self) -> Flags:
        """Those where any candidate is known, or may be at a lag that is yet to be found."""
        everywhere = not self.columns or self.question.find_lags
        informed = np.full(len(self.evaluator.rows), everywhere)
        for values in self.columns.values():
            if informed.all():
                break
            informed |= ~np.isnan(values)
        return informed

    def finish(self) -> Dataset:
        table, question, informed = self.table, self.question, self._informed_rows()
        rows = self.evaluator.rows[informed]
        if len(rows) < 2:
            raise InputError(f"No rows are left where an input is known: {self.remedy()}.")
        self._check_target(self.y[rows], " where the inputs are known")
        self.columns |= {c: self.evaluator.values(c) for c in self.offers.calendar}
        batches = self._batches(rows)
        candidates, x, gaps = self._matrix(informed)
        is_series = table.has_times or question.has_lags or any(c.window for c in candidates)
        if is_series or question.row_order:
            serial = is_series or question.row_order == "time"
        else:
            serial = not is_sorted_by_target(x, self.y[rows], len(self.target.levels))
            if not serial:
                self.row_notes.append(
                    f"The rows are sorted by {question.target}, so they count as independent "
                    "cases. If they are in order of time, say so under 'Order of the rows'."
                )
        own_lags = lags_of(question.target, question)
        return Dataset(
            x=x,
            gaps=gaps,
            y=self.y[rows],
            candidates=candidates,
            target=self.target,
            index=table.frame.index[rows] if table.has_times else pd.Index(rows + 1, name="Row"),
            table_rows=rows,
            steps=steps_of(self.evaluator)[informed],
            step_sizes=self._step_sizes(),
            lead=question.horizon + min(own_lags, default=0),
            sites=None if self.sites is None else self.sites[rows],
            batches=batches,
            forced=tuple(j for j, c in enumerate(candidates) if self._is_forced(c)),
            serial=serial,
            is_series=is_series,
            roles=self._roles(rows),
            last_known=self._last_known(informed),
        )

    def _batches(self, rows: Ints) -> Ints | None:
        """Those that nobody named. Their label is no input, since a new batch has a new one."""
        table, question = self.table, self.question
        if question.site or question.real_samples == "all":
            return None
        columns = [c for c in table.columns if c not in (question.target, question.roles)]
        if (found := find_batches(table, columns, rows, self.y[rows])) is None:
            return None
        self.row_notes.append(f"{found.note} {OVERRULE}")
        name = found.label
        labels = [c for c in self.columns if c.variable == name]
        if 0 < len(labels) < len(self.columns) and not self._is_kept(name, labels):
            self.columns = {c: v for c, v in self.columns.items() if c.variable != name}
            self.set_aside[name] = "it only names the batches"
        return found.codes

    def _step_sizes(self) -> dict[str, float]:
        own = self.evaluator.clock
        clocks = {c: self.evaluator.source(c).clock for c in chain(*self.table.groups)}
        return {
            c: clock.days / own.days for c, clock in clocks.items() if own.days and clock != own
        }

    def _matrix(self, informed: Flags) -> tuple[tuple[Candidate, ...], Floats, dict[int, Flags]]:
        ordered = sorted(self.columns, key=_reading_order)
        x = np.empty((informed.sum(), len(ordered)), order="F")

        def fill(part: slice) -> list[Flags | None]:
            found = []
            for j in range(part.start, part.stop):
                values = self.columns.pop(ordered[j])
                x[:, j] = values if len(values) == len(x) else values[informed]
                found.append(fill_gaps(x[:, j], bool(ordered[j].levels)))
            return found

        filled = parallel_map(fill, chunks(len(ordered), 1 + 500_000 // len(x)))
        candidates: list[Candidate] = []
        gaps: dict[int, Flags] = {}
        for j, (candidate, absent) in enumerate(zip(ordered, chain(*filled), strict=True)):
            is_constant = x[0, j] == x[-1, j] and np.ptp(x[:, j]) == 0
            if is_constant and (absent is None or not self._is_searched(candidate)):
                self.set_aside[candidate.label] = (
                    "its lag falls on absent or repeated times"
                    if absent is not None and absent.all()
                    else "it is constant in the rows used"
                )
                continue
            if j > len(candidates):
                x[:, len(candidates)] = x[:, j]
            if absent is not None:
                gaps[len(candidates)] = absent
            candidates.append(candidate)
        for name in self.offers.forced.difference(*(c.names for c in candidates)):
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
        return tuple(candidates), x[:, : len(candidates)], gaps

    def _roles(self, rows: Ints) -> Ints | None:
        if self.question.roles is None:
            return None
        roles = role_numbers(self.table.frame[self.question.roles].iloc[rows])
        if (roles < 0).any():
            raise InputError(
                f"Every row of '{self.question.roles}' must say {listing(ROLES, last='or')}."
            )
        return roles

    def _last_known(self, informed: Flags) -> Floats | None:
        name = self.question.target
        own = self.question.variable(name)
        lags = lags_of(name, self.question) or ([own.delay] if self.question.horizon else [])
        if not lags:
            return None
        return self.evaluator.values(Recipe(variable=name, lag=lags[0]), self.y)[informed]
