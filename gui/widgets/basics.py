"""Labels, buttons and layouts, in a few words each."""

from collections.abc import Callable, Mapping
from functools import partial
from html import escape
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or a layout, perhaps with its stretch. `None` is empty space that stretches."""
B = TypeVar("B", bound=QBoxLayout)


class Text(QLabel):
    """A label that never takes a user's text for markup, and takes no room while empty."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(True)
        self.setProperty("role", role)
        self.setMinimumWidth(1)  # A long name must not widen the window.
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(text)
        if not text or self.parent():
            self.setVisible(bool(text))


def tip(text: str) -> str:
    """A tooltip that wraps, and shows `text` as it is."""
    return f"<p>{escape(text)}</p>" if text else ""


def button(
    text: str, action: Callable[[], object], role: str = "", explanation: str = ""
) -> QPushButton:
    made = QPushButton(text.replace("&", "&&"))
    made.setAutoDefault(False)
    made.setProperty("role", role)
    made.setToolTip(tip(explanation))
    made.clicked.connect(lambda: action())
    return made


def menu_button(text: str, menu: QMenu) -> QPushButton:
    made = QPushButton(f"{text}  ")
    made.setMenu(menu)
    return made


def add_action(
    widget: QWidget,
    text: str,
    act: Callable[[], None],
    keys: QKeySequence.StandardKey | None = None,
) -> None:
    """To the widget's context menu. The keys work while it has the focus."""
    action = widget.addAction(text)
    action.triggered.connect(lambda: act())
    action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    if keys:
        action.setShortcuts(keys)
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)


def _filled(box: B, parts: tuple[Part, ...], margin: int, spacing: int) -> B:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def panel(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def centred(layout: QLayout) -> QFrame:
    """A few words in the middle of an empty page."""
    words = panel(layout)
    words.setMaximumWidth(520)
    return panel(column(None, row(None, (words, 4), None), None, None))


def scrolled(layout: QLayout, width: int | None = None) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    layout.setContentsMargins(0, 0, 8, 0)
    area.setWidget(panel(layout))
    if width:
        area.setFixedWidth(width)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def stacked(upper: QWidget, lower: QWidget, upper_share: float = 0.5) -> QSplitter:
    splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
    splitter.addWidget(upper)
    splitter.addWidget(lower)
    splitter.setSizes([round(2000 * upper_share), round(2000 * (1 - upper_share))])
    return splitter


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


class Notice(QFrame):
    """A message that does not block, with buttons for what can be done about it."""

    def __init__(self, closable: bool = True) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.message, self._buttons, self._closable = Text(), row(), closable
        self._actions: dict[str, Callable[[], object]] = {}
        self.setLayout(row((self.message, 1), self._buttons, margin=8))
        self.hide()

    def tell(self, text: str, actions: Mapping[str, Callable[[], None]] | None = None) -> None:
        before = list(self._actions)
        self._actions = {**(actions or {}), **({"Dismiss": self.hide} if self._closable else {})}
        if list(self._actions) != before:  # A button must not vanish under the mouse.
            clear(self._buttons)
            for label in self._actions:
                self._buttons.addWidget(button(label, partial(self._act, label)))
        self.message.setText(text)
        self.setVisible(bool(text))

    def _act(self, label: str) -> None:
        self._actions[label]()
