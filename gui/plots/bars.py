"""Horizontal bars, one for each name."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QResizeEvent

from varsieve.engine.core.chart import BarChart
from varsieve.engine.reports.tables import cell_text
from varsieve.gui.plots.base import ChartView
from varsieve.gui.widgets import theme


class BarView(ChartView):
    chart: BarChart

    def draw(self) -> None:
        chart = self.chart
        self.plot.invertY(True)
        self.set_axis("bottom", chart.value_title)
        if chart.names:
            self.plot.addItem(
                pg.BarGraphItem(
                    x0=0,
                    y=np.arange(len(chart.names)),
                    width=chart.values,
                    height=0.65,
                    brush=theme.series_colour(0, self.on_paper),
                    pen=pg.mkPen(None),
                )
            )
        self._fit()

    def _fit(self) -> None:
        """Shows as many of the leading bars as there is room to name."""
        chart = self.chart
        names = chart.names[: max(3, (self.height() - 95) // self.fontMetrics().height())]
        cut = f" (first {len(names)})" if len(names) < len(chart.names) else ""
        self.title.setText(chart.title + cut)
        self.set_axis("left", "", list(enumerate(names)))
        least, most = (1.05 * end.reduce(chart.values, initial=0) for end in (np.fmin, np.fmax))
        self.plot.setRange(
            xRange=(least, most if most > least else 1),
            yRange=(-0.6, max(len(names), 3) - 0.4),
            padding=0,
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.chart:
            self._fit()

    def name_at(self, at: QPointF) -> str:
        return dict(enumerate(self.chart.names)).get(round(at.y()), "")

    def describe(self, at: QPointF) -> str:
        name = self.name_at(at)
        return name and f"{name}: {cell_text(self.chart.values[round(at.y())])}"
