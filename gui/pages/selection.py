"""The tab of the Results page with a run's steps as they are taken, and then its inputs."""

from PySide6.QtWidgets import QWidget

from varsieve.engine.methods.result import Result
from varsieve.engine.reports import charts
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.state.jobs import Jobs
from varsieve.gui.state.runs import Run
from varsieve.gui.state.telling import Told
from varsieve.gui.widgets.basics import Text, column, panel, row, stacked
from varsieve.gui.widgets.tables import FrameView


class SelectionTab(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._run: Run | None = None
        self._result: Result | None = None
        self.live, self.importance = ChartStrip(jobs), ChartStrip(jobs)
        self.inputs = FrameView("Selected inputs")
        self.remarks = Text(role="muted")
        self._chosen = panel(row((self.inputs, 7), (self.importance, 3)))
        self.setLayout(column((stacked(self.live, self._chosen, 0.58), 1), self.remarks, margin=6))

    def show_run(self, run: Run | None, told: Told) -> None:
        result = told.verdict.outcome.result if run and told.verdict else None
        if run is self._run and result is self._result:
            return
        if self._run:
            self._run.drew.disconnect(self._show_steps)
        self._run, self._result = run, result
        if run:
            run.drew.connect(self._show_steps)
            self._chosen.setVisible(bool(result and result.selected))
            self._show_steps()
        self.remarks.setText(told.remarks)
        if result:
            self.inputs.show_frame(told.inputs)
            self.importance.show_charts([charts.importance_chart(result)])

    def _show_steps(self) -> None:
        if run := self._run:
            self.live.show_charts(charts.live_charts(run.method, run.steps, run.charts.values()))
