"""The tabs of the Model page. Each asks for what it shows, and is blank until that is known."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QListWidget, QPlainTextEdit, QWidget

from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.table import Table
from varsieve.engine.model.export.text import equation_text
from varsieve.engine.model.model import Model
from varsieve.engine.reports.effect_sections import effect_sections
from varsieve.engine.reports.model_sections import equation_section, record_section
from varsieve.engine.reports.predictions import Predictions
from varsieve.engine.reports.section import Section
from varsieve.gui.plots.charts import Charts
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.state.jobs import Jobs
from varsieve.gui.state.modelling import Modelling
from varsieve.gui.widgets.basics import Text, button, column, row, stacked
from varsieve.gui.widgets.tables import FrameView

_TAKEN_AWAY = "The workbook and the other files under Take away hold this equation."


def told_of(model: Model, table: Table, monitor: Monitor) -> tuple[list[str], tuple[str, ...]]:
    """The latest prediction at each site, and any cautions. Rows with no order have no latest."""
    with monitor.running():
        predictions = Predictions.of(model, table)
    in_order = model.result.prepared.question.has_lags or table.has_times
    return predictions.of_the_end(table) if in_order else [], predictions.cautions


def latest_forecast(modelling: Modelling, model: Model) -> list[str] | None:
    work = partial(told_of, model, model.result.prepared.table)
    told = modelling.part(model.result, "The latest forecast", work)
    return told[0] if told else None


class ModelTab(QWidget):
    def __init__(self, modelling: Modelling) -> None:
        super().__init__()
        self.modelling = modelling
        self._shown: object = ()

    def show_model(self, model: Model | None) -> None:
        raise NotImplementedError

    def is_new(self, part: object) -> bool:
        part, self._shown = self._shown, part
        return part is not self._shown


class RecordTab(ModelTab):
    def __init__(self, modelling: Modelling, jobs: Jobs) -> None:
        super().__init__(modelling)
        self.words, self.charts = Text(role="muted"), Charts(jobs)
        self.setLayout(column(self.words, (self.charts, 1), margin=6))

    def show_model(self, model: Model | None) -> None:
        section = model and self.modelling.part(
            model.result, "The record", partial(record_section, model)
        )
        if self.is_new(section):
            self.words.setText(" ".join(section.paragraphs) if section else "")
            self.charts.show_charts(section.charts if section else ())


class EffectsTab(ModelTab):
    def __init__(self, modelling: Modelling, jobs: Jobs) -> None:
        super().__init__(modelling)
        self._effects: list[Section] = []
        self.caution, self.list, self.charts = Text(role="muted"), QListWidget(), ChartStrip(jobs)
        self.list.setObjectName("effects")
        self.list.setAccessibleName("The effect of each variable")
        self.list.setWordWrap(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._show_effect)
        self.setLayout(column((stacked(self.list, self.charts, 0.38), 1), self.caution, margin=6))

    def show_model(self, model: Model | None) -> None:
        sections = model and self.modelling.part(
            model.result, "The effects", partial(effect_sections, model)
        )
        if self.is_new(sections):
            self.list.clear()
            caution, *self._effects = sections or [Section("")]
            self.caution.setText(" ".join(caution.paragraphs))
            self.list.addItems([" ".join(effect.paragraphs) for effect in self._effects])
            self.list.setCurrentRow(0)

    def _show_effect(self, place: int) -> None:
        self.charts.show_charts(self._effects[place].charts if place >= 0 else ())


class EquationTab(ModelTab):
    def __init__(self, modelling: Modelling) -> None:
        super().__init__(modelling)
        self.words, self.table = Text(), FrameView("The best form and the equation")
        self.table.setFixedHeight(3 * self.table.verticalHeader().defaultSectionSize() + 8)
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName("The equation")
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.copy_button = button(
            "Copy the equation", lambda: QApplication.clipboard().setText(self.text.toPlainText())
        )
        words = row((self.words, 1), self.copy_button)
        self.setLayout(column(words, self.table, (self.text, 1), margin=6))

    def show_model(self, model: Model | None) -> None:
        told = None
        if model and (equation := self.modelling.model(model.result, "equation")):
            told = self.modelling.part(
                model.result,
                "The equation as text",
                lambda monitor: (
                    equation_section(model, equation, monitor),
                    equation_text(equation),
                ),
            )
        if self.is_new(told):
            section, text = told or (Section(""), "")
            self.words.setText(" ".join([*section.paragraphs, _TAKEN_AWAY]) if told else "")
            self.text.setPlainText(text)
            for part in (self.table, self.text, self.copy_button):
                part.setVisible(told is not None)
            if section.table is not None:
                self.table.show_frame(section.table)
