"""Table views that read cells only as they come into sight."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from varsieve.engine.reports.sheets import clipboard_text
from varsieve.engine.reports.tables import cell_text
from varsieve.gui.widgets.basics import add_action, column, tip
from varsieve.gui.widgets.form import Choice
from varsieve.gui.widgets.messages import warn

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ROOT = QModelIndex()
_MOST_COPIED = 2_000_000


class FrameModel(QAbstractTableModel):
    def __init__(self, digits: int = 3) -> None:
        super().__init__()
        self.frame, self._digits = pd.DataFrame(), digits
        self._numeric: list[bool] = []
        self._columns: dict[int, Any] = {}

    def show_frame(self, frame: pd.DataFrame) -> None:
        """A frame with the same labels keeps the selection and the place scrolled to."""
        same = frame.columns.equals(self.frame.columns) and frame.index.equals(self.frame.index)
        if not same:
            self.beginResetModel()
        self.frame, self._numeric = frame, [dtype.kind in "if" for dtype in frame.dtypes]
        self._columns = {}
        if same:
            self.dataChanged.emit(self.index(0, 0), self.index(len(frame) - 1, frame.shape[1] - 1))
        else:
            self.endResetModel()

    def text_of(self, cell: object) -> str:
        return cell_text(cell, self._digits)

    def _column(self, place: int) -> Any:
        if place not in self._columns:
            self._columns[place] = self.frame.iloc[:, place].array
        return self._columns[place]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.frame.index)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._numeric)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole):
            text = self.text_of(self._column(index.column())[index.row()])
            return text if role != Role.ToolTipRole else tip(text) if len(text) > 20 else None
        if role == Role.TextAlignmentRole:
            return _RIGHT if self._numeric[index.column()] else _LEFT
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        if role == Role.DisplayRole:
            if across:
                return str(self.frame.columns[section])
            if isinstance(times := self.frame.index, pd.DatetimeIndex):
                return (
                    cell_text(times[section]) if times[:50].is_normalized else str(times[section])
                )
            return section + 1
        if role == Role.ToolTipRole and across:
            return tip(str(self.frame.columns[section]))
        if role == Role.TextAlignmentRole:
            return _LEFT if across and not self._numeric[section] else _RIGHT
        return None


class FrameView(QTableView):
    picked = Signal(str)
    """The text of a cell that was clicked, or chosen with Enter."""

    def __init__(self, name: str, model: FrameModel | None = None) -> None:
        super().__init__()
        self.cells = model or FrameModel()
        self.setModel(self.cells)
        self.setAccessibleName(name)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # The end of a name holds its lag.
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self.picked.emit(index.data()))
        add_action(
            self,
            "Copy the selected rows",
            lambda: self._copy(self.selected_rows()),
            QKeySequence.StandardKey.Copy,
        )
        add_action(self, "Copy the table", lambda: self._copy([]))

    def _copy(self, rows: list[int]) -> None:
        frame = self.cells.frame.iloc[rows] if rows else self.cells.frame
        if frame.size > _MOST_COPIED:
            warn(self, f"At most {_MOST_COPIED:,} cells can be copied: select fewer rows.")
            return
        timed = isinstance(frame.index, pd.DatetimeIndex)
        QApplication.clipboard().setText(
            clipboard_text(frame.reset_index(drop=not timed, allow_duplicates=True))
        )

    def show_frame(self, frame: pd.DataFrame) -> None:
        self.cells.show_frame(frame)
        # Qt's own fitting would read a thousand rows of every column.
        width = self.fontMetrics().horizontalAdvance
        sample = frame.iloc[:25, :40]
        for j, (name, cells) in enumerate(
            zip(sample.columns, sample.to_numpy(object).T, strict=True)
        ):
            longest = max([str(name), *map(self.cells.text_of, cells)], key=len)
            self.setColumnWidth(
                j, min(width(longest) + 22, 440 if frame.shape[1] < 4 or not j else 260)
            )

    def selected_rows(self) -> list[int]:
        spans = (
            range(span.top(), span.bottom() + 1)
            for span in self.selectionModel().selection().toList()
        )
        return sorted({row for span in spans for row in span if not self.isRowHidden(row)})


class ChoiceDelegate(QStyledItemDelegate):
    """Edits a cell with a drop-down list."""

    def __init__(self, choices: Sequence[str], parent: QWidget) -> None:
        super().__init__(parent)
        self._choices = choices

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QComboBox(parent)
        editor.addItems(self._choices)
        editor.activated.connect(lambda: self._finish(editor))
        return editor

    def _finish(self, editor: QComboBox) -> None:
        self.commitData.emit(editor)
        self.closeEditor.emit(editor)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QComboBox) and editor.currentText() != index.data():
            model.setData(index, editor.currentText())


class TableChooser(QWidget):
    """One of several named tables."""

    def __init__(self) -> None:
        super().__init__()
        self._tables: Mapping[str, pd.DataFrame] = {}
        self.names, self.view = Choice(), FrameView("The chosen table")
        self.names.setAccessibleName("Tables")
        self.names.activated.connect(self._show)
        self.setLayout(column(self.names, (self.view, 1), margin=6))

    def show_tables(self, tables: Mapping[str, pd.DataFrame]) -> None:
        if tables is not self._tables:
            self._tables = tables
            self.names.show_items(list(tables), 0)
            self._show()

    def _show(self) -> None:
        if (table := self._tables.get(self.names.currentText())) is not None:
            self.view.show_frame(table.reset_index())
