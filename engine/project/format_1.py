"""The migration from format 1, which kept a result's question but not its rows or values.

Those are worked out again by the rules of that format's release, so that its evidence lines up with
them. Where today's rules give something else, the result is marked out of date.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd

from varsieve.engine.candidates.clock import Clock
from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.candidates.offers import (
    calendar_offers,
    describe_target,
    described,
    lags_of,
    offers_of,
    unusable,
)
from varsieve.engine.candidates.preparation import Prepared, prepare
from varsieve.engine.candidates.question import Question
from varsieve.engine.candidates.targets import steps_of
from varsieve.engine.core.arrays import Flags, Floats
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.recipe import WEEKDAY, Recipe
from varsieve.engine.core.table import Table, role_numbers
from varsieve.engine.evidence.gathering import Evidence
from varsieve.engine.project.codec import Decoder
from varsieve.engine.project.other_data import respelled
from varsieve.engine.project.saved_data import SavedDataset
from varsieve.engine.project.schema import METHOD_NAMED, part_of

_KINDS = {
    "Project": "project",
    "Plan": "plan",
    "Source": "source",
    "Table": "table",
    "Question": "question",
    "Variable": "column settings",
    "Testing": "test settings",
    "Candidate": "input",
    "Outcome": "run",
    "Result": "answer",
    "Selected": "selected input",
    "Step": "step",
    "XYChart": "line chart",
    "Series": "line",
    "BarChart": "bar chart",
    "HeatMap": "heat map",
    "Evidence": "evidence",
    "Validation": "held-out test",
    "Skill": "skill",
    "Stability": "resampling",
    "StandIns": "stand-ins",
    "Reason": "left out",
    "Comparison": "comparison",
}
_METHODS = {name.replace("-", ""): name for name in METHOD_NAMED}
_FIRST_DAYS = ("Monday", "Tuesday", "Wednesday")
_NAMES = ("column", "lag", "variable", "label", "unit", "levels")


class Migration(Decoder):
    def last_of(self, records: list[dict[str, Any]]) -> Any:
        self._chosen = defaultdict[int, list[Candidate]](list)
        self._importances: dict[int, float] = {}
        self._misaligned: set[Prepared] = set()
        for result in (record for record in records if record["class"] == "Result"):
            for entry in result["selected"]:
                names = {name: self(records[entry["record"]][name]) for name in _NAMES}
                self._chosen[result["prepared"]["record"]].append(Candidate(**_with_recipe(names)))
        return super().last_of(records)

    def part(self, values: dict[str, Any]) -> Any:
        match name := values.pop("class"):
            case "Prepared":
                return self._prepared(**values)
            case "Candidate":
                values = _with_recipe(values)
            case "Selected":
                importance = values.pop("importance")
                chosen = part_of(
                    _KINDS[name], _with_recipe(values) | {"score": values["information"]}
                )
                self._importances[id(chosen)] = importance
                return chosen
            case "Result":
                values["known_importances"] = {
                    c.label: self._importances[id(c)] for c in values["selected"]
                }
                data = values["data"] = values["prepared"].data
                places = {(c.variable, c.label): j for j, c in enumerate(data.candidates)}
                values["selected"] = tuple(
                    replace(c, position=places[c.variable, c.label]) for c in values["selected"]
                )
            case "Outcome" if values["result"].prepared in self._misaligned:
                values["evidence"] = _without_predictions(values["evidence"])
            case _ if name not in _KINDS:
                return part_of("method", {"name": _METHODS[name.lower()], "options": values})
        return part_of(_KINDS[name], values)

    def _prepared(self, table: Table, asked: Question, summary: str) -> Prepared:
        prepared = _Release(table, asked, self._chosen[len(self.made)]).prepared()
        if f", {prepared.data.rows:,} of " not in summary:
            self._misaligned.add(prepared)
        vars(prepared.data)["superseded"] = prepared in self._misaligned or not _stands(prepared)
        return prepared


def _with_recipe(names: dict[str, Any]) -> dict[str, Any]:
    """How an input was made shows in what its column's name adds to its variable's."""
    added = names["column"].removeprefix(names["variable"])
    if window := re.fullmatch(r" (sum|mean|diff)(\d+)", added):
        return names | {"form": window[1], "window": int(window[2])}
    if added:
        return names | {"form": added.strip(" ()")}
    # A column's own categories are in alphabetical order.
    is_weekday = names["variable"] == WEEKDAY and names["levels"][:3] == _FIRST_DAYS
    return names | {"form": "weekday" if is_weekday else "value"}


def _without_predictions(evidence: Evidence) -> Evidence:
    """The measures stand, but it is no longer known which rows the predictions are for."""
    if not (test := evidence.validation):
        return evidence
    skill = replace(test.selected, rows=np.zeros(1, np.intp), predicted=np.full(1, np.nan))
    return replace(evidence, validation=replace(test, selected=skill))


def _stands(prepared: Prepared) -> bool:
    """Whether its question still gives the same rows, and the same values of what was selected."""
    old = cast(SavedDataset, prepared.data)
    try:
        new = prepare(prepared.table, prepared.asked).data
    except InputError:
        return False
    new = new.complete_in(range(len(new.candidates)))
    places = {candidate: j for j, candidate in enumerate(new.candidates)}
    return np.array_equal(old.table_rows, new.table_rows) and all(
        old.candidates[j] in places
        and np.allclose(values, new.values(places[old.candidates[j]]), rtol=1e-9, atol=0)
        for j, values in old.stored.items()
    )


class _Release:
    """The rules of the release, which used only rows that were complete in every candidate."""

    def __init__(self, table: Table, asked: Question, chosen: list[Candidate]) -> None:
        self.table, self.asked, self.chosen = table, asked, chosen
        named = replace(asked, site=asked.site or table.site, roles=asked.roles or table.roles)
        self.question = respelled(named, {name: name for name in table.columns})
        try:
            self.evaluator = _evaluator(table, self.question)
        except InputError:  # A setting that is refused by now.
            self.question = replace(self.question, skip=(), step=None)
            self.evaluator = _evaluator(table, self.question)
        self.reached = np.ones(len(self.evaluator.rows), bool)
        self.gaps: dict[str, Flags] = {}
        self.columns: dict[Candidate, Floats] = {}
        self.set_aside: dict[str, str] = {}

    def prepared(self) -> Prepared:
        table, question = self.table, self.question
        for column in table.columns:
            is_wanted = (
                column not in (question.site, question.roles) or column in question.keep
                if question.candidates is None
                else column in (*question.candidates, *question.force, question.target)
            )
            if is_wanted and (offers := self._offered(offers_of(column, question))):
                self._add(column, offers)
        complete = self._complete()
        for candidate in self._offered(calendar_offers(table, question)):
            self.columns[candidate] = self._values(candidate)
        for candidate, values in list(self.columns.items()):
            if complete.any() and not np.ptp(values[complete]):
                self.set_aside[candidate.label] = "it is constant in the rows used"
                del self.columns[candidate]
        self.columns |= {c: self._values(c) for c in self.chosen if c not in self.columns}
        return Prepared(
            data=self._dataset(complete if complete.any() else ~complete),
            table=table,
            asked=self.asked,
            question=question,
            step=str(self.evaluator.clock),
            set_aside=self.set_aside,
            costs=self._costs(),
            leaks=(),
            cautions=(),
        )

    def _offered(self, recipes: list[Recipe]) -> list[Candidate]:
        offers = (described(recipe, self.table, self.question) for recipe in recipes)
        return [c for c in offers if not _is_named(c, self.question.exclude)]

    def _is_kept(self, column: str, offers: Iterable[Candidate]) -> bool:
        forced = (c.variable == column and _is_named(c, self.question.force) for c in offers)
        return column in self.question.keep or any(forced)

    def _add(self, column: str, offers: list[Candidate]) -> None:
        if self.table.kind(column) == "time":
            self.set_aside[column] = "it holds dates"
            return
        (values, levels), kept = self.table.numbers(column), self._is_kept(column, offers)
        alone = column == self.question.target or len(self.table.columns) <= 2
        if reason := unusable(values, levels, kept, alone):
            self.set_aside[column] = reason
            return
        offers = [replace(c, levels=levels) for c in offers if not (levels and c.window)]
        sparse = []
        for offer in offers:
            if (absent := np.isnan(lagged := self._values(offer))).any():
                reach = self.evaluator.reaches(offer)
                if (absent & reach).sum() > (0.999 if kept else 0.75) * reach.sum():
                    sparse.append(offer.label)
                    continue
                self.gaps[column] = self.gaps.get(column, False) | (absent & reach)
                self.reached &= reach | ~absent
            self.columns[offer] = lagged
        names = sparse if len(sparse) < len(offers) else [column]
        self.set_aside |= dict.fromkeys(names, "it is nearly empty")

    def _values(self, recipe: Recipe) -> Floats:
        evaluator, values = self.evaluator, self.evaluator.values(recipe)
        if (
            recipe.is_calendar
            or recipe.depth
            or evaluator.source(recipe.variable) is evaluator.home
        ):
            return values
        # A joined month or working day that was absent, or stamped after t, gave way to the last.
        if evaluator.source(recipe.variable).clock.tick == "microsecond":
            return values
        times = self.table.frame.index
        found = evaluator.values(recipe, np.arange(len(times), dtype=float))
        t = evaluator.clock.shifted(times[evaluator.rows], -self.question.horizon)
        late = times[np.nan_to_num(found, nan=-1).astype(np.intp)] > t
        return np.where(late, evaluator.values(replace(recipe, lag=1)), values)

    def _costs(self) -> dict[str, int]:
        costs = sorted(
            (-int((gaps & self.reached).sum()), name) for name, gaps in self.gaps.items()
        )
        return {name: -rows for rows, name in costs if rows}

    def _complete(self) -> Flags:
        """Sets aside the variables whose gaps would leave almost no rows."""
        while True:
            complete = self.reached & ~np.any(list(self.gaps.values()), axis=0)
            costly = next((c for c in self._costs() if not self._is_kept(c, self.columns)), None)
            own = [c for c in self.columns if c.variable == costly]
            if (
                costly is None
                or complete.sum() >= 0.15 * self.reached.sum()
                or np.isnan(self.columns[own[0]][self.reached]).mean() < 0.25
                or len(own) == len(self.columns)
            ):
                return np.asarray(complete)
            self.set_aside[costly] = "its gaps would leave almost no rows"
            del self.gaps[costly]
            self.columns = {c: v for c, v in self.columns.items() if c.variable != costly}

    def _dataset(self, complete: Flags) -> SavedDataset:
        table, question, rows = self.table, self.question, self.evaluator.rows[complete]
        (y, levels), frame = table.numbers(question.target), table.frame
        candidates = tuple(sorted(self.columns, key=_order))
        is_series = table.has_times or question.has_lags
        known = lags_of(question.target, question) or [0] * bool(question.horizon)
        latest = Recipe(variable=question.target, lag=min(known, default=0))
        return SavedDataset.of(
            table=table,
            question=question,
            stored={
                j: self.columns[c][complete] for j, c in enumerate(candidates) if c in self.chosen
            },
            y=y[rows],
            candidates=candidates,
            target=describe_target(table, question, levels),
            index=frame.index[rows] if table.has_times else pd.Index(rows + 1, name="Row"),
            table_rows=rows,
            sites=pd.Categorical(frame[question.site])[rows] if question.site else None,
            roles=role_numbers(frame[question.roles].iloc[rows]) if question.roles else None,
            forced=tuple(j for j, c in enumerate(candidates) if _is_named(c, question.force)),
            serial=is_series or not _is_sorted(y[rows], len(levels)),
            is_series=is_series,
            steps=steps_of(self.evaluator)[complete],
            last_known=self._values(latest)[complete] if known else None,
        )


def _order(candidate: Candidate) -> tuple[Any, ...]:
    name = re.sub(r"\d+", lambda digits: digits[0].zfill(12), candidate.variable.casefold())
    return name, candidate.variable, candidate.form != "value", candidate.lag, candidate.column


def _is_sorted(y: Floats, classes: int) -> bool:
    signs = np.sign(np.diff(y)[np.diff(y) != 0])
    return len(signs) <= 3 * classes if classes else bool(abs(signs.sum()) > 0.9 * len(signs))


def _is_named(candidate: Candidate, names: Iterable[str]) -> bool:
    own = {name.casefold() for name in candidate.names}
    return any(name.strip().casefold() in own for name in names)


def _evaluator(table: Table, question: Question) -> Evaluator:
    """A joined value counted from its own stamp, and only Monday to Friday was a working week."""
    present, clocks = Evaluator(table, question), {}
    for column in table.columns:
        clock = present.source(column).own_clock
        is_odd_week = clock.tick == "working day" and "1" in clock.week[5:]
        clocks[column] = Clock.named("1d") if is_odd_week else replace(clock, week=Clock.week)
    at_once = {c: replace(question.variable(c), known_ahead=True) for c in table.columns}
    whole = Evaluator(table, replace(question, variables=at_once), clocks)
    known = np.flatnonzero(whole.usable & ~np.isnan(table.numbers(question.target)[0]))
    return whole.at(known[np.argsort(whole.sites[known], kind="stable")])
