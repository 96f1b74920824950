"""The report of the run that the Results page shows: a preview, and its exports."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTextBrowser, QWidget

from varsieve.engine.reports import files
from varsieve.engine.reports.document import report_of
from varsieve.engine.reports.page import page_of
from varsieve.gui.document import Document
from varsieve.gui.export.reports import contents_of, picture_of
from varsieve.gui.pages.results import ResultsPage
from varsieve.gui.widgets.basics import Text, button, column, row
from varsieve.gui.widgets.dialogs import ask_where_to_save

_KINDS = {".pdf": "PDF", ".html": "web page", ".xlsx": "workbook"}


class ReportPage(QWidget):
    def __init__(self, document: Document, results: ResultsPage) -> None:
        super().__init__()
        self._document, self._results = document, results
        self.preview, self.hint = QTextBrowser(openLinks=False), Text(role="muted")
        self.preview.setAccessibleName("The report")
        self.preview.setObjectName("paper")
        self.preview.document().setDocumentMargin(24)
        self.buttons = {
            ending: button(f"Save as {kind}…", partial(self._save, ending))
            for ending, kind in _KINDS.items()
        }
        self.setLayout(column(row((self.hint, 1), *self.buttons.values()), (self.preview, 1)))
        document.run_added.connect(lambda run: run.changed.connect(self._refresh))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        run = self._results.run
        for control in self.buttons.values():
            control.setEnabled(run.result is not None)
        advice = (
            "" if run.evidence.validation else " Test the answer under Results to add its evidence."
        )
        self.hint.setText(f"{run.title}.{advice if run.result else ' It has no result yet.'}")
        self.preview.setHtml(
            page_of(
                report_of(run.result, run.evidence),
                partial(picture_of, sharpness=round(self.devicePixelRatio())),
            )
            if run.result
            else ""
        )

    def _save(self, ending: str) -> None:
        run = self._results.run
        kinds = {f"{_KINDS[ending]} (*{ending})": ending}
        if (result := run.result) and (path := ask_where_to_save(self, result, "report", kinds)):
            # Charts can be drawn only on this thread.
            drawn = (
                b""
                if path.suffix.lower() == ".xlsx"
                else contents_of(report_of(result, run.evidence), path)
            )
            self._document.export(
                partial(files.save_report, result, path, run.evidence, lambda *_: drawn), path.name
            )
