"""The analysis that is open: its table, question, method and runs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from itertools import count
from typing import Any

from PySide6.QtCore import QObject, Signal

from varsieve.engine.catalog import DEFAULT, method_named
from varsieve.engine.chart import Chart
from varsieve.engine.data.candidates import Prepared, prepare
from varsieve.engine.data.question import Question
from varsieve.engine.data.table import Table
from varsieve.engine.errors import InputError
from varsieve.engine.examples import EXAMPLES, Example
from varsieve.engine.method import Method
from varsieve.engine.monitor import Monitor
from varsieve.engine.reports.charts import dependence_map
from varsieve.engine.result import Result
from varsieve.engine.runner import choose
from varsieve.gui.jobs import Job, Jobs
from varsieve.gui.runs import Run
from varsieve.gui.sources import Source


class Document(QObject):
    opened = Signal()
    """Another source was opened. `table_changed` has come first."""
    table_changed = Signal()
    question_changed = Signal()
    candidates_changed = Signal()
    method_changed = Signal()
    run_added = Signal(Run)
    unreadable = Signal(object, object, int)
    """The error, the sources that were asked for, and which of them failed."""
    failed = Signal(str)
    status = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.sources: tuple[Source, ...] = ()
        self.parts: list[Table] = []
        """Each source's own table, before joining."""
        self.table: Table | None = None
        self.question: Question | None = None
        self.prepared: Prepared | None = None
        self.dependence: Chart | None = None
        self.problem = ""
        """Why there are no candidates."""
        self.method: Method = DEFAULT()
        self.seed = 0
        self.runs: list[Run] = []
        self._numbers = count(1)
        self._reading: Job | None = None
        self._preparing: Job | None = None

    def open(self, *sources: Source, then: Callable[[], None] = lambda: None) -> None:
        """Read and join the sources. If that fails, what was open stays open."""
        tables: list[Table] = []

        def read(monitor: Monitor) -> Table:
            for source in sources:
                tables.append(source.read())
            monitor.check()
            return reduce(Table.join, tables)

        def finished(table: Table) -> None:
            if job is self._reading:
                self._adopt(sources, tables, table)
                then()

        def failed(error: InputError) -> None:
            if job is self._reading:
                self.status.emit("")
                self.unreadable.emit(error, sources, min(len(tables), len(sources) - 1))

        if self._reading:
            self._reading.cancel()
        self.status.emit(f"Reading {sources[-1].name}…")
        job = self._reading = self.jobs.start("reading", read, finished, failed)

    def open_example(self, example: Example) -> None:
        def run() -> None:
            self._ask(example.question)
            self.run()

        self.open(Source(example), then=run)

    def _adopt(self, sources: tuple[Source, ...], parts: list[Table], table: Table) -> None:
        same = bool(self.sources) and self.sources[0].origin == sources[0].origin
        question = self.question.within(table.columns) if same and self.question else None
        self.sources, self.parts, self.table, self.question = sources, parts, table, None
        self.status.emit("")
        self.table_changed.emit()
        self._ask(question)
        if not same:
            self.opened.emit()

    def change_question(self, **changes: Any) -> None:
        self._ask(replace(self.question, **changes) if self.question else Question(**changes))

    def _ask(self, question: Question | None) -> None:
        self.question, self.prepared, self.dependence, self.problem = question, None, None, ""
        if self._preparing:
            self._preparing.cancel()
        self._preparing = None
        if question and self.table:
            job = self._preparing = self.jobs.start(
                "candidates",
                partial(_preview, self.table, question),
                lambda found: self._keep_candidates(job, *found),
                lambda error: self._keep_candidates(job, None, None, str(error)),
            )
        self.question_changed.emit()
        self.candidates_changed.emit()

    def _keep_candidates(
        self, job: Job, prepared: Prepared | None, dependence: Chart | None, problem: str = ""
    ) -> None:
        if job is self._preparing:
            self.prepared, self.dependence, self.problem = prepared, dependence, problem
            self.candidates_changed.emit()

    def set_method(self, method: Method) -> None:
        self.method = method
        self.method_changed.emit()

    def run(self) -> None:
        table, question, ready = self.table, self.question, self.prepared
        if table and question:
            title = f"{self.method.title}: {question.target} in {table.name}"
            self._add_run(
                title, self.method, lambda monitor: ready or prepare(table, question, monitor.check)
            )

    def run_again(self, result: Result, method: Method) -> Run:
        """Another method on the same candidates."""
        title = f"{method.title}: {result.data.target.column} in {result.prepared.table.name}"
        return self._add_run(title, method, lambda monitor: result.prepared)

    def _add_run(self, title: str, method: Method, prepared: Callable[[Monitor], Prepared]) -> Run:
        run = Run(f"{next(self._numbers)}. {title}", method, self.seed, prepared, self.jobs)
        self.runs.append(run)
        self.run_added.emit(run)
        return run

    def export(self, write: Callable[[], None], name: str) -> None:
        self.status.emit(f"Saving {name}…")

        def failed(error: InputError) -> None:
            self.status.emit("")
            self.failed.emit(str(error))

        self.jobs.start(
            "files", lambda monitor: write(), lambda _: self.status.emit(f"Saved {name}."), failed
        )

    def warm_up(self) -> None:
        """Compile or load the kernels while the user looks for a file."""

        def work(monitor: Monitor) -> None:
            example = EXAMPLES["river"]
            table = Table.from_frame(example.table().frame[:120])
            data = prepare(table, Question(target="Flow")).data
            for method in (DEFAULT, method_named("pmis")):
                choose(data, method(), monitor)

        self.jobs.start("warm-up", work, lambda _: None, lambda error: self.failed.emit(str(error)))


def _preview(table: Table, question: Question, monitor: Monitor) -> tuple[Prepared, Chart]:
    prepared = prepare(table, question, monitor.check)
    return prepared, dependence_map(prepared.data, monitor)
