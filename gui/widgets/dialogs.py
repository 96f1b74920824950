"""The few questions that need a dialog."""

import re
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from varsieve.engine.data.reading.settings import Reading
from varsieve.engine.options import options_of
from varsieve.engine.result import Result
from varsieve.gui.sources import Source
from varsieve.gui.widgets.basics import Text, column
from varsieve.gui.widgets.form import OptionsForm

_TABLES = "Tables (*.csv *.tsv *.txt *.dat *.data *.dt *.xlsx *.xlsm *.xls *.ods);;All files (*)"
SHEET_KINDS = {"Excel workbook (*.xlsx)": ".xlsx", "CSV (*.csv)": ".csv"}


def ask_for_table(parent: QWidget) -> str:
    return QFileDialog.getOpenFileName(parent, "Open a table", filter=_TABLES)[0]


def ask_where_to_save(
    parent: QWidget, result: Result, what: str, kinds: dict[str, str] = SHEET_KINDS
) -> Path | None:
    table = result.prepared.table
    folder = table.paths[0].parent if table.paths else Path.home()
    name = re.sub(r"[^\w -]+", "_", f"{Path(table.name).stem} {what}")
    dialog = QFileDialog(parent, "Export", str(folder / name), ";;".join(kinds))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the ending itself, so that it also asks before replacing that file.
    dialog.setDefaultSuffix(next(iter(kinds.values())))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def _accepted(parent: QWidget, title: str, *parts: QWidget) -> bool:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    buttons = QDialogButtonBox(
        QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
    )
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(*parts, buttons, margin=14))
    dialog.resize(420, 520)
    accepted = bool(dialog.exec())
    dialog.deleteLater()
    return accepted


def ask_how_to_read(parent: QWidget, source: Source) -> Source | None:
    options, form = dict(source.options), OptionsForm(options_of(Reading))
    form.show_values(options)
    form.edited.connect(options.__setitem__)
    return (
        replace(source, options=options) if _accepted(parent, f"Read {source.name}", form) else None
    )


def ask_for_inputs(parent: QWidget, result: Result) -> list[str] | None:
    chosen = [c.label for c in result.selected]
    inputs, search = QListWidget(), QLineEdit(placeholderText="Filter by name")
    inputs.setAccessibleName("Inputs")
    items = [
        QListWidgetItem(label, inputs)
        for label in dict.fromkeys([*chosen, *(c.label for c in result.data.candidates)])
    ]
    for item in items:
        item.setCheckState(
            Qt.CheckState.Checked if item.text() in chosen else Qt.CheckState.Unchecked
        )

    def narrow(text: str) -> None:
        for item in items:
            item.setHidden(text.casefold() not in item.text().casefold())

    search.textChanged.connect(narrow)
    if not _accepted(
        parent,
        "Edit the inputs",
        Text("Tick the inputs to use. The set is then scored as a new run."),
        search,
        inputs,
    ):
        return None
    return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]
