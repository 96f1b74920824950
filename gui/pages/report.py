"""The report of the run that the Results page shows: a preview, and its exports."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event

from PySide6.QtGui import QHideEvent, QImage, QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from varsieve.engine.core.chart import Chart
from varsieve.engine.core.errors import InputError
from varsieve.engine.evidence.gathering import Outcome
from varsieve.engine.project.project import Project
from varsieve.engine.reports.document import Report
from varsieve.engine.reports.page import page_of
from varsieve.gui.files.actions import FileActions
from varsieve.gui.files.reports import Pictures, drawing, images_of
from varsieve.gui.pages.results import ResultsPage
from varsieve.gui.state.document import Document
from varsieve.gui.state.jobs import Channel
from varsieve.gui.state.runs import Run
from varsieve.gui.state.tasks import monitor_of
from varsieve.gui.widgets.basics import Text, button, column, row
from varsieve.gui.widgets.dialogs import beside
from varsieve.gui.widgets.messages import ask_where_to_save
from varsieve.gui.widgets.paper import Paper, address_of

_KINDS = {".pdf": "PDF", ".html": "web page", ".xlsx": "workbook"}


class ReportPage(QWidget):
    def __init__(self, document: Document, file_actions: FileActions, results: ResultsPage) -> None:
        super().__init__()
        self._document, self._file_actions, self._results = document, file_actions, results
        self._previewed: tuple[Project, Outcome | None] | None = None
        self._outdated = Event()
        """Stops the work on the latest preview."""
        self.preview, self.hint = Paper(), Text(role="muted")
        self._unsaved: list[tuple[Run, Path]] = []
        """Reports that wait for their held-out test."""
        self.author = QLineEdit(placeholderText="Author", maxLength=200)
        self.author.setAccessibleName("Author")
        self.author.setFixedWidth(150)
        self.author.editingFinished.connect(self._set_author)
        self.test_button = button(
            "Add more evidence",
            results.test,
            explanation="Test the answer's stability, its stand-ins and what it left out.",
        )
        self.buttons = {
            ending: button(f"Save as {kind}…", partial(self.save, {ending: kind}))
            for ending, kind in _KINDS.items()
        }
        controls = row((self.hint, 1), self.author, self.test_button, *self.buttons.values())
        self.setLayout(column(controls, (self.preview, 1)))
        results.shown.connect(self._refresh)
        document.runs.changed.connect(self._save_when_tested)

    def hideEvent(self, event: QHideEvent) -> None:
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        document, run, outcome = self._document, self._results.run, self._results.outcome
        if not self.isVisible() or run is None:
            self._previewed = None
            self._outdated.set()
            self.preview.clear()
            return
        for control in self.buttons.values():
            control.setEnabled(outcome is not None)
        self.test_button.setVisible(
            bool(outcome and not outcome.evidence.stability and not run.busy)
        )
        state = document.plan.outdates(outcome.result) if outcome else "It has no result yet"
        working = "More is being worked out" * bool(document.runs.busy)
        self.hint.setText(". ".join(filter(None, [run.title, state, working])) + ".")
        if not self.author.isModified():
            self.author.setText(document.plan.author)
        wanted = (document.project, outcome)
        if wanted == self._previewed:
            return
        self._previewed = wanted
        self._outdated.set()
        if outcome:
            self._preview(outcome)
        else:
            self.preview.clear()

    def _set_author(self) -> None:
        self.author.setModified(False)
        plan = replace(self._document.plan, author=self.author.text().strip())
        self._document.change("the author", plan)

    def _fail(self, error: InputError) -> None:
        self._document.failed.emit(str(error))

    def _preview(self, outcome: Outcome) -> None:
        """Written by a worker, drawn in slices, and laid out by a worker again."""
        jobs, channel, sharpness = self._document.jobs, Channel(), self.devicePixelRatio()
        self._outdated = channel.stop

        def is_wanted() -> bool:
            return not channel.stop.is_set()

        def draw(report: Report) -> None:
            jobs.run_sliced("preview", drawing(report, is_wanted), partial(lay_out, report))

        def lay_out(report: Report, pictures: Pictures) -> None:
            def work() -> tuple[str, dict[Chart, QImage]]:
                return page_of(report, address_of), images_of(pictures, sharpness)

            if is_wanted():
                jobs.start("preview", work, show, self._fail)

        def show(page: tuple[str, dict[Chart, QImage]]) -> None:
            if is_wanted():
                self.preview.show_page(*page)

        write = partial(self._document.project.report, outcome, monitor_of(channel))
        jobs.start("preview", write, draw, self._fail, channel=channel)

    def save(self, kinds: dict[str, str] = _KINDS) -> None:
        run, outcome = self._results.run, self._results.outcome
        if run is None or outcome is None:
            return
        if path := ask_where_to_save(self, beside(outcome.result.prepared.table, "report"), kinds):
            self._results.complete_verdicts()
            self._unsaved.append((run, path))
            self._file_actions.status.emit(f"{path.name} will be saved once the tests are done…")
            self._save_when_tested()

    def _save_when_tested(self) -> None:
        while self._unsaved and not self._document.runs.busy:
            run, path = self._unsaved.pop(0)
            if run.outcome and run in self._document.runs.all:
                report_of = partial(self._document.project.report, run.outcome)
                self._file_actions.writer.export_report(report_of, path)
