"""The model of the run that Results shows: its forecasts, its effects, and what to take away."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QTabWidget, QWidget

from varsieve.engine.candidates.clock import Clock
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import count
from varsieve.engine.methods.result import Result
from varsieve.engine.model.model import Model
from varsieve.engine.model.scoring import readmitting
from varsieve.engine.reports.model_files import save_model, save_predictions
from varsieve.gui.files.actions import FileActions
from varsieve.gui.pages.model_tabs import (
    EffectsTab,
    EquationTab,
    ModelTab,
    RecordTab,
    latest_forecast,
)
from varsieve.gui.pages.results import ResultsPage
from varsieve.gui.pages.trial import TrialTab
from varsieve.gui.state.document import Document
from varsieve.gui.state.modelling import Modelling
from varsieve.gui.widgets.basics import Notice, Text, column, menu_button, row
from varsieve.gui.widgets.dialogs import beside
from varsieve.gui.widgets.form import Choice
from varsieve.gui.widgets.messages import SHEET_KINDS, ask_where_to_save
from varsieve.gui.widgets.queue import Queue

_MOST_FORECASTS = 4
"""The lines that fit above the charts. With more horizons, only the chosen one is told."""
_MODEL_FILES = {
    "&Workbook with live formulas…": {".xlsx": "Excel workbook"},
    "P&ython file…": {".py": "Python"},
    "&Equation as text…": {".txt": "Text"},
}


class ModelPage(QWidget):
    def __init__(self, document: Document, file_actions: FileActions, results: ResultsPage) -> None:
        super().__init__()
        self._document, self._file_actions, self._results = document, file_actions, results
        self.modelling = modelling = Modelling(document)
        self._horizon: int | None = None
        self.heading, self.forecasts = Text(role="answer"), Text(role="forecast")
        self.notice, self.queue = Notice(closable=False), Queue(modelling.cancel)
        self.horizons = Choice()
        self.horizons.setAccessibleName("Horizon")
        self.horizons.setMinimumContentsLength(14)
        self.export_button = menu_button("Take away", self._export_menu())
        self.record = RecordTab(modelling, document.jobs)
        self.effects = EffectsTab(modelling, document.jobs)
        self.equation = EquationTab(modelling)
        self.trial = TrialTab(modelling, document, file_actions.loader)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Parts of the model")
        self.tabs.addTab(self.record, "Observed and predicted")
        self.tabs.addTab(self.effects, "Effects")
        self.tabs.addTab(self.equation, "Equation")
        self.tabs.addTab(self.trial, "Try on other data")
        top = row((self.heading, 1), self.horizons, self.export_button)
        self.setLayout(
            column(top, self.forecasts, self.notice, (self.tabs, 1000), None, self.queue, spacing=6)
        )

        self.trial.save_asked.connect(
            lambda: self._save_predictions(self.trial.table, self.trial.periods)
        )
        self.horizons.activated.connect(self._choose_horizon)
        for signal in (
            results.shown,
            modelling.changed,
            self.trial.changed,
            self.tabs.currentChanged,
        ):
            signal.connect(self._show_soon)
        modelling.progressed.connect(lambda: self.queue.show_tasks(modelling.busy))
        document.queued.connect(self._follow_results)
        document.opened.connect(self._follow_results)

    def _export_menu(self) -> QMenu:
        menu = QMenu(self)
        for text, kinds in _MODEL_FILES.items():
            menu.addAction(text, partial(self._save_model, kinds))
        menu.addSeparator()
        menu.addAction("&Predictions…", lambda: self._save_predictions())
        return menu

    @property
    def _each_horizon(self) -> dict[int, Result]:
        lead = self._results.outcome
        outcomes = self._document.project.at_each_horizon(lead) if lead else []
        return {o.result.prepared.question.horizon: o.result for o in outcomes}

    @property
    def result(self) -> Result | None:
        if self._horizon is None:
            return self._results.result
        return self._each_horizon.get(self._horizon, self._results.result)

    @property
    def model(self) -> Model | None:
        return self._document.project.model_of(result) if (result := self.result) else None

    def _follow_results(self) -> None:
        self._horizon = None

    def _choose_horizon(self, place: int) -> None:
        self._horizon = list(self._each_horizon)[place]
        self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show_soon(self) -> None:
        self._document.jobs.next_turn(self._show)

    def _show(self) -> None:
        """Nothing is fitted until the page is looked at."""
        if not self.isVisible():
            return
        result, results = self.result, list(self._each_horizon.values())
        model = self.modelling.model(result) if result and result.selected else None
        self.heading.setText(_heading(result))
        self.horizons.show_items([*map(_ahead, results)], results.index(result) if result else -1)
        self.horizons.setVisible(len(results) > 1)
        self._show_forecasts(
            results if len(results) <= _MOST_FORECASTS else [r for r in results if r is result]
        )
        if isinstance(tab := self.tabs.currentWidget(), ModelTab):
            tab.show_model(model)
        self.tabs.setVisible(bool(result and result.selected))
        self.export_button.setEnabled(model is not None)
        self.queue.show_tasks(self.modelling.busy)
        if result and (problem := self.modelling.problem(result)):
            self.notice.tell(problem, {"Try again": partial(self.modelling.retry, result)})
        else:
            cause = self._document.plan.outdates(result) if result else ""
            self.notice.tell(cause and f"{cause} since this run.")

    def _show_forecasts(self, results: list[Result]) -> None:
        models = (self.modelling.model(result) for result in results if result.selected)
        told = [latest_forecast(self.modelling, model) or [] for model in models if model]
        lines = [sentence for sentences in told for sentence in sentences]
        if len(lines) > _MOST_FORECASTS:
            lines[_MOST_FORECASTS - 1 :] = ["The other sites are in the saved predictions."]
        self.forecasts.setText("\n".join(lines))

    def _save_model(self, kinds: Mapping[str, str]) -> None:
        if model := self.model:
            equation = self._document.project.model_of(model.result, "equation")
            self._save(model, "model", kinds, partial(save_model, equation or model))

    def _save_predictions(self, table: Table | None = None, periods: Sequence[str] = ()) -> None:
        if model := self.model:
            table = table or model.result.prepared.table
            write = partial(save_predictions, readmitting(model, periods), table)
            self._save(model, "predictions", SHEET_KINDS, write)

    def _save(
        self, model: Model, what: str, kinds: Mapping[str, str], write: Callable[..., Any]
    ) -> None:
        if model.result.prepared.question.horizon:
            what += f" {_ahead(model.result)}"
        sources = self.trial.table.paths if self.trial.table else ()
        if path := ask_where_to_save(self, beside(self._document.table, what), kinds):
            self._file_actions.writer.export(partial(write, path, sources), path)


def _heading(result: Result | None) -> str:
    if result is None:
        return "There is no model until the run has an answer."
    if not result.selected:
        return "No input was selected, so there is no model."
    variables = count(len({chosen.variable for chosen in result.selected}), "variable")
    ahead = f" {_ahead(result)}" * bool(result.prepared.question.horizon)
    return f"A model of {result.data.target.variable}{ahead}, from {variables}"


def _ahead(result: Result) -> str:
    horizon = result.prepared.question.horizon
    return f"{Clock.named(result.prepared.step).duration(horizon)} ahead" if horizon else "Now"
