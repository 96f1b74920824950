"""A grid of coloured cells."""

from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QGraphicsRectItem

from varsieve.engine.core.arrays import Flags, Floats
from varsieve.engine.core.chart import HeatMap
from varsieve.engine.core.wording import shortened
from varsieve.engine.reports.tables import cell_text
from varsieve.gui.plots.base import ChartView

_MOST_TEXTS = 400
_LUMINANCE = np.array([0.3, 0.59, 0.11])


def _scale(values: Floats, is_peak: bool) -> tuple[float, float, pg.ColorMap]:
    """Signed values are centred on zero. Around a peak, the colours go to its upper slopes."""
    high = max(float(np.abs(values).max(initial=0)), 1e-9)
    if values.min(initial=0) < 0:
        return -high, high, pg.ColorMap(None, ["#2166ac", "#f2f2f2", "#b2182b"])
    low = min(float(np.quantile(values, 0.25)), 0.99 * high) if is_peak and len(values) else 0.0
    return low, high, pg.colormap.get("viridis")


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
        low, high, colours = _scale(known, is_peak=chart.marked is not None)
        if chart.texts and low == 0:  # Counts read best on a calm ground.
            colours = pg.ColorMap(None, [self.colour("window"), self.colour("accent")])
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
        first = chart.marked[1] % every if chart.marked else every // 2
        self.set_axis(
            "bottom",
            chart.x_title,
            [(x + 0.5, shortened(name, fitting)) for x, name in enumerate(chart.columns)][
                first::every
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
            f"{'≤' * (low > 0)}{cell_text(low)}&nbsp;{scale}&nbsp;{cell_text(high)}</span>"
        )
        if chart.texts and chart.values.size <= _MOST_TEXTS:
            shades = colours.map(np.nan_to_num((chart.values - low) / (high - low)), "float")
            self.plot.addItem(_CellTexts(chart, shades[..., :3] @ _LUMINANCE > 0.55))
        if chart.marked:
            self._mark(*chart.marked)

    def _mark(self, y: int, x: int) -> None:
        """In black within white, which shows on any colour."""
        for colour, width in (("white", 5), ("black", 2)):
            frame = QGraphicsRectItem(x, y, 1, 1)
            frame.setPen(pg.mkPen(colour, width=width))
            self.plot.addItem(frame)
        chart = self.chart
        chosen = f"{chart.x_title} {chart.columns[x]}, {chart.y_title} {chart.rows[y]}".lower()
        self.legend.setText(f"□&nbsp;Chosen: {escape(chosen)}<br>{self.legend.text()}")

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
