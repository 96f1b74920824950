import time

import pytest
from PySide6.QtCore import QPoint, QSettings, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QPushButton,
)

from varsieve.engine import example
from varsieve.gui.shell.window import Window
from varsieve.gui.widgets import theme


class User:
    """Works the window with the mouse and the keyboard."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.bench = qtbot, window, window.workbench
        self.document = self.bench.document

    def wait(self, until=None):
        # Sleeping frees the GIL for the workers, which Qt's own waiting does not.
        deadline, jobs = time.monotonic() + 180, self.document.jobs
        while (
            QApplication.processEvents()
            or jobs.at_work("turns")
            or not (until() if until else jobs.idle)
        ):
            assert time.monotonic() < deadline
            time.sleep(0.005)

    def click(self, widget, wait=True):
        assert widget.isVisible() and widget.isEnabled()
        # A tick box may be much wider than its words.
        self.qtbot.mouseClick(widget, Qt.LeftButton, pos=QPoint(8, widget.height() // 2))
        if wait:
            self.wait()

    def press(self, text, within=None):
        QApplication.processEvents()
        buttons = (within or self.window).findChildren(QPushButton)
        self.click(next(b for b in buttons if b.text() == text and b.isVisible()))

    def click_item(self, view, index, double=False):
        view.scrollTo(index)
        at = view.visualRect(index).center()
        self.qtbot.mouseClick(view.viewport(), Qt.LeftButton, pos=at)
        if double:
            self.qtbot.mouseDClick(view.viewport(), Qt.LeftButton, pos=at)
        self.wait()

    def click_row(self, view, text, column=0):
        model = view.model()
        rows = (model.index(i, 0) for i in range(model.rowCount()))
        row = next(index for index in rows if index.data() == text)
        self.click_item(view, row.siblingAtColumn(column))

    def choose_target(self, name):
        self.click_row(self.bench.data.columns, name, column=1)

    def type_lags(self, **typed):
        page = self.bench.candidates
        self.go("Candidates")
        if page.editor("find_lags").isChecked():
            self.click(page.editor("find_lags"))
        for name, text in typed.items():
            assert page.editor(name).isVisible()
            self.type(page.editor(name), text)

    def choose_method(self, title):
        self.go("Methods")
        self._bring_out(self.bench.methods.list, title)
        self.click_row(self.bench.methods.list, title)

    def _bring_out(self, view, text):
        item = view.findItems(text, Qt.MatchExactly)[0]
        if item.isHidden():
            self.press("All methods")
        return item

    def go(self, step):
        self.click_row(self.window.steps, step)

    def tab(self, tabs, name):
        index = next(i for i in range(tabs.count()) if tabs.tabText(i) == name)
        self.qtbot.mouseClick(
            tabs.tabBar(), Qt.LeftButton, pos=tabs.tabBar().tabRect(index).center()
        )
        self.wait()

    def type(self, line, text):
        line.selectAll()
        self.qtbot.keyClicks(line, text)
        self.qtbot.keyClick(line, Qt.Key_Return)
        self.wait()

    def click_point(self, view, at):
        self.qtbot.wait(100)
        point = view.canvas.mapFromScene(view.plot.vb.mapViewToScene(at))
        self.qtbot.mouseClick(view.canvas.viewport(), Qt.LeftButton, pos=point)
        self.wait()

    def drag(self, view, start, end):
        """Between two points in a chart's own coordinates."""
        self.qtbot.wait(100)  # For the chart to be laid out.
        canvas, viewport = view.canvas, view.canvas.viewport()
        first, last = (canvas.mapFromScene(view.plot.vb.mapViewToScene(p)) for p in (start, end))
        self.qtbot.mouseMove(viewport, first)
        self.qtbot.mousePress(viewport, Qt.LeftButton, pos=first)
        for point in ((first + last) / 2, last):
            time.sleep(0.03)
            self.qtbot.mouseMove(viewport, point)
        self.qtbot.mouseRelease(viewport, Qt.LeftButton, pos=last)
        self.wait()

    def keys(self, sequence, wait=True):
        self.window.activateWindow()
        self.wait(until=self.window.isActiveWindow)
        self.qtbot.keySequence(self.window, QKeySequence(sequence))
        if wait:
            self.wait()

    def tick(self, view, text):
        item = self._bring_out(view, text)
        view.scrollToItem(item)
        box = view.visualItemRect(item)
        at = QPoint(box.left() + (20 if view.objectName() else 9), box.center().y())
        self.qtbot.mouseClick(view.viewport(), Qt.LeftButton, pos=at)

    def when_shown(self, kind, act):
        def look():
            if isinstance(dialog := QApplication.activeModalWidget(), kind):
                act(dialog)
            else:
                QTimer.singleShot(20, self.window, look)

        QTimer.singleShot(20, self.window, look)

    def in_next_dialog(self, act, kind=QDialog):
        self.when_shown(kind, lambda dialog: (act(dialog), dialog.accept()))

    def name_file(self, path):
        self.in_next_dialog(
            lambda dialog: dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path)),
            QFileDialog,
        )

    def answer(self, choice):
        """Returns a list, which gets the question."""
        asked = []

        def press(box):
            asked.append(box.text())
            self.qtbot.mouseClick(box.button(QMessageBox.StandardButton[choice]), Qt.LeftButton)

        self.when_shown(QMessageBox, press)
        return asked

    def open(self, path):
        self.go("Start")
        self.name_file(path)
        self.click(self.window.start.open_button)


@pytest.fixture
def start(qtbot, qapp, tmp_path):
    """Opens a window each time it is called."""
    QSettings.setDefaultFormat(QSettings.IniFormat)
    QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, str(tmp_path / "settings"))
    qapp.setAttribute(Qt.AA_DontUseNativeDialogs)
    qapp.setOrganizationName("VarSieve tests")
    if not qapp.styleSheet():
        theme.apply_theme(qapp, dark=False)

    def opened():
        window = Window()
        qtbot.addWidget(window, before_close_func=Window.close_without_asking)
        with qtbot.waitExposed(window):
            window.show()
        window.resize(1280, 720)
        window.activateWindow()
        return User(qtbot, window)

    return opened


@pytest.fixture
def user(start):
    return start()


@pytest.fixture
def river(user, tmp_path):
    example("river").frame[:800].to_csv(tmp_path / "river.csv")
    user.open(tmp_path / "river.csv")
    user.choose_target("Flow")
    user.go("Candidates")
