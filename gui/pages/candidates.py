"""The target, the horizon and the lags; what they cost in rows; and what depends on what."""

from contextlib import suppress
from typing import Any

import numpy as np
from PySide6.QtWidgets import QTabWidget, QWidget

from varsieve.engine.candidates.durations import in_steps
from varsieve.engine.candidates.skipping import period_rule, skipped_rows
from varsieve.engine.core.errors import InputError
from varsieve.engine.project.plan import QUESTION_OPTIONS
from varsieve.engine.reports.charts import column_chart, row_positions
from varsieve.gui.pages.inspector import Inspector
from varsieve.gui.plots.actions import offer_exports
from varsieve.gui.plots.periods import PeriodView
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.state.document import Document
from varsieve.gui.widgets.basics import Notice, Text, button, column, panel, row, scrolled, stacked
from varsieve.gui.widgets.form import OptionsForm
from varsieve.gui.widgets.variables import VariablesEditor

_COLUMN_OPTIONS = {"target", "site", "roles"}
_GROUPS = {
    "What to predict": ("target", "horizon", "lags", "target_lags", "find_lags", "longest_delay"),
    "Also offer": ("sums", "means", "differences", "season", "time_of_day", "weekday"),
    "Time and gaps": ("step", "site", "row_order", "real_samples", "carry", "skip", "roles"),
}


class CandidatesPage(QWidget):
    def __init__(self, document: Document, inspector: Inspector) -> None:
        super().__init__()
        self._document, self._inspector = document, inspector
        self.forms = [
            OptionsForm(
                (QUESTION_OPTIONS[name] for name in names),
                lists=_COLUMN_OPTIONS & {*names},
                translate=self._in_steps,
            )
            for names in _GROUPS.values()
        ]
        self.forecast_button = button(
            "Set up a one-step forecast",
            self._set_up_forecast,
            "link",
            "Horizon 1, with lags 0-9 of the inputs and of the target.",
        )
        settings = column()
        for heading, form in zip(_GROUPS, self.forms, strict=True):
            settings.addWidget(Text(heading, "heading"))
            settings.addWidget(form)
            settings.addSpacing(6)
            form.edited.connect(self._edit)
        settings.insertWidget(2, self.forecast_button)
        settings.addStretch()

        self.summary, self.notes, self.notice = (
            Text(role="answer"),
            Text(role="muted"),
            Notice(closable=False),
        )
        self.variables, self.dependence, self.periods = (
            VariablesEditor(document),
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
        self.tabs.addTab(panel(column(self.dependence, margin=4)), "Dependence")
        self.tabs.addTab(
            panel(
                column(row((hint, 1), self.restore_button), (self.periods, 1), margin=4, spacing=4)
            ),
            "Leave out periods",
        )
        main = column(
            column(self.summary, self.notes, spacing=2),
            self.notice,
            (stacked(self.variables, self.tabs), 1),
        )
        self.setLayout(row(scrolled(settings, 300), (main, 1), spacing=12))

        offer_exports(self.periods)
        self.tabs.setAccessibleName("Plots of the candidates")
        self.dependence.picked.connect(self._inspect)
        # A single click there selects variables to edit.
        self.variables.view.activated.connect(lambda at: self._inspect(at.data()))
        self.periods.dragged.connect(self._leave_out)
        self.tabs.currentChanged.connect(self._show_periods)
        self.variables.view.selectionModel().currentRowChanged.connect(self._show_periods)
        document.table_changed.connect(self._offer_columns)
        document.question_changed.connect(self._show_question)
        document.candidates_changed.connect(self._show_candidates)

    def editor(self, name: str) -> QWidget:
        return next(form.editors[name] for form in self.forms if name in form.editors)

    def _inspect(self, name: str) -> None:
        if prepared := self._document.prepared:
            self._inspector.inspect(prepared.data, name)

    def _edit(self, name: str, value: Any) -> None:
        self._document.change_question(**{name: value})

    def _in_steps(self, name: str, text: str) -> str:
        table, question = self._document.plan.complete()
        if name == "lags" and text.strip().lower() == "auto":
            self._document.change_question(lags=None, find_lags=True)
            return ""
        asked = {"target": question.target, "step": question.step, name: text}
        return str(in_steps(table, asked)[name])

    def _set_up_forecast(self) -> None:
        self.forms[0].forget_problems()
        self._document.change_question(horizon=(1,), lags=range(10), target_lags=range(10))

    def _offer_columns(self) -> None:
        for form in self.forms:
            form.forget_problems()
            for name in _COLUMN_OPTIONS & form.editors.keys():
                form.offer(name, self._document.table.columns if self._document.table else [])

    def _show_question(self) -> None:
        question = self._document.question
        self._show_values()
        for form in self.forms:
            for name, editor in form.editors.items():
                editor.setEnabled(name == "target" or question is not None)
        self.forecast_button.setEnabled(question is not None)
        self.restore_button.setEnabled(bool(question and question.skip))
        self._show_periods()

    def _show_values(self) -> None:
        question, prepared = self._document.question, self._document.prepared
        guesses = (
            {
                "step": prepared.step,
                "site": prepared.question.site or "None",
                "roles": prepared.question.roles,
            }
            if prepared
            else {}
        )
        for form in self.forms:
            form.show_values(
                vars(question) | {"horizon": self._document.plan.horizons} if question else {},
                guesses,
            )

    def _show_candidates(self) -> None:
        document, prepared = self._document, self._document.prepared
        waiting = (
            "No candidates"
            if document.preview.problem
            else "Building the candidates…"
            if document.question
            else "Choose a target"
        )
        self.summary.setText(prepared.summary if prepared else waiting)
        self.notes.setText(" ".join(prepared.notes[1:]) if prepared else "")
        actions = {"Force out": self._force_out_leaks} if prepared and prepared.leaks else {}
        self.notice.tell(
            " ".join(prepared.cautions) if prepared else document.preview.problem, actions
        )
        if prepared:
            self._show_values()
        if document.preview.dependence or document.preview.problem or not document.question:
            self.dependence.show_charts(
                [document.preview.dependence] if document.preview.dependence else []
            )

    def _force_out_leaks(self) -> None:
        if (question := self._document.question) and (prepared := self._document.prepared):
            self._edit(
                "exclude",
                (*question.exclude, *dict.fromkeys(leak.variable for leak in prepared.leaks)),
            )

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
