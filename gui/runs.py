"""One run as the window sees it: queued, under way, and then its result and evidence."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from varsieve.engine.chart import Chart
from varsieve.engine.data.candidates import Prepared
from varsieve.engine.errors import InputError
from varsieve.engine.evidence.gathering import PIECES, USUAL, Evidence
from varsieve.engine.method import Method
from varsieve.engine.monitor import Event, Monitor, Progress, Step
from varsieve.engine.parts.folds import Testing
from varsieve.engine.result import Result
from varsieve.engine.runner import run
from varsieve.gui.jobs import Job, Jobs


class Run(QObject):
    progressed = Signal()
    drew = Signal()
    """There are new steps or charts."""
    changed = Signal()
    """The result, the evidence or the problem is new."""

    def __init__(
        self,
        title: str,
        method: Method,
        seed: int,
        prepare: Callable[[Monitor], Prepared],
        jobs: Jobs,
    ) -> None:
        super().__init__()
        self.title, self.method, self._seed, self._jobs = title, method, seed, jobs
        self.steps: list[Step] = []
        self.charts: dict[str, Chart] = {}
        self.progress = Progress("Waiting for its turn")
        self.result: Result | None = None
        self.evidence = Evidence()
        self.problem = ""
        self._pending: list[Job] = []
        self._selection = self._start(
            lambda monitor: run(prepare(monitor), method, monitor), self._keep_result
        )

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def cancel(self) -> None:
        for job in self._pending:
            job.cancel()

    def gather_evidence(self, testing: Testing, first: str) -> None:
        """Gather the usual pieces afresh, starting with the one that the user is looking at."""
        self.problem = ""
        for piece in sorted(USUAL if first in USUAL else [first], key=lambda piece: piece != first):
            self._keep_piece(piece, None)
            self.queue(piece, testing)

    def queue(self, piece: str, testing: Testing) -> None:
        """One piece of evidence. The lane keeps it behind the selection itself."""
        selection = self._selection.future

        def work(monitor: Monitor) -> Any:
            with monitor.running():
                return PIECES[piece](selection.result(), testing, monitor)

        self._start(work, partial(self._keep_piece, piece))
        self.changed.emit()

    def _start(self, work: Callable[[Monitor], Any], keep: Callable[[Any], None]) -> Job:
        def end(then: Callable[..., None], *outcome: Any) -> None:
            self._pending.remove(job)
            then(*outcome)
            self.changed.emit()

        job = self._jobs.start(
            "runs",
            work,
            partial(end, keep),
            partial(end, self._keep_problem),
            heard=self._hear,
            cancelled=partial(end, lambda: None),
            seed=self._seed,
        )
        self._pending.append(job)
        return job

    def _keep_result(self, result: Result) -> None:
        self.result = result

    def _keep_piece(self, piece: str, value: Any) -> None:
        self.evidence = replace(self.evidence, **{piece: value})

    def _keep_problem(self, error: InputError) -> None:
        self.problem = str(error)

    def _hear(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, Progress):
                self.progress = event
            elif isinstance(event, Step):
                self.steps.append(event)
            else:
                self.charts[event.title] = event
        self.progressed.emit()
        if not all(isinstance(event, Progress) for event in events):
            self.drew.emit()
