"""The one window, from its Start page to its closing.

It opens without the engine. `workbench.py` adds the other pages once that has loaded.
"""

import gc
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QByteArray, QSettings, QSize, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent

from varsieve.gui.pages.start import StartPage
from varsieve.gui.shell.frame import Frame

if TYPE_CHECKING:
    from varsieve.gui.shell.workbench import Workbench


class Window(Frame):
    painted = Signal()
    """For the first time."""

    def __init__(self) -> None:
        super().__init__()
        self._was_painted, self._may_close = False, False
        self.start = StartPage(
            lambda: self.workbench.file_actions.choose_file(),
            lambda: self.workbench.file_actions.paste(),
            self.open_file,
            lambda name: self.workbench.file_actions.open_example(name),
        )
        self.pages.addWidget(self.start)
        self.setWindowTitle("VarSieve")
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 760)))
        self.restoreGeometry(cast(QByteArray, QSettings().value("geometry", QByteArray())))

    @cached_property
    def workbench(self) -> "Workbench":
        from varsieve.gui.shell.workbench import Workbench

        workbench = Workbench(self)
        workbench.file_actions.used.connect(self.start.remember)
        return workbench

    def load(self, path: str | None) -> None:
        """Import the engine while the user looks for a file."""

        def loaded(module: object) -> None:
            gc.freeze()
            self.workbench.file_actions.start(path)
            self.workbench.warm_up()

        self.jobs.start(
            "warm-up",
            lambda: import_module("varsieve.gui.state.document"),
            loaded,
            lambda error: self.notice.tell(str(error)),
        )

    def open_file(self, path: str) -> None:
        self.workbench.file_actions.open_file(path)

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
            if not (
                self._may_close or self.workbench.file_actions.may_leave(self.close_without_asking)
            ):
                event.ignore()
                return
            self.workbench.file_actions.autosave.close()
        QSettings().setValue("geometry", self.saveGeometry())
        self.jobs.close()
