"""A plan with its results, and how they are compared, reported and found again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.evidence.by_hand import ByHand
from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.evidence.gathering import Outcome
from varsieve.engine.methods.result import Result
from varsieve.engine.model.model import Model, fit_model
from varsieve.engine.project.candidate_cache import CandidateCache
from varsieve.engine.project.plan import Plan
from varsieve.engine.project.request import Request
from varsieve.engine.project.saved_data import is_superseded
from varsieve.engine.reports.document import Report, report_of


@dataclass(frozen=True)
class Project:
    plan: Plan
    outcomes: tuple[Outcome, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    """Those that have been validated."""
    models: tuple[Model, ...] = ()
    """Those that have been fitted."""

    @property
    def results(self) -> list[Result]:
        return [outcome.result for outcome in self.outcomes]

    @property
    def spreadsheets(self) -> tuple[Path, ...]:
        """Every file that its data came from, now or for an earlier run."""
        tables = [self.plan.table, *(result.prepared.table for result in self.results)]
        return tuple(dict.fromkeys(path for table in tables if table for path in table.paths))

    def model_of(self, result: Result, form: str = "best") -> Model | None:
        return next((m for m in self.models if m.result is result and m.form == form), None)

    def with_models(self, results: Iterable[Result], form: str, monitor: Monitor) -> Self:
        """Fits those that it does not have yet."""
        lacking = (result for result in results if not self.model_of(result, form))
        fitted = (fit_model(result, form, monitor) for result in lacking)
        return replace(self, models=(*self.models, *fitted))

    def comparison_on(self, prepared: Prepared) -> Comparison | None:
        """Of the latest whole run of each method on those candidates."""
        latest = {
            result.method: result
            for result in self.results
            if _are_alike(result.prepared, prepared)
            and not (result.cancelled or isinstance(result.method, ByHand))
        }
        rivals = tuple(latest.values())
        validated = (c for c in reversed(self.comparisons) if c.results == rivals)
        return next(validated, Comparison(rivals)) if len(rivals) > 1 else None

    def at_each_horizon(self, lead: Outcome) -> list[Outcome]:
        """One run, and the same run at the plan's other horizons."""

        def is_sibling(result: Result) -> bool:
            same = result.method == lead.result.method and not result.cancelled
            return same and not self.plan.outdates(result) and not self.plan.outdates(lead.result)

        siblings = [outcome for outcome in self.outcomes if is_sibling(outcome.result)]
        by_horizon = {o.result.prepared.question.horizon: o for o in [*siblings, lead]}
        return [by_horizon[horizon] for horizon in sorted(by_horizon)]

    def report(self, lead: Outcome, monitor: Monitor | None = None) -> Report:
        outcomes = self.at_each_horizon(lead)
        comparisons = (self.comparison_on(outcome.result.prepared) for outcome in outcomes)
        return report_of(
            outcomes, [*filter(None, comparisons)], self.models, monitor, self.plan.author
        )

    def requests(self, pieces: Sequence[str] = ()) -> list[Request]:
        """The runs that are up to date, with their evidence; or failing those, the plan's own."""
        plan = self.plan
        done = [o for o in self.outcomes if not (plan.outdates(o.result) or o.result.cancelled)]
        requests = [
            Request(
                o.result.prepared.asked,
                o.result.method,
                plan.seed,
                tuple(dict.fromkeys([*o.evidence.pieces, *pieces])),
                o.evidence.testing,
            )
            for o in done
        ]
        return requests or [
            Request(question, method, plan.seed, tuple(pieces), plan.testing)
            for question in plan.questions
            for method in plan.methods
        ]

    @classmethod
    def carry_out(cls, plan: Plan, requests: Iterable[Request], monitor: Monitor) -> Self:
        """Run each request, and then validate the comparisons."""
        table, _ = plan.complete()
        cache, own = CandidateCache(), replace(monitor, seed=plan.seed)
        project = cls(plan, tuple(request.carry_out(table, cache, own) for request in requests))
        with own.running():
            built = dict.fromkeys(result.prepared for result in project.results)
            found = filter(None, map(project.comparison_on, built))
            return replace(
                project, comparisons=tuple(c.validated(plan.testing, own) for c in found)
            )


def _are_alike(one: Prepared, other: Prepared) -> bool:
    """One question may have given other candidates in the version that saved a result."""
    return one is other or (
        one.answers(other.table, other.asked)
        and is_superseded(one) == is_superseded(other)
        and one.data.candidates == other.data.candidates
        and np.array_equal(one.data.table_rows, other.data.table_rows)
    )
