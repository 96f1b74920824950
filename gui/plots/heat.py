"""A grid of coloured cells."""

from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QResizeEvent

from varsieve.engine.core.arrays import Flags
from varsieve.engine.core.chart import HeatMap
from varsieve.engine.core.wording import shortened
from varsieve.engine.reports.tables import cell_text
from varsieve.gui.plots.base import ChartView

_MOST_TEXTS = 400


class _CellTexts(pg.GraphicsObject):  # type: ignore[misc]
    """One item for all, since an item for each cell is slow to make."""

    def __init__(self, chart: HeatMap, is_light: Flags) -> None:
        super().__init__()
        self._chart, self._is_light = chart, is_light

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, len(self._chart.columns), len(self._chart.rows))

    def paint(self, painter: QPainter, *_: object) -> None:
        to_points = self.sceneTransform()
        painter.setTransform(to_points.inverted()[0], combine=True)
        for y, texts in enumerate(self._chart.texts):
            for x, text in enumerate(texts):
                cell = to_points.mapRect(QRectF(x, y, 1, 1))
                fitting = painter.fontMetrics().elidedText(
                    text, Qt.TextElideMode.ElideMiddle, int(cell.width()) - 2
                )
                painter.setPen(QColor("black" if self._is_light[y, x] else "white"))
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, fitting)


class HeatView(ChartView):
    chart: HeatMap

    def draw(self) -> None:
        chart = self.chart
        known = chart.values[np.isfinite(chart.values)]
        low, high = min(known.min(initial=0), 0), max(known.max(initial=0), 1e-9)
        colours = pg.colormap.get("viridis")
        image = pg.ImageItem(
            np.where(np.isfinite(chart.values), chart.values, np.nan) if len(known) else None,
            axisOrder="row-major",
            levels=(low, high),
        )
        image.setColorMap(colours)
        self.plot.addItem(image)
        self.plot.invertY(True)
        room = max(3, (self.height() - 100) // (self.fontMetrics().height() - 3))
        # Inputs come strongest first, so the rest can go. Other rows stay, and lose some names.
        rows = chart.rows[:room] if chart.names else chart.rows
        down = -(-len(rows) // room)
        self.title.setText(chart.title + f" (first {len(rows)})" * (len(rows) < len(chart.rows)))
        longest = shortened(max(chart.columns, key=len))
        needed = self.fontMetrics().horizontalAdvance(longest) + 8
        every = 1 + len(chart.columns) * min(needed, 110) // max(self.width() - 150, 50)
        fitting = max(
            4,
            every
            * (self.width() - 150)
            // len(chart.columns)
            // self.fontMetrics().averageCharWidth()
            - 1,
        )
        self.set_axis(
            "bottom",
            chart.x_title,
            [(x + 0.5, shortened(name, fitting)) for x, name in enumerate(chart.columns)][
                every // 2 :: every
            ],
        )
        self.set_axis(
            "left", chart.y_title, [(y + 0.5, name) for y, name in enumerate(rows)][::down]
        )
        self.plot.setRange(xRange=(0, len(chart.columns)), yRange=(0, len(rows)), padding=0)
        scale = "".join(
            f"<span style='background:{colours.map(at, 'qcolor').name()}'>&nbsp;&nbsp;</span>"
            for at in np.linspace(0, 1, 14)
        )
        self.legend.setText(
            f"<span style='color:{self.colour('muted').name()}'>{escape(chart.value_title)}: "
            f"&nbsp;{cell_text(low)} {scale} {cell_text(high)}</span>"
        )
        if chart.texts and chart.values.size <= _MOST_TEXTS:
            self.plot.addItem(_CellTexts(chart, chart.values > low + 0.6 * (high - low)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.chart:
            self.show_chart(self.chart)

    def _cell_at(self, at: QPointF) -> tuple[int, int] | None:
        y, x = int(np.floor(at.y())), int(np.floor(at.x()))
        return (
            (y, x) if 0 <= x < len(self.chart.columns) and 0 <= y < len(self.chart.rows) else None
        )

    def name_at(self, at: QPointF) -> str:
        chart, cell = self.chart, self._cell_at(at)
        if cell is None:
            return ""
        return chart.names[cell[0]][cell[1]] if chart.names else chart.rows[cell[0]]

    def describe(self, at: QPointF) -> str:
        if (cell := self._cell_at(at)) is None:
            return ""
        chart, (y, x) = self.chart, cell
        value = (chart.texts[y][x] if chart.texts else cell_text(chart.values[y, x])) or "none"
        return f"{chart.rows[y]}, {chart.x_title.lower()} {chart.columns[x]}: {value}"
