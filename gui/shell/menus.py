"""The menus and their shortcuts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu

from varsieve.gui.files.actions import FileActions
from varsieve.gui.pages.help import Manual, show_about
from varsieve.gui.pages.model import ModelPage
from varsieve.gui.pages.report import ReportPage
from varsieve.gui.pages.results import ResultsPage
from varsieve.gui.pages.start import recent_files
from varsieve.gui.shell.frame import STEPS, Frame
from varsieve.gui.state.document import Document
from varsieve.gui.state.faults import log_file

Key = QKeySequence.StandardKey


def fill_menus(
    window: Frame,
    document: Document,
    file_actions: FileActions,
    results: ResultsPage,
    model: ModelPage,
    report: ReportPage,
    open_batch: Callable[[], None],
) -> Callable[[], None]:
    """Returns a function that enables the items which apply at that moment."""
    conditions: dict[QAction, Callable[[], object]] = {}

    def add(
        menu: QMenu,
        text: str,
        keys: Key | str,
        act: Callable[[], object],
        when: Callable[[], object] = lambda: True,
    ) -> None:
        action = menu.addAction(text, lambda: act())
        action.setShortcut(QKeySequence(keys))
        conditions[action] = when

    def enable() -> None:
        for action, when in conditions.items():
            action.setEnabled(bool(when()))

    def save(anew: bool) -> None:
        window.take_typing()
        file_actions.save(anew=anew)

    def cancel() -> None:
        document.cancel()
        model.modelling.cancel()
        file_actions.writer.cancel()

    def has_table() -> bool:
        return document.table is not None

    def has_target() -> bool:
        return document.question is not None

    def has_result() -> bool:
        return results.outcome is not None

    def go(step: int) -> None:
        window.steps.setCurrentRow(step)
        window.steps.setFocus()

    file, edit, view, analysis, help_ = window.menus
    add(file, "&Open…", Key.Open, file_actions.choose_file)
    recent = file.addMenu("Open &recent")
    recent.aboutToShow.connect(partial(_list_recent, recent, file_actions.open_file))
    add(file, "&Paste a table", Key.Paste, file_actions.paste)
    file.addSeparator()
    add(file, "Re&load the data", "F5", file_actions.reload, has_table)
    add(file, "Replace the &data…", "", file_actions.replace_data, has_table)
    file.addSeparator()
    add(file, "&Save project", Key.Save, partial(save, False), has_table)
    add(file, "Save project &as…", "Ctrl+Shift+S", partial(save, True), has_table)
    file.addMenu(results.export_menu)
    add(file, "Save the repor&t…", Key.Print, report.save, has_result)
    file.addSeparator()
    add(file, "&Quit", "Ctrl+Q", window.close)

    undo, redo = document.history.createUndoAction(edit), document.history.createRedoAction(edit)
    undo.setShortcuts(Key.Undo)
    redo.setShortcuts(Key.Redo)
    edit.addActions([undo, redo])
    edit.addSeparator()
    add(edit, "Copy as &Python", "Ctrl+Shift+C", results.export_menu.copy_script, has_result)

    for step, name in enumerate(STEPS):
        add(
            view, name, f"Ctrl+{step + 1}", partial(go, step), partial(window.is_step_enabled, step)
        )

    add(analysis, "&Run", "Ctrl+R", window.run_asked.emit, has_target)
    add(analysis, "&Test this answer", "Ctrl+T", results.test, has_result)
    add(analysis, "&Cancel all runs", "Ctrl+.", cancel, has_table)
    analysis.addSeparator()
    add(analysis, "&Batch…", "Ctrl+B", open_batch, has_target)

    add(help_, "&Manual", Key.HelpContents, lambda: Manual(window).show())
    folder = QUrl.fromLocalFile(log_file().parent)
    add(help_, "Show the &log", "", partial(QDesktopServices.openUrl, folder))
    add(help_, "&About VarSieve", "", partial(show_about, window))

    enable()
    return enable


def _list_recent(menu: QMenu, open_file: Callable[[str], None]) -> None:
    menu.clear()
    for path in recent_files():
        menu.addAction(Path(path).name.replace("&", "&&"), partial(open_file, path))
