"""A heading that shows or hides what is under it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from varsieve.gui.widgets.basics import button, column


class Fold(QWidget):
    unfolded = Signal(bool)

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._title, self._content = title, content
        self.button = button(title, lambda: self.unfold(content.isHidden()), "fold")
        self.button.setAccessibleName(title)
        self.setLayout(column(self.button, content, spacing=4))
        self.unfold(False)

    def unfold(self, unfolded: bool = True) -> None:
        self.button.setText(f"{'▾' if unfolded else '▸'}  {self._title}")
        self._content.setVisible(unfolded)
        self.unfolded.emit(unfolded)
