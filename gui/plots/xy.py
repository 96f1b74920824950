"""Lines and points."""

from html import escape

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QResizeEvent

from varsieve.engine.core.chart import Series, XYChart
from varsieve.engine.core.wording import shortened
from varsieve.engine.reports.tables import cell_text
from varsieve.gui.plots.base import ChartView
from varsieve.gui.widgets import theme

_LEGEND_MARKS = {"line": "━", "marked": "━", "points": "●", "limit": "╍", "stems": "┃"}
_SMALLEST_LOG = 1e-4


class XYView(ChartView):
    chart: XYChart
    cut: pg.InfiniteLine | None = None

    def draw(self) -> None:
        chart = self.chart
        if (chart.x_kind == "time") != isinstance(self.plot.getAxis("bottom"), pg.DateAxisItem):
            self.plot.setAxisItems(
                {
                    "bottom": pg.DateAxisItem(utcOffset=0)
                    if chart.x_kind == "time"
                    else pg.AxisItem("bottom")
                }
            )
        self.set_axis("left", chart.y_title, list(enumerate(chart.y_names, 1)) or None)
        self.plot.showGrid(y=True, alpha=0.5)
        marks = []
        for number, series in enumerate(chart.series):
            self._draw_series(series, colour := theme.series_colour(number, self.on_paper))
            if len(series.x) and len(chart.series) > 1 and series.name:
                name = escape(shortened(series.name, 32)).replace(" ", "&nbsp;")
                marks.append(
                    "<span "
                    f"style='color:{colour.name()}'>{_LEGEND_MARKS[series.style]}</span>&nbsp;{name}"
                )
        self.legend.setText(" &nbsp; ".join(marks))
        self.plot.enableAutoRange()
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

    def _heights(self, series: Series) -> np.ndarray:
        return np.log10(np.maximum(series.y, _SMALLEST_LOG)) if self.chart.log_y else series.y

    def _draw_series(self, series: Series, colour: QColor) -> None:
        x, y, few = series.x, self._heights(series), len(series.x) <= 200
        if not np.isfinite(y).any():
            return
        if series.style == "stems":
            self.plot.plot(
                np.repeat(x, 2),
                np.column_stack([0 * y, y]).ravel(),
                connect="pairs",
                pen=pg.mkPen(colour, width=3),
            )
        elif series.style != "points":
            dashes = Qt.PenStyle.DashLine if series.style == "limit" else Qt.PenStyle.SolidLine
            line = self.plot.plot(
                x,
                y,
                pen=pg.mkPen(
                    colour,
                    width=2 * (self.sharpness or self.devicePixelRatio()) if few else 1,
                    style=dashes,
                ),
                connect="finite",
                antialias=few,
            )
            line.setDownsampling(ds=1 + len(x) // 20_000, auto=False, method="peak")
        if series.style in ("points", "marked") or len(x) == 1:
            fill = QColor(colour.red(), colour.green(), colour.blue(), 255 if few else 110)
            known = np.isfinite(y)
            self.plot.addItem(
                pg.ScatterPlotItem(
                    x[known], y[known], pen=None, brush=fill, size=9 if few else 4, antialias=True
                )
            )

    def _mark_decades(self) -> None:
        heights = np.concatenate([*map(self._heights, self.chart.series)])
        heights = heights[np.isfinite(heights)] if np.isfinite(heights).any() else np.array([-2, 0])
        low, high = heights.min() - 0.3, heights.max() + 0.3
        values = [m * 10.0**p for p in range(-4, 6) for m in ((1, 3) if high - low < 2.5 else (1,))]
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
            xs = np.concatenate([[0.0], *(series.x for series in chart.series)])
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
