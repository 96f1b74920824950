"""The tab of the Results page that says which variables to keep."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from varsieve.engine.core.chart import Chart
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.options import Names, options_of
from varsieve.engine.core.table import Table
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.evidence.verdict import Verdict
from varsieve.engine.reports.verdicts import not_needed
from varsieve.gui.plots.charts import Charts
from varsieve.gui.state.jobs import Jobs
from varsieve.gui.widgets.advice import AdviceTree
from varsieve.gui.widgets.basics import Text, button, column, row
from varsieve.gui.widgets.form import OptionsForm, parse

(_FOCUS,) = (option for option in options_of(EvidenceOptions) if option.name == "focus")
_LINES_IN_VIEW = 10


class VerdictTab(QWidget):
    inputs_asked = Signal(list)
    further_asked = Signal()
    test_asked = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.verdict: Verdict | None = None
        self._table: Table | None = None
        self.variables, self.chart = AdviceTree(), Charts(jobs)
        self.not_needed, self.smaller, self.further = Text(), Text(), Text()
        self.on_the_focus, self.test = Text(), Text(role="muted")
        self.smallest_button = button(
            "Use the smallest set",
            lambda: self.inputs_asked.emit(list(self.verdict.smallest if self.verdict else ())),
            explanation="Make a run of the fewest inputs that add at most 2% to the error.",
        )
        self.further_button = button(
            "Look further",
            self.further_asked.emit,
            explanation="Run again, and find the lags in place of those that were typed.",
        )
        self.test_button = button("Test this answer", self.test_asked.emit, "primary")
        self.focus = OptionsForm([_FOCUS], translate=self._checked)
        self.focus.setFixedWidth(400)
        self.variables.itemExpanded.connect(self._fit)
        self.variables.itemCollapsed.connect(self._fit)
        self.setLayout(
            column(
                (self.variables, 3),
                row((column(self.smaller, self.not_needed, spacing=2), 1), self.smallest_button),
                row((self.further, 1), self.further_button),
                row(self.test_button, None),
                (self.chart, 2),
                self.on_the_focus,
                row((self.test, 1000), None, self.focus, spacing=16),
                margin=6,
                spacing=6,
            )
        )

    def _checked(self, name: str, text: str) -> str:
        if self._table is None:
            raise InputError("There is no result to judge yet.")
        EvidenceOptions(focus=parse(_FOCUS, text)).check(self._table)
        return text

    def show_verdict(self, verdict: Verdict | None, chart: Chart | None) -> None:
        if verdict is not self.verdict:
            self.verdict = verdict
            self.variables.show_rows(verdict.variables if verdict else ())
            self.chart.show_charts([chart] if chart else [])
            self._fit()
        self._table = verdict.outcome.result.prepared.table if verdict else None
        self.variables.setVisible(bool(verdict and verdict.variables))
        self.focus.setVisible(bool(verdict and verdict.variables))
        self.not_needed.setText(not_needed(verdict) if verdict else "")
        self.smaller.setText(verdict.smaller if verdict else "")
        self.further.setText(verdict.further if verdict else "")
        self.on_the_focus.setText(verdict.on_the_focus if verdict else "")
        self.test.setText(verdict.test if verdict else "")
        self.smallest_button.setVisible(bool(verdict and verdict.smaller))
        self.further_button.setVisible(bool(verdict and verdict.further))

    def show_focus(self, rules: Names) -> None:
        self.focus.show_values({"focus": rules})
        if isinstance(line := self.focus.editors["focus"], QLineEdit):
            line.setPlaceholderText("All, or such as Q > 60 or Nov..Mar")

    def _fit(self) -> None:
        """The chart gets the room that the table does not need."""
        tree = self.variables
        most = tree.header().sizeHint().height() + _LINES_IN_VIEW * (
            tree.fontMetrics().height() + 8
        )
        tree.setMaximumHeight(min(tree.viewportSizeHint().height(), most) + 4)
        tree.setMinimumHeight(min(tree.maximumHeight(), 110))
