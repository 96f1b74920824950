"""Lines and points."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QGraphicsPathItem

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.chart import Series, XYChart
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.core.wording import shortened
from varsieve.engine.reports.tables import cell_text
from varsieve.gui.plots.axes import NumberAxis, TimeAxis
from varsieve.gui.plots.base import ChartView
from varsieve.gui.plots.traces import Trace, outline
from varsieve.gui.widgets import theme

_LEGEND_MARKS = {"line": "━", "marked": "━", "points": "●", "limit": "╍", "stems": "┃", "band": "█"}
_SMALLEST_LOG = 1e-4
_LONG = 4000
"""A line of more points than this is cut down to the pixels in view, and no more dots are drawn."""
_SMOOTH = 1000
"""Longer lines are too slow to draw with smooth edges."""
_FEWEST_LETTERS = 20
"""Of a title that is cut. With fewer it only puzzles."""
_BAND_ALPHA = 70


class XYView(ChartView):
    chart: XYChart
    cut: pg.InfiniteLine | None = None
    zooms = False

    def __init__(self) -> None:
        super().__init__()
        self.traces: list[tuple[Series, Trace, Any]] = []
        """The series that are drawn anew for each range of x, with their items."""
        self.plot.vb.sigXRangeChanged.connect(self._trace)
        self.plot.vb.sigResized.connect(self._trace)

    @property
    def extent(self) -> tuple[float, float]:
        """Of x, with a small margin."""
        xs = [series.x for series in self.chart.series if len(series.x)]
        start, end = min(map(np.nanmin, xs)), max(map(np.nanmax, xs))
        margin = 0.01 * (end - start) or 1
        return float(start - margin), float(end + margin)

    def draw(self) -> None:
        chart = self.chart
        axis = TimeAxis if chart.x_kind == "time" else NumberAxis
        if not isinstance(self.plot.getAxis("bottom"), axis):
            self.plot.setAxisItems({"bottom": axis("bottom")})
        self.set_axis("left", self._y_title(), list(enumerate(chart.y_names, 1)) or None)
        self.plot.showGrid(y=True, alpha=0.5)
        marks, self.traces = [], []
        self._shade_spans()
        for series, colour in zip(chart.series, self._colours(), strict=True):
            self._draw_series(series, colour)
            if len(series.x) and len(chart.series) > 1 and series.name:
                name = escape(shortened(series.name, 32)).replace(" ", "&nbsp;")
                marks.append(
                    "<span "
                    f"style='color:{colour.name(QColor.NameFormat.HexArgb)}'>{_LEGEND_MARKS[series.style]}</span>&nbsp;{name}"
                )
        self.legend.setText(" &nbsp; ".join(marks))
        self.plot.enableAutoRange()
        if self.traces:
            self.plot.setXRange(*self.extent, padding=0)
            self._trace()
        if chart.y_names:
            self.plot.setYRange(0.5, len(chart.y_names) + 0.5, padding=0)
        if chart.x_names:
            self.plot.setXRange(
                min(0.5, *(s.x.min() - 0.2 for s in chart.series if len(s.x))),
                len(chart.x_names) + 0.5,
                padding=0,
            )
        if chart.log_y:
            self._mark_decades()
        self._mark_x()
        self.cut = None if chart.cut is None else self._add_cut(chart.cut)

    def _y_title(self) -> str:
        """Where it does not fit, the unit matters most."""
        title, room, metrics = self.chart.y_title, self.height() - 90, self.fontMetrics()
        if metrics.horizontalAdvance(title) > room and title.endswith("]"):
            return title.rpartition("[")[2][:-1]
        fitting = metrics.elidedText(title, Qt.TextElideMode.ElideMiddle, room)
        return fitting if fitting == title or len(fitting) >= _FEWEST_LETTERS else ""

    def _heights(self, series: Series) -> np.ndarray:
        return np.log10(np.maximum(series.y, _SMALLEST_LOG)) if self.chart.log_y else series.y

    def _colours(self) -> list[QColor]:
        """A band is a tint of the last line, which is the one that it surrounds."""
        is_line = np.array([series.style != "band" for series in self.chart.series], bool)
        numbers = np.where(is_line, np.cumsum(is_line), is_line.sum()) - 1
        colours = [theme.series_colour(number, self.on_paper) for number in numbers]
        for colour, solid in zip(colours, is_line, strict=True):
            colour.setAlpha(255 if solid else _BAND_ALPHA)
        return colours

    def _shade_spans(self) -> None:
        shade = self.colour("faint")
        for number, (start, end, name) in enumerate(self.chart.spans):
            shade.setAlpha(36 * (number % 2))
            span = pg.LinearRegionItem((start, end), brush=shade, pen=pg.mkPen(None), movable=False)
            span.setZValue(-10)
            pg.InfLineLabel(
                span.lines[0],
                shortened(name, 14).replace("{", "{{").replace("}", "}}"),
                position=1,
                anchors=[(0, 0), (0, 0)],
                color=self.colour("muted"),
            )
            self.plot.addItem(span, ignoreBounds=True)

    def _draw_series(self, series: Series, colour: QColor) -> None:
        x, y, few = series.x, self._heights(series), len(series.x) <= 200
        if not np.isfinite(y).any():
            return
        items: list[Any] = []
        if series.style == "band":
            items.append(band := QGraphicsPathItem())
            band.setBrush(colour)
            band.setPen(Qt.PenStyle.NoPen)
        elif series.style == "stems":
            heights = np.column_stack([0 * y, y]).ravel()
            self.plot.plot(np.repeat(x, 2), heights, connect="pairs", pen=pg.mkPen(colour, width=3))
        elif series.style != "points":
            dashes = Qt.PenStyle.DashLine if series.style == "limit" else Qt.PenStyle.SolidLine
            is_bold = few or (self.chart.x_kind == "number" and len(x) <= _SMOOTH)
            width = 2 * (self.sharpness or self.devicePixelRatio()) if is_bold else 1
            pen = pg.mkPen(colour, width=width, style=dashes)
            items.append(pg.PlotCurveItem(pen=pen))
        if series.style in ("points", "marked") or len(x) == 1:
            fill = QColor(colour.red(), colour.green(), colour.blue(), 255 if few else 110)
            items.append(
                pg.ScatterPlotItem(pen=None, brush=fill, size=9 if few else 4, antialias=True)
            )
        for item in items:
            if self.zooms or len(x) > _LONG:
                self.traces.append((series, Trace(x, y, series.high), item))
            else:
                _fill(item, x, y, y if series.high is None else series.high)
            self.plot.addItem(item)

    def _trace(self) -> None:
        start, end = self.plot.vb.viewRange()[0]
        columns = max(100, round(self.plot.vb.width()) * (self.sharpness or 1))
        for _, trace, item in self.traces:
            if isinstance(item, pg.ScatterPlotItem):
                x, y = (part[trace.rows_within(start, end)] for part in (trace.x, trace.low))
                shown = spread_rows(len(x), _LONG)
                _fill(item, x[shown], y[shown], y[shown])
            else:
                _fill(item, *trace.within(start, end, columns))

    def _mark_decades(self) -> None:
        heights = np.concatenate([*map(self._heights, self.chart.series)])
        heights = heights[np.isfinite(heights)] if np.isfinite(heights).any() else np.array([-2, 0])
        low, high = heights.min() - 0.4, heights.max() + 0.4
        multiples = (1, 2, 5) if high - low < 1.5 else (1, 3) if high - low < 2.5 else (1,)
        values = [multiple * 10.0**power for power in range(-4, 6) for multiple in multiples]
        self.plot.getAxis("left").setTicks([[(np.log10(value), f"{value:g}") for value in values]])
        self.plot.setYRange(low, high, padding=0)

    def _mark_x(self) -> None:
        """The steps' names where they fit; else whole numbers for counts."""
        chart, names = self.chart, None
        room = (
            (self.width() - 90) // (len(chart.x_names) + 1) // self.fontMetrics().averageCharWidth()
        )
        if chart.x_names and room * 5 // 6 >= min(8, max(map(len, chart.x_names))):
            names = [
                (float(x), shortened(name, room * 5 // 6))
                for x, name in enumerate(chart.x_names, 1)
            ]
        elif chart.x_kind == "count":
            ends = (end(series.x, initial=0) for series in chart.series for end in (np.min, np.max))
            xs = np.array([0.0, *ends])
            if np.ptp(xs) <= 40:
                names = [
                    (float(x), str(x))
                    for x in range(int(xs.min()), int(xs.max()) + 1, 1 + int(np.ptp(xs)) // 14)
                ]
        self.set_axis("bottom", chart.x_title, names)

    def _add_cut(self, count: int) -> pg.InfiniteLine:
        last = max(series.x.max() for series in self.chart.series if len(series.x))
        pens = {
            name: pg.mkPen(self.colour(colour), width=3)
            for name, colour in (("pen", "faint"), ("hoverPen", "accent"))
        }
        line = pg.InfiniteLine(count, movable=True, bounds=(1, last), **pens)
        line.setCursor(Qt.CursorShape.SplitHCursor)
        line.sigPositionChangeFinished.connect(self._snap_cut)
        self.plot.addItem(line)
        return line

    def _snap_cut(self, line: pg.InfiniteLine) -> None:
        line.setValue(round(line.value()))
        self.cut_moved.emit(self.chart.cut_option, round(line.value()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.chart:
            self._mark_x()
            self.title_axis("left", self._y_title())

    def name_at(self, at: QPointF) -> str:
        return dict(enumerate(self.chart.x_names, 1)).get(round(at.x()), "").lstrip("−× ")

    def describe(self, at: QPointF) -> str:
        wide, tall = self.plot.vb.viewPixelSize()
        nearest, text = 40.0, ""
        for series in self.chart.series:
            distances = np.nan_to_num(
                np.hypot((series.x - at.x()) / wide, (self._heights(series) - at.y()) / tall),
                nan=np.inf,
            )
            if len(distances) and distances.min() < nearest:
                nearest, x, y = (
                    distances.min(),
                    series.x[distances.argmin()],
                    series.y[distances.argmin()],
                )
                names = dict(enumerate(self.chart.x_names, 1))
                place = names.get(int(x)) or cell_text(
                    pd.Timestamp(x, unit="s") if self.chart.x_kind == "time" else x, 5
                )
                text = f"{series.name} at {place}: {cell_text(y, 4)}"
        return text


def _fill(item: Any, x: Floats, low: Floats, high: Floats) -> None:
    """A line goes through both `low` and `high` wherever they differ."""
    if isinstance(item, QGraphicsPathItem):
        item.setPath(outline(x, low, high))
    elif isinstance(item, pg.ScatterPlotItem):
        item.setData(x[np.isfinite(low)], low[np.isfinite(low)], antialias=True)
    elif np.array_equal(low, high, equal_nan=True):
        item.setData(x, low, connect="finite", antialias=len(x) <= _SMOOTH)
    else:
        heights = np.column_stack([low, high]).ravel()
        item.setData(np.repeat(x, 2), heights, connect="finite", antialias=False)
