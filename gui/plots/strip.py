"""Any charts, side by side."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from varsieve.engine.chart import Chart
from varsieve.engine.monitor import chunks
from varsieve.gui.plots.actions import offer_exports
from varsieve.gui.plots.base import ChartView
from varsieve.gui.plots.views import VIEWS, view_for
from varsieve.gui.widgets.basics import clear, column, row
from varsieve.gui.widgets.form import Choice

_AT_ONCE = 2


class ChartStrip(QWidget):
    """Shows two at a time, with a list to reach any others."""

    cut_moved = Signal(str, int)
    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.views: list[ChartView] = []
        self._charts: Sequence[Chart] = ()
        self._wanted = ""
        self._row, self.pages = row(), Choice()
        self.pages.setAccessibleName("Charts")
        self.pages.textActivated.connect(self._turn_to)
        self.setLayout(column(self.pages, (self._row, 1), spacing=4))
        self.pages.hide()

    def show_charts(self, charts: Sequence[Chart]) -> None:
        self._charts = charts
        self.pages.clear()
        self.pages.addItems(
            [
                " | ".join(chart.title for chart in charts[page])
                for page in chunks(len(charts), _AT_ONCE)
            ]
        )
        self.pages.setCurrentText(self._wanted)
        self.pages.setVisible(self.pages.count() > 1)
        self._show_page()

    def _turn_to(self, page: str) -> None:
        self._wanted = page
        self._show_page()

    def _show_page(self) -> None:
        charts = self._charts[_AT_ONCE * self.pages.currentIndex() :][:_AT_ONCE]
        kinds = [VIEWS[type(chart)] for chart in charts]
        if kinds != [type(view) for view in self.views]:
            clear(self._row)
            self.views = list(map(view_for, charts))
            for view in self.views:
                self._row.addWidget(view, 1)
                view.cut_moved.connect(self.cut_moved)
                view.picked.connect(self.picked)
                offer_exports(view)
        for view, chart in zip(self.views, charts, strict=True):
            if view.chart is not chart:
                view.show_chart(chart)
