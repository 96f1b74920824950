"""The tab of the Model page that scores the model on another file or period."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QTabWidget

from varsieve.engine.candidates.skipping import period_rule, skipped_rows
from varsieve.engine.core.chart import BarChart
from varsieve.engine.core.table import Table
from varsieve.engine.model.model import Model
from varsieve.engine.model.scoring import groupings
from varsieve.engine.reports.model_sections import trial_section
from varsieve.engine.reports.section import Section
from varsieve.gui.files.loading import Loader
from varsieve.gui.pages.model_tabs import ModelTab, told_of
from varsieve.gui.plots.charts import Charts
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.state.document import Document
from varsieve.gui.state.modelling import Modelling
from varsieve.gui.widgets.basics import Text, button, column, panel, row
from varsieve.gui.widgets.form import Choice
from varsieve.gui.widgets.messages import ask_for_table
from varsieve.gui.widgets.tables import FrameView

_MOST_DAYS_BY_MONTH = 3 * 365
_INVITATION = (
    "Score the model on rows that it has not seen. Choose another file with the same columns, "
    "or hold back the last quarter of this one, which runs the selection again without it. To "
    "hold back a period of your own, leave it out under Candidates and run again."
)


class TrialTab(ModelTab):
    changed = Signal()
    save_asked = Signal()
    ran_again = Signal()

    def __init__(self, modelling: Modelling, document: Document, loader: Loader) -> None:
        super().__init__(modelling)
        self._document, self._loader, self._latest = document, loader, object()
        self.table: Table | None = None
        """What the model is tried on."""
        self._left_out: tuple[Table, tuple[str, ...]] | None = None
        self.periods: tuple[str, ...] = ()
        self._by = ""
        self.file_button = button("Choose a file…", self._choose_file)
        self.hold_back_button = button("Hold back the last quarter", self._hold_back)
        self.left_out_button = button("Use the periods left out", self._use_left_out)
        self.all_rows_button = button(
            "Use all rows again",
            self._use_all_rows,
            explanation="Run again with the rows that were held back, for the model to take away.",
        )
        self._held_back = ""
        self.period = QLineEdit(placeholderText="All rows, or such as 2020-01-01..2020-06-30")
        self.period.setAccessibleName("The period to score")
        self.by = Choice()
        self.by.setAccessibleName("What to tell apart")
        self.by.setMinimumContentsLength(12)
        self.save_button = button("Save its predictions…", self.save_asked.emit)
        self.invitation = Text(_INVITATION)
        self.words, self.latest = Text(), Text(role="muted")
        self.charts, self.drift = Charts(document.jobs), ChartStrip(document.jobs)
        self.skills = FrameView("Skill on the other data")
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Parts of the trial")
        self.tabs.addTab(panel(column(self.charts, margin=4)), "Predictions")
        self.tabs.addTab(panel(row((self.skills, 3), (self.drift, 2), margin=4)), "Skill and drift")
        words = column(self.invitation, self.words, self.latest, spacing=2)
        controls = row(
            self.file_button,
            self.hold_back_button,
            self.left_out_button,
            self.all_rows_button,
            (self.period, 1000),
            self.by,
            self.save_button,
            None,
        )
        self.setLayout(column(controls, words, (self.tabs, 1000), None, margin=6))

        self.period.editingFinished.connect(self._take_period)
        self.by.textActivated.connect(self._group_by)
        document.opened.connect(self._forget)

    def show_model(self, model: Model | None) -> None:
        prepared = model.result.prepared if model else None
        skip = prepared.question.skip if prepared else ()
        self._left_out = (prepared.table, skip) if prepared and skip else None
        self.left_out_button.setVisible(bool(skip) and self._left_out != (self.table, self.periods))
        is_current = bool(model and not self._document.plan.outdates(model.result))
        self.hold_back_button.setVisible(is_current and self.table is None)
        self.all_rows_button.setVisible(is_current and self._held_back in skip)
        ways = groupings(model) if model else []
        by = self._by if self._by in ways else next(iter(ways), None)
        self.by.show_items([f"By {way}" for way in ways], ways.index(by) if by else -1)
        self.by.setVisible(bool(ways and self.table))
        is_other = bool(prepared and self.table and self.table is not prepared.table)
        self.period.setVisible(self.table is not None)
        self.save_button.setVisible(self.table is not None)
        section, told = None, None
        if model and self.table:
            part = partial(self.modelling.part, model.result)
            told = part("Predicting", partial(told_of, model, self.table), self._latest)
            work = partial(trial_section, model, self.table, by, periods=self.periods)
            section = told and part("Scoring", work, (self._latest, by, self.periods))
        latest, cautions = told or ([], ())
        self.latest.setText(" ".join([*latest[:1], *cautions]) * is_other)
        self.invitation.setVisible(self.table is None)
        if self.is_new(section):
            self._show_section(section)

    def _show_section(self, section: Section | None) -> None:
        self.tabs.setVisible(section is not None)
        self.words.setText(" ".join(section.paragraphs) if section else "")
        charts = section.charts if section else ()
        drift = [chart for chart in charts if isinstance(chart, BarChart)]
        self.charts.show_charts([chart for chart in charts if chart not in drift])
        self.drift.show_charts(drift)
        self.drift.setVisible(bool(drift))
        if section and section.table is not None:
            self.skills.show_frame(section.table)

    def _forget(self) -> None:
        self._left_out, self._held_back = None, ""
        self._use(None)

    def _use(self, table: Table | None, periods: tuple[str, ...] = ()) -> None:
        self.table, self.periods, self._latest = table, periods, object()
        if table and table.has_times:
            times = table.frame.index
            if periods:
                times = times[np.any([skipped_rows(table, rule) for rule in periods], axis=0)]
            is_long = len(times) and (times[-1] - times[0]).days > _MOST_DAYS_BY_MONTH
            self._by = "year" if is_long else "month"
        self.period.setText("; ".join(periods))
        self.changed.emit()

    def _hold_back(self) -> None:
        """The quarter is that of the rows with a target, which may end before the table does."""
        document = self._document
        table, question = document.plan.complete()
        known = np.flatnonzero(table.frame[question.target].notna())
        rule = period_rule(table, known[3 * len(known) // 4], len(table.frame) - 1)
        document.change_question(skip=(*question.skip, rule))
        document.run()
        self._held_back = rule
        self._use(table, (rule,))
        self.ran_again.emit()

    def _use_all_rows(self) -> None:
        document = self._document
        skip = document.plan.complete()[1].skip
        document.change_question(skip=tuple(rule for rule in skip if rule != self._held_back))
        document.run()
        self._forget()
        self.ran_again.emit()

    def _use_left_out(self) -> None:
        if self._left_out:
            self._use(*self._left_out)

    def _group_by(self, text: str) -> None:
        self._by = text.removeprefix("By ")
        self.changed.emit()

    def _take_period(self) -> None:
        self.periods = tuple(filter(None, map(str.strip, self.period.text().split(";"))))
        self.changed.emit()

    def _choose_file(self) -> None:
        """One for each of the project's own files, and read as that was."""
        others = []
        for source in self._document.plan.sources:
            if not (path := ask_for_table(self, title=f"Open a table like {source.name}")):
                return
            others.append(replace(source, origin=Path(path)))
        self._loader.read(tuple(others), lambda _, table: self._use(table))
