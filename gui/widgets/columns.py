"""The table's columns, one a row: which is the target, its kind, and a small plot."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QPainter, QPainterPath, QTransform
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from varsieve.engine.core.table import Profile, Table
from varsieve.engine.reports.tables import columns_table
from varsieve.gui.widgets import theme
from varsieve.gui.widgets.tables import ChoiceDelegate, FrameModel, FrameView, Index, Role

NAME, KIND, PLOT = 0, 1, 4


class _ColumnsModel(FrameModel):
    target_chosen = Signal(str)
    kind_chosen = Signal(str, str)
    target: str | None = None
    kinds_editable = False

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        if index.column() == KIND and self.kinds_editable:
            return flags | Qt.ItemFlag.ItemIsEditable
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() == NAME else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.CheckStateRole and index.column() == NAME:
            return Qt.CheckState.Checked if index.data() == self.target else Qt.CheckState.Unchecked
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        name = self.index(index.row(), NAME).data()
        if role == Role.CheckStateRole:
            self.target_chosen.emit(name)
        else:
            self.kind_chosen.emit(name, value)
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
    def __init__(self) -> None:
        self.columns = _ColumnsModel()
        super().__init__("Columns", self.columns)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setItemDelegateForColumn(KIND, ChoiceDelegate(["number", "category"], self))
        self._sparklines = _Sparklines(self)
        self.setItemDelegateForColumn(PLOT, self._sparklines)
        self.horizontalHeader().setStretchLastSection(True)
        self.clicked.connect(self._choose)

    def _choose(self, index: QModelIndex) -> None:
        if (
            index.column() != KIND
            and (name := index.siblingAtColumn(NAME).data()) != self.columns.target
        ):
            self.columns.target_chosen.emit(name)

    def show_table(self, table: Table, kinds_editable: bool) -> None:
        self._sparklines.show_profiles(list(table.profiles.values()))
        self.columns.kinds_editable = kinds_editable
        self.show_frame(columns_table(table).assign(Values=""))
        self.setColumnWidth(NAME, self.columnWidth(NAME) + 30)
        self.setColumnWidth(KIND, 100)

    def show_target(self, target: str | None) -> None:
        self.columns.target = target
        self.viewport().update()
