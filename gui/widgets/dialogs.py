"""The few questions that need a dialog of their own."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from varsieve.engine.core.options import options_of
from varsieve.engine.core.table import Table
from varsieve.engine.methods.result import Result
from varsieve.engine.project.sources import Source
from varsieve.engine.reading.settings import Reading
from varsieve.gui.widgets.basics import Text, column
from varsieve.gui.widgets.form import OptionsForm
from varsieve.gui.widgets.messages import file_name
from varsieve.gui.widgets.ticks import TickList


def beside(table: Table | None, what: str = "") -> Path:
    """A name to suggest for something made from the table, in its folder."""
    folder = table.paths[0].parent if table and table.paths else Path.home()
    name = file_name(f"{Path(table.name.removesuffix('.gz')).stem if table else ''} {what}")
    return (folder if folder.is_dir() else Path.home()) / name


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
    chosen, inputs = [c.label for c in result.selected], TickList("Inputs")
    inputs.offer(dict.fromkeys([*chosen, *(c.label for c in result.data.candidates)]), chosen)
    advice = Text("Tick the inputs to use. The set is then scored as a new run.")
    return inputs.ticked() if _accepted(parent, "Edit the inputs", advice, inputs) else None
