"""A form made from declared options."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QCompleter,
    QFormLayout,
    QLabel,
    QLineEdit,
    QWidget,
)

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.options import Names, Option, Steps
from varsieve.gui.widgets.basics import Text, row, tip


class Choice(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(20)
        self._texts: list[str] = []

    def show_items(self, texts: list[str], current: int) -> None:
        if texts != self._texts:
            self._texts = texts
            self.clear()
            self.addItems(texts)
        self.setCurrentIndex(current)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past a form must not change it.


def parse(option: Option, text: str) -> Any:
    """What the user typed. Nothing means the option is unset."""
    if not text.strip():
        return None if option.optional else () if option.kind in (Steps, Names) else option.default
    if option.kind == Names:
        return tuple(filter(None, map(str.strip, text.split(";"))))
    return option.clean(text.replace(",", ".") if option.kind is float else text.strip())


class OptionsForm(QWidget):
    edited = Signal(str, object)
    """An option's name, and its new value."""

    def __init__(
        self,
        options: Iterable[Option],
        lists: Iterable[str] = (),
        translate: Callable[[str, str], str] = lambda name, text: text,
    ) -> None:
        """The options named in `lists` are chosen from what `offer` supplies.

        `translate` rewrites what is typed for the named option, before that is checked.
        """
        super().__init__()
        self._translate = translate
        self.options = {option.name: option for option in options}
        self.editors: dict[str, QWidget] = {}
        self._labels: dict[str, QWidget] = {}
        self._units: dict[str, QLabel] = {}
        self._problems: dict[str, str] = {}
        self._offered: dict[str, Sequence[str]] = dict.fromkeys(lists, ())
        self._message = Text(role="problem")
        layout = self._rows = QFormLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for option in self.options.values():
            editor = self.editors[option.name] = self._editor(option)
            editor.setAccessibleName(option.label)
            editor.setToolTip(
                tip(option.help + " Separate several with semicolons." * (option.kind == Names))
            )
            self._add_row(option, editor)
        layout.addRow(self._message)
        self.show_values({})

    def _add_row(self, option: Option, editor: QWidget) -> None:
        if isinstance(editor, QCheckBox):
            self._labels[option.name] = editor
            self._rows.addRow(editor)
            return
        label = self._labels[option.name] = QLabel(option.label)
        label.setMinimumWidth(self.fontMetrics().averageCharWidth() * 15)
        unit = self._units[option.name] = Text(role="muted")
        unit.setWordWrap(False)
        unit.setMinimumWidth(0)
        self._rows.addRow(label, row((editor, 1), unit, spacing=6))

    @property
    def problem(self) -> str:
        """What is wrong with the text in one of the fields, if anything."""
        return next(iter(self._problems.values()), "")

    def _editor(self, option: Option) -> QWidget:
        if option.kind is bool:
            box = QCheckBox(option.label)
            box.clicked.connect(lambda ticked: self.edited.emit(option.name, ticked))
            return box
        if option.choices or option.name in self._offered:
            choice = Choice()
            choice.activated.connect(
                lambda place: self.edited.emit(option.name, self._choices(option)[place])
            )
            return choice
        line = QLineEdit()
        line.editingFinished.connect(partial(self._typed, option, line))
        return line

    def _choices(self, option: Option) -> list[str | None]:
        return [*[None] * option.optional, *(option.choices or self._offered[option.name])]

    def _typed(self, option: Option, line: QLineEdit) -> None:
        if not line.isModified():
            return
        line.setModified(False)
        self._problems.pop(option.name, None)
        try:
            self.edited.emit(option.name, parse(option, self._translate(option.name, line.text())))
        except InputError as error:
            self._problems[option.name] = str(error)
        self._message.setText(self.problem)

    def offer(self, name: str, values: Sequence[str]) -> None:
        """The values to list, or to complete what is typed."""
        if isinstance(editor := self.editors[name], QLineEdit):
            editor.setCompleter(
                QCompleter(list(values), editor, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
            )
        else:
            self._offered[name] = values

    def show_values(
        self, values: Mapping[str, Any], guesses: Mapping[str, Any] | None = None
    ) -> None:
        """`guesses` are what the unset options came to."""
        for name, option in self.options.items():
            editor, value = self.editors[name], values.get(name, option.default)
            guess = (guesses or {}).get(name)
            unset = option.unset if guess is None else f"{option.show(guess)} (found)"
            if isinstance(editor, QCheckBox):
                editor.setChecked(bool(value))
            elif isinstance(editor, Choice):
                choices = self._choices(option)
                texts = [unset if choice is None else option.show(choice) for choice in choices]
                editor.show_items(texts, choices.index(value) if value in choices else -1)
            elif (
                isinstance(editor, QLineEdit)
                and name not in self._problems
                and not editor.isModified()
            ):
                editor.setPlaceholderText(unset if option.optional else "None")
                # Where no text means automatic, an empty list of steps must be spelled out.
                nothing = "none" * (option.optional and option.kind == Steps)
                editor.setText("" if value is None else option.show(value) or nothing)

    def show_row(self, name: str, shown: bool) -> None:
        self._rows.setRowVisible(self._labels[name], shown)
        if unit := self._units.get(name):
            unit.setVisible(shown and bool(unit.text()))

    def show_unit(self, names: Iterable[str], unit: str) -> None:
        """After those of the named fields that this form has."""
        for name in self._units.keys() & {*names}:
            self._units[name].setText(unit)
            self._units[name].setVisible(bool(unit) and not self.editors[name].isHidden())

    def forget_problems(self) -> None:
        self._problems.clear()
        self._message.setText("")
