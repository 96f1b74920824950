"""A column over time, on which periods can be dragged out."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal

from varsieve.engine.core.arrays import Flags, Floats
from varsieve.gui.plots.xy import XYView
from varsieve.gui.widgets import theme

_MOST_SHADES = 300


class PeriodView(XYView):
    dragged = Signal(float, float)

    def __init__(self) -> None:
        super().__init__()
        self._band: pg.LinearRegionItem | None = None
        self.plot.vb.mouseDragEvent = self._drag
        self.plot.setMouseEnabled(x=True, y=False)

    def _shade(self, start: float, end: float) -> pg.LinearRegionItem:
        colour = theme.series_colour(1)
        colour.setAlpha(70)
        band = pg.LinearRegionItem((start, end), brush=colour, pen=pg.mkPen(colour), movable=False)
        self.plot.addItem(band, ignoreBounds=True)
        return band

    def shade_rows(self, positions: Floats, skipped: Flags) -> None:
        edges = np.flatnonzero(np.diff(skipped, prepend=False, append=False)).reshape(-1, 2)
        for start, stop in edges[np.argsort(edges[:, 0] - edges[:, 1])[:_MOST_SHADES]]:
            self._shade(positions[start], positions[stop - 1])

    def _drag(self, event: Any, axis: int | None = None) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        event.accept()
        start, end = sorted(
            self.plot.vb.mapSceneToView(at).x()
            for at in (event.buttonDownScenePos(), event.scenePos())
        )
        self._band = self._band or self._shade(start, end)
        self._band.setRegion((start, end))
        if event.isFinish():
            self.plot.removeItem(self._band)
            self._band = None
            self.dragged.emit(start, end)
