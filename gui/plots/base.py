"""What all chart views share: the frame, the titles, the colours and the hover text."""

from collections.abc import Sequence
from html import escape
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolTip

from varsieve.engine.core.wording import shortened
from varsieve.gui.plots.axes import NumberAxis
from varsieve.gui.widgets import theme
from varsieve.gui.widgets.basics import Text, column, tip


class ChartView(QFrame):
    cut_moved = Signal(str, int)
    picked = Signal(str)
    """The name of the input that was clicked."""
    on_paper = False
    """Light colours, whatever the window's are."""
    sharpness = 0
    """Pixels to a point, where that is not as on the screen. Qt does not scale the lines."""

    def __init__(self) -> None:
        super().__init__()
        self.chart: Any = None
        self.setProperty("role", "card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(160, 150)
        self.title, self.legend = Text(role="heading"), Text()
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        axes = {side: NumberAxis(side) for side in ("left", "bottom")}
        self.canvas = pg.PlotWidget(background=None, enableMenu=False, axisItems=axes)
        self.plot = self.canvas.getPlotItem()
        self.plot.hideButtons()
        self.plot.setMouseEnabled(x=False, y=False)
        self.plot.layout.setContentsMargins(0, 6, 10, 4)
        self.setLayout(column(self.title, self.legend, (self.canvas, 1), margin=10, spacing=2))
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.canvas.scene().sigMouseClicked.connect(self._pick)

    def colour(self, name: str) -> QColor:
        return theme.colour(name, self.on_paper)

    def _pick(self, click: Any) -> None:
        if self.chart and click.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(self.name_at(self.plot.vb.mapSceneToView(click.scenePos())))

    def draw_as_vectors(self) -> None:
        """Points are otherwise stamped from cached images."""
        for item in self.canvas.scene().items():
            if hasattr(item, "setExportMode"):
                item.setExportMode(True, {"antialias": True})

    def show_chart(self, chart: Any) -> None:
        self.chart = chart
        self.title.setText(chart.title)
        self.setAccessibleName(chart.title)
        self.plot.clear()
        self.canvas.setBackground(self.colour("surface"))
        self.draw()

    def draw(self) -> None:
        raise NotImplementedError

    def describe(self, at: QPointF) -> str:
        """The values under the mouse, which is `at` in the chart's own coordinates."""
        raise NotImplementedError

    def name_at(self, at: QPointF) -> str:
        raise NotImplementedError

    @property
    def _name_length(self) -> int:
        """Names may take a third of the width."""
        return max(24, self.width() // 3 // self.fontMetrics().averageCharWidth())

    def set_axis(
        self, side: str, title: str, names: Sequence[tuple[float, str]] | None = None
    ) -> None:
        axis = self.plot.getAxis(side)
        axis.setZValue(-1000)  # Or its grid crosses the points.
        axis.setPen(self.colour("line"))
        axis.setTextPen(self.colour("muted"))
        self.title_axis(side, title)
        axis.setStyle(maxTickLevel=1, maxTextLevel=1, tickLength=4)
        axis.setTicks(
            None
            if names is None
            else [[(at, shortened(name, self._name_length)) for at, name in names]]
        )
        if side == "left":
            axis.setWidth(None)
        if names is not None and side == "left":
            widest = max(
                (
                    self.fontMetrics().horizontalAdvance(shortened(name, self._name_length))
                    for _, name in names
                ),
                default=0,
            )
            axis.setWidth(widest + 12 + 22 * bool(title))

    def title_axis(self, side: str, title: str) -> None:
        axis, text = self.plot.getAxis(side), escape(shortened(title, 60))
        # Left to itself, pyqtgraph multiplies small values by 1,000.
        axis.setLabel(text, siPrefixEnableRanges=(), color=self.colour("muted").name())
        axis.showLabel(bool(title))

    def hasHeightForWidth(self) -> bool:
        """Or its wrapped title would make layouts overlook their stretches."""
        return False

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.chart:
            scene = self.canvas.mapToScene(self.canvas.mapFromGlobal(event.globalPos()))
            QToolTip.showText(
                event.globalPos(), tip(self.describe(self.plot.vb.mapSceneToView(scene))), self
            )
            return True
        is_restyled = event.type() == QEvent.Type.PaletteChange and getattr(self, "chart", None)
        if is_restyled and self.canvas.backgroundBrush().color() != self.colour("surface"):
            self.show_chart(self.chart)
        return super().event(event)
