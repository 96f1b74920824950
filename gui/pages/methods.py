"""The methods, the recommended one first, each with its traits, options and time."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSpinBox, QWidget

from varsieve.engine.core.method import Method
from varsieve.engine.core.options import options_of
from varsieve.engine.core.wording import count
from varsieve.engine.methods.catalog import DEFAULT, METHODS, method_named
from varsieve.engine.reports.sentences import duration
from varsieve.gui.state.document import Document
from varsieve.gui.widgets import theme
from varsieve.gui.widgets.basics import Notice, Text, button, clear, column, row, scrolled, tip
from varsieve.gui.widgets.form import OptionsForm

_NAME = Qt.ItemDataRole.UserRole
_PURPOSES = {
    DEFAULT.name: "Recommended for most tables",
    "pmis": "To follow the literature on input selection",
    "lasso": "For a quick, linear answer",
    "pls": "For many inputs that each help a little",
}
_TICK_MARGIN = 32
_STATES = (Qt.CheckState.Unchecked, Qt.CheckState.Checked)


class _MethodList(QListWidget):
    name_clicked = Signal(str)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """The whole margin ticks, since a near miss of the box would switch methods."""
        item = self.itemAt(event.position().toPoint())
        if event.button() == Qt.MouseButton.LeftButton and item and item.data(_NAME):
            if event.position().x() < _TICK_MARGIN:
                item.setCheckState(_STATES[item.checkState() == _STATES[0]])
            else:
                self.name_clicked.emit(item.data(_NAME))
        self.setState(self.State.NoState)


class MethodsPage(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._name = document, DEFAULT.name
        self.list = _MethodList()
        self.list.setObjectName("choices")
        self.list.setAccessibleName("Methods")
        self.list.setFixedWidth(310)
        self.items: dict[str, QListWidgetItem] = {}
        self._rest: list[QListWidgetItem] = []
        for name, purpose in _PURPOSES.items():
            self._add_group(purpose, [method_named(name)])
        others = [kind for kind in METHODS if kind.name not in _PURPOSES]
        for family in dict.fromkeys(kind.traits.family for kind in others):
            kinds = [kind for kind in others if kind.traits.family == family]
            self._rest += self._add_group(family, kinds)
        self.all_button = button("All methods", self._show, explanation="Show or hide the rest.")
        self.all_button.setCheckable(True)
        for i in range(self.list.count()):
            self.list.item(i).setSizeHint(QSize(0, self.fontMetrics().height() + 10))
        self.title, self.summary, self.traits = Text(role="answer"), Text(), Text(role="muted")
        self.why_unsuitable, self._options = Notice(closable=False), column()
        self.total = Text(role="muted")
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.seed.setKeyboardTracking(False)
        self.seed.setAccessibleName("Seed")
        self.seed.setToolTip(tip("The same seed gives the same result."))
        details = column(
            self.title,
            self.summary,
            self.traits,
            self.why_unsuitable,
            Text("Options", "heading"),
            self._options,
            row(Text("Seed"), self.seed, None),
            None,
            spacing=12,
        )
        choices = column((self.list, 1000), self.all_button, self.total, None)
        self.total.setFixedWidth(310)
        area = scrolled(details)
        area.setMaximumWidth(640)
        self.setLayout(row(choices, (area, 10), None, spacing=20))

        self.list.currentItemChanged.connect(self._describe)
        self.list.itemChanged.connect(self._tick)
        self.list.name_clicked.connect(self._choose)
        self.seed.valueChanged.connect(
            lambda seed: document.change("the seed", replace(document.plan, seed=seed))
        )
        document.candidates_changed.connect(self._show)
        document.plan_changed.connect(self._show)
        document.opened.connect(
            lambda: self.list.setCurrentItem(self.items[document.plan.ticked[0]])
        )
        self.list.setCurrentItem(self.items[self._name])

    def _add_group(self, heading: str, kinds: list[type[Method]]) -> list[QListWidgetItem]:
        first = QListWidgetItem(heading, self.list)
        first.setFlags(Qt.ItemFlag.NoItemFlags)
        for kind in kinds:
            self.items[kind.name] = QListWidgetItem(kind.title, self.list)
            self.items[kind.name].setData(_NAME, kind.name)
        return [first, *(self.items[kind.name] for kind in kinds)]

    @property
    def _method(self) -> Method:
        return self._document.plan.method(self._name)

    def _describe(self, item: QListWidgetItem) -> None:
        self._name = item.data(_NAME)
        clear(self._options)
        self.form = OptionsForm(options_of(type(self._method)))
        self.form.edited.connect(self._edit)
        self._options.addWidget(self.form)
        for before, after in pairwise([self.all_button, *self.form.editors.values(), self.seed]):
            self.setTabOrder(before, after)
        self._show()

    def _choose(self, name: str) -> None:
        """A click on a name switches to that method, unless several are being compared."""
        if len(self._document.plan.ticked) == 1:
            self._set_ticked((name,))

    def _tick(self) -> None:
        ticked = [kind.name for kind in METHODS if self.items[kind.name].checkState() == _STATES[1]]
        self._set_ticked(tuple(ticked) or self._document.plan.ticked)
        self._show()

    def _set_ticked(self, names: tuple[str, ...]) -> None:
        self._document.change("the choice of methods", replace(self._document.plan, ticked=names))

    def _edit(self, name: str, value: Any) -> None:
        method = replace(self._method, **{name: value})
        self._document.change("the method's options", self._document.plan.with_method(method))

    def _objection(self, method: Method) -> str:
        prepared = self._document.prepared
        return (method.why_refused(prepared.data) or "") if prepared else ""

    def _show(self) -> None:
        plan, method = self._document.plan, self._method
        with QSignalBlocker(self.list), QSignalBlocker(self.seed):
            self.seed.setValue(plan.seed)
            if {*plan.ticked} - _PURPOSES.keys():  # What will run stays in sight.
                self.all_button.setChecked(True)
            for item in self._rest:
                item.setHidden(not self.all_button.isChecked())
            heights = (
                item.sizeHint().height()
                for item in map(self.list.item, range(self.list.count()))
                if not item.isHidden()
            )
            self.list.setMaximumHeight(sum(heights) + 8)
            for name, item in self.items.items():
                reason = self._objection(plan.method(name))
                item.setCheckState(_STATES[name in plan.ticked])
                item.setToolTip(tip(reason or plan.method(name).summary))
                item.setData(
                    Qt.ItemDataRole.ForegroundRole,
                    theme.colour("faint") if reason else None,
                )
        traits, seconds = method.traits, self._document.estimate(method)
        self.title.setText(method.title)
        self.summary.setText(method.summary)
        self.traits.setText(
            f"Criterion: {traits.criterion}\nSearch: {traits.search}\n"
            f"Finds non-linear relations: {'yes' if traits.non_linear else 'no'}\n"
            f"Leaves out redundant inputs: {'yes' if traits.redundancy else 'no'}"
            + (
                f"\nTime on these candidates: {duration(seconds)}"
                if seconds and not self._objection(method)
                else ""
            )
        )
        self.why_unsuitable.tell(self._objection(method))
        self.form.show_values(vars(method))
        self._show_total()

    def _show_total(self) -> None:
        plan = self._document.plan
        runs = len(plan.methods) * len(plan.horizons)
        suited = (method for method in plan.methods if not self._objection(method))
        parts = self._document.estimate, self._document.estimate_test
        seconds = len(plan.horizons) * sum(of(method) or 0 for method in suited for of in parts)
        time = f": {duration(seconds)} in all" if seconds else ""
        advice = " Tick several methods to compare them." * (len(plan.methods) == 1)
        self.total.setText(f"{count(runs, 'run')}{time}.{advice}" if runs else advice.strip())
