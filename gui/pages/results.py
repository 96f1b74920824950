"""Runs as they happen, and then their answers, evidence and exports."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtWidgets import QMenu, QProgressBar, QPushButton, QTabWidget, QWidget, QWidgetAction

from varsieve.engine.evidence.by_hand import ByHand, Input
from varsieve.engine.options import options_of
from varsieve.engine.parts.folds import Testing
from varsieve.engine.reports import charts, files, sentences, tables
from varsieve.gui.document import Document
from varsieve.gui.pages.evidence import TITLES, EvidenceTab
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.runs import Run
from varsieve.gui.widgets.basics import Notice, Text, button, column, panel, row, stacked
from varsieve.gui.widgets.dialogs import ask_for_inputs, ask_where_to_save
from varsieve.gui.widgets.form import Choice, OptionsForm
from varsieve.gui.widgets.tables import FrameView, TableChooser


class ResultsPage(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._testing = document, Testing()
        self.runs, self.bar, self.doing = (
            Choice(),
            QProgressBar(textVisible=False),
            Text(role="muted"),
        )
        self.runs.setAccessibleName("Runs")
        self.cancel_button = button("Cancel", lambda: self.run.cancel())
        self.edit_button = button(
            "Edit inputs…",
            self._edit_by_hand,
            explanation="Add or remove inputs by hand, and score the new set.",
        )
        self.export_button = self._export_button()
        self.remove_button = button("Remove", self._remove, explanation="Forget this run.")
        self.answer, self.miss, self.cautions = (
            Text(role="answer"),
            Text(role="muted"),
            Notice(closable=False),
        )
        self.progress = panel(
            row((column(self.doing, self.bar, spacing=4), 1), self.cancel_button, spacing=14)
        )

        self.live, self.importance, self.inputs = (
            ChartStrip(),
            ChartStrip(),
            FrameView("Selected inputs"),
        )
        self.details = FrameView("Settings and notes")
        self.details.horizontalHeader().setStretchLastSection(True)
        self.tabs = QTabWidget()
        self.tabs.addTab(
            panel(
                column(
                    stacked(self.live, panel(row((self.inputs, 4), (self.importance, 3))), 0.58),
                    margin=6,
                )
            ),
            "Selection",
        )
        self.evidence = {piece: EvidenceTab(piece) for piece in TITLES}
        for piece, tab in self.evidence.items():
            self.tabs.addTab(tab, TITLES[piece])
            tab.asked.connect(lambda first: self.run.gather_evidence(self._testing, first))
            tab.charts.cut_moved.connect(self._cut)
        self.own_tables = TableChooser()
        self._own_tab = self.tabs.addTab(self.own_tables, "The method's tables")
        self.tabs.addTab(panel(column(self.details, margin=6)), "Details")
        self.live.cut_moved.connect(self._cut)
        controls = row(
            (self.runs, 1),
            self.remove_button,
            self._testing_button(),
            self.edit_button,
            self.export_button,
        )
        self.setLayout(
            column(
                controls,
                column(self.answer, self.miss, spacing=2),
                self.progress,
                self.cautions,
                (self.tabs, 1),
            )
        )
        self.runs.currentIndexChanged.connect(self._show)
        document.run_added.connect(self._add)

    @property
    def run(self) -> Run:
        return self._document.runs[self.runs.currentIndex()]

    def _export_button(self) -> QPushButton:
        control, menu = QPushButton("Export  "), QMenu(self)
        menu.addAction(
            "Selected inputs…",
            lambda: self._export("inputs", partial(files.save_inputs, evidence=self.run.evidence)),
        )
        menu.addAction("Lagged table…", lambda: self._export("lagged", files.save_lagged_table))
        self._own_export = menu.addAction(
            "The method's tables…", lambda: self._export("tables", files.save_method_tables)
        )
        control.setMenu(menu)
        return control

    def _testing_button(self) -> QPushButton:
        control, menu = QPushButton("Testing options  "), QMenu(self)
        self.testing_form, action = OptionsForm(options_of(Testing)), QWidgetAction(menu)
        self.testing_form.edited.connect(self._set_testing)
        self.retest_button = button(
            "Test again", lambda: self.run.gather_evidence(self._testing, "validation")
        )
        self.retest_button.clicked.connect(menu.close)
        action.setDefaultWidget(panel(column(self.testing_form, self.retest_button, margin=10)))
        menu.addAction(action)
        control.setMenu(menu)
        return control

    def _set_testing(self, name: str, value: Any) -> None:
        self._testing = replace(self._testing, **{name: value})

    def _add(self, run: Run) -> None:
        for signal, show in (
            (run.progressed, self._show_progress),
            (run.drew, self._show_live),
            (run.changed, self._show),
        ):
            signal.connect(show)
        self.runs.addItem(run.title)
        self.runs.setCurrentIndex(self.runs.count() - 1)
        self.tabs.setCurrentIndex(0)

    def _remove(self) -> None:
        self._document.runs.pop(self.runs.currentIndex()).cancel()
        self.runs.removeItem(self.runs.currentIndex())

    def _show_progress(self) -> None:
        progress = self.run.progress
        self.doing.setText(f"{progress.text}…")
        self.bar.setMaximum(0 if progress.share is None else 100)
        self.bar.setValue(round(100 * (progress.share or 0)))

    def _show_live(self) -> None:
        run = self.run
        self.live.show_charts(charts.live_charts(run.method, run.steps, run.charts.values()))

    def _show(self) -> None:
        run, result = self.run, self.run.result
        unfinished = (
            "Selecting…"
            if run.busy
            else "No result"
            if run.problem
            else "Cancelled before it began."
        )
        self.answer.setText(sentences.answer(result) if result else unfinished)
        self.miss.setText(sentences.remarks(result) if result else "")
        self.cautions.tell(
            "\n".join(filter(None, [run.problem, *(result.cautions if result else ())]))
        )
        self.progress.setVisible(run.busy)
        self.remove_button.setEnabled(self.runs.count() > 1)
        self.retest_button.setEnabled(result is not None and not run.busy)
        for control in (self.edit_button, self.export_button):
            control.setEnabled(result is not None)
        own = result.tables if result else {}
        self._own_export.setVisible(bool(own))
        self.tabs.setTabVisible(self._own_tab, bool(own))
        self.own_tables.show_tables(own)
        chosen = bool(result and result.selected)
        if holder := self.inputs.parentWidget():
            holder.setVisible(chosen)
        if result:
            self.inputs.show_frame(tables.brief_inputs_table(result))
            self.importance.show_charts([charts.importance_chart(result)])
        self.details.show_frame(tables.details_table(result) if result else pd.DataFrame())
        for tab in self.evidence.values():
            tab.show_run(run)
        self._show_progress()
        self._show_live()

    def _edit_by_hand(self) -> None:
        if (result := self.run.result) and (inputs := ask_for_inputs(self, result)) is not None:
            self._score(inputs)

    def _cut(self, option: str, count: int) -> None:
        if (result := self.run.result) and option:
            change: dict[str, Any] = {option: count}
            self._document.run_again(result, replace(result.method, **change))
        elif result and count < len(result.selected):
            self._score(result.selected[:count])

    def _score(self, inputs: list[str] | tuple[Input, ...]) -> None:
        if result := self.run.result:
            self._document.run_again(result, ByHand.of(result.prepared, inputs)).queue(
                "validation", self._testing
            )
            self.tabs.setCurrentWidget(self.evidence["validation"])

    def _export(self, what: str, write: Callable[..., None]) -> None:
        if (result := self.run.result) and (path := ask_where_to_save(self, result, what)):
            self._document.export(partial(write, result, path), path.name)
