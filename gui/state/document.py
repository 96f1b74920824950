"""The project that is open: its plan, with undo, and the runs made from it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.candidates.question import Question
from varsieve.engine.core.chart import Chart
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.method import Method
from varsieve.engine.core.table import Table
from varsieve.engine.methods.result import Result
from varsieve.engine.methods.timing import Stopwatch, Workload, predicted_test
from varsieve.engine.project.candidate_cache import CandidateCache
from varsieve.engine.project.plan import Plan
from varsieve.engine.project.project import Project
from varsieve.engine.project.project_file import ProjectFile
from varsieve.engine.project.request import Request
from varsieve.engine.reports.charts import dependence_map
from varsieve.engine.warm_up import is_warm
from varsieve.gui.state.jobs import Channel, Job, Jobs
from varsieve.gui.state.runs import Run, Runs
from varsieve.gui.state.tasks import monitor_of

_UNDO_STEPS = 200
_UNDO_CELLS = 50_000_000
"""Undo keeps replaced tables alive, so it goes back only until they add up to this."""


class Preview(NamedTuple):
    """What the plan's question gives, once that is known."""

    prepared: Prepared | None = None
    dependence: Chart | None = None
    workload: Workload | None = None
    problem: str = ""


class _Change(QUndoCommand):
    def __init__(self, text: str, do: Callable[[], None], undo: Callable[[], None]) -> None:
        super().__init__(text)
        self._do, self._undo = do, undo

    def redo(self) -> None:
        self._do()

    def undo(self) -> None:
        self._undo()


class Document(QObject):
    opened = Signal()
    """Another project has taken its place. The other signals have come first."""
    table_changed = Signal()
    question_changed = Signal()
    candidates_changed = Signal()
    plan_changed = Signal()
    changed = Signal()
    """Anything that a save would keep, or whether it has been saved."""
    queued = Signal(list)
    failed = Signal(str)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.jobs, self.runs = jobs, Runs(jobs)
        self.history = QUndoStack(self, undoLimit=_UNDO_STEPS)
        self.plan, self.preview = Plan(), Preview()
        self.file: ProjectFile | None = None
        self.spreadsheets: set[Path] = set()
        """All that the project has read since it was opened, which undo may bring back."""
        self.saved: Project | None = None
        self.identity = object()
        """Tells a job that ends late whether its project is still the open one."""
        self.stopwatch, self._cache = Stopwatch(), CandidateCache()
        self._previewing: Job | None = None
        self._replaced_cells = 0
        self._rivals: list[list[Run]] = []
        """Runs to compare once they have all ended."""
        self.runs.changed.connect(self._compare_when_ready)
        self.runs.changed.connect(self.changed)
        self.plan_changed.connect(self.changed)

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None

    @property
    def table(self) -> Table | None:
        return self.plan.table

    @property
    def question(self) -> Question | None:
        return self.plan.question

    @property
    def prepared(self) -> Prepared | None:
        return self.preview.prepared

    @property
    def project(self) -> Project:
        return self.runs.project(self.plan)

    @property
    def is_unsaved(self) -> bool:
        """Whether there is work to lose. A table just opened, or an example just run, is none."""
        is_trial = self.table is None or self.plan.sources[0].is_example
        untouched = not self.history.index() and len(self.runs.all) <= is_trial
        return self.project != self.saved and not (untouched and self.saved is None)

    def adopt(
        self, project: Project, file: ProjectFile | None = None, saved: Project | None = None
    ) -> None:
        self.spreadsheets = {*project.spreadsheets}
        self.file, self.saved, self._rivals, self._replaced_cells = file, saved, [], 0
        self.identity = object()
        self.history.clear()
        self._apply(project.plan)
        self.runs.adopt(project)
        self.opened.emit()

    def mark_saved(self, project: Project, file: ProjectFile) -> None:
        self.saved, self.file = project, file
        self.changed.emit()

    def change(self, what: str, plan: Plan) -> None:
        before = self.plan
        if before.table and plan.table is not before.table:
            self._replaced_cells += before.table.frame.size
            if self._replaced_cells > _UNDO_CELLS:
                self.history.clear()
                self._replaced_cells = before.table.frame.size
        if plan != before:
            self.history.push(
                _Change(what, partial(self._apply, plan), partial(self._apply, before))
            )

    def change_question(self, **changes: Any) -> None:
        horizons = changes.pop("horizon", self.plan.horizons)
        question = replace(self.question, **changes) if self.question else Question(**changes)
        what = "the target" if "target" in changes else "the candidates"
        try:
            self.change(what, replace(self.plan, question=question).with_horizons(horizons))
        except InputError as error:
            self.failed.emit(str(error))

    def change_testing(self, name: str, value: Any) -> None:
        testing = replace(self.plan.testing, **{name: value})
        self.change("the testing options", replace(self.plan, testing=testing))

    def force_out_leaks(self) -> None:
        if (question := self.question) and (prepared := self.prepared):
            leaks = dict.fromkeys(leak.variable for leak in prepared.leaks)
            self.change_question(exclude=(*question.exclude, *leaks))

    def remove(self, run: Run) -> None:
        relist = self.runs.relist
        self.history.push(
            _Change("removing the run", partial(relist, [run], []), partial(relist, [], [run]))
        )

    def _apply(self, plan: Plan) -> None:
        before, self.plan = self.plan, plan
        self.spreadsheets.update(plan.table.paths if plan.table else ())
        is_new = plan.table is not before.table or plan.question != before.question
        if is_new:
            self._start_preview()
        if plan.table is not before.table or plan.sources != before.sources:
            self.table_changed.emit()
        if is_new or plan.horizons != before.horizons:
            self.question_changed.emit()
            self.candidates_changed.emit()
        self.plan_changed.emit()

    def _start_preview(self) -> None:
        def work() -> Preview:
            monitor = monitor_of(channel)
            prepared = cache.get(*plan.complete(), monitor.check)
            return Preview(prepared, dependence_map(prepared.data, monitor), Workload.of(prepared))

        def keep(preview: Preview) -> None:
            if not channel.stop.is_set():
                self.preview, self._previewing = preview, None
                self.candidates_changed.emit()

        if self._previewing:
            self._previewing.cancel()
        self.preview, self._previewing = Preview(), None
        plan, cache, channel = self.plan, self._cache, Channel()
        if plan.question:
            self._previewing = self.jobs.start(
                "candidates",
                work,
                keep,
                lambda error: keep(Preview(problem=str(error))),
                channel=channel,
            )

    def estimate(self, method: Method) -> float | None:
        """The seconds of one run."""
        workload = self.preview.workload
        return self.stopwatch.estimate(workload, method) if workload else None

    def estimate_test(self, method: Method) -> float | None:
        """The seconds of the test that follows it, if one does."""
        workload, testing = self.preview.workload, self.plan.testing
        if not (workload and self._is_tested):
            return None
        repeats = testing.folds * (testing.test != "fixed")
        return predicted_test(workload, method, self.stopwatch.estimate(workload, method), repeats)

    def run(self) -> None:
        """Each ticked method at each horizon, and then their comparisons.

        A run that nothing has outdated is used again, with its evidence.
        """
        plan, (table, _) = self.plan, self.plan.complete()
        current = {
            (run.method, run.question.horizon): run
            for run in self.runs.all
            if run.result and not (run.result.cancelled or plan.outdates(run.result))
        }
        groups = [
            [
                current.get((method, question.horizon)) or self._queue(table, question, method)
                for method in plan.methods
            ]
            for question in plan.questions
        ]
        self._rivals += [group for group in groups if len(group) > 1]
        for run in chain(*groups):
            if self._is_tested and not (run.busy or run.evidence.appraisal):
                run.test(plan.testing)
        self.runs.rename()
        self.queued.emit(groups[0])
        self._compare_when_ready()

    @property
    def _is_tested(self) -> bool:
        return self.plan.testing.test != "none"

    def run_again(self, result: Result, method: Method) -> None:
        """Another method on the same candidates."""
        run = self._queue(result.prepared.table, result.prepared.asked, method)
        self.runs.rename()
        self.queued.emit([run])

    def _queue(self, table: Table, question: Question, method: Method) -> Run:
        plan = self.plan
        request = Request(question, method, plan.seed, (), plan.testing, self._is_tested)
        run = self.runs.add(question, method, request.seed)
        run.estimate, testing = self.estimate(method), self.estimate_test(method)

        def then(result: Result) -> None:
            run.estimate = testing
            self._learn(result)

        run.carry_out(request, table, self._cache, then)
        return run

    def _learn(self, result: Result) -> None:
        workload = self.preview.workload
        if (
            workload
            and workload.data is result.prepared.data
            and not result.cancelled
            and is_warm()
        ):
            self.stopwatch.learn(workload, result.method, result.seconds)

    def compare(self, prepared: Prepared) -> None:
        """Score the methods that have been run on those candidates."""
        if comparison := self.project.comparison_on(prepared):
            task = self.runs.compare(comparison, self.plan.testing)
            task.estimate = self.plan.testing.folds * sum(r.seconds for r in comparison.results)
            task.changed.connect(lambda: self.failed.emit(task.problem) if task.problem else None)

    def _compare_when_ready(self) -> None:
        while self._rivals and not any(run.busy for run in self._rivals[0]):
            results = [run.result for run in self._rivals.pop(0) if run.result]
            known = self.project.comparison_on(results[0].prepared) if results else None
            if known and not known.skills:
                self.compare(results[0].prepared)

    def cancel(self) -> None:
        self._rivals.clear()
        self.runs.cancel()
