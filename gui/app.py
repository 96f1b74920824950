"""Starting the application."""

import sys

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from varsieve.gui.theme import follow_system


def run_window(path: str | None) -> int:
    app = QApplication(sys.argv[:1])
    app.setApplicationName("VarSieve")
    app.setOrganizationName("VarSieve")
    follow_system(app)
    splash = QLabel("Starting VarSieve…", alignment=Qt.AlignmentFlag.AlignCenter)
    splash.setWindowFlag(Qt.WindowType.SplashScreen)
    splash.resize(320, 120)
    splash.show()
    app.processEvents()

    # The engine and the plots take a second to import, so something is on the screen first.
    from varsieve.gui.window import Window

    window = Window()
    window.show()
    splash.close()
    if path:
        window.open_file(path)
    window.document.warm_up()
    return app.exec()
