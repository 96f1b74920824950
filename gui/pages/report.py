"""The report of the run that the Results page shows: a preview, and its exports."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from varsieve.engine.evidence.gathering import Outcome
from varsieve.engine.project.project import Project
from varsieve.engine.reports import files
from varsieve.engine.reports.document import Report
from varsieve.engine.reports.page import page_of
from varsieve.gui.files.actions import FileActions
from varsieve.gui.files.reports import Pictures, contents_of, drawing
from varsieve.gui.pages.results import ResultsPage
from varsieve.gui.state.document import Document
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
        self.preview, self.hint = Paper(), Text(role="muted")
        self.test_button = button(
            "Add the evidence",
            results.test,
            explanation="Validate the answer, and test its stability.",
        )
        self.buttons = {
            ending: button(f"Save as {kind}…", partial(self.save, {ending: kind}))
            for ending, kind in _KINDS.items()
        }
        controls = row((self.hint, 1), self.test_button, *self.buttons.values())
        self.setLayout(column(controls, (self.preview, 1)))
        results.shown.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        document, run, outcome = self._document, self._results.run, self._results.outcome
        if not self.isVisible() or run is None:
            self._previewed = None
            self.preview.clear()
            return
        for control in self.buttons.values():
            control.setEnabled(outcome is not None)
        self.test_button.setVisible(
            bool(outcome and not outcome.evidence.validation and not run.busy)
        )
        state = document.plan.outdates(outcome.result) if outcome else "It has no result yet"
        working = "More is being worked out" * bool(document.runs.busy)
        self.hint.setText(". ".join(filter(None, [run.title, state, working])) + ".")
        wanted = (document.project, outcome)
        if wanted == self._previewed:
            return
        self._previewed = wanted

        def write(report: Report, pictures: Pictures) -> None:
            def show(page: str) -> None:
                if self._previewed is wanted:
                    self.preview.show_page(page, pictures)

            work = partial(page_of, report, address_of)
            document.jobs.start("preview", work, show, lambda e: document.failed.emit(str(e)))

        if outcome:
            report = document.project.report(outcome)
            document.jobs.run_sliced(
                "preview", drawing(report, round(self.devicePixelRatio())), partial(write, report)
            )
        else:
            self.preview.clear()

    def save(self, kinds: dict[str, str] = _KINDS) -> None:
        if (outcome := self._results.outcome) is None:
            return
        if path := ask_where_to_save(self, beside(outcome.result.prepared.table, "report"), kinds):
            report = self._document.project.report(outcome)

            def write(pictures: Pictures) -> None:
                render = partial(contents_of, pictures)
                self._file_actions.export(partial(files.save_report, report, path, render), path)

            if path.suffix.lower() == ".xlsx":
                write({})
            else:
                self._file_actions.status.emit(f"Drawing {path.name}…")
                self._document.jobs.run_sliced("drawing", drawing(report), write)
