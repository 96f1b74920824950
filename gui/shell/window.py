"""The one window, from its Start page to its closing.

It opens without the engine. `workbench.py` adds the other pages once that has loaded.
"""

import gc
from collections.abc import Iterator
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
        self._workbench: Workbench | None = None
        self._building = self._build()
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

    @property
    def workbench(self) -> "Workbench":
        """Finished at once if the user gets there first."""
        for _ in self._building:
            pass
        assert self._workbench
        return self._workbench

    def _build(self) -> Iterator[None]:
        import_module("pyqtgraph")
        yield
        from varsieve.gui.shell.workbench import Workbench

        workbench = Workbench(self)
        yield
        yield from workbench.building()
        workbench.file_actions.used.connect(self.start.remember)
        self._workbench = workbench

    def load(self, path: str | None) -> None:
        """Import the engine while the user looks for a file."""

        def built(nothing: None) -> None:
            gc.freeze()
            self.workbench.file_actions.start(path)
            self.workbench.warm_up()

        self.jobs.start(
            "warm-up",
            lambda: import_module("varsieve.gui.state.document"),
            lambda _: self.jobs.run_sliced("turns", self._building, built),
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
        if self._workbench:
            if not (
                self._may_close or self.workbench.file_actions.may_leave(self.close_without_asking)
            ):
                event.ignore()
                return
            self.workbench.file_actions.autosave.close()
        QSettings().setValue("geometry", self.saveGeometry())
        self.jobs.close()
