"""The methods, the recommended one first, each with its traits and options."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSpinBox, QWidget

from varsieve.engine.catalog import METHODS
from varsieve.engine.method import Method
from varsieve.engine.options import options_of
from varsieve.gui import theme
from varsieve.gui.document import Document
from varsieve.gui.widgets.basics import Notice, Text, clear, column, panel, row, tip
from varsieve.gui.widgets.form import OptionsForm


class MethodsPage(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._methods: dict[str, Method] = {kind.name: kind() for kind in METHODS}
        self.list = QListWidget()
        self.list.setObjectName("choices")
        self.list.setAccessibleName("Methods")
        self.list.setFixedWidth(280)
        self.items: dict[str, QListWidgetItem] = {}
        for family in dict.fromkeys(kind.traits.family for kind in METHODS):
            heading = QListWidgetItem(family.upper(), self.list)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            for kind in METHODS:
                if kind.traits.family == family:
                    self.items[kind.name] = QListWidgetItem(kind.title, self.list)
                    self.items[kind.name].setData(Qt.ItemDataRole.UserRole, kind.name)
        for i in range(self.list.count()):
            self.list.item(i).setSizeHint(QSize(0, self.fontMetrics().height() + 10))
        self.title, self.summary, self.traits = Text(role="answer"), Text(), Text(role="muted")
        self.objection, self._options = Notice(closable=False), column()
        self.seed = QSpinBox(maximum=999_999)
        self.seed.setAccessibleName("Seed")
        self.seed.setToolTip(tip("The same seed gives the same result."))
        details = panel(
            column(
                self.title,
                self.summary,
                self.traits,
                self.objection,
                Text("Options", "heading"),
                self._options,
                row(Text("Seed"), self.seed, None),
                None,
                spacing=12,
            )
        )
        details.setMaximumWidth(620)
        self.setLayout(row(self.list, (details, 10), None, spacing=20))

        self.list.currentItemChanged.connect(self._choose)
        self.seed.valueChanged.connect(lambda seed: setattr(document, "seed", seed))
        document.candidates_changed.connect(self._show_objections)
        document.method_changed.connect(self._show_objections)
        self.list.setCurrentItem(self.items[document.method.name])

    def _choose(self, item: QListWidgetItem) -> None:
        method = self._methods[item.data(Qt.ItemDataRole.UserRole)]
        traits = method.traits
        self.title.setText(method.title)
        self.summary.setText(method.summary)
        self.traits.setText(
            f"Criterion: {traits.criterion}\nSearch: {traits.search}\n"
            f"Finds non-linear relations: {'yes' if traits.non_linear else 'no'}\n"
            f"Leaves out redundant inputs: {'yes' if traits.redundancy else 'no'}"
        )
        clear(self._options)
        self.form = OptionsForm(options_of(type(method)))
        self.form.show_values(vars(method))
        self.form.edited.connect(self._edit)
        self._options.addWidget(self.form)
        self._document.set_method(method)

    def _edit(self, name: str, value: Any) -> None:
        method = replace(self._document.method, **{name: value})
        self._methods[method.name] = method
        self._document.set_method(method)

    def _show_objections(self) -> None:
        prepared = self._document.prepared
        for name, method in self._methods.items():
            objection = (method.refusal(prepared.data) or "") if prepared else ""
            self.items[name].setToolTip(tip(objection or method.summary))
            self.items[name].setData(
                Qt.ItemDataRole.ForegroundRole, theme.colour("faint") if objection else None
            )
            if name == self._document.method.name:
                self.objection.tell(objection)
