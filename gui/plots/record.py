"""A record over time, to zoom into and to read values from."""

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent

from varsieve.engine.reports.tables import cell_text
from varsieve.gui.plots.xy import XYView

_FEWEST_ROWS = 8
_AXIS_WIDTH = 70
_MOVES: dict[int, tuple[float, float]] = {
    Qt.Key.Key_Left: (1, -0.2),
    Qt.Key.Key_Right: (1, 0.2),
    Qt.Key.Key_Plus: (0.5, 0),
    Qt.Key.Key_Equal: (0.5, 0),
    Qt.Key.Key_Minus: (2, 0),
}
"""The factor on the width in view, and the share of it to move by."""


class RecordView(XYView):
    hovered = Signal(object)
    """The x under the mouse, or `None` once it has left."""
    zooms = True

    def __init__(self) -> None:
        super().__init__()
        self._hair = pg.InfiniteLine()
        self.plot.setMouseEnabled(x=True, y=False)
        self.canvas.scene().sigMouseMoved.connect(
            lambda at: self.hovered.emit(self.plot.vb.mapSceneToView(at).x())
        )

    def draw(self) -> None:
        self.plot.setLimits(xMin=None, xMax=None, minXRange=None)
        super().draw()
        start, end = self.extent
        rows = max(len(series.x) for series in self.chart.series)
        self.plot.setLimits(
            xMin=start, xMax=end, minXRange=(end - start) * min(1, _FEWEST_ROWS / rows)
        )
        if not self.chart.y_names:  # So that charts above each other line up.
            self.plot.getAxis("left").setWidth(_AXIS_WIDTH)
        self._hair = pg.InfiniteLine(pen=pg.mkPen(self.colour("muted")))
        self._hair.hide()
        self.plot.addItem(self._hair, ignoreBounds=True)

    def show_all(self) -> None:
        self.plot.setXRange(*self.extent, padding=0)

    def point_at(self, x: float | None) -> None:
        self._hair.setVisible(x is not None and bool(self.traces))
        if x is not None and self.traces:
            trace = self.traces[0][1]
            self._hair.setValue(trace.x[trace.nearest(x)])

    def place_at(self, x: float) -> str:
        """The time or the row that is nearest."""
        trace = self.traces[0][1]
        x = trace.x[trace.nearest(x)]
        return (
            cell_text(pd.Timestamp(x, unit="s")) if self.chart.x_kind == "time" else f"Row {x:,.0f}"
        )

    def values_at(self, x: float) -> list[str]:
        names, values = dict(enumerate(self.chart.y_names, 1)), []
        for series, trace, _ in sorted(self.traces, key=lambda drawn: drawn[0].style == "band"):
            row = trace.nearest(x)
            if np.isfinite(low := trace.low[row]):
                value = names.get(int(low)) or cell_text(low, 4)
                end = f" to {cell_text(trace.high[row], 4)}" if series.style == "band" else ""
                values.append(f"{series.name} {value}{end}")
        return values

    def describe(self, at: QPointF) -> str:
        return (
            f"{self.place_at(at.x())}: {', '.join(self.values_at(at.x()))}" if self.traces else ""
        )

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Home:
            self.show_all()
        elif event.key() in _MOVES:
            factor, share = _MOVES[event.key()]
            self.plot.vb.scaleBy(x=factor)
            self.plot.vb.translateBy(x=share * self.plot.vb.viewRect().width())
        else:
            super().keyPressEvent(event)
