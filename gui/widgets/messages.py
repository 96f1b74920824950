"""Message boxes and file dialogs."""

import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

Button = QMessageBox.StandardButton
SHEET_KINDS = {".xlsx": "Excel workbook", ".csv": "CSV"}
_TABLES = "*.csv *.tsv *.txt *.dat *.data *.dt *.xlsx *.xlsm *.xls *.ods *.gz"


def ask(
    parent: QWidget,
    question: str,
    default: Button,
    *others: Button,
    words: Mapping[Button, str] = {},
) -> int:
    """`words` are for buttons that need more than their usual text."""
    box = QMessageBox(QMessageBox.Icon.Warning, "VarSieve", question, parent=parent.window())
    box.setTextFormat(Qt.TextFormat.PlainText)
    for choice in (default, *others):
        added = box.addButton(choice)
        added.setText(words.get(choice, added.text()))
    box.setDefaultButton(default)
    answer = box.exec()
    box.deleteLater()
    return answer


def warn(parent: QWidget, text: str) -> None:
    ask(parent, text, Button.Ok)


def ask_for_table(parent: QWidget, projects: bool = False, title: str = "Open") -> str:
    kinds = f"Tables and projects ({_TABLES} *.varsieve)" if projects else f"Tables ({_TABLES})"
    return QFileDialog.getOpenFileName(parent.window(), title, filter=f"{kinds};;All files (*)")[0]


def ask_for_tables(parent: QWidget) -> list[str]:
    kinds = f"Tables ({_TABLES});;All files (*)"
    return QFileDialog.getOpenFileNames(parent, "Add", filter=kinds)[0]


def file_name(words: str) -> str:
    return re.sub(r"[^\w ()+-]+", "_", words)[:80].strip()


def ask_where_to_save(parent: QWidget, suggestion: Path, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` names each ending."""
    endings = {f"{name} (*{ending})": ending for ending, name in kinds.items()}
    dialog = QFileDialog(parent.window(), "Save", str(suggestion), ";;".join(endings))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the ending itself, so that it also asks before replacing that file.
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(endings[kind]))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
