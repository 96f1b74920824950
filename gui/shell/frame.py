"""The layout of the window: steps down the left, their pages, a notice and empty menus."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QMainWindow, QStackedWidget

from varsieve.gui.state.jobs import Jobs
from varsieve.gui.widgets.basics import Notice, Text, button, column, panel, row

STEPS = ("Start", "Data", "Candidates", "Methods", "Results", "Model", "Report")
MENUS = ("&File", "&Edit", "&View", "&Analysis", "&Help")


class Frame(QMainWindow):
    run_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.jobs = Jobs(self)
        self.pages, self.steps, self.notice = QStackedWidget(), QListWidget(), Notice()
        self.steps.setObjectName("steps")
        self.steps.setAccessibleName("Steps")
        self.steps.addItems(STEPS)
        self.steps.setCurrentRow(0)
        self.steps.currentRowChanged.connect(self.pages.setCurrentIndex)
        self.enable_steps(1)
        self.hint = Text("Open a table.", "muted")
        self.run_button = button("Run", self.run_asked.emit, "primary")
        self.run_button.setEnabled(False)
        sidebar = panel(column((self.steps, 1), self.hint, self.run_button, margin=10))
        sidebar.setObjectName("sidebar")
        sidebar.setFixedWidth(160)
        self.known = Text(role="known")
        content = column(self.notice, self.known, (self.pages, 1), margin=14)
        self.setCentralWidget(panel(row(sidebar, (content, 1), spacing=0)))
        self.menus = [self.menuBar().addMenu(title) for title in MENUS]
        self.statusBar()

    def enable_steps(self, count: int) -> None:
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        if self.steps.currentRow() >= count:
            self.steps.setCurrentRow(count - 1)
        for step in range(len(STEPS)):
            self.steps.item(step).setFlags(usable if step < count else Qt.ItemFlag.NoItemFlags)

    def is_step_enabled(self, step: int) -> bool:
        return bool(self.steps.item(step).flags())

    def take_typing(self) -> None:
        """Takes in what was typed but not yet entered."""
        if typing := self.focusWidget():
            typing.clearFocus()
            typing.setFocus()
