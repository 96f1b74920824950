"""Any charts, side by side."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from varsieve.engine.chart import BarChart, Chart, HeatMap, XYChart
from varsieve.engine.monitor import chunks
from varsieve.gui.plots.bars import BarView
from varsieve.gui.plots.base import ChartView
from varsieve.gui.plots.heat import HeatView
from varsieve.gui.plots.xy import XYView
from varsieve.gui.widgets.basics import clear, column, row
from varsieve.gui.widgets.form import Choice

_VIEWS: dict[type, type[ChartView]] = {XYChart: XYView, BarChart: BarView, HeatMap: HeatView}


_AT_ONCE = 2


def view_for(chart: Chart) -> ChartView:
    return _VIEWS[type(chart)]()


class ChartStrip(QWidget):
    """Shows two at a time, with a list to reach any others."""

    cut_moved = Signal(str, int)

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
        kinds = [_VIEWS[type(chart)] for chart in charts]
        if kinds != [type(view) for view in self.views]:
            clear(self._row)
            self.views = list(map(view_for, charts))
            for view in self.views:
                self._row.addWidget(view, 1)
                if isinstance(view, XYView):
                    view.cut_moved.connect(self.cut_moved)
        for view, chart in zip(self.views, charts, strict=True):
            if view.chart is not chart:
                view.show_chart(chart)
