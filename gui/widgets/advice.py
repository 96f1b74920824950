"""The table of variables, each of which opens into its inputs."""

from collections.abc import Sequence

import pandas as pd
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QTreeWidget, QTreeWidgetItem

from varsieve.engine.evidence.advice import Advice
from varsieve.engine.reports.sheets import clipboard_text
from varsieve.engine.reports.verdicts import HEADINGS, cells_of
from varsieve.gui.widgets import theme
from varsieve.gui.widgets.basics import add_action, tip

_COLOURS = {"keep": "accent", "doubtful": "text", "drop": "problem"}
_NAME = Qt.ItemDataRole.UserRole
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_NUMBERS, _WIDEST, _MOST_ROWS = (2, 3), 360, 300
_LONGEST_LINE = 50
"""Longer timings get a line each, or all but the first would be cut off."""


class AdviceTree(QTreeWidget):
    picked = Signal(str)
    """The variable, or the label of the input, that was clicked."""
    _rows: Sequence[Advice] = ()

    def __init__(self) -> None:
        super().__init__()
        self.setAlternatingRowColors(True)
        self.setAccessibleName("Variables")
        self.setHeaderLabels(list(HEADINGS))
        for j, explanation in enumerate(HEADINGS.values()):
            self.headerItem().setToolTip(j, tip(explanation))
        for j in _NUMBERS:
            self.headerItem().setTextAlignment(j, _RIGHT)
        for signal in (self.itemClicked, self.itemActivated):
            signal.connect(lambda item: self.picked.emit(item.data(0, _NAME)))
        self.itemExpanded.connect(self._fit)
        add_action(self, "Copy the table", self._copy, QKeySequence.StandardKey.Copy)

    @property
    def items_shown(self) -> list[QTreeWidgetItem]:
        return [item for k in range(self.topLevelItemCount()) if (item := self.topLevelItem(k))]

    def show_rows(self, rows: Sequence[Advice]) -> None:
        """The variables that were open stay open."""
        opened = {item.text(0) for item in self.items_shown if item.isExpanded()}
        self._rows = rows
        self.clear()
        for row in rows[:_MOST_ROWS]:
            timing = row.timing.replace("; ", "\n") if row.timing[_LONGEST_LINE:] else row.timing
            self.addTopLevelItem(item := self._item(row, cells_of(row) | {"Timing": timing}))
            for own in row.inputs[:_MOST_ROWS]:
                words = {"Variable": own.timing or own.name, "Timing": ""}
                item.addChild(self._item(own, cells_of(own) | words))
            item.setExpanded(row.name in opened)
        self.setRootIsDecorated(any(row.inputs for row in rows))
        for j in range(1, self.columnCount()):
            self.setColumnHidden(j, not any(item.text(j) for item in self.items_shown))
        self._fit()

    def _item(self, row: Advice, cells: dict[str, str]) -> QTreeWidgetItem:
        item = QTreeWidgetItem(list(cells.values()))
        item.setData(0, _NAME, row.name)
        item.setToolTip(0, tip(row.name))
        item.setToolTip(len(cells) - 1, tip(row.timing))
        for j in _NUMBERS:
            item.setTextAlignment(j, _RIGHT)
        font = self.font()
        font.setBold(row.advice == "keep")
        item.setFont(1, font)
        item.setForeground(1, theme.colour(_COLOURS.get(row.advice, "text")))
        return item

    def _fit(self) -> None:
        for j in range(self.columnCount() - 1):
            self.resizeColumnToContents(j)
            self.setColumnWidth(j, min(self.columnWidth(j) + 14, _WIDEST))

    def _copy(self) -> None:
        rows = (own for row in self._rows for own in (row, *row.inputs))
        QApplication.clipboard().setText(clipboard_text(pd.DataFrame(map(cells_of, rows))))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._rows:
            self.show_rows(self._rows)
