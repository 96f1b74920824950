"""Any charts, side by side."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from varsieve.engine.chart import BarChart, Chart, HeatMap, XYChart
from varsieve.gui.plots.bars import BarView
from varsieve.gui.plots.base import ChartView
from varsieve.gui.plots.heat import HeatView
from varsieve.gui.plots.xy import XYView
from varsieve.gui.widgets.basics import clear, row

_VIEWS: dict[type, type[ChartView]] = {XYChart: XYView, BarChart: BarView, HeatMap: HeatView}


class ChartStrip(QWidget):
    cut_moved = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.views: list[ChartView] = []
        self._row = row()
        self.setLayout(self._row)

    def show_charts(self, charts: Sequence[Chart]) -> None:
        kinds = [_VIEWS[type(chart)] for chart in charts]
        if kinds != [type(view) for view in self.views]:
            clear(self._row)
            self.views = [kind() for kind in kinds]
            for view in self.views:
                self._row.addWidget(view, 1)
                if isinstance(view, XYView):
                    view.cut_moved.connect(self.cut_moved)
        for view, chart in zip(self.views, charts, strict=True):
            if view.chart is not chart:
                view.show_chart(chart)
