"""The runs of the open project, and the comparisons between them."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import count

from PySide6.QtCore import QObject, Signal

from varsieve.engine.candidates.question import Question
from varsieve.engine.core.chart import Chart
from varsieve.engine.core.method import Method
from varsieve.engine.core.monitor import Event, Monitor, Progress, Step
from varsieve.engine.core.table import Table
from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.evidence.gathering import (
    OF_THE_VERDICT,
    USUAL,
    Evidence,
    Outcome,
    tested,
    with_evidence,
)
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.methods.result import Result
from varsieve.engine.model.model import Model
from varsieve.engine.project.candidate_cache import CandidateCache
from varsieve.engine.project.plan import Plan
from varsieve.engine.project.project import Project
from varsieve.engine.project.request import Request
from varsieve.engine.reports.naming import run_names
from varsieve.gui.state.jobs import Jobs
from varsieve.gui.state.tasks import Task

_TESTS = "tests"
"""A lane of their own, so that no answer waits for the test of an earlier one."""


class Run(Task):
    drew = Signal()
    """There are new steps or charts."""

    def __init__(
        self, number: int, question: Question, method: Method, seed: int, jobs: Jobs
    ) -> None:
        super().__init__(method.title, jobs, seed=seed)
        self.number, self.question, self.method = number, question, method
        self.steps: list[Step] = []
        self.charts: dict[str, Chart] = {}
        self.outcome: Outcome | None = None
        self._latest: Outcome | None = None
        """As the worker knows it, which may be ahead of the window."""

    @property
    def result(self) -> Result | None:
        return self.outcome.result if self.outcome else None

    @property
    def evidence(self) -> Evidence:
        return self.outcome.evidence if self.outcome else Evidence()

    def carry_out(
        self, request: Request, table: Table, cache: CandidateCache, then: Callable[[Result], None]
    ) -> None:
        """The answer shows first, and then each piece of its evidence as it comes."""

        def select(monitor: Monitor) -> Outcome:
            self._latest = request.select(table, cache, monitor)
            return self._latest

        def keep(outcome: Outcome) -> None:
            self.keep(outcome)
            then(outcome.result)
            if request.is_tested:
                self.test(request.testing)

        self.start(select, keep)

    def keep(self, outcome: Outcome) -> None:
        self.outcome, self.steps = outcome, list(outcome.result.steps)
        self.charts = {chart.title: chart for chart in outcome.result.charts}

    def test(self, testing: EvidenceOptions) -> None:
        """For the verdict: first the headline, and then the table."""
        if self.result and self.result.selected and not self.result.cancelled:
            for piece in OF_THE_VERDICT:
                self._add(partial(tested, options=testing, pieces=[piece]))

    def test_further(self, first: str, testing: EvidenceOptions) -> None:
        """The usual evidence, starting with `first`; or that piece alone if it is not usual."""
        pieces = sorted(USUAL if first in USUAL else [first], key=lambda piece: piece != first)
        self.gather([piece for piece in pieces if piece != "validation"], testing)
        if self.result and self.result.selected:
            self.test(testing)
        elif "validation" in pieces:
            self.gather(["validation"], testing)

    def lacks_test(self, wanted: EvidenceOptions) -> bool:
        """Or whether it was judged by other rows or costs than those wanted."""
        if not (self.result and self.result.selected) or self.result.cancelled:
            return False
        evidence = self.evidence
        aims = [(own.focus, own.costs) for own in (evidence.testing, wanted)]
        return not (evidence.appraisal or evidence.untested) or aims[0] != aims[1]

    def gather(self, pieces: Iterable[str], testing: EvidenceOptions) -> None:
        for piece in pieces:
            self._add(partial(with_evidence, options=testing, pieces=[piece]))

    def _add(self, more: Callable[..., Outcome]) -> None:
        def work(monitor: Monitor) -> None:
            self._latest = more(self._latest or self.outcome, monitor=monitor)

        # Two quick pieces may be delivered in either order, so each shows the latest.
        self.start(work, lambda _: setattr(self, "outcome", self._latest), _TESTS)

    def hear(self, events: list[Event]) -> None:
        drawn = [event for event in events if not isinstance(event, Progress)]
        for event in drawn:
            if isinstance(event, Step):
                self.steps.append(event)
            else:
                self.charts[event.title] = event
        super().hear(events)
        if drawn:
            self.drew.emit()


class Runs(QObject):
    changed = Signal()
    progressed = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs, self._numbers = jobs, count(1)
        self.all: list[Run] = []
        self._comparing: list[Task] = []
        self._comparisons: list[Comparison] = []
        self._models: list[Model] = []

    @property
    def busy(self) -> list[Task]:
        return [task for task in [*self.all, *self._comparing] if task.busy]

    def project(self, plan: Plan) -> Project:
        outcomes = tuple(run.outcome for run in self.all if run.outcome)
        results = {outcome.result for outcome in outcomes}
        comparisons = tuple(c for c in self._comparisons if {*c.results} <= results)
        models = tuple(model for model in self._models if model.result in results)
        return Project(plan, outcomes, comparisons, models)

    def keep_model(self, model: Model) -> None:
        self._models.append(model)
        self.changed.emit()

    def cancel(self) -> None:
        for task in self.busy:
            task.cancel()

    def adopt(self, project: Project) -> None:
        self.cancel()
        self.all, self._comparing, self._numbers = [], [], count(1)
        self._comparisons, self._models = list(project.comparisons), list(project.models)
        for outcome in project.outcomes:
            result = outcome.result
            self.add(result.prepared.asked, result.method, result.seed).keep(outcome)
        self.rename()
        self.changed.emit()

    def add(self, question: Question, method: Method, seed: int) -> Run:
        self.all.append(run := Run(next(self._numbers), question, method, seed, self._jobs))
        self._watch(run)
        return run

    def relist(self, removed: list[Run], restored: list[Run]) -> None:
        for run in removed:
            run.cancel()
        kept = [run for run in self.all if run not in removed]
        self.all = sorted([*kept, *restored], key=lambda run: run.number)
        self.rename()
        self.changed.emit()

    def rename(self) -> None:
        """By what differs between them. Call it once after adding runs."""
        names = run_names([(run.question, run.method, run.seed) for run in self.all])
        for run, name in zip(self.all, names, strict=True):
            run.title = f"{run.number}. {name}"

    def compare(self, comparison: Comparison, testing: EvidenceOptions) -> Task:
        def work(monitor: Monitor) -> Comparison:
            with monitor.running():
                return comparison.validated(testing, monitor)

        title = f"Comparison: {comparison.data.target.label}"
        task = Task(title, self._jobs, _TESTS, seed=comparison.results[0].seed)
        self._comparing = [*(other for other in self._comparing if other.busy), task]
        self._watch(task)
        task.start(work, self._comparisons.append)
        return task

    def _watch(self, task: Task) -> None:
        task.changed.connect(self.changed)
        task.progressed.connect(self.progressed)
