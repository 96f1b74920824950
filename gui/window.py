"""The one window: its steps down the left, and the Start page.

It opens without the engine. `workbench.py` adds the other pages once that has loaded.
"""

import gc
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QListWidget, QMainWindow, QStackedWidget

from varsieve.gui.jobs import Jobs
from varsieve.gui.pages.start import StartPage
from varsieve.gui.widgets.basics import Notice, Text, button, column, panel, row

if TYPE_CHECKING:
    from varsieve.gui.workbench import Workbench

STEPS = ("Start", "Data", "Candidates", "Methods", "Results", "Report")
MENUS = ("&File", "&Edit", "&View", "&Analysis", "&Help")


class Window(QMainWindow):
    painted = Signal()
    """For the first time."""

    def __init__(self) -> None:
        super().__init__()
        self.jobs, self._was_painted, self._may_close = Jobs(self), False, False
        self.start = StartPage(
            lambda: self.workbench.filing.choose_file(),
            lambda: self.workbench.filing.paste(),
            self.open_file,
            lambda name: self.workbench.filing.open_example(name),
        )
        self.pages, self.steps, self.notice = QStackedWidget(), QListWidget(), Notice()
        self.pages.addWidget(self.start)
        self.steps.setObjectName("steps")
        self.steps.setAccessibleName("Steps")
        self.steps.addItems(STEPS)
        self.steps.setCurrentRow(0)
        self.steps.currentRowChanged.connect(self.pages.setCurrentIndex)
        self.enable_steps(1)
        self.hint = Text("Open a table.", "muted")
        self.run_button = button("Run", lambda: self.workbench.run(), "primary")
        self.run_button.setEnabled(False)
        sidebar = panel(column((self.steps, 1), self.hint, self.run_button, margin=10))
        sidebar.setObjectName("sidebar")
        sidebar.setFixedWidth(160)
        content = column(self.notice, (self.pages, 1), margin=14)
        self.setCentralWidget(panel(row(sidebar, (content, 1), spacing=0)))
        self.menus = [self.menuBar().addMenu(title) for title in MENUS]
        self.statusBar()
        self.setWindowTitle("VarSieve")
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 760)))
        self.restoreGeometry(cast(QByteArray, QSettings().value("geometry", QByteArray())))

    @cached_property
    def workbench(self) -> "Workbench":
        from varsieve.gui.workbench import Workbench

        return Workbench(self)

    def load(self, path: str | None) -> None:
        """Import the engine while the user looks for a file."""

        def loaded(module: object) -> None:
            gc.freeze()
            self.workbench.filing.start(path)
            self.workbench.warm_up()

        self.jobs.start(
            "warm-up",
            lambda: import_module("varsieve.gui.document"),
            loaded,
            lambda error: self.notice.tell(str(error)),
        )

    def open_file(self, path: str) -> None:
        self.workbench.filing.open_file(path)

    def enable_steps(self, count: int) -> None:
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        if self.steps.currentRow() >= count:
            self.steps.setCurrentRow(count - 1)
        for step in range(len(STEPS)):
            self.steps.item(step).setFlags(usable if step < count else Qt.ItemFlag.NoItemFlags)

    def is_step_enabled(self, step: int) -> bool:
        return bool(self.steps.item(step).flags())

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._was_painted:
            self._was_painted = True
            self.painted.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_file(next(u.toLocalFile() for u in event.mimeData().urls() if u.isLocalFile()))

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if "workbench" in vars(self):
            if not (self._may_close or self.workbench.filing.may_leave(self.close_without_asking)):
                event.ignore()
                return
            self.workbench.filing.autosave.close()
        QSettings().setValue("geometry", self.saveGeometry())
        self.jobs.close()
