"""The verdict on the run in view, which is put into words off the window's thread."""

from typing import NamedTuple

import pandas as pd
from PySide6.QtCore import QObject, Signal

from varsieve.engine.core.chart import Chart
from varsieve.engine.core.errors import InputError
from varsieve.engine.evidence.gathering import Outcome
from varsieve.engine.evidence.verdict import Verdict, verdict_of
from varsieve.engine.reports.sentences import remarks
from varsieve.engine.reports.tables import worded_inputs_table
from varsieve.engine.reports.verdicts import record_chart
from varsieve.gui.state.jobs import Jobs


class Told(NamedTuple):
    verdict: Verdict | None = None
    chart: Chart | None = None
    inputs: pd.DataFrame | None = None
    remarks: str = ""
    problem: str = ""


class Teller(QObject):
    changed = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs, self.told = jobs, Told()
        self._asked: Outcome | None = None

    def ask(self, outcome: Outcome | None) -> None:
        """While more evidence on the same result is worked in, the earlier verdict stays."""
        if outcome is self._asked:
            return
        if not (outcome and self._asked and outcome.result is self._asked.result):
            self.told = Told()
        self._asked = outcome

        def work(outcome: Outcome) -> Told:
            verdict = verdict_of(outcome)
            return Told(
                verdict,
                record_chart(verdict),
                worded_inputs_table(outcome.result),
                remarks(outcome.result),
            )

        def keep(told: Told) -> None:
            if outcome is self._asked:
                self.told = told
                self.changed.emit()

        def fail(error: InputError) -> None:
            keep(Told(problem=str(error)))

        if outcome:
            self._jobs.start("verdict", lambda: work(outcome), keep, fail)
