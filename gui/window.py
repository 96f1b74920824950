"""The one window: its steps down the left, its menus, and the wiring between them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QListWidget,
    QMainWindow,
    QStackedWidget,
    QWidget,
)

from varsieve.engine.errors import AmbiguityError, InputError
from varsieve.gui.document import Document
from varsieve.gui.pages.candidates import CandidatesPage
from varsieve.gui.pages.data import DataPage
from varsieve.gui.pages.methods import MethodsPage
from varsieve.gui.pages.report import ReportPage
from varsieve.gui.pages.results import ResultsPage
from varsieve.gui.pages.start import StartPage
from varsieve.gui.sources import Source
from varsieve.gui.widgets.basics import Notice, Text, button, column, row
from varsieve.gui.widgets.dialogs import ask_for_table, ask_how_to_read
from varsieve.gui.widgets.form import OptionsForm


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.document = document = Document(self)
        self.start = StartPage(document, self.choose_file, self.paste, self.open_file)
        self.data, self.candidates = DataPage(document), CandidatesPage(document)
        self.methods, self.results = MethodsPage(document), ResultsPage(document)
        self.report = ReportPage(document, self.results)
        self.pages, self.steps, self.notice = QStackedWidget(), QListWidget(), Notice()
        self.steps.setObjectName("steps")
        self.steps.setAccessibleName("Steps")
        for name, page in {
            "Start": self.start,
            "Data": self.data,
            "Candidates": self.candidates,
            "Methods": self.methods,
            "Results": self.results,
            "Report": self.report,
        }.items():
            self.steps.addItem(name)
            self.pages.addWidget(page)
        self.hint, self.run_button = Text(role="muted"), button("Run", self.run, "primary")
        sidebar = QFrame()
        sidebar.setObjectName("sidebar")
        sidebar.setFixedWidth(160)
        sidebar.setLayout(column((self.steps, 1), self.hint, self.run_button, margin=10))
        centre = QWidget()
        centre.setLayout(
            row(sidebar, (column(self.notice, (self.pages, 1), margin=14), 1), spacing=0)
        )
        self.setCentralWidget(centre)
        self._add_menus()
        self.setAcceptDrops(True)
        self.resize(1280, 760)

        self.steps.currentRowChanged.connect(self.pages.setCurrentIndex)
        document.table_changed.connect(self.notice.hide)
        document.candidates_changed.connect(self._refresh)
        document.method_changed.connect(self._refresh)
        document.opened.connect(lambda: self.go_to(self.data))
        document.run_added.connect(lambda: self.go_to(self.results))
        document.unreadable.connect(self._offer_other_readings)
        document.failed.connect(self.notice.tell)
        document.status.connect(self.statusBar().showMessage)
        self.go_to(self.start)

    def _add_menus(self) -> None:
        menu = self.menuBar().addMenu("&File")
        menu.addAction("&Open…", QKeySequence.StandardKey.Open, self.choose_file)
        menu.addAction("&Paste a table", QKeySequence.StandardKey.Paste, self.paste)
        menu.addSeparator()
        menu.addAction("&Quit", QKeySequence("Ctrl+Q"), self.close)
        self.menuBar().addMenu("&Analysis").addAction("&Run", QKeySequence("Ctrl+R"), self.run)

    def go_to(self, page: QWidget) -> None:
        self._refresh()
        self.steps.setCurrentRow(self.pages.indexOf(page))

    def _refresh(self) -> None:
        document = self.document
        table, question = document.table, document.question
        for step, ready in enumerate((True, table, table, table, document.runs, document.runs)):
            flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
            self.steps.item(step).setFlags(flags if ready else Qt.ItemFlag.NoItemFlags)
        self.setWindowTitle(f"{table.name} – VarSieve" if table else "VarSieve")
        self.run_button.setEnabled(question is not None)
        if question:
            summary = (
                document.prepared.summary
                if document.prepared
                else "See Candidates"
                if document.problem
                else "…"
            )
            self.hint.setText(
                f"Target: {question.target[:40]}\n\n{summary}\n\nMethod: {document.method.title}"
            )
        else:
            self.hint.setText("Choose a target." if table else "Open a table.")

    def choose_file(self) -> None:
        if path := ask_for_table(self):
            self.open_file(path)

    def open_file(self, path: str) -> None:
        self.document.open(Source(Path(path).absolute()))

    def paste(self) -> None:
        self.document.open(Source(QApplication.clipboard().text().encode()))

    def run(self) -> None:
        if typing := self.focusWidget():
            typing.clearFocus()  # Takes in what was typed but not yet entered.
        forms = (
            form
            for page in (self.candidates, self.methods)
            for form in page.findChildren(OptionsForm)
        )
        if problem := next((form.problem for form in forms if form.problem), self.document.problem):
            self.notice.tell(problem)
        else:
            self.notice.hide()
            self.document.run()

    def _offer_other_readings(
        self, error: InputError, sources: tuple[Source, ...], failed: int
    ) -> None:
        def retry(source: Source | None) -> None:
            if source:
                self.document.open(*sources[:failed], source, *sources[failed + 1 :])

        source = sources[failed]
        actions: dict[str, Callable[[], None]] = {}
        if isinstance(error, AmbiguityError):
            for answer, meaning in error.answers.items():
                actions[meaning] = partial(retry, source.with_options(**{error.option: answer}))
            self.notice.tell(f"{error.question}. Which is it?", actions)
            return
        if not isinstance(source.origin, Path) or source.origin.is_file():
            actions["Reading options…"] = lambda: retry(ask_how_to_read(self, source))
        self.notice.tell(str(error), actions)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_file(
            next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        self.document.jobs.close()
        super().closeEvent(event)
