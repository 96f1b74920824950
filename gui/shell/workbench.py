"""The pages that need the engine, and the wiring between them and the window."""

import gc
from collections.abc import Iterator
from functools import cached_property

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from varsieve.engine.core.wording import count
from varsieve.engine.warm_up import warm_up
from varsieve.gui.files.actions import FileActions
from varsieve.gui.pages.batch import BatchDialog
from varsieve.gui.pages.candidates import CandidatesPage, candidates_in_words
from varsieve.gui.pages.data import DataPage
from varsieve.gui.pages.inspector import Inspector
from varsieve.gui.pages.known import known_against_found
from varsieve.gui.pages.methods import MethodsPage
from varsieve.gui.pages.model import ModelPage
from varsieve.gui.pages.question import question_in_words
from varsieve.gui.pages.report import ReportPage
from varsieve.gui.pages.results import ResultsPage
from varsieve.gui.shell.frame import STEPS, Frame
from varsieve.gui.shell.menus import fill_menus
from varsieve.gui.state.document import Document
from varsieve.gui.state.tasks import Task
from varsieve.gui.widgets.basics import button
from varsieve.gui.widgets.queue import StatusProgress


class Workbench(QObject):
    def __init__(self, window: Frame) -> None:
        super().__init__(window)
        self.window, self.document = window, Document(window.jobs)
        self.file_actions = FileActions(self.document, window.notice)

    def building(self) -> Iterator[None]:
        """The pages take tens of milliseconds each, so the window gets a turn at each `yield`."""
        window, document, file_actions = self.window, self.document, self.file_actions
        self.inspector = Inspector(window, window.jobs)
        self.data = DataPage(document, file_actions.loader)
        yield
        self.candidates = CandidatesPage(document, self.inspector)
        yield
        self.methods = MethodsPage(document)
        self.results = ResultsPage(document, file_actions, self.inspector)
        yield
        self.model = ModelPage(document, file_actions, self.results)
        self.report = ReportPage(document, file_actions, self.results)
        pages = self.data, self.candidates, self.methods, self.results, self.model, self.report
        for page in pages:
            yield
            window.pages.addWidget(page)
        self._enable_menus = fill_menus(
            window,
            document,
            file_actions,
            self.results,
            self.model,
            self.report,
            lambda: self.batch.open(),
        )

        window.run_asked.connect(self.run)
        self.results.shown.connect(self._enable_menus)
        self.results.shown.connect(self._show_known)
        window.pages.currentChanged.connect(self._show_known)
        document.table_changed.connect(window.notice.hide)
        document.candidates_changed.connect(self._refresh)
        document.changed.connect(self._refresh)
        document.opened.connect(self.inspector.forget)
        # Filling the pages and first showing one each take long enough for a turn of their own.
        document.opened.connect(lambda: window.jobs.next_turn(self._show_opened))
        document.queued.connect(lambda: self.go_to(self.results))
        self.model.trial.ran_again.connect(lambda: self.go_to(self.model))
        document.failed.connect(window.notice.tell)
        file_actions.status.connect(window.statusBar().showMessage)
        self.cancel_export = button("Cancel", file_actions.writer.cancel, "link")
        window.statusBar().addPermanentWidget(self.cancel_export)
        self.cancel_export.hide()
        file_actions.writer.exporting.connect(self.cancel_export.setVisible)

    @cached_property
    def batch(self) -> BatchDialog:
        return BatchDialog(self.document, self.window)

    def go_to(self, page: QWidget) -> None:
        self._refresh()
        self.window.steps.setCurrentRow(self.window.pages.indexOf(page))

    def _show_opened(self) -> None:
        self.go_to(self.results if self.document.runs.all else self.data)

    def _show_known(self) -> None:
        result = self.results.result if self.window.pages.currentWidget() is self.results else None
        self.window.known.setText(known_against_found(self.document, result))

    def _refresh(self) -> None:
        window, document = self.window, self.document
        table, question, preview = document.table, document.question, document.preview
        window.enable_steps(1 if table is None else len(STEPS) if document.runs.all else 4)
        if table:
            name = (document.path or table).name.replace("[*]", "[*][*]")
            window.setWindowTitle(f"{name}[*] – VarSieve")
            window.setWindowModified(document.is_unsaved)
        window.run_button.setEnabled(question is not None)
        self._enable_menus()
        if question is None:
            window.hint.setText("Choose a target." if table else "Open a table.")
            return
        waiting = "See Candidates" if preview.problem else "…"
        first, *others = document.plan.methods
        lines = (
            question_in_words(document),
            candidates_in_words(preview.prepared) if preview.prepared else waiting,
            count(len(others) + 1, "method") if others else f"Method: {first.title}",
        )
        window.hint.setText("\n\n".join(lines))

    def run(self) -> None:
        self.window.take_typing()
        forms = (*self.candidates.question.forms, self.methods.form)
        problem = next((f.problem for f in forms if f.problem), self.document.preview.problem)
        self.window.notice.tell(problem)
        if not problem:
            self.document.run()

    def warm_up(self) -> None:
        """Compile or load the kernels while the user looks for a file."""
        task = Task("Warming up", self.window.jobs, lane="warm-up")
        self.window.statusBar().addPermanentWidget(StatusProgress(task))
        # What the libraries have made by then lasts, and would only slow each collection.
        task.start(warm_up, lambda _: gc.freeze())
