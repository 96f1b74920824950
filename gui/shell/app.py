"""Starting the application."""

import gc
import sys
from collections.abc import Callable

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from varsieve.gui.shell.window import Window
from varsieve.gui.state.faults import catch_faults
from varsieve.gui.widgets.theme import follow_system


class _Application(QApplication):
    open_file: Callable[[str], None]

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):  # How macOS passes a double-clicked file.
            self.open_file(event.file())
        return super().event(event)


def _collect() -> None:
    young, middling, old = gc.get_count()
    if young > 2000:
        gc.collect(2 if old >= 3 else 1 if middling else 0)


def make_application(*arguments: str) -> QApplication:
    # Each call into Qt gives up the GIL, and would wait 5 ms for a busy worker to give it back.
    sys.setswitchinterval(0.0002)
    app = (_Application if sys.platform == "darwin" else QApplication)([sys.argv[0], *arguments])
    app.setApplicationName("VarSieve")
    app.setOrganizationName("VarSieve")
    app.setDesktopFileName("varsieve")
    follow_system(app)
    # Left to itself, Python would also collect on worker threads, where destroying a plot crashes.
    gc.disable()
    collector = QTimer(app, interval=2000)
    collector.timeout.connect(_collect)
    collector.start()
    return app


def run_window(path: str | None) -> int:
    app, window = make_application(), Window()
    if isinstance(app, _Application):
        app.open_file = window.open_file
    catch_faults(window.notice.tell)
    window.show()
    window.painted.connect(lambda: QTimer.singleShot(0, lambda: window.load(path)))
    return app.exec()
