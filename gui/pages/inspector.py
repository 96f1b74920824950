"""A small window that shows one input against the target."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from varsieve.engine.core.dataset import Dataset
from varsieve.engine.reports.charts import input_charts
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.state.jobs import Jobs
from varsieve.gui.widgets.basics import column


class Inspector(QDialog):
    def __init__(self, parent: QWidget, jobs: Jobs) -> None:
        super().__init__(parent, Qt.WindowType.Tool)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.charts = ChartStrip(jobs)
        self.setLayout(column(self.charts, margin=8))
        self.resize(860, 320)

    def inspect(self, data: Dataset, name: str) -> None:
        """`name` is a candidate's label, or a variable, whose first lag is then shown."""
        candidates = data.candidates
        places = {c.variable: j for j, c in reversed(list(enumerate(candidates)))}
        places |= {c.label: j for j, c in enumerate(candidates)}
        if name in places:
            self.setWindowTitle(candidates[places[name]].label)
            self.charts.show_charts(input_charts(data, places[name]))
            self.show()

    def forget(self) -> None:
        self.hide()
        self.charts.show_charts([])
