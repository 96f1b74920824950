"""The variables' own settings, edited one by one or many at once."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from varsieve.engine.candidates.question import Variable
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.options import options_of
from varsieve.engine.core.wording import count
from varsieve.gui.state.document import Document
from varsieve.gui.widgets import theme
from varsieve.gui.widgets.basics import button, column, row, tip
from varsieve.gui.widgets.form import parse
from varsieve.gui.widgets.tables import ChoiceDelegate, FrameModel, FrameView, Index, Role

_OFFERED = "Offer"
_USES = {"force": "Force in", "exclude": "Force out", "keep": "Keep"}
_EXPLANATIONS = {
    _OFFERED: "Let the method decide.",
    "Force in": "Always use it, at all its lags; the others are judged beside it.",
    "Force out": "Never use it.",
    "Keep": "Offer it even if it is nearly empty or looks like an ID.",
}
_OPTIONS = {option.label: option for option in options_of(Variable)}
_TARGET, _SET_ASIDE = "Target", "Set aside"
_NOT_USED = (_USES["exclude"], _SET_ASIDE)
_RARE = ("Trailing sums", "Trailing means", "Differences")


def _is_editable(index: Index) -> bool:
    return bool(index.flags() & Qt.ItemFlag.ItemIsEditable)


class _VariablesModel(FrameModel):
    edited = Signal(int, str, str)

    def flags(self, index: Index) -> Qt.ItemFlag:
        heading, use = self.frame.columns[index.column()], self.frame["Use"].iat[index.row()]
        editable = heading in _OPTIONS or (heading == "Use" and use != _TARGET)
        return super().flags(index) | (
            Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag.NoItemFlags
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        is_out = role == Role.ForegroundRole and self.frame["Use"].iat[index.row()] in _NOT_USED
        return theme.colour("faint") if is_out else super().data(index, role)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if role == Role.ToolTipRole and (option := _OPTIONS.get(self.frame.columns[section])):
            return tip(f"{option.help} A change applies to all selected rows.")
        return super().headerData(section, orientation, role)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index, Role.EditRole):
            self.edited.emit(index.row(), self.frame.columns[index.column()], value)
        return True


class _Fields(QStyledItemDelegate):
    """Outlines the cells that can be edited, as a form does its fields."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if _is_editable(index):
            painter.save()
            painter.setPen(theme.colour("line"))
            painter.drawRoundedRect(option.rect.adjusted(1, 2, -6, -3), 2, 2)
            painter.setPen(theme.colour("faint"))
            if not index.data():
                setting = _OPTIONS[
                    index.model().headerData(index.column(), Qt.Orientation.Horizontal)
                ]
                area, unset = option.rect.adjusted(7, 0, 0, 0), setting.show(setting.default)
                painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, unset)
            if isinstance(self, ChoiceDelegate):
                painter.setPen(theme.colour("muted"))
                right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(option.rect.adjusted(0, 0, -10, 0), right, "▾")
            painter.restore()


class _ChoiceFields(_Fields, ChoiceDelegate):
    pass


class _FieldsView(FrameView):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """One click opens a field. In a selected row, the other selected rows stay selected."""
        index = self.indexAt(event.position().toPoint())
        is_plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if not (is_plain and _is_editable(index)):
            super().mousePressEvent(event)
            return
        selection = self.selectionModel()
        if selection.isSelected(index):
            selection.setCurrentIndex(index, selection.SelectionFlag.NoUpdate)
        else:
            self.setCurrentIndex(index)
        self.edit(index)
        if isinstance(editor := self.indexWidget(index), QComboBox):
            editor.showPopup()


class VariablesEditor(QWidget):
    def __init__(self, document: Document, in_steps: Callable[[str], str]) -> None:
        """`in_steps` turns any lengths of time in a typed text into steps."""
        super().__init__()
        self._document, self._model, self._in_steps = document, _VariablesModel(), in_steps
        self._shows_all = False
        self.view = _FieldsView("Variables", self._model)
        self.view.setItemDelegate(_Fields(self))
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.setItemDelegateForColumn(1, _ChoiceFields(list(_EXPLANATIONS), self))
        for j, option in enumerate(_OPTIONS.values(), 2):
            if option.kind is bool:
                self.view.setItemDelegateForColumn(j, _ChoiceFields(["no", "yes"], self))
        self.filter = QLineEdit(placeholderText="Filter by name", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter the variables")
        self.buttons = {
            use: button(
                use,
                partial(self._set_chosen, use),
                explanation=f"For the selected variables. {why}",
            )
            for use, why in _EXPLANATIONS.items()
        }
        self.select_all = button(
            "Select all",
            self.view.selectAll,
            explanation="Select every variable that the filter shows.",
        )
        self.setLayout(
            column(row((self.filter, 1), self.select_all, *self.buttons.values()), (self.view, 1))
        )
        self.filter.textChanged.connect(self._apply_filter)
        self._model.edited.connect(self._edit)
        self.view.selectionModel().selectionChanged.connect(self._enable_buttons)
        document.opened.connect(self.filter.clear)
        document.candidates_changed.connect(self._refresh)

    def _refresh(self) -> None:
        document = self._document
        table, question, prepared = document.table, document.question, document.prepared
        self.setEnabled(question is not None)
        uses = {name: use for field, use in _USES.items() for name in getattr(question, field, ())}
        notes = {}
        if prepared:
            notes[prepared.question.site or ""] = "Site or batch"
            notes[prepared.question.roles or ""] = "Role of each row"
            notes |= {
                name: f"Gaps in {count(rows, 'row')}" for name, rows in prepared.costs.items()
            }
            notes |= {name: why[:1].upper() + why[1:] for name, why in prepared.set_aside.items()}
            apart = (*prepared.set_aside, prepared.question.site, prepared.question.roles)
            uses = dict.fromkeys(filter(None, apart), _SET_ASIDE) | uses
        if question:
            uses.setdefault(question.target, _TARGET)
        rows, plain = [], Variable()
        for name in table.columns if table else ():
            own = question.variables.get(name, plain) if question else plain
            values = (getattr(own, option.name) for option in _OPTIONS.values())
            cells = [
                o.show(v) or "none" if v != o.default else ""
                for o, v in zip(_OPTIONS.values(), values, strict=True)
            ]
            rows.append((name, uses.get(name, _OFFERED), *cells, notes.get(name, "")))
        frame = pd.DataFrame(rows, columns=["Variable", "Use", *_OPTIONS, "Note"])
        self.view.show_frame(frame)
        for j, heading in enumerate(frame.columns):
            self.view.setColumnWidth(j, max(100, self.view.columnWidth(j)))
            is_unused = heading in _RARE and not (self._shows_all or frame[heading].any())
            self.view.setColumnHidden(j, is_unused)
        self._apply_filter()

    def show_all_settings(self, shown: bool) -> None:
        self._shows_all = shown
        self._refresh()

    def _apply_filter(self) -> None:
        wanted = self.filter.text().casefold()
        for i, name in enumerate(self._model.frame.get("Variable", [])):
            self.view.setRowHidden(i, wanted not in name.casefold())
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        for control in self.buttons.values():
            control.setEnabled(self.view.selectionModel().hasSelection())

    def _chosen(self) -> list[str]:
        return list(self._model.frame["Variable"].iloc[self.view.selected_rows()])

    def _edit(self, row: int, heading: str, text: str) -> None:
        name = self._model.frame["Variable"].iat[row]
        names = self._chosen() if name in self._chosen() else [name]
        if heading == "Use":
            self._set_use(names, text)
        elif question := self._document.question:
            try:
                change = {_OPTIONS[heading].name: parse(_OPTIONS[heading], self._in_steps(text))}
            except InputError as error:
                self._document.failed.emit(str(error))
                return
            edited = {
                name: replace(question.variables.get(name, Variable()), **change) for name in names
            }
            self._document.change_question(variables={**question.variables, **edited})

    def _set_chosen(self, use: str) -> None:
        self._set_use(self._chosen(), use)

    def _set_use(self, names: list[str], use: str) -> None:
        lists = {
            field: (
                *(n for n in getattr(self._document.question, field) if n not in names),
                *(names if its == use else ()),
            )
            for field, its in _USES.items()
        }
        self._document.change_question(**lists)
