"""Runs as they happen, and then their answers, evidence and comparison."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from varsieve.engine.evidence.by_hand import ByHand, Input
from varsieve.engine.evidence.gathering import Outcome
from varsieve.engine.methods.result import Result
from varsieve.engine.reports import tables
from varsieve.gui.files.actions import FileActions
from varsieve.gui.pages.answer import Answer
from varsieve.gui.pages.budgets import BudgetsTab
from varsieve.gui.pages.comparison import ComparisonTab
from varsieve.gui.pages.evidence import TITLES, EvidenceTab
from varsieve.gui.pages.exports import ExportMenu
from varsieve.gui.pages.inspector import Inspector
from varsieve.gui.pages.selection import SelectionTab
from varsieve.gui.pages.testing import TestingMenu
from varsieve.gui.pages.verdict import VerdictTab
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.state.document import Document
from varsieve.gui.state.runs import Run
from varsieve.gui.state.telling import Teller
from varsieve.gui.widgets.basics import button, column, menu_button, panel, row
from varsieve.gui.widgets.dialogs import ask_for_inputs
from varsieve.gui.widgets.form import Choice
from varsieve.gui.widgets.queue import Queue
from varsieve.gui.widgets.tables import FrameView, TableChooser


class ResultsPage(QWidget):
    shown = Signal()
    """Another run is on show, or the same one has changed."""

    def __init__(self, document: Document, file_actions: FileActions, inspector: Inspector) -> None:
        super().__init__()
        self._document, self._inspector = document, inspector
        self.run: Run | None = None
        self._teller, self._awaits_answer = Teller(document.jobs), False
        self.runs, self.queue = Choice(), Queue(document.cancel)
        self.runs.setAccessibleName("Runs")
        self.remove_button = button("Remove", self._remove, explanation="Forget this run.")
        self.edit_button = button(
            "Edit inputs…",
            self._edit_by_hand,
            explanation="Add or remove inputs by hand, and score the new set.",
        )
        self.export_menu = ExportMenu(document, file_actions, self)
        self.export_button = menu_button("Export", self.export_menu)
        self.answer = Answer(document, self._look_further)
        self._add_tabs()
        self.testing = TestingMenu(document, self._retest, self)
        testing = menu_button("Testing options", self.testing)
        controls = row(
            (self.runs, 1), self.remove_button, testing, self.edit_button, self.export_button
        )
        self.setLayout(column(controls, self.answer, (self.tabs, 1), self.queue))

        for view in {*self.findChildren(FrameView)} - {self.budgets.costs}:
            view.picked.connect(self._inspect)
        self.verdict.variables.picked.connect(self._inspect)
        for strip in self.findChildren(ChartStrip):
            strip.picked.connect(self._inspect)
            strip.cut_moved.connect(self._cut)
        self.runs.activated.connect(lambda place: self._turn_to(document.runs.all[place]))
        self.tabs.currentChanged.connect(self._show_tab)
        self.tabs.tabBarClicked.connect(lambda: setattr(self, "_awaits_answer", False))
        self._teller.changed.connect(self._show)
        document.changed.connect(lambda: document.jobs.next_turn(self._show))
        document.queued.connect(self._show_queued)
        document.opened.connect(self._show_opened)
        document.runs.progressed.connect(lambda: self.queue.show_tasks(document.runs.busy))

    def _add_tabs(self) -> None:
        jobs = self._document.jobs
        self.selection, self.comparison = SelectionTab(jobs), ComparisonTab(jobs)
        self.verdict, self.budgets = VerdictTab(jobs), BudgetsTab(jobs)
        self.evidence = {piece: EvidenceTab(piece, jobs) for piece in TITLES}
        self.own_tables, self.details = TableChooser(), FrameView("Settings and notes")
        self.details.horizontalHeader().setStretchLastSection(True)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Parts of the result")
        self.tabs.addTab(self.verdict, "Verdict")
        self.tabs.addTab(self.budgets, "Costs")
        self.tabs.addTab(self.selection, "Selection")
        self.tabs.addTab(self.comparison, "Comparison")
        for piece, tab in self.evidence.items():
            self.tabs.addTab(tab, TITLES[piece])
            tab.asked.connect(self.test)
        self.tabs.addTab(self.own_tables, "Tables")
        self.tabs.addTab(panel(column(self.details, margin=6)), "Details")
        self.verdict.inputs_asked.connect(self._score)
        self.verdict.further_asked.connect(self._look_further)
        self.verdict.test_asked.connect(self.test_for_verdict)
        self.verdict.focus.edited.connect(self._judge_by)
        self.budgets.inputs_asked.connect(self._score)
        self.budgets.costs_edited.connect(lambda costs: self._judge_by("costs", costs))
        self.comparison.score_asked.connect(self._compare)
        self.comparison.consensus_asked.connect(self._use_consensus)

    @property
    def outcome(self) -> Outcome | None:
        return self.run.outcome if self.run else None

    @property
    def result(self) -> Result | None:
        return self.run.result if self.run else None

    def _show_opened(self) -> None:
        plan, runs = self._document.plan, self._document.runs.all
        self.tabs.setCurrentWidget(self.verdict)
        self._turn_to(next((r for r in runs if r.result and not plan.outdates(r.result)), None))

    def _show_queued(self, runs: list[Run]) -> None:
        """The live plots fill the page until there is an answer."""
        self._awaits_answer = len(runs) == 1
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentWidget(self.comparison if len(runs) > 1 else self.selection)
        self._turn_to(runs[0])

    def _turn_to(self, run: Run | None) -> None:
        self.run = run
        self._show()

    def _show(self) -> None:
        document, listed = self._document, self._document.runs.all
        if self.run not in listed:
            self.run = listed[-1] if listed else None
        run, result, plan = self.run, self.result, document.plan
        self.runs.show_items(
            [
                r.title + " (out of date)" * bool(r.result and plan.outdates(r.result))
                for r in listed
            ],
            listed.index(run) if run else -1,
        )
        is_busy = bool(run and run.busy)
        self._teller.ask(self.outcome)
        self.answer.show_run(run, self._teller.told)
        self.verdict.test_button.setVisible(
            bool(run and run.lacks_test(plan.testing)) and not is_busy
        )
        self._turn_to_verdict()
        self.queue.show_tasks(document.runs.busy)
        self.verdict.show_focus(plan.testing.focus)
        self.testing.retest_button.setEnabled(result is not None and not is_busy)
        for control in (self.edit_button, self.export_button):
            control.setEnabled(result is not None)
        self.export_menu.offer(self.outcome)
        self.tabs.setTabVisible(self.tabs.indexOf(self.own_tables), bool(result and result.tables))
        self._show_tab()
        self.shown.emit()

    def _turn_to_verdict(self) -> None:
        verdict = self._teller.told.verdict
        if verdict and self._awaits_answer:
            self._awaits_answer = False
            if verdict.variables:
                with QSignalBlocker(self.tabs):
                    self.tabs.setCurrentWidget(self.verdict)

    def _show_tab(self) -> None:
        """Only the one in view, since drawing them all would hold up the window."""
        tab, document = self.tabs.currentWidget(), self._document
        run, result = self.run, self.result
        self.selection.show_run(run if tab is self.selection else None, self._teller.told)
        verdict, chart = self._teller.told[:2]
        if tab is self.verdict:
            self.verdict.show_verdict(verdict, chart)
        elif tab is self.budgets:
            self.budgets.show_verdict(verdict, document.plan.testing.costs)
        elif isinstance(tab, EvidenceTab) and run:
            tab.show_run(run)
        elif tab is self.comparison:
            comparison = document.project.comparison_on(result.prepared) if result else None
            self.comparison.show_comparison(comparison, bool(document.runs.busy))
        elif tab is self.own_tables:
            self.own_tables.show_tables(result.tables if result else {})
        elif tab is not self.selection:
            details = tables.details_table(result, run.evidence.testing) if run and result else None
            self.details.show_frame(pd.DataFrame(details))

    def _inspect(self, name: str) -> None:
        if result := self.result:
            words, offered = tables.in_words(result), result.data.candidates
            meant = (c.label for c in offered if name.startswith(c.variable) and words(c) == name)
            self._inspector.inspect(result.data, next(meant, name))

    def _judge_by(self, name: str, value: Any) -> None:
        self._document.change_testing(name, value)
        self.test_for_verdict()

    def _at_each_horizon(self) -> list[Run]:
        """The run in view comes first."""
        alike = self._document.project.at_each_horizon(self.outcome) if self.outcome else []
        runs = [run for run in self._document.runs.all if run.outcome in alike]
        return sorted(runs, key=lambda run: run is not self.run)

    def test_for_verdict(self) -> None:
        for run in self._at_each_horizon():
            run.test(self._document.plan.testing)

    def complete_verdicts(self) -> None:
        """For a report, which always has the held-out test."""
        for run in self._at_each_horizon():
            if not (run.busy or run.evidence.appraisal or run.evidence.untested):
                run.test(run.evidence.testing)

    def test(self, first: str = "stability") -> None:
        """Gather the usual evidence, starting with the piece that the user is looking at."""
        for run in self._at_each_horizon():
            run.test_further(first, self._document.plan.testing)

    def _retest(self) -> None:
        self.test()
        self._compare()

    def _look_further(self) -> None:
        if result := self.result:
            document, asked = self._document, result.prepared.asked
            # An estimate uses the target's own past only where its lags are typed.
            own = None if asked.horizon else asked.target_lags
            document.change_question(lags=None, target_lags=own, find_lags=True)
            document.run()

    def _compare(self) -> None:
        if self.result:
            self._document.compare(self.result.prepared)

    def _remove(self) -> None:
        if self.run:
            self._document.remove(self.run)

    def _edit_by_hand(self) -> None:
        if self.result and (inputs := ask_for_inputs(self, self.result)) is not None:
            self._score(inputs)

    def _use_consensus(self) -> None:
        if comparison := self.comparison.comparison:
            self._score(comparison.data.candidates[j] for j in comparison.consensus)

    def _cut(self, option: str, count: int) -> None:
        document, result = self._document, self.result
        if result and option:
            change: dict[str, Any] = {option: count}
            method = replace(result.method, **change)
            document.change("the method's options", document.plan.with_method(method))
            document.run_again(result, method)
        elif result and count < len(result.selected):
            self._score(result.selected[:count])

    def _score(self, inputs: Iterable[Input]) -> None:
        if result := self.result:
            self._document.run_again(
                result, ByHand.of(result.prepared, inputs, result.data.candidates)
            )
