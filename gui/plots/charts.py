"""Any charts, with those along a record made zoomable."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from varsieve.engine.core.chart import Chart, XYChart
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.plots.timeline import Timeline
from varsieve.gui.state.jobs import Jobs
from varsieve.gui.widgets.basics import column


class Charts(QWidget):
    """Those along the record go above each other, and any others side by side."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.timeline, self.strip = Timeline(jobs), ChartStrip(jobs)
        self.setLayout(column(self.timeline, self.strip))
        self.timeline.hide()

    def show_charts(self, charts: Sequence[Chart]) -> None:
        along = [c for c in charts if isinstance(c, XYChart) and c.x_kind != "number"]
        self.timeline.show_charts(along)
        self.strip.show_charts([] if along else charts)
        self.timeline.setVisible(bool(along))
        self.strip.setVisible(not along)
