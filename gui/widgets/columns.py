"""The table's columns, one a row: which is the target, its kind and unit, and a small plot."""

from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPainterPath, QTransform
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from varsieve.engine.core.table import Profile, Table
from varsieve.engine.reading.corrections import KINDS
from varsieve.engine.reports.tables import columns_table
from varsieve.gui.widgets import theme
from varsieve.gui.widgets.basics import add_action, tip
from varsieve.gui.widgets.tables import ChoiceDelegate, FrameModel, FrameView, Index, Role

NAME, TARGET, KIND, UNIT, PLOT = 0, 1, 2, 3, 5
_PARTS = {NAME: "rename", KIND: "kind", UNIT: "units"}
_HINTS = {
    NAME: "Double-click to rename it.",
    KIND: "Double-click to read it as another kind.",
    UNIT: "Double-click to give it a unit.",
}


class _ColumnsModel(FrameModel):
    edited = Signal(str, str, str)
    """A column's name, the part of it that was edited, and the new text."""
    target: str | None = None
    editable = False

    def text_at(self, row: int, column: int) -> str:
        return str(self.frame.iat[row, column])

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        fixed = index.column() == KIND and index.data() not in KINDS
        editable = self.editable and index.column() in _PARTS and not fixed
        return flags | Qt.ItemFlag.ItemIsEditable if editable else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if index.column() == TARGET and self.text_at(index.row(), KIND) != "time":
            if role == Role.DisplayRole:
                return (
                    "●  Target" if self.text_at(index.row(), NAME) == self.target else "○  Predict"
                )
            if role == Role.ForegroundRole:
                return theme.colour("accent")
        if role == Role.ToolTipRole and self.flags(index) & Qt.ItemFlag.ItemIsEditable:
            return (super().data(index, role) or "") + tip(_HINTS[index.column()])
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if (text := " ".join(str(value).split())) != index.data():
            self.edited.emit(self.text_at(index.row(), NAME), _PARTS[index.column()], text)
        return True


class _Sparklines(QStyledItemDelegate):
    def __init__(self, parent: FrameView) -> None:
        super().__init__(parent)
        self.show_profiles([])

    def show_profiles(self, profiles: list[Profile]) -> None:
        self._profiles, self._paths = profiles, dict[int, QPainterPath]()

    def _path(self, row: int) -> QPainterPath:
        """In a unit square."""
        y = self._profiles[row].outline
        low, high = np.fmin.reduce(y, initial=np.inf), np.fmax.reduce(y, initial=-np.inf)
        heights = (y - low) / (high - low) if high > low else y * 0 + 0.5
        path: QPainterPath = pg.arrayToQPath(
            np.arange(len(y)) // 2 * 2 / max(len(y), 1), 1 - heights, connect="finite"
        )
        return path

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if index.row() not in self._paths:
            self._paths[index.row()] = self._path(index.row())
        area = option.rect.adjusted(10, 3, -6, -3)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pg.mkPen(theme.series_colour(0)))
        painter.drawPath(
            QTransform()
            .translate(area.x(), area.y())
            .scale(area.width(), area.height())
            .map(self._paths[index.row()])
        )
        painter.restore()


class ColumnsView(FrameView):
    target_chosen = Signal(str)
    column_shown = Signal()

    def __init__(self) -> None:
        self.columns = _ColumnsModel()
        super().__init__("Columns", self.columns)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setEditTriggers(self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed)
        self.setItemDelegateForColumn(KIND, ChoiceDelegate(list(KINDS), self))
        self._sparklines = _Sparklines(self)
        self.setItemDelegateForColumn(PLOT, self._sparklines)
        self.horizontalHeader().setStretchLastSection(True)
        self.clicked.connect(self._choose)
        self.selectionModel().currentRowChanged.connect(self.column_shown)
        for text, place in (("Rename", NAME), ("Change the kind", KIND), ("Give a unit", UNIT)):
            add_action(self, text, partial(self._edit, place))

    @property
    def current_name(self) -> str | None:
        row = self.currentIndex().row()
        return self.columns.text_at(row, NAME) if row >= 0 else None

    def _edit(self, place: int) -> None:
        index = self.currentIndex().siblingAtColumn(place)
        if index.isValid() and index.flags() & Qt.ItemFlag.ItemIsEditable:
            self.edit(index)

    def _choose(self, index: QModelIndex) -> None:
        name = self.columns.text_at(index.row(), NAME)
        if index.column() == TARGET and index.data() and name != self.columns.target:
            self.target_chosen.emit(name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._choose(self.currentIndex().siblingAtColumn(TARGET))
        else:
            super().keyPressEvent(event)

    def show_table(self, table: Table, editable: bool) -> None:
        self._sparklines.show_profiles(list(table.profiles.values()))
        self.columns.editable = editable
        frame = columns_table(table).assign(Values="")
        frame.insert(TARGET, "Target", "")
        self.show_frame(frame)
        letter = self.fontMetrics().averageCharWidth()
        for place, letters in ((NAME, 22), (TARGET, 15), (KIND, 18), (UNIT, 12)):
            self.setColumnWidth(place, max(self.columnWidth(place), letters * letter))

    def show_target(self, target: str | None) -> None:
        self.columns.target = target
        self.viewport().update()
