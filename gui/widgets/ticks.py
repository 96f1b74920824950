"""A list of names to tick, with a filter."""

from collections.abc import Collection, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from varsieve.gui.widgets.basics import column


class TickList(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._items: list[QListWidgetItem] = []
        self.list, self._filter = QListWidget(), QLineEdit(placeholderText="Filter by name")
        self.list.setAccessibleName(name)
        self._filter.setAccessibleName(f"Filter the {name.lower()}")
        self._filter.textChanged.connect(self._narrow)
        self.setLayout(column(self._filter, (self.list, 1), spacing=4))

    def offer(self, names: Iterable[str], ticked: Collection[str] = ()) -> None:
        self._items = []
        self._filter.clear()
        self.list.clear()
        for name in names:
            self._items.append(item := QListWidgetItem(name, self.list))
            item.setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)

    def ticked(self) -> list[str]:
        return [item.text() for item in self._items if item.checkState() == Qt.CheckState.Checked]

    def _narrow(self, text: str) -> None:
        for item in self._items:
            item.setHidden(text.casefold() not in item.text().casefold())
