"""Copying and saving a plot, from its context menu or the keyboard."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from varsieve.engine.core.errors import InputError
from varsieve.engine.reports.destination import check_destination, write_file
from varsieve.gui.plots.base import ChartView
from varsieve.gui.plots.pictures import PICTURE_KINDS, completed, image_of, picture_of
from varsieve.gui.widgets.basics import add_action
from varsieve.gui.widgets.messages import ask_where_to_save, file_name, warn


def offer_exports(view: ChartView) -> None:
    view.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    add_action(view, "Copy the plot", partial(_copy, view), QKeySequence.StandardKey.Copy)
    add_action(view, "Save the plot…", partial(_save, view))


def _copy(view: ChartView) -> None:
    QApplication.clipboard().setImage(completed(image_of(view.chart, 3)))


def _save(view: ChartView) -> None:
    if path := ask_where_to_save(view, Path(file_name(view.chart.title)), PICTURE_KINDS):
        try:
            write_file(check_destination(path, (), (*PICTURE_KINDS,)), picture_of(view.chart, path))
        except InputError as error:
            warn(view, str(error))
