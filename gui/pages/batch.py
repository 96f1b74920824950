"""The dialog that applies the project's settings to many files, sites or targets."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QListWidget, QWidget

from varsieve.engine.batch.items import BatchOptions
from varsieve.engine.batch.running import report_on_batch, save_summaries
from varsieve.engine.core.options import options_of
from varsieve.engine.core.paths import typed_path
from varsieve.engine.reports.document import Report
from varsieve.gui.files.reports import Pictures, contents_of, drawing
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.state.document import Document
from varsieve.gui.state.tasks import Task
from varsieve.gui.widgets.basics import Notice, Text, button, column, panel, row, stacked
from varsieve.gui.widgets.dialogs import beside
from varsieve.gui.widgets.form import OptionsForm
from varsieve.gui.widgets.messages import ask_for_tables
from varsieve.gui.widgets.queue import Queue
from varsieve.gui.widgets.tables import FrameView
from varsieve.gui.widgets.ticks import TickList

_INVITATION = (
    "Repeat this project's study on other files, for each site, or for several targets. Finished "
    "items are kept in the folder, so a batch that is stopped goes on where it left off."
)


class BatchDialog(QDialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Batch")
        self._document, self._values = document, dict[str, Any]()
        self.task = Task("Batch", document.jobs, lane="batch")
        self.files, self.targets, self.folder = QListWidget(), TickList("Targets"), QLineEdit()
        self.files.setAccessibleName("Files")
        self.files.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.files.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.folder.setAccessibleName("The folder for the results")
        self.add_button = button("Add files…", lambda: self.files.addItems(ask_for_tables(self)))
        options = (o for o in options_of(BatchOptions) if o.name not in ("files", "targets"))
        self.form = OptionsForm(options, lists=["each"])
        self.start_button = button("Start", self._start, "primary")
        settings = panel(
            column(
                row(
                    (Text("Files", "heading"), 1),
                    self.add_button,
                    button("Clear", self.files.clear),
                ),
                (self.files, 1),
                Text("Targets", "heading"),
                (self.targets, 1),
                self.form,
                Text("Keep the results in", "heading"),
                row((self.folder, 1), button("Choose…", self._choose_folder)),
                self.start_button,
            )
        )
        settings.setFixedWidth(340)
        self.answer, self.notice, self.queue = (
            Text(),
            Notice(closable=False),
            Queue(self.task.cancel),
        )
        self.heat, self.table = ChartStrip(document.jobs), FrameView("The items")
        summary = column(
            self.answer, self.notice, (stacked(self.heat, self.table, 0.6), 1), self.queue
        )
        self.setLayout(row(settings, (summary, 1), margin=14, spacing=16))
        self.resize(1120, 660)

        self.form.edited.connect(self._values.__setitem__)
        self.task.progressed.connect(self._show_progress)
        self.task.changed.connect(self._show_progress)
        document.table_changed.connect(self._offer_columns)
        self._offer_columns()

    def _offer_columns(self) -> None:
        table = self._document.table
        columns = table.columns if table else []
        self._values.pop("each", None)
        self.targets.offer(columns)
        self.form.offer("each", columns)
        self.form.show_values(self._values)
        self.folder.setText(str(beside(table, "batch")))
        self.answer.setText(_INVITATION)
        self.heat.show_charts([])
        self.table.hide()

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(
            self, "Keep the results in", self.folder.text()
        ):
            self.folder.setText(folder)

    def _start(self) -> None:
        self.start_button.setFocus()  # Takes in what was typed but not yet entered.
        if problem := self.form.problem or (
            "" if self.folder.text().strip() else "Choose a folder."
        ):
            self.notice.tell(problem)
            return
        files = tuple(self.files.item(i).text() for i in range(self.files.count()))
        batch = BatchOptions(files=files, targets=tuple(self.targets.ticked()), **self._values)
        folder = typed_path(self.folder.text())
        self.task.start(
            partial(report_on_batch, self._document.project, batch, folder),
            partial(self._show, folder),
        )

    def _show_progress(self) -> None:
        self.queue.show_tasks([self.task] if self.task.busy else [])
        self.start_button.setEnabled(not self.task.busy)
        self.notice.tell(self.task.problem)

    def _show(self, folder: Path, report: Report) -> None:
        def save(pictures: Pictures) -> None:
            self.task.start(
                lambda monitor: save_summaries(report, folder, partial(contents_of, pictures)),
                lambda _: self.answer.setText(f"{words} The summary is in {folder}."),
            )

        words = " ".join([report.answer, *report.cautions])
        self.answer.setText(words)
        self.heat.show_charts(report.charts)
        self.table.show_frame(report.sections[0].table)
        self.table.show()
        self._document.jobs.run_sliced("drawing", drawing(report), save)

    def reject(self) -> None:
        """Closing stops the batch, which can be resumed."""
        self.task.cancel()
        super().reject()
