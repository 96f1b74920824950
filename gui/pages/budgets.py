"""The tab of the Results page that weighs error against cost."""

from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QWidget

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.options import Names
from varsieve.engine.evidence.options import priced
from varsieve.engine.evidence.verdict import Verdict
from varsieve.engine.reports.verdicts import budgets_chart, budgets_table
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.state.jobs import Jobs
from varsieve.gui.widgets import theme
from varsieve.gui.widgets.basics import Text, button, column, panel, row
from varsieve.gui.widgets.tables import FrameModel, FrameView, Index, Role

_INVITATION = (
    "Type what each instrument costs, in any one currency, to see the best set for each budget. "
    "A variable with no cost is free."
)


class _Costs(FrameModel):
    typed = Signal(str, str)
    """A variable, and the text of its cost."""

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = Qt.ItemFlag.ItemIsEditable if index.column() else Qt.ItemFlag.NoItemFlags
        return super().flags(index) | editable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        value = super().data(index, role)
        if index.column() and role == Role.ForegroundRole:
            return theme.colour("accent")
        return value or "Type a cost" if index.column() and role == Role.DisplayRole else value

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index, Role.EditRole):
            self.typed.emit(self.frame.iloc[index.row(), 0], value.strip())
        return True


class BudgetsTab(QWidget):
    costs_edited = Signal(tuple)
    inputs_asked = Signal(list)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._verdict: Verdict | None = None
        self._names: list[str] = []
        self._entries: dict[str, str] = {}
        self.costs = FrameView("Costs", costs := _Costs(digits=12))
        keys = FrameView.EditTrigger
        self.costs.setEditTriggers(keys.EditKeyPressed | keys.AnyKeyPressed)
        self.costs.setSelectionBehavior(FrameView.SelectionBehavior.SelectItems)
        self.costs.setFixedWidth(330)
        self.sets, self.chart = FrameView("The best set for each budget"), ChartStrip(jobs)
        for view in (self.costs, self.sets):
            view.horizontalHeader().setStretchLastSection(True)
        self.hint, self.problem = Text(_INVITATION, "muted"), Text(role="problem")
        self.use_button = button("Use this set", self._use, explanation="Make it a run of its own.")
        self._found = panel(column((self.chart, 5), (self.sets, 4), row(None, self.use_button)))
        found = column(self.hint, self.problem, (self._found, 100), None)
        self.setLayout(row(self.costs, (found, 1), margin=6))
        # The editor must close before the table is filled again.
        costs.typed.connect(lambda *typed: jobs.next_turn(partial(self._typed, *typed)))
        self.costs.clicked.connect(self._edit)
        self.sets.selectionModel().selectionChanged.connect(self._enable)

    def show_verdict(self, verdict: Verdict | None, costs: Names) -> None:
        self._entries = {priced(entry)[0].strip(): entry for entry in costs}
        if verdict is not self._verdict:
            self._verdict = verdict
            self._show_budgets(verdict)
        prices = [self._entries.get(name, "").rpartition("=")[2] for name in self._names]
        frame = pd.DataFrame({"Variable": self._names, "Cost": prices})
        if not frame.equals(self.costs.cells.frame):
            self.costs.show_frame(frame)
            self.costs.setColumnWidth(0, 210)
            self.costs.setColumnWidth(1, 90)

    def _show_budgets(self, verdict: Verdict | None) -> None:
        self._found.setVisible(bool(verdict and verdict.budgets))
        if verdict is None:
            self._names = []
            return
        columns = verdict.outcome.result.prepared.table.frame.columns
        offered = [*(row.name for row in verdict.variables), *verdict.not_needed]
        if {*self._names} != {name for name in offered if name in columns}:
            self._names = [name for name in offered if name in columns]
        if verdict.budgets:
            self.chart.show_charts([budgets_chart(verdict)])
            self.sets.show_frame(budgets_table(verdict))
            self.sets.selectRow(len(verdict.budgets) - 1)
        self._enable()

    def _edit(self, index: QModelIndex) -> None:
        if index.column() and self.costs.state() != FrameView.State.EditingState:
            self.costs.edit(index)

    def _typed(self, name: str, text: str) -> None:
        entries = {other: entry for other, entry in self._entries.items() if other != name}
        try:
            if text:
                priced(entry := f"{name}={text}")
                entries[name] = entry
        except InputError:
            self.problem.setText(f"'{text}' is not a cost: type a plain number, such as 12000.")
        else:
            self.problem.setText("")
            self.costs_edited.emit(tuple(entries.values()))

    def _inputs(self) -> list[Any]:
        budgets, rows = self._verdict.budgets if self._verdict else (), self.sets.selected_rows()
        return list(budgets[rows[0]].inputs) if rows and rows[0] < len(budgets) else []

    def _enable(self) -> None:
        self.use_button.setEnabled(bool(self._inputs()))

    def _use(self) -> None:
        self.inputs_asked.emit(self._inputs())
