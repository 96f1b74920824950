"""The target, the horizon and the lags; what they cost in rows; and what depends on what."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QTabWidget, QWidget

from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.candidates.skipping import period_rule, skipped_rows
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.wording import count
from varsieve.engine.reports.charts import column_chart, row_positions
from varsieve.gui.pages.inspector import Inspector
from varsieve.gui.pages.question import MORE_INPUTS, QuestionForm, question_in_words, typed_in_steps
from varsieve.gui.plots.actions import offer_exports
from varsieve.gui.plots.periods import PeriodView
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.state.document import Document
from varsieve.gui.widgets.basics import Notice, Text, button, column, panel, row, scrolled, stacked
from varsieve.gui.widgets.variables import VariablesEditor

_BEFORE_THE_SEARCH = (
    "Only the latest values are shown. A weak link may be a strong one at its own lag."
)


def candidates_in_words(prepared: Prepared) -> str:
    if not prepared.question.find_lags:
        return prepared.summary
    variables = {c.variable for c in prepared.data.candidates if not c.is_calendar}
    rows = f"{prepared.data.rows:,} of {count(len(prepared.table.frame), 'row')}"
    return f"{count(len(variables), 'variable')} to search, {rows}"


class CandidatesPage(QWidget):
    def __init__(self, document: Document, inspector: Inspector) -> None:
        super().__init__()
        self._document, self._inspector = document, inspector
        self.question = QuestionForm(document)
        self.heading, self.summary, self.notes = Text(role="answer"), Text(), Text(role="muted")
        self.notice = Notice(closable=False)
        self.variables, self.dependence, self.periods = (
            VariablesEditor(document, partial(typed_in_steps, document, "lags")),
            ChartStrip(document.jobs),
            PeriodView(),
        )
        self.restore_button = button("Use all rows again", lambda: self._edit("skip", ()))
        hint = Text(
            "Drag across a period to leave it out, and scroll to zoom. Select a "
            "variable to plot it.",
            "muted",
        )
        self.tabs = QTabWidget()
        self._at_lag_0 = Text(role="muted")
        self.tabs.addTab(
            panel(column(self._at_lag_0, (self.dependence, 1), margin=4)), "Dependence"
        )
        self.tabs.addTab(
            panel(
                column(row((hint, 1), self.restore_button), (self.periods, 1), margin=4, spacing=4)
            ),
            "Leave out periods",
        )
        main = column(
            column(self.heading, self.summary, self.notes, spacing=2),
            self.notice,
            (stacked(self.variables, self.tabs), 1),
        )
        self.setLayout(row(scrolled(column(self.question), 310), (main, 1), spacing=12))

        offer_exports(self.periods)
        self.tabs.setAccessibleName("Plots of the candidates")
        self.dependence.picked.connect(self._inspect)
        # A single click there selects variables to edit.
        self.variables.view.activated.connect(lambda at: self._inspect(at.data()))
        self.question.folds[MORE_INPUTS].unfolded.connect(self.variables.show_all_settings)
        self.periods.dragged.connect(self._leave_out)
        self.tabs.currentChanged.connect(self._show_periods)
        self.variables.view.selectionModel().currentRowChanged.connect(self._show_periods)
        document.question_changed.connect(self._show_question)
        document.candidates_changed.connect(self._show_candidates)

    def editor(self, name: str) -> QWidget:
        return self.question.editor(name)

    def _inspect(self, name: str) -> None:
        if prepared := self._document.prepared:
            self._inspector.inspect(prepared.data, name)

    def _edit(self, name: str, value: Any) -> None:
        self._document.change_question(**{name: value})

    def _show_question(self) -> None:
        question = self._document.question
        self.restore_button.setEnabled(bool(question and question.skip))
        self._show_periods()

    def _show_candidates(self) -> None:
        document, prepared = self._document, self._document.prepared
        preview = document.preview
        waiting = "No candidates" if preview.problem else "Building the candidates…"
        self.heading.setText(question_in_words(document))
        self.summary.setText(
            candidates_in_words(prepared) if prepared else waiting * bool(document.question)
        )
        self.notes.setText(" ".join(prepared.notes[1:]) if prepared else "")
        if prepared or not document.question:
            self._at_lag_0.setText(
                _BEFORE_THE_SEARCH * bool(prepared and prepared.question.find_lags)
            )
        actions = {"Force out": document.force_out_leaks} if prepared and prepared.leaks else {}
        self.notice.tell(" ".join(prepared.cautions) if prepared else preview.problem, actions)
        if preview.dependence or preview.problem or not document.question:
            self.dependence.show_charts([preview.dependence] if preview.dependence else [])

    def _show_periods(self) -> None:
        table, question = self._document.table, self._document.question
        self.periods.setVisible(question is not None)
        if not table or not question or self.tabs.currentIndex() != 1:
            return
        selected = self.variables.view.currentIndex().siblingAtColumn(0).data()
        plottable = selected in table.columns and table.kind(selected) != "time"
        self.periods.show_chart(column_chart(table, selected if plottable else question.target))
        skipped = np.zeros(len(table.frame), bool)
        for rule in question.skip:
            with suppress(InputError):  # The notice above names a bad rule.
                skipped |= skipped_rows(table, rule)
        self.periods.shade_rows(row_positions(table.frame.index), skipped)

    def _leave_out(self, start: float, end: float) -> None:
        table, question = self._document.table, self._document.question
        if table and question:
            at = row_positions(table.frame.index)  # Not in order across a clock change.
            if len(rows := np.flatnonzero((at >= start) & (at <= end))):
                self._edit("skip", (*question.skip, period_rule(table, rows[0], rows[-1])))
