"""The ways to take one run out of the window."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QMenu, QWidget

from varsieve.engine.core.errors import InputError
from varsieve.engine.evidence.gathering import Outcome
from varsieve.engine.project.script import script_of
from varsieve.engine.reports import files
from varsieve.gui.files.actions import FileActions
from varsieve.gui.state.document import Document
from varsieve.gui.widgets.dialogs import beside
from varsieve.gui.widgets.messages import SHEET_KINDS, ask_where_to_save


class ExportMenu(QMenu):
    def __init__(self, document: Document, file_actions: FileActions, parent: QWidget) -> None:
        super().__init__("&Export", parent)
        self._document, self._file_actions, self._parent = document, file_actions, parent
        self._outcome: Outcome | None = None
        self.addAction("Selected &inputs…", self._save_inputs)
        self.addAction("&Lagged table…", partial(self._save, "lagged", files.save_lagged_table))
        self._own = self.addAction(
            "The method's &tables…", partial(self._save, "tables", files.save_method_tables)
        )
        self.addAction("Copy as &Python", self.copy_script)
        self.offer(None)

    def offer(self, outcome: Outcome | None) -> None:
        self._outcome = outcome
        self.menuAction().setEnabled(outcome is not None)
        self._own.setVisible(bool(outcome and outcome.result.tables))

    def _save_inputs(self) -> None:
        if self._outcome:
            write = partial(files.save_inputs, evidence=self._outcome.evidence)
            self._save("inputs", write, SHEET_KINDS | {".json": "JSON"})

    def _save(
        self, what: str, write: Callable[..., None], kinds: dict[str, str] = SHEET_KINDS
    ) -> None:
        if self._outcome:
            result = self._outcome.result
            if path := ask_where_to_save(self._parent, beside(result.prepared.table, what), kinds):
                self._file_actions.writer.export(partial(write, result, path), path)

    def copy_script(self) -> None:
        document = self._document
        if self._outcome:
            try:
                saved_as = None if document.is_unsaved else document.path
                QApplication.clipboard().setText(
                    script_of(document.project, self._outcome, saved_as)
                )
                self._file_actions.status.emit("Copied a Python script that repeats this run.")
            except InputError as error:
                document.failed.emit(str(error))
