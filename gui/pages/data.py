"""The table, its columns, and how the file was read."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QTabWidget, QWidget

from varsieve.engine.core.options import options_of
from varsieve.engine.core.table import distinct_names
from varsieve.engine.core.wording import count
from varsieve.engine.project.plan import QUESTION_OPTIONS
from varsieve.engine.project.sources import Source
from varsieve.engine.reading.corrections import correction
from varsieve.engine.reading.settings import Reading
from varsieve.engine.reports.column_details import column_charts, column_range
from varsieve.engine.reports.summary import describe_table
from varsieve.gui.files.loading import Loader
from varsieve.gui.pages.untimed import LagsOffer
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.state.document import Document
from varsieve.gui.widgets.basics import Notice, Text, button, column, panel, row, scrolled, stacked
from varsieve.gui.widgets.columns import ColumnsView
from varsieve.gui.widgets.form import Choice, OptionsForm
from varsieve.gui.widgets.messages import ask_for_table
from varsieve.gui.widgets.tables import FrameModel, FrameView

_MOST_NOTES = 200
_NOTES_IN_SIGHT = 2
_ROW_OPTIONS = ("real_samples", "row_order")
_READING = "How the file was read"
_IN_THE_LIST = ("categories", "directions", "totals", "rename", "units")
"""The reading options that are set in the list of columns. `numbers` also brings one back."""


class DataPage(QWidget):
    def __init__(self, document: Document, loader: Loader) -> None:
        super().__init__()
        self._document, self._loader = document, loader
        self.summary = Text(role="answer")
        self.prompt, self.notes, self.first_notes = (Text(role="muted") for _ in range(3))
        self.range, self.charts = Text(), ChartStrip(document.jobs)
        self.columns, self.values = ColumnsView(), FrameView("The table", FrameModel(digits=8))
        self.values.verticalHeader().show()
        self.form = OptionsForm(
            (o for o in options_of(Reading) if o.name not in _IN_THE_LIST), lists=["sheet"]
        )
        self.files, self.notice = Choice(), Notice(closable=False)
        self.files.setAccessibleName("The file whose reading is shown")
        self.join_button = button(
            "Join another table…",
            self._join,
            explanation=(
                "Add a second file's columns by time, such as lab samples beside plant tags."
            ),
        )
        self.lags = LagsOffer(lambda: document.change_question(find_lags=True))
        self.unjoin_button = button(
            "Remove", self._unjoin, explanation="Take this joined table away again."
        )
        self.reading = scrolled(
            column(row((self.files, 1), self.unjoin_button), self.form, self.notes, None), 350
        )
        self.reading_button = button(
            _READING, self._show_notes, explanation="Show or hide the guesses, to correct them."
        )
        self.reading_button.setCheckable(True)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Views of the table")
        self.tabs.addTab(panel(column(self.range, (self.charts, 1), margin=6)), "This column")
        self.tabs.addTab(self.values, "All values")
        heading = column(self.summary, self.prompt, spacing=2)
        self.row_notes = Text()
        self.rows_form = OptionsForm(QUESTION_OPTIONS[name] for name in _ROW_OPTIONS)
        self.rows_form.setFixedWidth(340)
        self._rows = panel(row((self.row_notes, 1), self.rows_form, margin=10, spacing=16), "card")
        views = stacked(self.columns, self.tabs, 0.45)
        lists = column(self.first_notes, self._rows, self.lags, self.notice, (views, 1))
        self.setLayout(
            column(
                row((heading, 1), self.join_button, self.reading_button),
                (row((lists, 1), self.reading, spacing=16), 1),
            )
        )
        self.reading.hide()
        self._rows.hide()

        self.columns.target_chosen.connect(lambda name: document.change_question(target=name))
        self.columns.column_shown.connect(self._show_column)
        self.columns.columns.edited.connect(self._correct)
        self.form.edited.connect(
            lambda name, value: self._read_again(self.files.currentIndex(), {name: value})
        )
        self.files.activated.connect(self._show_reading)
        document.table_changed.connect(self._show_table)
        loader.unreadable.connect(self._show_reading)
        document.candidates_changed.connect(self._show_target)
        document.candidates_changed.connect(self._offer_classes)
        document.candidates_changed.connect(self._show_rows)
        self.rows_form.edited.connect(lambda name, value: document.change_question(**{name: value}))
        document.opened.connect(self._fold)

    def _show_table(self) -> None:
        table, sources = self._document.table, self._document.plan.sources
        if table is None:
            return
        self.summary.setText(describe_table(table))
        self.columns.show_table(table, editable=not sources[0].is_example)
        self.values.show_frame(table.frame)
        self._show_column()
        self._show_notes()
        self.join_button.setEnabled(table.has_times)
        shown = max(0, min(self.files.currentIndex(), len(sources) - 1))
        self.files.show_items([source.name for source in sources], shown)
        self.files.setVisible(len(sources) > 1)
        self._show_reading()

    def _show_column(self) -> None:
        if table := self._document.table:
            name = self.columns.current_name
            name = name if name in table.columns else table.columns[0]
            self.range.setText(column_range(table, name))
            self.charts.show_charts(column_charts(table, name))

    def _fold(self) -> None:
        self.reading_button.setChecked(False)
        self._show_notes()

    def _show_notes(self) -> None:
        """The first few stay in sight while the reading fields are folded away."""
        notes = list(table.notes if (table := self._document.table) else ())
        self.notes.setText("\n\n".join(notes[:_MOST_NOTES]))
        first = notes[:_NOTES_IN_SIGHT]
        if more := len(notes) - len(first):
            first[-1] += f" See {count(more, 'more note')} under '{_READING}'."
        unfolded = self.reading_button.isChecked()
        self.reading.setVisible(unfolded)
        self.first_notes.setText("" if unfolded else "\n".join(first))

    def _show_rows(self) -> None:
        """What was found of copied, held and sorted rows, beside the means to overrule it."""
        question, prepared = self._document.question, self._document.prepared
        values = {name: getattr(question, name, None) for name in _ROW_OPTIONS}
        notes = prepared.row_notes if prepared else ()
        self.row_notes.setText("\n".join(notes) or "The rows count as you have chosen.")
        self.rows_form.show_values(values)
        self.rows_form.show_row("row_order", not (prepared and prepared.table.has_times))
        self._rows.setVisible(bool(notes) or any(values.values()))

    def _show_reading(self) -> None:
        sources, which = self._document.plan.sources, self.files.currentIndex()
        if not sources or (table := (source := sources[which]).heading) is None:
            return
        self.unjoin_button.setVisible(which > 0)
        self.form.setVisible(not source.is_example)
        self.form.forget_problems()
        self.form.offer("sheet", table.sheets)
        for name in ("time", "numbers"):
            self.form.offer(name, table.columns)
        for name in ("sheet", "encoding", "separator"):
            self.form.show_row(name, (name == "sheet") == bool(table.sheets))
        self.form.show_values(source.options, table.guesses)

    def _show_target(self) -> None:
        question = self._document.question
        self.columns.show_target(question.target if question else None)
        self.lags.offer(self._document.prepared)
        self.prompt.setText(
            f"The target is {question.target}. Press Run, or ask for a forecast under Candidates."
            if question
            else "Click Predict beside the column that you want to predict."
        )

    def _offer_classes(self) -> None:
        prepared = self._document.prepared
        codes = prepared.data.class_codes if prepared else 0
        name = prepared.question.target if prepared else ""
        self.notice.tell(
            f"{name} has only {codes} different whole numbers. Are they names of classes?"
            * (codes > 2),
            {"Read them as classes": partial(self._correct, name, "kind", "category")},
        )

    def _read_again(self, which: int, options: dict[str, Any]) -> None:
        sources = list(self._document.plan.sources)
        sources[which] = sources[which].with_options(**options)
        self._loader.reread(tuple(sources))

    def _correct(self, name: str, part: str, value: str) -> None:
        plan = self._document.plan
        if part == "rename" and (not value or value in plan.columns):
            self._document.failed.emit(f"'{name}' needs a name that no other column has.")
            return
        # A joined table's column may be numbered here, and the site's column is in every table.
        site = plan.table.site if plan.table else None
        origins = [
            (which, own)
            for which, source in enumerate(plan.sources)
            for own in (source.heading.columns if source.heading else ())
            if own != site or not which
        ]
        which, own = origins[distinct_names(own for _, own in origins).index(name)]
        sources = tuple(
            source.with_options(**correction(source.options, own, part, value))
            if place == which or name == site
            else source
            for place, source in enumerate(plan.sources)
        )
        self._loader.reread(sources, "the column", {name: value} if part == "rename" else {})

    def _join(self) -> None:
        if path := ask_for_table(self):
            self._loader.join(Source(Path(path)))

    def _unjoin(self) -> None:
        sources = list(self._document.plan.sources)
        del sources[self.files.currentIndex()]
        self._loader.reread(tuple(sources), "removing the table")
